"""The result of a simulation, with its confidence intervals."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from belieflib.core.frame import Frame, SetLike, Subset
from belieflib.core.mass import Mass, make_mass
from belieflib.core.table import MOST_ROWS, Table, Tabular
from belieflib.core.views import in_order
from belieflib.kernels.numbers.kinds import Flags
from belieflib.kernels.storage import Packed, compact

Interval = tuple[float, float]

_TITLES = ("set", "trials", "m", "low", "high")


class Estimate(Tabular):
    """The result of a simulation.

    Intervals are Clopper and Pearson's: each covers the truth at least as often as `confidence`
    says, whatever the count, zero included.

    Attributes:
        mass: The share of the surviving trials that gave each set.
        conflict: The share of all trials that gave ∅.
        trials: How many trials ran.
        survivors: How many did not give ∅.
        confidence: The level of every interval.

    >>> from belieflib import simulate_combination
    >>> a, b = Mass.simple("a", 0.5, ["a", "b"]), Mass.simple("b", 0.75, ["a", "b"])
    >>> estimate = simulate_combination([a, b], precision=0.001, rng=0)
    >>> [round(end, 2) for end in estimate.bel_interval("a")]
    [0.2, 0.2]
    """

    def __init__(self, counts: Packed, frame: Frame, confidence: float) -> None:
        self._counts, self._frame, self.confidence = counts, frame, confidence
        survived = counts.sets.sizes > 0
        self.trials, self.survivors = int(counts.values.sum()), self._count(survived)
        self.conflict = (self.trials - self.survivors) / self.trials
        shares = counts.values * survived[:, None] / self.survivors
        self.mass: Mass = make_mass(compact(counts._replace(values=shares)), frame)

    @cached_property
    def counts(self) -> dict[Subset, int]:
        """How many trials gave ∅, and each set that occurred."""
        found = {Subset(self._frame, mask): int(count) for mask, count in in_order(self._counts)}
        return {Subset(self._frame, 0): 0} | found

    def count(self, subset: SetLike) -> int:
        """Count the trials that gave exactly this set."""
        row = self._counts.sets.find(self._frame.mask(subset))
        return 0 if row is None else int(self._counts.values[row, 0])

    def mass_interval(self, subset: SetLike) -> Interval:
        """Return the confidence interval ``(low, high)`` of a set's mass."""
        return self._interval(self.count(subset)) if self._frame.mask(subset) else (0.0, 0.0)

    def bel_interval(self, subset: SetLike) -> Interval:
        """Return the confidence interval ``(low, high)`` of a set's belief."""
        return self._interval(self._count(self._counts.sets.inside(self._frame.mask(subset))))

    def pl_interval(self, subset: SetLike) -> Interval:
        """Return the confidence interval ``(low, high)`` of a set's plausibility."""
        return self._interval(self._count(self._counts.sets.meeting(self._frame.mask(subset))))

    @property
    def conflict_interval(self) -> Interval:
        """The confidence interval of the conflict."""
        return binomial_interval(self.trials - self.survivors, self.trials, self.confidence)

    def table(self) -> Table:
        """Tabulate each set's count, mass and interval. The last row counts the trials on ∅."""
        (empty, rejected), *others = self.counts.items()
        rows = [(s, count, count / self.survivors, *self._interval(count)) for s, count in others]
        last = empty, rejected, None, None, None
        return Table(_TITLES, [*rows, last])

    def _displayed(self, whole: bool) -> Table:
        if whole or len(self._counts.sets) <= MOST_ROWS:
            table = self.table()
        else:
            largest = self.mass._displayed(whole)
            rows = [(s, self.count(s), m, *self.mass_interval(s)) for s, m, *_ in largest.rows]
            table = Table(_TITLES, rows, notes=largest.notes)
        table.title = f"{self.trials:,} trials, with {100 * self.confidence:g}% intervals"
        table.notes.append(f"Conflict K: {self.conflict:.6g}")
        return table

    def __repr__(self) -> str:
        return f"<Estimate of {self.trials:,} trials: conflict {self.conflict:.6g}, {self.mass!r}>"

    def _count(self, chosen: Flags) -> int:
        return int(np.dot(chosen, self._counts.values[:, 0]))

    def _interval(self, count: int) -> Interval:
        return binomial_interval(count, self.survivors, self.confidence)


def binomial_interval(count: int, trials: int, confidence: float) -> Interval:
    """Return the Clopper–Pearson interval for an outcome seen `count` times in `trials`."""
    from scipy.special import betainccinv, betaincinv

    tail = (1 - confidence) / 2
    low = betaincinv(count, trials - count + 1, tail) if count else 0
    high = betainccinv(count + 1, trials - count, tail) if count < trials else 1
    return float(low), float(high)
