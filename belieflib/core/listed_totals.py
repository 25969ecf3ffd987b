"""Bel and Pl of a whole list of sets at once, for tables and reports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits, ops
from belieflib.kernels.dense import tables
from belieflib.kernels.dense.transforms import meeting_sums
from belieflib.kernels.numbers.kinds import is_float
from belieflib.kernels.sets.bitmasks import bitmasks_from
from belieflib.kernels.storage import Focal, Packed, rows_in_use, shape_of
from belieflib.kernels.wide import to_floats


def beliefs_and_plausibilities(focal: Focal, n: int, masks: Sequence[int]) -> list[list[Any]]:
    """Return a list with Bel of each of these sets, and one with Pl of each.

    An entry is a number for a single mass, and an array for a batch with one axis.
    """
    count = len(focal) if isinstance(focal, dict) else int(rows_in_use(focal.values).sum())
    pairs = len(masks) * count
    if n <= limits.DENSE_LABELS and pairs > n << n and not shape_of(focal):
        kinds, index = (tables.belief_sums, meeting_sums), np.array(masks, np.intp)
        return [
            to_floats(tables.table_of(focal, n, kind).values)[index, 0].tolist() for kind in kinds
        ]
    limits.check_size(pairs, limits.MAX_PRODUCTS, "comparisons of focal sets")
    if isinstance(focal, Packed) and type(focal.values) is np.ndarray and is_float(focal.values):
        sums = _sum_over_pairs(focal, bitmasks_from(masks, n))
        return [list(rows) for rows in sums] if focal.shape else [*sums[..., 0].tolist()]
    totals = ops.belief, ops.plausibility
    return [[total(focal, mask) for mask in masks] for total in totals]


def _sum_over_pairs(mass: Packed, asked: NDArray[np.uint64]) -> NDArray[Any]:
    """Return Bel and Pl by asked set and batch element, comparing each set with each focal set."""
    rows = np.flatnonzero(rows_in_use(mass.values))
    focal_sets, values = mass.sets.bitmasks[:, None, rows], mass.values[rows]
    sums = np.empty((2, asked.shape[1], values.shape[1]))
    step = max(1, limits.SLAB_NUMBERS // 4 // max(1, focal_sets.size))
    for start in range(0, asked.shape[1], step):
        band = slice(start, start + step)
        common = focal_sets & asked[:, band, None]
        meets = common.any(0)
        sums[0, band] = (meets & (common == focal_sets).all(0)) @ values
        sums[1, band] = meets @ values
    return np.minimum(sums, 1)
