"""Belief, plausibility, distribution functions, quantiles and means of non-empty intervals."""

from __future__ import annotations

import math

import numpy as np

from belieflib.intervals.focal import Floats, Intervals
from belieflib.kernels import limits


def belief(focal: Intervals, lows: Floats, highs: Floats) -> float:
    """The mass inside a union of disjoint intervals, which are in order."""
    reach = np.append(-math.inf, highs)[np.searchsorted(lows, focal.lows, "right")]
    return min(float(focal.values[focal.highs <= reach].sum()), 1.0)


def plausibility(focal: Intervals, lows: Floats, highs: Floats) -> float:
    """The mass that meets a union of disjoint intervals, which are in order."""
    begun = np.searchsorted(lows, focal.highs, "right")
    ended = np.searchsorted(highs, focal.lows, "left")
    return min(float(focal.values[begun > ended].sum()), 1.0)


def _accumulated(ends: Floats, masses: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(ends)
    return ends[order], np.cumsum(masses[order])


def cumulative(ends: Floats, masses: Floats, x: Floats, is_normal: bool) -> Floats:
    """The mass of the ends that are at most x."""
    ends, totals = _accumulated(ends, masses)
    totals = totals / totals[-1] if is_normal else np.minimum(totals, 1)
    return np.append(0.0, totals)[np.searchsorted(ends, x, "right")]


def quantile(ends: Floats, masses: Floats, p: Floats) -> Floats:
    """The least end at which the total mass reaches p."""
    ends, totals = _accumulated(ends, masses)
    # A total that misses p only by rounding has reached it, but p = 1 needs even the least mass.
    rows = np.searchsorted(totals / totals[-1], p * (1 - limits.TIE_TOLERANCE))
    return ends[np.where(p == 1, -1, rows)]


def mean(ends: Floats, masses: Floats) -> float:
    """The mean of the ends. An infinite one decides it, even if its mass rounds to 0."""
    infinite = ends[np.isinf(ends)]
    return float(infinite[0] if len(infinite) else np.clip(ends @ masses, ends.min(), ends.max()))


def totals_of_each(focal: Intervals, count: int) -> list[tuple[float, float]]:
    """Bel and Pl of the first `count` focal intervals."""
    remedy = "read .lows, .highs and .masses, or use .approximate(count)"
    limits.check_size(count * len(focal.lows), limits.MAX_PRODUCTS, "pairs of intervals", remedy)
    lows, highs, masses = focal.lows, focal.highs, focal.values.to_floats()
    return [
        (
            min(float(masses @ ((lows >= low) & (highs <= high))), 1.0),
            min(float(masses @ ((lows <= high) & (highs >= low))), 1.0),
        )
        for low, high in zip(lows[:count], highs[:count], strict=True)
    ]
