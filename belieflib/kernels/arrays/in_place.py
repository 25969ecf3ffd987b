"""NumPy's quicker ways, which write to arrays that the caller has just made.

Masses share their arrays, so no other array is ever written to.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import group_sum, selected_sums
from belieflib.kernels.numbers.kinds import Values, is_float, is_object, map_entries, nonzero, zeros
from belieflib.kernels.numbers.symbols import simplify
from belieflib.kernels.sets.distinct import merge_lists
from belieflib.kernels.sets.plans import Plan
from belieflib.kernels.storage import Packed
from belieflib.kernels.tensor import Tensor
from belieflib.kernels.wide import to_floats


def multiply_by_runs(plan: Plan, a: Values, b: Values, skip_empty: bool) -> Values:
    """The product of two large batches of floats, a few long rows at a time."""
    out = np.empty((plan.sets.count, a.shape[1]))
    a, b = (x.copy() if x.strides[1] > x.itemsize else x for x in (a, b))  # each is read often
    for targets, left, right, is_first in plan.runs:
        if is_first:
            np.multiply(a[left], b[right], out[targets])
        else:
            out[targets] += a[left] * b[right]
    if skip_empty or plan.few_disjoint_pairs == []:
        out[0] = 0
    elif plan.few_disjoint_pairs is None:
        out[0] = (a * selected_sums(plan.are_disjoint, b)).sum(0)
    else:
        (i, j), *others = plan.few_disjoint_pairs
        np.multiply(a[i], b[j], out[0])
        for i, j in others:
            out[0] += a[i] * b[j]
    return out


def add_masses(parts: Sequence[Packed], reuse_first: bool = False) -> Packed:
    """The sum, set by set, of parts that have one shape and one number type.

    With `reuse_first`, nobody else holds the first part's values.
    """
    sets, values, shape = parts[0]
    if len(parts) == 2 and sets is parts[1].sets:
        return Packed(sets, values + parts[1].values, shape)
    if any(type(part.values) is Tensor for part in parts):
        union, places = merge_lists(*(part.sets for part in parts))
        index = np.concatenate([np.arange(len(union))[rows] for rows in places])
        used, index = np.unique(index, return_inverse=True)  # an unused ∅ would never be dropped
        joined = np.concatenate([part.values for part in parts])
        return Packed(union.take(used), group_sum(joined, index, len(used)), shape)
    if reuse_first and len(parts) == 2 and parts[1].sets.count == 1:
        row = sets.find(parts[1].sets.masks[0])
        if row is not None:
            values[row] += parts[1].values[0]
            return parts[0]
    union, places = merge_lists(*(part.sets for part in parts))
    like = next((part.values for part in parts if not is_float(part.values)), values)
    out = zeros((len(union), like.shape[1]), like)
    if is_float(like):
        out[places[0]] = values
        parts, places = parts[1:], places[1:]
    for part, rows in zip(parts, places, strict=True):
        if type(rows) is not slice and like.shape[1] >= limits.LARGE_BATCH and is_float(like):
            for row, numbers in zip(rows.tolist(), part.values, strict=True):
                out[row] += numbers
        else:
            out[rows] += part.values
    return Packed(union, out, shape)


def rescale(fresh: Packed, normalize: bool) -> Packed:
    """Restore a total of 1 to new values, whose first row is that of ∅.

    Even with nothing to normalise, rounding would otherwise compound over repeated products.
    """
    values = fresh.values
    if is_object(values):
        if not normalize:
            return fresh
        total = map_entries(simplify, values[1:].sum(0))
    else:
        total = values[int(normalize) :].sum(0)
        sums = np.asarray(total)
        if not normalize and max(sums.max(initial=1) - 1, 1 - sums.min(initial=1)) <= limits.DRIFT:
            return fresh
    if normalize:
        lost = ~nonzero(total)
        values[0] = values[0] * 0 + lost.astype(int) if is_object(values) else lost
        if np.count_nonzero(lost):
            total = np.where(lost, 1, total)
    values /= total
    return Packed(fresh.sets, values, fresh.shape)


def cap_at_one(totals: Values) -> Values:
    """Keep new totals of masses from passing 1 by rounding."""
    totals = to_floats(totals)
    if type(totals) is Tensor:  # the excess is only rounding, so the gradient stays
        return totals - np.maximum(totals.detached() - 1, 0)
    if is_float(totals) and (totals.size < 4096 or totals.max() > 1):
        np.minimum(totals, 1, out=totals)
    return totals
