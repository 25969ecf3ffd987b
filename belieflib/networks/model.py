"""The parts of a network, and the factors that they reduce to for one query."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from belieflib.core.mass import Mass, storage_of
from belieflib.kernels.numbers.kinds import Index
from belieflib.kernels.storage import masks_of, without_zeros
from belieflib.networks.conditionals import is_certain
from belieflib.networks.frames import Scope, Sizes, cell_count, projection


class Part(NamedTuple):
    """One prior, joint mass, conditional or function of a network.

    Attributes:
        variables: The names of the variables that the masses are on.
        given: The names of the parents. A prior or a joint mass has none.
        rows: A mass for each combination of the parents' values, with the last parent varying
            fastest. Without parents there is one mass.
    """

    variables: Scope
    given: Scope
    rows: tuple[Mass, ...]


class Factor(NamedTuple):
    """A part, cut down to the combinations that agree with the observed values."""

    part: Part
    scope: Scope
    cells: Index  # for each combination of the scope's values, its index in the whole part

    @property
    def width(self) -> int:
        """How many labels each row's frame has."""
        return self.part.rows[0].frame.size

    def rows_in_use(self) -> tuple[list[int], Index]:
        """Return the rows that the observations allow, and `cells` renumbered for those alone."""
        if len(self.cells) == len(self.part.rows) * self.width:
            return list(range(len(self.part.rows))), self.cells
        used, numbers = np.unique(self.cells // self.width, return_inverse=True)
        return used.tolist(), numbers * self.width + self.cells % self.width


def factors_for(parts: Sequence[Part], targets: Scope, sizes: Sizes) -> list[Factor]:
    """Keep the parts that affect the targets or the conflict, restricted to observed values."""
    parts = _without_barren(parts, targets)
    observed: dict[Hashable, int] = {name: 0 for name, size in sizes.items() if size == 1}
    for variables, given, (mass, *_) in parts:
        if len(variables) == 1 and not given and is_certain(storage_of(mass)):
            (mask,) = masks_of(storage_of(mass))
            if mask.bit_count() == 1:
                observed[variables[0]] = mask.bit_length() - 1
    for name in targets:
        observed.pop(name, None)
    return [_restrict(part, observed, sizes) for part in parts]


def find_bayesian_variables(factors: Sequence[Factor]) -> dict[Hashable, int]:
    """Map each variable that has one value in any draw to the index of the factor that draws it.

    That factor's masses are all Bayesian, and its parents are observed or are such variables too.
    """
    bayesian: dict[Hashable, int] = {}
    blocked: defaultdict[Hashable, list[int]] = defaultdict(list)
    waiting = list(range(len(factors)))[::-1]
    while waiting:
        part, scope, _ = factors[number := waiting.pop()]
        if pending := [name for name in part.given if name in scope and name not in bayesian]:
            blocked[pending[0]].append(number)
        elif all(name in scope and name not in bayesian for name in part.variables):
            rows = (
                without_zeros(storage_of(part.rows[i])) for i in factors[number].rows_in_use()[0]
            )
            if all(mask.bit_count() == 1 for row in rows for mask in masks_of(row)):
                for name in part.variables:
                    bayesian[name] = number
                    waiting += blocked.pop(name, [])
    return bayesian


def _restrict(part: Part, observed: Mapping[Hashable, int], sizes: Sizes) -> Factor:
    whole = (*part.given, *part.variables)
    cells = np.arange(cell_count(whole, sizes))
    for name in whole:
        if name in observed:
            cells = cells[projection(whole, (name,), sizes)[cells] == observed[name]]
    return Factor(part, tuple(name for name in whole if name not in observed), cells)


def _without_barren(parts: Sequence[Part], targets: Scope) -> list[Part]:
    """Drop barren nodes: parts with no mass on ∅, on a variable that nothing else mentions."""
    mentions: defaultdict[Hashable, set[int]] = defaultdict(set)
    for number, part in enumerate(parts):
        for name in (*part.given, *part.variables):
            mentions[name].add(number)
    dropped, waiting = set(), list(mentions)
    while waiting:
        name = waiting.pop()
        if name in targets or len(mentions[name]) != 1:
            continue
        (number,) = mentions[name]
        variables, given, rows = parts[number]
        if variables == (name,) and all(0 not in masks_of(storage_of(row)) for row in rows):
            dropped.add(number)
            for other in (name, *given):
                mentions[other].remove(number)
            waiting += given
    return [part for number, part in enumerate(parts) if number not in dropped]
