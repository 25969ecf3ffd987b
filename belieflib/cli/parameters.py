"""What the subcommands' parameters share."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

INPUT = click.File("rb")
"""A file to read; `-` is standard input."""

seed_option = click.option(
    "--seed", metavar="N", type=click.IntRange(0), help="Make a simulation repeatable."
)

# The library's messages name its arguments.
_AS_OPTIONS = {
    "sequential=True": "--sequential",
    "pass them as reliabilities=": "give them as reliabilities, in a column titled reliability,",
    "raise trials=": "raise --trials",
    "with top=": "with --top",
    "give mission_time": "give --mission-time",
    "give one in events, or (0, 1)": "give one with --events, or low 0 and high 1",
}


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several parameters of a command, as one decorator."""
    return lambda command: reduce(lambda inner, outer: outer(inner), decorators[::-1], command)


def respelled(message: str) -> str:
    """A message of the library's, with options in place of Python's arguments."""
    for argument, option in _AS_OPTIONS.items():
        message = message.replace(argument, option)
    return message
