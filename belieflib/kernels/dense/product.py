"""The product of two full tables, each entry to its full relative precision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import group_sum
from belieflib.kernels.dense.transforms import moebius, roundings, zeta
from belieflib.kernels.numbers.kinds import Flags, Values, is_float, is_object, nonzero, zeros
from belieflib.kernels.sets.lists import powerset
from belieflib.kernels.storage import Packed, as_table, from_table

_LEAF_LABELS = 10  # 3^10 products fill one block


def multiply_tables(a: Packed, b: Packed, union: bool, skip_empty: bool) -> Packed:
    """The product through commonalities. With `skip_empty`, the row of ∅ is meaningless."""
    # Reversing a table complements its sets, which turns unions into intersections.
    order = slice(None, None, -1 if union else 1)
    table = _intersect(as_table(a)[order], as_table(b)[order], skip_empty and not union)
    return from_table(table[order], a.shape)


def _intersect(a: Values, b: Values, skip_empty: bool) -> Values:
    if not is_float(a):
        return _without_subtraction(a, b, np.ones(len(a), bool))
    result, doubtful = _through_commonality(a, b, skip_empty)
    if np.count_nonzero(doubtful):
        # On 0/1 tables the same transform counts pairs, exactly.
        indicators = (nonzero(table).astype(float) for table in (a, b))
        pair_counts = moebius(_commonality(*indicators), supersets=True)
        result[pair_counts == 0] = 0
        doubtful &= pair_counts != 0
        columns = np.flatnonzero(doubtful.any(0))
        if len(columns):
            exact = _without_subtraction(a[:, columns], b[:, columns], np.asarray(doubtful.any(1)))
            result[:, columns] = np.where(doubtful[:, columns], exact, result[:, columns])
    return result


def fold(start: Packed, sources: Sequence[Any], union: bool, skip_empty: bool) -> Packed | None:
    """Multiply dicts of floats into one full table, with a pass over it for each focal set.

    The total is arbitrary, and so is the row of ∅ with `skip_empty`. Returns None on underflow.
    """
    table, masks = as_table(start)[:, 0], np.arange(1 << start.sets.n)
    meet, neutral = (np.bitwise_or, 0) if union else (np.bitwise_and, len(table) - 1)
    with suppress(FloatingPointError), np.errstate(under="raise"):
        for step, source in enumerate(sources, 1):
            out = table * source.get(neutral, 0.0)
            for mask, value in source.items():
                if mask != neutral:
                    np.add.at(out, meet(masks, mask), table * value)
            table = out
            if skip_empty and step % limits.STEPS_BETWEEN_RESCALING == 0:
                table[0] = 0
                table /= table.sum() or 1
        return from_table(table[:, None], ())
    return None


def _through_commonality(a: Values, b: Values, skip_empty: bool) -> tuple[Values, Flags]:
    """The product, and which entries may have lost their precision to subtraction."""
    commonality, n = _commonality(a, b), len(a).bit_length() - 1
    scale = (3 * roundings(a) + 2) * limits.ROUNDING / limits.PRODUCT_PRECISION

    def below(error: Values) -> Flags:
        doubtful: Flags = result < error
        doubtful[0] &= not skip_empty
        return doubtful

    result = moebius(commonality, supersets=True)
    if a.shape[1] > 1:  # a batch has few labels, and then a rough bound is often enough
        # No superset has a greater commonality.
        doubtful = below(commonality * _superset_counts(n, scale))
        if not np.count_nonzero(doubtful):
            return result, doubtful
    commonality *= scale
    return result, below(zeta(commonality, supersets=True, overwrite=True))


def _commonality(a: Values, b: Values) -> Values:
    commonality = zeta(a, supersets=True)
    commonality *= zeta(b, supersets=True)
    return commonality


@lru_cache(maxsize=1)
def _superset_counts(n: int, scale: float) -> Values:
    return scale * 2.0 ** (n - powerset(n).sizes)[:, None]


def _without_subtraction(a: Values, b: Values, wanted: Flags) -> Values:
    """At least the wanted rows of the product, by the cheaper of two ways."""
    n = len(a).bit_length() - 1
    leaf = min(n, _LEAF_LABELS)
    branches = np.flatnonzero(wanted.reshape(-1, 1 << leaf).any(1))
    split_cost = 3**leaf * int((1 << (n - leaf - np.bitwise_count(branches).astype(int))).sum())
    in_a, in_b = (np.flatnonzero(nonzero(table).any(1)) for table in (a, b))
    pair_cost = len(in_a) * len(in_b)
    most = (
        limits.MAX_EXACT_STEPS
        if is_object(a)
        else limits.MAX_PRODUCTS // (1 if is_float(a) else 10)
    )
    limits.check_size(min(split_cost, pair_cost), most, "products")
    if split_cost < pair_cost:
        return _by_splitting(a, b, wanted)

    width = a.shape[1]
    out, b_values = zeros(a.shape, a), b[in_b]
    step = max(1, max(len(a), limits.BLOCK_NUMBERS // max(width, 1)) // max(len(in_b), 1))
    for start in range(0, len(in_a), step):
        rows = in_a[start : start + step]
        products = (a[rows][:, None] * b_values[None]).reshape(len(rows) * len(in_b), width)
        out += group_sum(products, (rows[:, None] & in_b).ravel(), len(a))
    return out


def _by_splitting(a: Values, b: Values, wanted: Flags) -> Values:
    """Split on one label: c₁ = a₁b₁ and c₀ = a₀(b₀ + b₁) + a₁b₀, at a cost of 3^n."""
    size, width = a.shape
    if size == 1:
        return a * b
    if not wanted.any():
        return zeros(a.shape, a)
    half = size // 2
    lefts = a[:half], a[half:], a[half:]
    rights = b[:half] + b[half:], b[:half], b[half:]
    if 3 ** (size.bit_length() - 1) * width <= 3**_LEAF_LABELS:
        # Small enough to do the three products side by side, as one batch.
        together = _by_splitting(
            np.concatenate(lefts, axis=1), np.concatenate(rights, axis=1), np.ones(half, bool)
        )
        parts = [together[:, i * width : (i + 1) * width] for i in range(3)]
    else:
        parts = list(map(_by_splitting, lefts, rights, [wanted[:half]] * 2 + [wanted[half:]]))
    return np.concatenate([parts[0] + parts[1], parts[2]])
