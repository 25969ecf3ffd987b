"""Moving a mass onto a few sets, which hold the others or lie inside them."""

from __future__ import annotations

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import group_sum
from belieflib.kernels.errors import DomainError
from belieflib.kernels.numbers.kinds import Kind, Values, nonzero
from belieflib.kernels.numbers.logs import log2
from belieflib.kernels.ops import complement
from belieflib.kernels.sets.distinct import find_distinct
from belieflib.kernels.storage import Focal, Packed, compact, kind_in, pack, set_count
from belieflib.kernels.tensor import refuse_tensors


def inner_summary(focal: Focal, n: int, most: int) -> Focal:
    """Do as `outer_summary` does, but move each mass to a subset."""
    return complement(outer_summary(complement(focal, n), n, most), n)


def outer_summary(focal: Focal, n: int, most: int) -> Focal:
    """Keep at most `most` sets in each batch element: the heaviest, and the union of the rest."""
    if set_count(focal) <= most:
        return focal
    sets, values, shape = pack(focal, n)
    refuse_tensors(values)
    width, is_used = values.shape[1], nonzero(values)
    is_crowded = is_used.sum(0) > most
    if not is_crowded.any():
        return focal
    if kind_in(focal) is Kind.SYMBOLIC:
        raise DomainError("which sets are heaviest depends on the symbols' values; give numbers")

    # The masses are rounded so that noise does not break ties. The order of the sets breaks them.
    order = np.lexsort(sets.bitmasks)
    lightness = np.where(is_used, -log2(values).round(10), np.inf)[order]
    kept = order[_least_rows(lightness, most - 1)]
    kept = np.take_along_axis(kept, sets.sizes[kept].argsort(0, kind="stable"), 0)

    # One entry for each focal set of each batch element, which ends on a stored set or on a union.
    elements, rows = is_used.T.nonzero()
    targets, (waiting,) = rows.copy(), is_crowded[elements].nonzero()
    bitmasks, owners = sets.bitmasks.take(rows[waiting], 1), elements[waiting]
    outsides = ~sets.bitmasks
    for holders in kept:
        holder = holders[owners] if shape else holders
        escapes = (bitmasks & outsides.take(holder, 1)).any(0)
        targets[waiting] = holder
        waiting, bitmasks, owners = waiting[escapes], bitmasks.compress(escapes, 1), owners[escapes]
    is_first = np.diff(owners, prepend=-1) > 0
    unions = np.bitwise_or.reduceat(bitmasks, is_first.nonzero()[0], axis=1)
    targets[waiting] = len(sets) - 1 + is_first.cumsum()

    result, index = find_distinct(np.concatenate([sets.bitmasks, unions], axis=1), n)
    is_reached = np.bincount(index[targets], minlength=len(result)) > 0
    result, index = result.take(is_reached), is_reached.cumsum()[index] - 1
    limits.check_size(len(result) * width, limits.MAX_NUMBERS, "numbers")
    cells = index[targets] * width + elements
    sums = group_sum(values[rows, elements][:, None], cells, len(result) * width)
    return compact(Packed(result, sums.reshape(len(result), width), shape))


def _least_rows(keys: Values, count: int) -> Values:
    """Return the rows of each column's least keys, in order. The earlier row wins a tie."""
    return keys.argmin(0)[None] if count == 1 else keys.argsort(0, kind="stable")[:count]
