"""The product of two blocks, pair of sets by pair of sets."""

from __future__ import annotations

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.in_place import add_masses, multiply_by_runs
from belieflib.kernels.arrays.sums import group_sum, sum_by_label, sums_of_others
from belieflib.kernels.arrays.totals import singleton_masses
from belieflib.kernels.numbers.kinds import Values, is_float, is_object
from belieflib.kernels.sets.lists import singletons
from belieflib.kernels.sets.plans import Landing, plan_product
from belieflib.kernels.storage import Packed


def multiply_pairs(a: Packed, b: Packed, landing: Landing, skip_empty: bool = False) -> Packed:
    """Sum a(A)·b(B) on the set where each pair lands. The first row is that of ∅."""
    pairs, width = len(a.sets) * len(b.sets), a.values.shape[1]
    if is_object(a.values):
        limits.check_size(pairs * width, limits.MAX_EXACT_STEPS, "products of exact numbers")
    plan = plan_product(a.sets, b.sets, landing, is_batch=bool(a.shape))
    limits.check_size(len(plan.sets) * width, limits.MAX_NUMBERS, "numbers")
    if width >= limits.LARGE_BATCH and is_float(a.values):
        return Packed(plan.sets, multiply_by_runs(plan, a.values, b.values, skip_empty), a.shape)

    step = max(1, limits.MAX_PAIRS // 8 // max(pairs, 1))
    parts = []
    for start in range(0, max(width, 1), step):
        columns = slice(start, start + step)
        products = a.values[:, None, columns] * b.values[None, :, columns]
        flat = products.reshape(pairs, products.shape[2])
        parts.append(group_sum(flat, plan.targets, len(plan.sets)))
    return Packed(plan.sets, np.concatenate(parts, axis=1) if parts[1:] else parts[0], a.shape)


def multiply_singletons(a: Packed, b: Packed, skip_empty: bool) -> Packed:
    """The conjunctive product, without listing the pairs that have a singleton.

    A singleton meets any set in itself or in ∅, so sums by label are enough.
    """
    n = a.sets.n
    (a_singles, a_rest), (b_singles, b_rest) = _split(a), _split(b)
    a_holding, b_holding = (sum_by_label(rest.sets, rest.values) for rest in (a_rest, b_rest))
    agreeing = a_singles * (b_singles + b_holding) + b_singles * a_holding
    result = multiply_pairs(a_rest, b_rest, "intersection", skip_empty)
    if not skip_empty:
        a_missing, b_missing = (
            sum_by_label(rest.sets.complemented(), rest.values) for rest in (a_rest, b_rest)
        )
        clashing = a_singles * (sums_of_others(b_singles) + b_missing) + b_singles * a_missing
        result.values[0] += clashing.sum(0)
    return add_masses([result, Packed(singletons(n), agreeing, a.shape)])


def _split(focal: Packed) -> tuple[Values, Packed]:
    rest = focal.sets.sizes != 1
    return singleton_masses(focal), Packed(focal.sets.take(rest), focal.values[rest], focal.shape)
