"""Which events matter, and which are worth measuring."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from belieflib.core.errors import UsageError
from belieflib.core.mass import Mass
from belieflib.core.table import Table, Tabular
from belieflib.core.types import PerElement
from belieflib.faulttrees.chances import Chances
from belieflib.faulttrees.exact import Conditional, Exact
from belieflib.kernels.arrays.totals import per_element
from belieflib.kernels.numbers.kinds import Kind, Values, kind_of, nonzero
from belieflib.kernels.storage import Focal, Packed


class EventImportance(NamedTuple):
    """How much one basic event matters to the top event.

    Attributes:
        birnbaum: The probability of the top event if this event fails, minus that if it works,
            with every other event at the middle of its interval.
        width_removed: How far Pl − Bel would fall if the event's probability were known to be
            the middle of its interval.
    """

    birnbaum: PerElement
    width_removed: PerElement


class Importance(Mapping[str, EventImportance], Tabular):
    """The importance of each event under the top, by name.

    Attributes:
        mass: The mass of the top.

    >>> from belieflib import FaultTree, Gate
    >>> sorted(FaultTree({"top": Gate("or", "a", "b")}, {"a": 0.1, "b": 0.2}).importance())
    ['a', 'b']
    """

    def __init__(self, names: Sequence[str], rows: Packed, mass: Mass) -> None:
        self.mass = mass
        values = [per_element(rows.values[row], rows.shape) for row in range(2 * len(names))]
        self._events = dict(
            zip(names, map(EventImportance, values, values[len(names) :]), strict=True)
        )

    def __getitem__(self, event: str) -> EventImportance:
        return self._events[event]

    def __iter__(self) -> Iterator[str]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._events)

    def table(self) -> Table:
        """Return a table of the events, ranked by width removed and then by Birnbaum importance."""
        if self.mass.shape:
            raise UsageError("a table shows one case, not a batch; read each event's arrays")
        rows = [(name, *importance) for name, importance in self._events.items()]
        if all(kind_of(value) is not Kind.SYMBOLIC for row in rows for value in row[1:]):
            rows.sort(key=lambda row: (-row[2], -abs(row[1])))
        return Table(["event", "Birnbaum", "width removed"], rows)

    def __repr__(self) -> str:
        shape = self.mass.shape
        return (
            f"<Importance of {len(self):,} events, shape {shape}>" if shape else repr(self.table())
        )


def risk_table(names: Sequence[str], exact: Exact, events: Sequence[Focal]) -> Table:
    """Tabulate the classical importance measures, ranked by that of Fussell and Vesely."""
    _, values, shape = exact.conditionals(events, _risk_figures, at_middle=True)
    if shape:
        raise UsageError("a table shows one case, not a batch")
    rows: list[tuple[Any, ...]] = []
    for i, name in enumerate(names):
        birnbaum, share, rise, left = (per_element(values[4 * i + j], shape) for j in range(4))
        rows.append((name, birnbaum, share, rise, 1 / left if left != 0 else math.inf))
    if all(kind_of(row[2]) is not Kind.SYMBOLIC for row in rows):
        rows.sort(key=lambda row: -row[2])
    titles = ["event", "Birnbaum", "Fussell-Vesely", "risk achievement", "risk reduction"]
    return Table(titles, rows)


def _risk_figures(top: Chances, event: Chances, given: Conditional) -> list[Values]:
    if not np.all(nonzero(top.failed)):
        raise UsageError("the top cannot fail, so no event has a share in its risk")
    parts = event.failed * given.slope, given.bel_failed, given.bel_working
    return [given.slope, *(part / top.failed for part in parts)]
