"""The storage of focal intervals, and the arithmetic that works on it directly."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits
from belieflib.kernels.wide import Wide

Floats: TypeAlias = NDArray[np.float64]

EMPTY = (math.inf, -math.inf)  # the ends of ∅, which every intersection then leaves as they are
WHOLE_LINE = (-math.inf, math.inf)
_MOST_PAIRS = limits.MAX_PAIRS // 5  # each takes about 100 bytes while equal ones are merged


class Intervals(NamedTuple):
    """Different intervals in order, with ∅ last, and their positive masses.

    The masses are wide numbers, so that a long fusion drops none for being small.
    """

    lows: Floats
    highs: Floats
    values: Wide

    def without_empty(self) -> Intervals:
        """The intervals other than ∅, with their masses unchanged."""
        count = len(self.lows) - int(self.lows[-1] == math.inf)
        return Intervals(self.lows[:count], self.highs[:count], self.values[:count])

    def pairs(self) -> list[tuple[float, float]]:
        """The ends of each interval."""
        return list(zip(self.lows.tolist(), self.highs.tolist(), strict=True))

    def numbers(self) -> list[Any]:
        """The masses as floats, except those too small for that."""
        numbers: list[Any] = np.minimum(self.values.to_floats(), 1).tolist()
        for row in np.flatnonzero(self.values.needs_exponent()):
            numbers[row] = self.values[row]
        return numbers


def certain(ends: tuple[float, float]) -> Intervals:
    """All the mass on one interval."""
    return Intervals(np.array(ends[:1]), np.array(ends[1:]), Wide(np.ones(1)))


def merged(lows: Floats, highs: Floats, values: Wide) -> Intervals:
    """Add up the masses of equal intervals, and leave out those with none."""
    kept = np.flatnonzero(values.are_nonzero())
    ends = np.empty(len(kept), complex)  # complex numbers sort as pairs do
    ends.real, ends.imag = lows[kept] + 0.0, highs[kept] + 0.0  # adding 0 turns −0 into 0
    ends[ends.real > ends.imag] = complex(*EMPTY)
    order = np.argsort(ends, kind="stable")
    ends = ends[order]
    is_new = np.concatenate([[True], ends[1:] != ends[:-1]])
    distinct = ends[is_new]
    totals = values[kept[order]].group_sum(np.cumsum(is_new) - 1, len(distinct))
    return Intervals(distinct.real.copy(), distinct.imag.copy(), totals)


def rescaled(focal: Intervals) -> Intervals:
    """Divide the masses by their total, unless that is 1 but for rounding."""
    total = focal.values.sum()
    if abs(float(total) - 1) <= limits.DRIFT:
        return focal
    return focal._replace(values=focal.values / total)


def intersected(a: Intervals, b: Intervals) -> Intervals:
    """The conjunctive product."""
    remedy = "give the sources fewer intervals with .approximate(count)"
    limits.check_size(len(a.lows) * len(b.lows), _MOST_PAIRS, "pairs of intervals", remedy)
    lows, highs = np.maximum.outer(a.lows, b.lows), np.minimum.outer(a.highs, b.highs)
    return merged(lows.ravel(), highs.ravel(), (a.values.reshape(-1, 1) * b.values).reshape(-1))


def mixed(sources: Sequence[Intervals], shares: Sequence[Any]) -> Intervals:
    """The sum of the sources, each multiplied by its share."""
    values: Any = np.concatenate([x.values * w for x, w in zip(sources, shares, strict=True)])
    lows, highs = (np.concatenate([source[end] for source in sources]) for end in (0, 1))
    return merged(lows, highs, values)
