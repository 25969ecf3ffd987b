"""Carrying intervals to a finite frame of cells, and back."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from belieflib.core import construct
from belieflib.core.errors import FrameError, UsageError
from belieflib.core.frame import Frame
from belieflib.core.mass import Mass, make_mass
from belieflib.intervals.focal import EMPTY, Floats, Intervals, merged
from belieflib.kernels import limits
from belieflib.kernels.wide import Wide


def _on_runs(focal: Intervals, firsts: Any, lasts: Any, frame: Frame) -> Mass:
    """Put each interval's mass on the run of cells from its first to its last."""
    size, remedy = len(firsts) * (frame.size // 64 + 1), "use .approximate(count) first"
    limits.check_size(size, limits.MAX_PAIRS, "64-bit integers for sets of cells", remedy)
    masses: dict[int, Any] = defaultdict(float)
    for first, last, low, value in zip(
        firsts.tolist(), lasts.tolist(), focal.lows, focal.numbers(), strict=True
    ):
        masses[0 if low == EMPTY[0] else (2 << last) - (1 << first)] += value
    return make_mass(construct.from_mapping(masses, frame, as_masks=True), frame)


def between_edges(focal: Intervals, edges: Floats, labels: Any) -> Mass:
    """The mass on the cells between edges. Each holds its low edge, and the last holds both."""
    if edges.ndim != 1 or len(edges) < 2 or not (edges[1:] > edges[:-1]).all():
        raise UsageError("edges must be two or more numbers, in increasing order")
    proper = focal.without_empty()
    low, high = proper.lows.min(initial=math.inf), proper.highs.max(initial=-math.inf)
    if low < edges[0] or high > edges[-1]:
        raise FrameError(
            f"the intervals reach from {low} to {high}, and the edges only from {edges[0]} to "
            f"{edges[-1]}; add an edge, which may be infinite"
        )
    frame = Frame(_cell_names(edges) if labels is None else labels)
    if frame.size != len(edges) - 1:
        raise FrameError(f"there are {len(edges) - 1} cells, and {frame.size} labels")
    firsts, lasts = (np.searchsorted(edges[1:-1], ends, "right") for ends in focal[:2])
    return _on_runs(focal, firsts, lasts, frame)


def _cell_names(edges: Floats) -> list[str]:
    texts = [f"{edge:.12g}" for edge in edges]
    if len(set(texts)) < len(texts):
        texts = list(map(repr, edges.tolist()))
    closings = [")"] * (len(texts) - 2) + [")" if edges[-1] == math.inf else "]"]
    return [
        f"{'(' if low == '-inf' else '['}{low}, {high}{closing}"
        for low, high, closing in zip(texts, texts[1:], closings, strict=False)
    ]


class Endpoints:
    """The frame of some intervals' finite ends and the gaps around them, which loses nothing.

    Cell 2i + 1 is end i, and the even cells are the open gaps.
    """

    def __init__(self, sources: Sequence[Intervals]) -> None:
        ends = np.unique(np.concatenate([ends for source in sources for ends in source[:2]]))
        self.ends = ends[np.isfinite(ends)]
        self.frame = Frame(range(2 * len(self.ends) + 1))

    def to_mass(self, focal: Intervals) -> Mass:
        """The same evidence on the frame."""
        firsts, lasts = (2 * np.searchsorted(self.ends, x) + np.isfinite(x) for x in focal[:2])
        return _on_runs(focal, firsts, lasts, self.frame)

    def to_intervals(self, mass: Mass) -> Intervals:
        """Move the mass of each set of cells to the least closed interval that holds it."""
        if mass.shape:
            raise UsageError("an IntervalMass is never a batch, so give each option one value")
        if mass.frame != self.frame:
            raise FrameError("a rule on interval masses must keep the frame of its sources")
        items = list(mass.reorder(self.frame).items())
        masks = [subset.mask for subset, _ in items]
        bounds = [-math.inf, *self.ends.tolist(), math.inf]
        ends = [
            (bounds[(x & -x).bit_length() // 2], bounds[(x.bit_length() + 1) // 2]) if x else EMPTY
            for x in masks
        ]
        lows, highs = np.array(ends).T
        return merged(lows, highs, Wide.of(np.fromiter((value for _, value in items), object)))
