"""Users' own rules and transforms, and the options that go to any rule or transform."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import click

from belieflib.cli.parameters import stacked
from belieflib.core.errors import BeliefError
from belieflib.core.registry import Entry, check_options

load_option = click.option(
    "--load",
    metavar="FILE.py",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    help="Run a Python file that registers your own rules or transforms.",
)
method_parameters = stacked(
    click.option("--sequential", is_flag=True, help="Combine two at a time, in the file's order."),
    click.option("--rule-option", metavar="NAME=VALUE", multiple=True, help="Passed to the rule."),
    click.option(
        "--transform-option", metavar="NAME=VALUE", multiple=True, help="Passed to the transform."
    ),
    load_option,
)


@contextmanager
def loaded(paths: Sequence[str]) -> Iterator[None]:
    """Run these Python files, and report what later goes wrong in them by file and line."""
    try:
        for path in dict.fromkeys(paths):
            import runpy

            # As under `python FILE`, the file may import its neighbours.
            sys.path.append(str(Path(path).resolve().parent))
            runpy.run_path(path, run_name=Path(path).stem)
        yield
    except SyntaxError as error:
        place = error.filename and f"{error.filename}, line {error.lineno}: "
        raise click.ClickException(f"{place or ''}{error.msg}") from None
    except Exception as error:
        import traceback

        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in paths]
        if not own:
            raise
        why = (
            error.for_shell()
            if isinstance(error, BeliefError)
            else f"{type(error).__name__}: {error}"
        )
        place = f"{own[-1].filename}, line {own[-1].lineno}"
        raise click.ClickException(f"{place}: {why}") from None


def keywords(entry: Entry, pairs: Sequence[str], flag: str) -> dict[str, object]:
    """Turn NAME=VALUE pairs into the keyword options of a rule or a transform."""
    options = _parsed(pairs, flag)
    try:
        check_options(entry, options)
    except BeliefError as error:
        raise click.UsageError(f"{error} ({flag} NAME=VALUE)") from None
    return options


def shared_keywords(
    entries: Sequence[Entry], pairs: Sequence[str], flag: str
) -> list[tuple[Entry, dict[str, object]]]:
    """Each entry once, with those of the options that it has."""
    options = _parsed(pairs, flag)
    for name in options:
        if not any(name in entry.options for entry in entries):
            raise click.BadParameter(f"nothing compared has the option {name!r}", param_hint=flag)
    return [
        (entry, {name: value for name, value in options.items() if name in entry.options})
        for entry in dict.fromkeys(entries)
    ]


def _parsed(pairs: Sequence[str], flag: str) -> dict[str, object]:
    options = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        name = name.replace("-", "_")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE", param_hint=flag)
        if name in options:
            raise click.BadParameter(f"{name!r} is given twice", param_hint=flag)
        options[name] = _value(text)
    return options


def _value(text: str) -> object:
    """Read a Python literal, a ratio such as 1/1000, or else plain text."""
    try:
        return ast.literal_eval(text.title() if text in ("true", "false") else text)
    except (ValueError, SyntaxError, TypeError):
        try:
            return float(Fraction(text))
        except (ValueError, ArithmeticError):
            return text
