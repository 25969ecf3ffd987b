"""Families of sets that are closed under intersection, with their sums over supersets.

Commonality is constant between the sets of such a family, so a Möbius inversion on the family
gives what one on all 2^n subsets would.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any, Protocol

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import group_sum, selected_sums
from belieflib.kernels.dense.transforms import meeting_sums, moebius, roundings, zeta
from belieflib.kernels.numbers.kinds import (
    Index,
    Values,
    is_float,
    is_object,
    zero_within_error,
    zeros,
)
from belieflib.kernels.sets.lists import Sets, powerset
from belieflib.kernels.storage import Packed, as_table


class Family(Protocol):
    """Values have a row for each set. The smallest set comes first and the frame last."""

    sets: Sets
    rounding: float  # the relative error of one sum

    def embedded(self, focal: Packed) -> Values:
        """Return a mass's values on the family's rows. Its sets must all be in the family."""

    def above(self, values: Values) -> Values:
        """Return, for each set, the sum over its supersets."""

    def inverse(self, values: Values) -> Values:
        """Undo `above`."""

    def spread(self, errors: Values) -> Values:
        """Return the most that these errors can add up to in `inverse`."""


class AllSubsets:
    """The family of every subset."""

    def __init__(self, n: int) -> None:
        self.sets = powerset(n)
        self.rounding = (roundings(self.sets) + 1) * limits.ROUNDING

    def embedded(self, focal: Packed) -> Values:
        return as_table(focal)

    def above(self, values: Values) -> Values:
        return zeta(values, supersets=True)

    def not_above(self, values: Values) -> Values:
        """Return, for each set, the sum over all but its supersets, with no subtraction."""
        return meeting_sums(values[::-1])

    def inverse(self, values: Values) -> Values:
        return moebius(values, supersets=True)

    spread = above


class Closure:
    """The frame, and every intersection of some given sets."""

    def __init__(self, masks: set[int], n: int) -> None:
        self.sets = Sets.of(ordered := sorted(masks), n)
        self._row = dict(zip(ordered, range(len(ordered)), strict=True))
        self.holds = reduce(and_, (x[:, None] & ~x == 0 for x in self.sets.bitmasks))
        # Triangular with a diagonal of ones, so the inverse is whole numbers, found exactly.
        self.moebius = np.linalg.inv(self.holds.astype(float))
        self.rounding = (len(masks) + 1) * limits.ROUNDING

    def embedded(self, focal: Packed) -> Values:
        out = zeros((len(self.sets), focal.values.shape[1]), focal.values)
        out[[self._row[mask] for mask in focal.sets.masks]] = focal.values
        return out

    def above(self, values: Values) -> Values:
        return _times(self.holds, values)

    def inverse(self, values: Values) -> Values:
        return _times(self.moebius, values)

    def spread(self, errors: Values) -> Values:
        return _times(abs(self.moebius), errors)


def family_of(operands: Sequence[Packed], n: int) -> Family:
    """Return the closure of the operands' sets, or all subsets if the closure is large."""
    may_be_dense = n <= limits.DENSE_LABELS and not is_object(operands[0].values)
    most = min(limits.SMALL_CLOSURE, 1 << n - 1) if may_be_dense else limits.MAX_CLOSURE
    if may_be_dense and any(len(operand.sets) > most for operand in operands):
        return AllSubsets(n)
    masks = {(1 << n) - 1}
    for operand in operands:
        for mask in operand.sets.masks:
            if mask in masks:
                continue
            masks.update([mask & other for other in masks])
            if len(masks) > most and may_be_dense:
                return AllSubsets(n)
            limits.check_size(len(masks), most, "or more intersections of focal sets")
    return Closure(masks, n)


def intersections(masks: Sequence[int], n: int) -> Index:
    """Return the frame and every intersection of these sets, in order. It tries every subset."""
    whole = (1 << n) - 1
    subsets = np.arange(whole + 1, dtype=np.min_scalar_type(whole))
    outside = np.array(masks, subsets.dtype)[:, None] ^ whole
    # A set is an intersection if each label that it lacks is lacked by a set that holds it.
    lacked = np.bitwise_or.reduce(outside * (outside & subsets == 0))
    return np.flatnonzero(lacked | subsets == whole)


def masses_from(family: Family, commonality: Values, rounding: Any) -> Values:
    """Return the masses behind a commonality whose entries have this relative error."""
    if is_object(commonality):
        return zero_within_error(family.inverse(commonality), 0)
    error = family.spread((rounding + family.rounding) * abs(commonality))
    return zero_within_error(family.inverse(commonality), error)


def _times(matrix: Any, values: Values) -> Values:
    if is_float(values):
        return selected_sums(matrix, values)
    rows, columns = np.nonzero(matrix)
    factors = matrix[rows, columns].astype(int)[:, None]
    return group_sum(values[columns] * factors, rows, len(matrix))
