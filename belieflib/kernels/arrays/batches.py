"""Taking batches apart and putting them together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import (
    Kind,
    Values,
    convert,
    is_float,
    is_object,
    kind_of,
    map_entries,
    zeros,
)
from belieflib.kernels.numbers.symbols import is_zero
from belieflib.kernels.run import shared_shape, with_batch_axes
from belieflib.kernels.sets.distinct import merge_lists
from belieflib.kernels.storage import Focal, Packed, compact, pack_alike, pack_batch


def index_batch(values: Values, index: Any) -> Values:
    """Index every axis but the first, as NumPy would if that one were not there."""
    parts = index if isinstance(index, tuple) else (index,)
    # Trying the index on no numbers gives its shape, or an error that counts axes as users do.
    picked = np.empty((*values.shape[1:], 0))[(*parts, slice(None))].shape[:-1]
    if all(type(part) in (int, slice) for part in parts):
        return values[(slice(None), *parts)]
    limits.check_size(len(values) * math.prod(picked), limits.MAX_NUMBERS, "numbers")
    return np.moveaxis(np.moveaxis(values, 0, -1)[(*parts, slice(None))], -1, 0)


def select(focal: Packed, index: Any) -> Focal:
    """Pick some elements of a batch."""
    return compact(pack_batch(focal.sets, index_batch(focal.in_batch_shape(), index)))


def element_at(focal: Focal, index: tuple[int, ...]) -> Focal:
    """The single mass that broadcasting puts at an index."""
    if isinstance(focal, dict) or not focal.shape:
        return focal
    own = zip(index[len(index) - len(focal.shape) :], focal.shape, strict=True)
    return select(focal, tuple(min(position, side - 1) for position, side in own))


def stack(parts: Sequence[Focal], n: int) -> Packed:
    """One batch whose first axis runs over the parts, which are broadcast and share their sets."""
    arrays = pack_alike(parts, n)
    lists = list(dict.fromkeys(array.sets for array in arrays))
    union, places = merge_lists(*lists)
    rows_of = dict(zip(lists, places, strict=True))
    shape = (len(arrays), *shared_shape(arrays))
    limits.check_size(len(union) * math.prod(shape), limits.MAX_NUMBERS, "numbers")
    like = next((a.values for a in arrays if not is_float(a.values)), arrays[0].values)
    out = zeros((len(union), *shape), like)
    for position, array in enumerate(arrays):
        out[rows_of[array.sets], position] = with_batch_axes(array, len(shape) - 1)
    return Packed(union, out.reshape(len(union), math.prod(shape)), shape)


def unstack(focal: Packed, axis: int) -> list[Focal]:
    """The parts along one axis, counted from 0."""
    parts = np.moveaxis(focal.in_batch_shape(), axis + 1, 0)
    return [compact(pack_batch(focal.sets, parts[i])) for i in range(len(parts))]


def are_close(pair: Sequence[Focal], n: int, rel_tol: float, abs_tol: float) -> bool:
    """Whether two operands of one shape nearly agree on every set."""
    both = stack(pair, n).in_batch_shape()
    if kind_of(both) is Kind.SYMBOLIC:
        return bool(map_entries(is_zero, both[:, 0] - both[:, 1]).all())
    if is_object(both):
        both = convert(both, Kind.FLOAT)
    a, b = both[:, 0], both[:, 1]
    return bool(np.all(abs(a - b) <= np.maximum(rel_tol * np.maximum(a, b), abs_tol)))
