"""The groups of a table, taken one at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import click
import numpy as np

from belieflib.cli.terminal import counted
from belieflib.core.mass import Mass
from belieflib.core.text import listed
from belieflib.io.evidence import Evidence

group_option = click.option(
    "--group", metavar="NAME", multiple=True, help="With --by, only this group; repeatable."
)


class Group(NamedTuple):
    """Without `--by`, the whole table is one group, which has no name."""

    number: int
    name: str | None
    title: str


def chosen_groups(evidence: Evidence, names: Sequence[str] = ()) -> list[Group]:
    """The groups of these names, or else all."""
    if evidence.by is None:
        if names:
            raise click.UsageError("--group goes with --by")
        return [Group(0, None, counted(len(evidence.names), "source"))]
    numbers = {name: number for number, name in enumerate(evidence.groups)}
    if unknown := [name for name in names if name not in numbers]:
        raise click.UsageError(f"there is no {evidence.by} {unknown[0]!r}; use {listed(numbers)}")
    return [Group(numbers[n], n, f"{evidence.by} {n}") for n in dict.fromkeys(names or numbers)]


def sources_of(evidence: Evidence, group: Group) -> dict[str, Mass]:
    """A group's sources, by name."""
    (numbers,) = evidence.source_numbers(np.array([group.number])).tolist()
    return {evidence.names[source]: evidence.mass(source) for source in numbers}
