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


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several parameters of a command, as one decorator."""
    return lambda command: reduce(lambda inner, outer: outer(inner), decorators[::-1], command)
