"""Which sets have mass, whatever the amount. A batch gets an answer for each member."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import matrix_product, sum_by_label
from belieflib.kernels.arrays.totals import per_element
from belieflib.kernels.numbers.kinds import nonzero
from belieflib.kernels.sets.lists import as_slice
from belieflib.kernels.storage import Focal, pack


def count_by_size(focal: Focal, n: int, is_chosen: Callable[[Any, int], Any]) -> Any:
    """How many focal sets pass a test, which gets their size and the frame's."""
    if isinstance(focal, dict):
        return sum([is_chosen(mask.bit_count(), n) for mask in focal])
    rows = as_slice(np.flatnonzero(is_chosen(focal.sets.sizes, n)))
    counts = nonzero(focal.values[rows]).sum(0, dtype=np.min_scalar_type(len(focal.sets)))
    return per_element(counts, focal.shape)


def have_common_label(focal: Focal, n: int) -> Any:
    """Whether some label is in every focal set."""
    sets, values, shape = pack(focal, n)
    is_focal = nonzero(values)
    return per_element(sum_by_label(sets, is_focal.astype(float)).max(0) == is_focal.sum(0), shape)


def are_nested(focal: Focal) -> Any:
    """Whether, of any two focal sets, one holds the other."""
    if isinstance(focal, dict):
        return all(x & y == x for x, y in pairwise(sorted(focal)))
    sets, is_focal, shape = focal.sets, nonzero(focal.values), focal.shape
    if shape and len(sets) <= limits.MATRIX_SETS:
        escapes = np.asarray((sets.bitmasks[:, :, None] & ~sets.bitmasks[:, None]).any(0))
        rivals = matrix_product(
            (escapes & escapes.T).astype(np.float32), is_focal.astype(np.float32)
        )
        return per_element(~((rivals > 0) & is_focal).any(0), shape)
    members, ranks = np.nonzero(is_focal[order := np.argsort(sets.sizes)].T)
    bitmasks = sets.bitmasks[:, order[ranks]]
    escapes = (bitmasks[:, :-1] & ~bitmasks[:, 1:]).any(0) & (members[:-1] == members[1:])
    return per_element(np.bincount(members[1:][escapes], minlength=is_focal.shape[1]) == 0, shape)
