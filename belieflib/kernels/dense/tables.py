"""Mass, belief, plausibility and commonality on every subset, in the order of their bitmasks."""

from __future__ import annotations

from collections.abc import Callable

from belieflib.kernels import limits
from belieflib.kernels.arrays.in_place import cap_at_one
from belieflib.kernels.dense.transforms import zeta
from belieflib.kernels.numbers.kinds import Values, is_object, nonzero
from belieflib.kernels.run import evaluate
from belieflib.kernels.storage import Focal, Packed, as_table, from_table, pack


def belief_sums(table: Values) -> Values:
    """For each set, the sum over its non-empty subsets."""
    if nonzero(table[0]).any():
        table = table.copy()
        table[0] *= 0
    return zeta(table)


def commonality_sums(table: Values) -> Values:
    """For each set, the sum over its supersets."""
    return zeta(table, supersets=True)


def table_of(focal: Focal, n: int, sums: Callable[[Values], Values]) -> Packed:
    """A function of the table of masses, for every subset and every batch element."""
    masses = pack(focal, n)
    limits.check_table(n, masses.values.shape[1])
    if is_object(masses.values):
        limits.check_exact_table(n)
    if not masses.shape:
        # Nothing here is multiplied, so nothing can underflow.
        return from_table(cap_at_one(sums(as_table(masses))), ())
    return evaluate(lambda m: from_table(cap_at_one(sums(as_table(m))), ()), [masses], n, 1 << n)
