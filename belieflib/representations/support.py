"""Which sets have mass, whatever the amount. A batch gets an answer for each element."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from belieflib.core.types import BoolPerElement, PerElement
from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import matrix_product, sum_by_label
from belieflib.kernels.arrays.totals import per_element
from belieflib.kernels.numbers.kinds import nonzero
from belieflib.kernels.sets.lists import as_slice
from belieflib.kernels.sets.own import OwnSets
from belieflib.kernels.storage import Focal, pack
from belieflib.kernels.tensor import refuse_tensors


def count_by_size(focal: Focal, n: int, is_chosen: Callable[[Any, int], Any]) -> PerElement:
    """Count the focal sets that pass a test, which gets their size and the frame's."""
    if isinstance(focal, dict):
        return sum([is_chosen(mask.bit_count(), n) for mask in focal])
    refuse_tensors(focal.values)
    if isinstance(focal.sets, OwnSets):
        chosen = is_chosen(focal.sets.own_sizes, n) & nonzero(focal.values)
        return per_element(chosen.sum(0), focal.shape)
    rows = as_slice(np.flatnonzero(is_chosen(focal.sets.sizes, n)))
    counts = nonzero(focal.values[rows]).sum(0, dtype=np.min_scalar_type(len(focal.sets)))
    return per_element(counts, focal.shape)


def have_common_label(focal: Focal, n: int) -> BoolPerElement:
    """Tell whether some label is in every focal set."""
    sets, values, shape = pack(focal, n)
    is_focal = nonzero(values)
    return per_element(sum_by_label(sets, is_focal.astype(float)).max(0) == is_focal.sum(0), shape)


def are_nested(focal: Focal) -> BoolPerElement:
    """Tell whether, of any two focal sets, one contains the other."""
    if isinstance(focal, dict):
        return all(x & y == x for x, y in pairwise(sorted(focal)))
    sets, is_focal, shape = focal.sets, nonzero(focal.values), focal.shape
    if shape and sets.bitmasks.size * len(sets) <= limits.BLOCK_NUMBERS:
        # The batch shares one table of the pairs of sets in which neither contains the other.
        escapes = np.asarray((sets.bitmasks[:, :, None] & ~sets.bitmasks[:, None]).any(0))
        rivals = matrix_product(
            (escapes & escapes.T).astype(np.float32), is_focal.astype(np.float32)
        )
        return per_element(~((rivals > 0) & is_focal).any(0), shape)
    # In order of size, each focal set of a batch element must lie inside the next.
    elements, ranks = np.nonzero(is_focal[order := np.argsort(sets.sizes)].T)
    bitmasks = sets.bitmasks[:, order[ranks]]
    escapes = (bitmasks[:, :-1] & ~bitmasks[:, 1:]).any(0) & (elements[:-1] == elements[1:])
    return per_element(np.bincount(elements[1:][escapes], minlength=is_focal.shape[1]) == 0, shape)
