"""Text for people: styled on a terminal, plain in a pipe, and never read as markup."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from belieflib.core.markup import printable
from belieflib.core.progress import progress_bar

__all__ = ["counted", "printable", "progress", "show"]

PATIENCE = 0.5  # seconds of work before a bar appears


def show(lines: Iterable[str], style: str | None = None) -> None:
    """Write lines to standard output, unwrapped."""
    text = "\n".join(lines)
    if style is None or not sys.stdout.isatty():
        sys.stdout.write(text + "\n")
        return
    from rich.console import Console

    Console().out(text, style=style, highlight=False)


@contextmanager
def progress(text: str, steps: int | None = None) -> Iterator[Callable[[], object]]:
    """Show a bar if the work is long and on a terminal. Yield a function that counts a step."""
    done = itertools.count(1)
    with progress_bar(text, steps, wanted=sys.stderr.isatty(), delay=PATIENCE) as show_done:
        yield lambda: show_done(next(done))


def counted(count: int, noun: str) -> str:
    """A number and its noun, as in "1 source" and "2,000 sources"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
