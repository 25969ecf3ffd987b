"""Outer approximation by fewer intervals."""

from __future__ import annotations

import heapq
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from belieflib.intervals.focal import Floats, Intervals, merged

_FAR = 1e6  # spans of the finite ends, at which an infinite end counts as lying


def approximated(focal: Intervals, count: int) -> Intervals:
    """Replace groups of intervals by their hulls, so that at most `count` are left besides ∅.

    It starts from one group, and makes whichever split most narrows the mean width.
    """
    proper = focal.without_empty()
    if len(proper.lows) <= count:
        return focal
    lows, highs = _scaled(np.array([proper.lows, proper.highs]))
    masses = proper.values.to_floats()
    splits: list[Any] = []
    ends = np.array([focal.lows, focal.highs])

    def add(rows: NDArray[np.intp]) -> None:
        if len(rows) > 1:
            gain, order, cut = _best_split(lows[rows], highs[rows], masses[rows])
            heapq.heappush(splits, (-gain, int(rows[0]), rows[order], cut))

    add(np.arange(len(lows)))
    for _ in range(count - 1):
        *_, rows, cut = heapq.heappop(splits)
        add(rows[:cut])
        add(rows[cut:])
    for *_, rows, _ in splits:
        ends[0, rows], ends[1, rows] = ends[0, rows].min(), ends[1, rows].max()
    return merged(ends[0], ends[1], focal.values)


def _scaled(ends: Floats) -> Floats:
    """The ends in units of their finite span, with infinite ones far away."""
    finite = ends[np.isfinite(ends)] / 2  # halves cannot overflow when subtracted
    span = float(np.ptp(finite)) or 1.0
    return np.asarray(np.clip((ends / 2 - finite.min()) / span, -_FAR, _FAR))


def _best_split(lows: Floats, highs: Floats, masses: Floats) -> tuple[float, Any, int]:
    """The gain in mean width, an order of the intervals, and where to cut that order."""

    def widths(order: Any) -> Any:
        hulls = np.maximum.accumulate(highs[order]) - np.minimum.accumulate(lows[order])
        return hulls * np.cumsum(masses[order])

    best: tuple[float, Any, int] = (-math.inf, None, 0)
    for key in (lows, highs):
        order = np.argsort(key, kind="stable")
        before, after = widths(order), widths(order[::-1])[::-1]
        gains = before[-1] - before[:-1] - after[1:]
        if gains.max() > best[0]:
            best = float(gains.max()), order, int(gains.argmax()) + 1
    return best
