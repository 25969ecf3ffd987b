"""Sums over all subsets or supersets (the zeta transform), and their inverse (Möbius).

A table has a row for each bitmask and a column for each batch element.
"""

from __future__ import annotations

from collections.abc import Sized
from functools import cache, lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Values, is_float, is_object, zero_within_error, zeros
from belieflib.kernels.run import for_each, unbuffer_long_rows

_MATRIX_LABELS = 3 * limits.STAGE_LABELS  # a table this small takes three matrix products


def zeta(table: Values, *, supersets: bool = False, overwrite: bool = False) -> Values:
    """For each set, the sum over its subsets, or over its supersets.

    With `overwrite`, nobody else holds the table, and a large one gives its memory to the result.
    """
    return _transform(table, supersets, 1, overwrite)


def moebius(table: Values, *, supersets: bool = False) -> Values:
    """The inverse of `zeta`."""
    return _transform(table, supersets, -1)


def roundings(table: Sized) -> int:
    """The most roundings that one entry goes through in one transform."""
    n = len(table).bit_length() - 1
    return n + 3 * min(n, _MATRIX_LABELS)


def cleaned_moebius(table: Values, *, supersets: bool, rounding: float) -> Values:
    """`moebius`, with each value that is within its own error bound made zero.

    `rounding` is the relative error that the table's entries had as they were given.
    """
    relative = rounding + 2 * roundings(table) * limits.ROUNDING
    error = 0 if is_object(table) else relative * zeta(abs(table), supersets=supersets)
    return zero_within_error(moebius(table, supersets=supersets), error)


def meeting_sums(table: Values) -> Values:
    """For each set, the sum over the sets that meet it, with no subtraction."""
    # Adding label i to a set of lower labels gains the sets that hold i and miss that set.
    _check_exact(table)
    gains = []
    while len(table) > 1:
        half = len(table) // 2
        gains.append(zeta(table[half:])[::-1])
        table = table[:half] + table[half:]
    out = zeros((1 << len(gains), table.shape[1]), table)
    for gain in reversed(gains):
        out[len(gain) : 2 * len(gain)] = out[: len(gain)] + gain
    return out


def _check_exact(table: Values) -> None:
    if is_object(table):
        limits.check_exact_table(len(table).bit_length() - 1)


def _transform(table: Values, supersets: bool, sign: int, overwrite: bool = False) -> Values:
    size, width = table.shape
    _check_exact(table)
    if not is_float(table) or size == 1 or not width:
        return _by_halves(table.copy(), 0, supersets, sign)
    if table.size <= 1 << _MATRIX_LABELS:
        return _by_matrices(table, size.bit_length() - 1, supersets, sign)

    # Halves add up fastest once they are long, and a block at a time stays in cache.
    rows = min(size, _rows_for(limits.BLOCK_NUMBERS, width))
    short = min((limits.LARGE_BATCH - 1) // width, rows - 1).bit_length()
    first_labels = _by_swapping if width == 1 and short > limits.STAGE_LABELS else _by_matrices
    out = table if overwrite and table.flags.c_contiguous else np.empty(table.shape)

    @np.errstate()
    def transform_block(start: int) -> None:
        unbuffer_long_rows()
        block = slice(start, start + rows)
        first_labels(table[block], short, supersets, sign, out[block])
        _by_halves(out[block], short, supersets, sign)

    for_each(transform_block, range(0, size, rows), size >= limits.MOST_THREADS * rows)
    return _by_halves(out, rows.bit_length() - 1, supersets, sign)


def _rows_for(numbers: int, width: int) -> int:
    """The greatest power of two of rows that holds at most so many numbers, or else 1."""
    return 1 << max(numbers // width, 1).bit_length() - 1


def _by_halves(table: Values, done: int, supersets: bool, sign: int) -> Values:
    """One label at a time, in place, for all but the first `done` labels."""
    size, width = table.shape
    for bit in range(done, size.bit_length() - 1):
        halves = table.reshape(size >> (bit + 1), 2, width << bit)
        source, target = halves[:, int(supersets)], halves[:, int(not supersets)]
        (np.add if sign > 0 else np.subtract)(target, source, out=target)
    return table


def _by_matrices(
    table: Values, labels: int, supersets: bool, sign: int, out: Values = None
) -> Values:
    """The first few labels, several at a time, as products with a Kronecker power."""
    shape = table.shape
    if not labels:
        out[...] = table
    for matrix, side, inner, is_last in _stages(labels, shape[1], supersets, sign):
        # A stack of small products stays in cache, and BLAS does not thread them.
        stack = (-1, side, inner) if inner > 1 else (-1, min(shape[0] // side, 512), side)
        factors = (matrix, table.reshape(stack)) if inner > 1 else (table.reshape(stack), matrix)
        table = np.matmul(*factors, out.reshape(stack) if is_last and out is not None else None)
    return table.reshape(shape)


def _by_swapping(table: Values, labels: int, supersets: bool, sign: int, out: Values) -> Values:
    """`_by_matrices` for one long column, with a single product.

    That product also moves the remaining labels to the front, where their halves are long.
    """
    side, rest = 1 << limits.STAGE_LABELS, 1 << labels - limits.STAGE_LABELS
    matrix = _kronecker_power(limits.STAGE_LABELS, not supersets, sign)
    swapped = np.empty((rest, len(table) >> labels, side))
    np.matmul(table.reshape(-1, rest, side).swapaxes(0, 1), matrix, swapped)
    _by_halves(swapped.reshape(rest, -1), 0, supersets, sign)
    out.reshape(-1, rest, side)[...] = swapped.swapaxes(0, 1)
    return out


@lru_cache(maxsize=256)
def _stages(
    labels: int, inner: int, supersets: bool, sign: int
) -> list[tuple[Any, int, int, bool]]:
    count, stages = -(-labels // limits.STAGE_LABELS), []
    for stage in reversed(range(count)):
        bits = (labels + stage) // count
        matrix = _kronecker_power(bits, supersets != (inner == 1), sign)
        stages.append((matrix, 1 << bits, inner, not stage))
        inner <<= bits
    return stages


@cache
def _kronecker_power(bits: int, supersets: bool, sign: int) -> NDArray[np.float64]:
    one_label = np.array([[1.0, sign], [0, 1]] if supersets else [[1.0, 0], [sign, 1]])
    return np.asarray(reduce(np.kron, [one_label] * bits))
