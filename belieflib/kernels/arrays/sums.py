"""Sums of rows, for every number type. The sets say which rows, and are never changed."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Index, Values, is_float, is_object, zeros
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.tensor import Tensor
from belieflib.kernels.wide import Wide

_UNTHREADED = 2**18  # OpenBLAS does a product of this many terms on one thread


def sum_by_label(sets: Sets, values: Values) -> Values:
    """For each label, the sum of the rows of the sets that hold it."""
    if sets.without_singletons and is_float(values):
        (rest, others), (singles, labels) = sets.without_singletons, sets.singleton_runs
        out = sum_by_label(others, values[rest])
        out[labels] += values[singles]
        return out
    if sets.is_sparse:
        rows, labels = sets.memberships
        return group_sum(values[rows], labels, sets.n)
    parts = (selected_sums(holds.T, values[rows]) for rows, holds in sets.membership_slabs())
    return sum(parts, next(parts))


def sum_by_set(sets: Sets, values: Values) -> Values:
    """For each set, the sum of the rows of its labels."""
    if sets.without_singletons and is_float(values):
        (rest, others), (singles, labels) = sets.without_singletons, sets.singleton_runs
        out = np.empty((sets.count, values.shape[1]))
        out[rest], out[singles] = sum_by_set(others, values), values[labels]
        return out
    if sets.is_sparse:
        rows, labels = sets.memberships
        return group_sum(values[labels], rows, sets.count)
    parts = [selected_sums(holds, values) for _, holds in sets.membership_slabs()]
    return np.concatenate(parts) if parts[1:] else parts[0]


def group_sum(values: Values, index: Index, size: int) -> Values:
    """Add row i of a 2-D array into row ``index[i]`` of `size` rows."""
    rows, width = values.shape
    if type(values) is Tensor:
        return values.group_sum(index, size)
    if is_object(values):
        out = zeros((size, width), values)
        np.add.at(out, index, values)
        return out
    if width >= limits.LARGE_BATCH and is_float(values):
        out = np.zeros((size, width))
        for row, target in zip(values, index.tolist(), strict=True):
            out[target] += row
        return out
    if width != 1:
        index = np.add.outer(index * width, np.arange(width)).ravel()
    flat = values.reshape(rows * width)
    if isinstance(values, Wide):
        return flat.group_sum(index, size * width).reshape(size, width)
    return np.bincount(index, flat, size * width).astype(float, copy=False).reshape(size, width)


def selected_sums(selection: NDArray[Any], values: Values) -> Values:
    """The matrix product of a 0/1 matrix with a 2-D array. Floats and tensors take any matrix."""
    if is_float(values):
        return matrix_product(selection.astype(float, copy=False), values)
    if type(values) is Tensor:
        return values.lift(selection) @ values
    rows, columns = np.nonzero(selection)
    return group_sum(values[columns], rows, len(selection))


def column_products(first: Values, second: Values) -> Values:
    """Σ first × second down each column. Floats that underflow here go unreported."""
    if is_float(first) and first.shape == second.shape and first.ndim == 2:
        return np.einsum("ij,ij->j", first, second)
    return (first * second).sum(0)


def sums_of_others(values: Values) -> Values:
    """For each row, the sum of all the other rows, with no subtraction."""
    rows = len(values)
    if rows <= 32:
        return selected_sums(1 - np.eye(rows), values)
    if type(values) is Tensor:  # the sum of the rows before, and of the rows after
        before, after = (
            np.concatenate([0 * x[:1], np.cumsum(x[:-1], 0)]) for x in (values, values[::-1])
        )
        return before + after[::-1]
    # The others are a row's partner and every other pair.
    pairs = values[::2].copy()
    pairs[: rows // 2] += values[1::2]
    out = sums_of_others(pairs)[np.arange(rows) // 2]
    out[0 : rows - 1 : 2] += values[1::2]
    out[1::2] += values[0 : rows - 1 : 2]
    return out


def matrix_product(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """``left @ right``, a thin one in pieces too small for BLAS to thread.

    On a busy machine its threads wait for each other, a hundred times longer than they work.
    """
    (rows, inner), columns = left.shape, right.shape[1]
    if rows == columns == 1 and inner > _UNTHREADED >> 5:
        return (left[0] * right[:, 0]).sum(keepdims=True)[None]  # type: ignore[no-any-return]
    step = _UNTHREADED // (rows * inner or 1)
    if not 16 <= step < columns:
        return left @ right  # type: ignore[no-any-return]
    out = np.empty((rows, columns), np.result_type(left, right))
    for start in range(0, columns, step):
        np.matmul(left, right[:, start : start + step], out=out[:, start : start + step])
    return out
