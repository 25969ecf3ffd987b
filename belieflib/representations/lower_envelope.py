"""The lower envelope of the conditional probabilities that a mass allows.

Given B, let `inner` be the focal sets inside B and `partial` the parts in B of those that reach
outside it. The envelope is then Bel(A) = inner(⊆ A) / (inner(⊆ B) + partial(⊄ A)).
"""

from __future__ import annotations

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.in_place import add_masses
from belieflib.kernels.arrays.moves import divide_by_total
from belieflib.kernels.arrays.sums import group_sum, selected_sums
from belieflib.kernels.numbers.kinds import is_object
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.bitmasks import bitmasks_from
from belieflib.kernels.sets.distinct import find_distinct
from belieflib.kernels.storage import Focal, Packed, as_table, compact
from belieflib.representations.closures import AllSubsets, masses_from


def lower_envelope(focal: Packed, given: int, n: int) -> Focal:
    """Return the mass of the envelope. Bel(`given`) must be positive."""
    is_inner = focal.sets.inside(given)
    is_partial = focal.sets.meeting(given) & ~is_inner
    traces, index = find_distinct(focal.sets.bitmasks[:, is_partial] & bitmasks_from([given], n), n)
    inner = Packed(focal.sets.take(is_inner), focal.values[is_inner], focal.shape)
    partial = Packed(traces, group_sum(focal.values[is_partial], index, len(traces)), focal.shape)

    # Growing needs no subtraction, so it keeps small masses that a table would round away. The
    # table is faster, and is used only where the pairs of sets would not fit in one slab.
    most_sets = min(1 << given.bit_count(), len(inner.sets) << len(traces))
    pairs = most_sets * len(traces)
    is_dense = pairs > max(limits.SLAB_NUMBERS, 1 << n) and n <= limits.DENSE_LABELS
    if is_dense and not is_object(focal.values):
        return compact(evaluate(_by_table, [inner, partial], n, 1 << n))
    return compact(evaluate(_by_growing, [inner, partial], n, min(pairs, limits.SLAB_NUMBERS) // 8))


def _by_growing(inner: Packed, partial: Packed) -> Packed:
    """Expand the denominator as a geometric series of unions with the sets of `partial`.

    So each set stays, in proportion to Bel(B), or grows by a part that it does not yet hold.
    """
    belief, parts, n = inner.values.sum(0), partial.sets.bitmasks, inner.sets.n
    most = limits.MAX_PAIRS // (50 if is_object(belief) else 5 * len(parts))
    stayed, moving = [], divide_by_total(inner)
    while len(moving.sets):
        limits.check_size(len(moving.sets) * len(partial.sets), most, "pairs of focal sets")
        bitmasks = moving.sets.bitmasks
        grows = np.asarray((~bitmasks[:, :, None] & parts[:, None]).any(0))
        unit = moving.values / (belief + selected_sums(grows, partial.values))
        stayed.append(moving._replace(values=unit * belief))
        rows, columns = np.nonzero(grows)
        unions, index = find_distinct(bitmasks[:, rows] | parts[:, columns], n)
        values = group_sum(unit[rows] * partial.values[columns], index, len(unions))
        moving = Packed(unions.take(unions.sizes > 0), values[unions.sizes > 0])
    return add_masses(stayed)


def _by_table(inner: Packed, partial: Packed) -> Packed:
    # Reversing a table complements its sets, which turns Bel into a commonality.
    family = AllSubsets(inner.sets.n)
    outside = family.not_above(as_table(partial)[::-1])
    lower = family.above(as_table(inner)[::-1]) / (inner.values.sum(0) + outside)
    return divide_by_total(
        Packed(family.sets, masses_from(family, lower, 3 * family.rounding)[::-1])
    )
