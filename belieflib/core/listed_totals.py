"""Bel and Pl of a whole list of sets at once, for tables and reports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits, ops
from belieflib.kernels.dense import tables
from belieflib.kernels.dense.transforms import meeting_sums
from belieflib.kernels.numbers.kinds import Index, is_float
from belieflib.kernels.sets.bitmasks import bitmasks_from, masks_from
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.sets.own import OwnSets
from belieflib.kernels.storage import Focal, Packed, has_own_sets, pack, rows_in_use, shape_of
from belieflib.kernels.wide import to_floats

# Past this many focal sets, a batch element is worked on alone, where a full table may be quicker.
MANY_SETS = 1000


class FocalList(NamedTuple):
    """The masses of a batch that are not zero as floats, one element after another.

    Element ``element_of[i]`` gives ``masses[i]`` to set ``set_of[i]`` of `sets`.
    """

    sets: Sets
    set_of: Index
    element_of: Index
    masses: NDArray[np.float64]
    starts: Index  # element e has the masses from starts[e] up to starts[e + 1]
    storage: Focal

    @classmethod
    def of(cls, focal: Focal, n: int) -> FocalList:
        """List a single mass or a batch with one axis."""
        sets, values, _ = focal if has_own_sets(focal) else pack(focal, n)
        masses = np.asarray(values, dtype=float)
        has_mass = masses != 0
        elements, rows = np.nonzero(has_mass.T)
        set_of = rows
        if isinstance(sets, OwnSets):
            own = sets.in_use(has_mass)
            sets, set_of = own.catalogue, own.entries[rows, elements]
        starts = np.append(0, has_mass.sum(0).cumsum())
        return cls(sets, set_of, elements, masses[rows, elements], starts, focal)

    def beliefs_and_plausibilities(self, chosen: Index) -> NDArray[np.float64]:
        """Return Bel and Pl of the sets at these positions, each under its own element."""
        sets, counts = self.sets, np.diff(self.starts)
        if not has_own_sets(self.storage) and sets.count <= MANY_SETS:
            sums = beliefs_and_plausibilities(self.storage, sets.n, sets.masks)
            places = self.set_of[chosen] * len(counts) + self.element_of[chosen]
            return np.asarray(sums, dtype=float).reshape(2, -1).take(places, axis=1)
        totals, is_chosen = np.empty((2, len(self.masses))), np.zeros(len(self.masses), bool)
        is_chosen[chosen] = True
        for count in np.unique(counts[counts <= MANY_SETS]).tolist():
            starts = self.starts[:-1][counts == count]
            step = max(1, limits.BLOCK_NUMBERS // (count**2 * len(sets.bitmasks)))
            for first in range(0, len(starts), step):
                places = starts[first : first + step, None] + np.arange(count)
                totals[:, places] = self._sum_within_elements(places)
        for element in np.flatnonzero(counts > MANY_SETS):
            span = slice(*self.starts[element : element + 2])
            alone = Packed(sets.take(self.set_of[span]), self.masses[span, None])
            asked = masks_from(alone.sets.bitmasks[:, is_chosen[span]])
            totals[:, span][:, is_chosen[span]] = beliefs_and_plausibilities(alone, sets.n, asked)
        return totals[:, chosen]

    def _sum_within_elements(self, places: Index) -> NDArray[np.float64]:
        """Return Bel and Pl at `places`, which has a row for all the masses of each element."""
        bitmasks = self.sets.bitmasks.take(self.set_of[places], axis=1)
        if self.sets.n <= 32:
            bitmasks = bitmasks.astype(np.uint32)
        relations = _relations(bitmasks[:, :, None], bitmasks[..., None])
        return np.array([np.einsum("eaf,ef->ea", x, self.masses[places]) for x in relations])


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
        sums[:, band] = [x @ values for x in _relations(focal_sets, asked[:, band, None])]
    return np.minimum(sums, 1)


def _relations(focal_sets: NDArray[Any], asked: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Tell which focal sets count towards Bel of the asked sets, and which towards Pl."""
    common = focal_sets & asked
    meets = (common != 0).any(0)
    return meets & (common == focal_sets).all(0), meets
