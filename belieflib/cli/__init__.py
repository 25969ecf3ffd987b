"""The `belieflib` command. A subcommand's module is imported only when it is wanted."""

from __future__ import annotations

import errno
import io
import os
import signal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from belieflib import __version__

__all__ = ["main", "run"]

_MODULES = {
    "fuse": "fuse:fuse",
    "compare": "compare:compare",
    "query": "networks:query",
    "simulate": "networks:simulate",
    "faulttree": "faulttree:faulttree",
    "list": "listing:list_entries",
}
_WHOLE_PROCESS = object()  # as the context's object, it says that no other program called `main`


class _Group(click.Group):
    """Turns the library's errors, a full disk and a lack of memory into a line and status 1."""

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            return super().main(*args, **options)
        except OSError as error:  # Click has dealt with a closed pipe.
            place = "the output" if error.filename is None else error.filename
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            message = f"could not write {place}: {error.strerror}" if is_full else str(error)
        except MemoryError as error:
            message = f"out of memory: {error}" if str(error) else "out of memory"
        _drop_unwritten_output()
        click.ClickException(message).show()
        sys.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module, _, function = _MODULES[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        return command

    def invoke(self, ctx: click.Context) -> object:
        from belieflib.core.errors import BeliefError, MissingExtraError

        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: click.echo(f"Warning: {text}", err=True)
            try:
                return super().invoke(ctx)
            except BeliefError as error:
                raise click.ClickException(error.for_shell()) from None
            except MissingExtraError as error:
                raise click.ClickException(str(error)) from None
            except KeyboardInterrupt:
                if ctx.obj is _WHOLE_PROCESS:
                    _exit_at_once()
                raise
            finally:
                sys.stdout.flush()  # At exit, it would be too late to report a failure.


def _exit_at_once() -> None:
    """An orderly exit would wait for a decision diagram's step, which can take many seconds."""
    try:
        click.echo("\nAborted!", err=True)
        sys.stdout.flush()
    finally:
        os._exit(128 + signal.SIGINT)


def _drop_unwritten_output() -> None:
    """Keep Python from trying a failed write again at exit, and from printing a second error."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="belieflib %(version)s")
def main() -> None:
    """Work with Dempster-Shafer belief functions."""
    # A pipe or a file may otherwise get a local code page, which has no Ω.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def run() -> None:
    """Run the command as a whole process, which Ctrl-C ends at once."""
    main(prog_name="belieflib", obj=_WHOLE_PROCESS)
