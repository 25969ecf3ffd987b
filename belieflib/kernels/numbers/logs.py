"""Logarithms, in bits, of every number type: expressions give expressions, the rest floats."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import column_products
from belieflib.kernels.numbers.kinds import (
    Index,
    Kind,
    Number,
    Values,
    convert,
    is_float,
    kind_of,
    map_entries,
    nonzero,
    surely_all,
)
from belieflib.kernels.wide import Wide, to_floats


def log2(values: Values | Number) -> Values:
    """The logarithm of each entry, with 0 in place of log 0, as weighted sums want it."""
    kind = kind_of(values)
    if kind is Kind.SYMBOLIC:
        import sympy

        return map_entries(lambda value: sympy.log(value or 1, 2), values)
    values = convert(values, max(kind, Kind.FLOAT))
    usable = nonzero(values)
    return np.log2(values if surely_all(usable) else np.where(usable, values, 1))


def exp2(logarithms: Values, like: Values) -> Values:
    """Undo `log2`, in wide numbers if `like` is."""
    if kind_of(logarithms) is Kind.TENSOR:
        return 2.0**logarithms
    if not isinstance(like, Wide):
        return np.exp2(logarithms)
    whole = np.floor(logarithms)
    return Wide(np.exp2(logarithms - whole), whole.astype(np.int64))


def weighted_total(weights: Values, logarithms: Values) -> Values:
    """Σ weight × logarithm down each column, in the number type of the logarithms."""
    if not is_float(weights) and kind_of(logarithms) is not Kind.SYMBOLIC:
        weights = to_floats(convert(weights, max(kind_of(weights), Kind.FLOAT)))
    return column_products(weights, logarithms)


def entropy(values: Values | list[Number]) -> Values | float:
    """−Σ p log p down each column, or of a list of numbers that floats can stand for."""
    if isinstance(values, list):
        total = 0.0
        for p in values:
            if p:
                total -= p * math.log2(p)
        return total
    if is_float(values):  # 0 times the logarithm of the least float is 0 too
        logarithms = np.maximum(values, math.ulp(0))
        return 0 - weighted_total(values, np.log2(logarithms, out=logarithms))
    return 0 - weighted_total(values, log2(values))


class _LogsBySize(dict[int, float]):
    """log f(size), found when first asked for. ∅ has no mass, and counts as one label."""

    def __init__(self, of_size: Callable[[int], int]) -> None:
        self._of_size = of_size

    def __missing__(self, size: int) -> float:
        return self.setdefault(size, math.log2(self._of_size(size or 1)))

    def at(self, sizes: Index) -> Values:
        if len(sizes) <= limits.FEW_SETS:
            return np.array([self[size] for size in sizes.tolist()])
        table = np.bincount(sizes).astype(float)
        (present,) = table.nonzero()
        table[present] = [self[size] for size in present.tolist()]
        return table[sizes]


logs_by_size = lru_cache(maxsize=8)(_LogsBySize)
