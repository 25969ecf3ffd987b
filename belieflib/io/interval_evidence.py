"""A table's masses on intervals of the real line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from belieflib.core.frame import Frame
from belieflib.io.cells import Floats
from belieflib.io.evidence import Evidence

LINE = Frame(["the real line"])


@dataclass(frozen=True, kw_only=True)
class IntervalEvidence(Evidence):
    """Sources whose sets are intervals. The entries' `masks` are row numbers in `ends`."""

    ends: Floats  # a row holds the low and the high end

    def _masses(self, start: int, stop: int) -> Iterator[Any]:
        from belieflib.intervals.mass import IntervalMass

        for source in range(start, stop):
            span = slice(*self._starts[source : source + 2])
            lows, highs = self.ends[[self.entries.masks[i] for i in self.entries.set_of[span]]].T
            mass = IntervalMass.from_arrays(lows, highs, self.entries.values[span])
            if self.reliability is not None:
                mass = mass.discount(reliability=float(self.reliability[source]))
            yield mass
