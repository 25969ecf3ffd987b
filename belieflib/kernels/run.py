"""Running array arithmetic: broadcast, in cache-sized blocks, and safe from underflow."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from itertools import pairwise, starmap
from typing import TypeAlias, TypeVar

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.errors import BeliefError
from belieflib.kernels.numbers.kinds import Values, is_float, is_object
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import Focal, Packed, pack_alike, pack_batch
from belieflib.kernels.wide import Wide

Kernel: TypeAlias = Callable[..., Packed]
"""Maps operands of one shape and number type to a result whose sets depend on their sets alone."""

T = TypeVar("T")


def evaluate(
    kernel: Kernel, operands: Sequence[Focal], n: int, height: int = 1, *, one_pass: bool = False
) -> Packed:
    """Apply a kernel to the broadcast operands, a block of batch elements at a time.

    `height` is the number of rows that the kernel works on, if that is more than any operand has.
    With `one_pass`, it reads each number about once, and so gains little from the cache.
    """
    arrays = pack_alike(operands, n)
    for array in arrays:
        height = max(height, array.sets.count)
    like, shape = arrays[0].values, shared_shape(arrays)
    size, step = math.prod(shape), max(1, limits.BLOCK_NUMBERS // height)
    if size <= step or (one_pass and size * height <= limits.STREAMED_NUMBERS):
        sets, values, _ = _within_range(kernel, broadcast(arrays))
        return Packed(sets, values, shape)
    limits.check_size(size, limits.MAX_NUMBERS, "or more numbers")
    readers = [(array.sets, _reader(array, shape)) for array in arrays]

    def run_on(block: slice) -> Packed:
        width = (block.stop - block.start,)
        return _within_range(kernel, [Packed(sets, read(block), width) for sets, read in readers])

    def store(block: slice, values: Values = None) -> None:
        values = run_on(block).values if values is None else values
        if isinstance(values, Wide):
            wide.append((block, values))
        else:
            out[:, block] = values

    # A short block goes first and alone, so that the others find its plans ready.
    first, count = slice(0, lead := min(step, limits.LARGE_BATCH)), -(-size // step)
    count += count % 2  # two threads share an even number equally
    ends = dict.fromkeys(lead + (size - lead) * i // count for i in range(count + 1))
    others = list(starmap(slice, pairwise(ends)))
    sets, values, _ = run_on(first)
    limits.check_size(len(sets) * size, limits.MAX_NUMBERS, "numbers")
    out: Values = np.empty((len(sets), size), object if is_object(values) else float)
    wide: list[tuple[slice, Wide]] = []
    store(first, values)
    for_each(store, others, threaded=count >= limits.MOST_THREADS and not is_object(like))
    if wide:
        for block, _ in wide:
            out[:, block] = 0
        out = Wide(out)
    for block, values in wide:
        out[:, block] = values
    return Packed(sets, out, shape)


def shared_shape(operands: Sequence[Packed]) -> tuple[int, ...]:
    """The shape that the operands broadcast to."""
    if len(operands) == 1 or len(shapes := {operand.shape for operand in operands}) == 1:
        return operands[0].shape
    if len(batches := shapes - {()}) == 1:
        return batches.pop()
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(map(str, dict.fromkeys(x.shape for x in operands if x.shape)))
        raise BeliefError(f"batches of shapes {listed} cannot be broadcast together") from None


def broadcast(operands: Sequence[Packed]) -> Sequence[Packed]:
    """The operands in their common shape."""
    if len(operands) == 1 or len({operand.shape for operand in operands}) == 1:
        return operands
    shape = shared_shape(operands)
    copied = sum(operand.sets.count for operand in operands if operand.shape not in ((), shape))
    limits.check_size(copied * math.prod(shape), limits.MAX_NUMBERS, "numbers")
    return [_stretched(operand, shape) for operand in operands]


def with_batch_axes(operand: Packed, axes: int) -> Values:
    """The values, with axes of length 1 put before the batch's until it has this many."""
    sets, values, own = operand
    return values.reshape(sets.count, *[1] * (axes - len(own)), *own)


def as_operand(values: Values) -> Focal:
    """Wrap a number, or an array with one for each batch element, so that `evaluate` takes it."""
    if isinstance(values, np.ndarray | Wide):
        return pack_batch(Sets.of((0,), 1), values[None])
    return {0: values}


def _stretched(operand: Packed, shape: tuple[int, ...]) -> Packed:
    sets, values, own = operand
    if own == shape:
        return operand
    if not own:
        return Packed(sets, np.broadcast_to(values, (sets.count, math.prod(shape))), shape)
    return pack_batch(
        sets, np.broadcast_to(with_batch_axes(operand, len(shape)), (sets.count, *shape))
    )


def _reader(operand: Packed, shape: tuple[int, ...]) -> Callable[[slice], Values]:
    """A function that gives a block of the broadcast operand, without a large copy of it."""
    sets, _, own = operand
    if own in ((), shape):
        whole = _stretched(operand, shape).values
        return lambda block: whole[:, block]
    view = np.broadcast_to(with_batch_axes(operand, len(shape)), (sets.count, *shape))
    return lambda block: _copy_run(view, block.start, block.stop)


def _copy_run(view: Values, start: int, stop: int) -> Values:
    """A run of the flattened batch, copying at most three times that much."""
    inner = math.prod(view.shape[2:])
    first, last = start // inner, -(-stop // inner)
    if inner <= stop - start:
        rows = view[:, first:last].reshape(len(view), (last - first) * inner)
        return rows[:, start - first * inner : stop - first * inner]
    parts = [
        _copy_run(view[:, i], max(start - i * inner, 0), min(stop - i * inner, inner))
        for i in range(first, last)
    ]
    return np.concatenate(parts, axis=1)


def _within_range(kernel: Kernel, operands: Sequence[Packed]) -> Packed:
    """Try floats, whose underflow the processor reports for free, and then wide numbers."""
    if is_float(operands[0].values):
        try:
            return _watched(kernel, operands)
        except FloatingPointError:
            pass
    elif is_object(operands[0].values):
        return kernel(*operands)
    with np.errstate(under="ignore"):
        sets, values, shape = kernel(*(a._replace(values=Wide.of(a.values)) for a in operands))
    return Packed(sets, Wide.of(values).narrowed(), shape)


@np.errstate(under="raise", over="raise", invalid="raise")
def _watched(kernel: Kernel, operands: Sequence[Packed]) -> Packed:
    if operands[0].values.shape[1] >= limits.LARGE_BATCH:
        unbuffer_long_rows()
    return kernel(*operands)


def thread_count() -> int:
    """The cores to use. Process pools such as joblib's and Dask's set OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(wanted) if wanted.isdecimal() else limits.MOST_THREADS))


def for_each(function: Callable[[T], None], items: Sequence[T], threaded: bool) -> None:
    """Call a function on every item, perhaps on several threads, each with a run of items."""

    def run(part: Sequence[T]) -> None:
        for item in part:
            function(item)

    if not threaded or (count := min(thread_count(), len(items))) == 1:
        run(items)
        return
    from concurrent.futures import ThreadPoolExecutor

    runs = [items[len(items) * i // count : len(items) * (i + 1) // count] for i in range(count)]
    with ThreadPoolExecutor(count - 1) as pool:
        others = pool.map(run, runs[1:])
        run(runs[0])
        list(others)  # raises what they raised


def unbuffer_long_rows() -> None:
    """Until the current `np.errstate` ends, spare rows of a few hundred numbers a needless copy."""
    np.setbufsize(limits.LARGE_BATCH + -limits.LARGE_BATCH % 16)
