"""The cautious rule on tensors, in steps that do not depend on the values.

On NumPy only the weights that change are multiplied in. A tensor cannot say which those are, so
the masses are found from the commonalities, on all intersections of the sources' sets.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np

from belieflib.kernels.numbers.kinds import Values
from belieflib.kernels.numbers.scaled import Scaled
from belieflib.kernels.run import broadcast
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import Focal, Packed, pack_alike
from belieflib.representations.closures import Family, family_of
from belieflib.representations.decomposition import log_weights


def least_weights_on_tensors(sources: Sequence[Focal], n: int) -> Focal:
    """Return the mass whose weights are the least of the sources'."""
    arrays = broadcast(pack_alike(sources, n))
    family = _family(tuple(sorted({mask for x in arrays for mask in x.sets.masks})), n)
    if len(family.sets) == 1:
        return arrays[0]
    logs = reduce(np.minimum, (log_weights(family, x)[0] for x in arrays))
    return Packed(family.sets, _masses(family, family.above(logs)), arrays[0].shape)


@lru_cache(maxsize=8)
def _family(masks: tuple[int, ...], n: int) -> Family:
    """A training loop asks for the same family at each step, and a large one is slow to find."""
    # Exact numbers never get a full table, whose sums are made in place. Tensors need the same.
    return family_of([Packed(Sets.of(masks, n), np.empty((len(masks), 0), object))], n)


def _masses(family: Family, logs: Values) -> Values:
    """Return the masses whose log₂ q(Ω) / q(A) are given.

    Nearly all the mass may be on ∅. So the other sets get an exponent, and can still be normalised.
    """
    on_frame, others = logs[:1], logs[1:]  # the smallest set has a commonality of 1
    lowest = others.detached().min(0, keepdims=True)
    # This is q(A) − q(Ω), over the greatest q, and keeps the masses that are far below m(Ω).
    excess = -np.expm1(others * math.log(2)) * 2.0 ** (lowest - others)
    between = _not_negative(family.inverse(np.concatenate([0 * on_frame, excess]))[1:-1])
    parts = [_times_power(between, on_frame - lowest), _times_power(1, on_frame)]
    rest = np.concatenate(parts)
    masses: Values = np.concatenate([_not_negative(1 - rest.sum(0, keepdims=True)), rest])
    return Scaled.of(masses).normalized().to_tensor()


def _times_power(factors: Values, logs: Values) -> Values:
    """Return factors × 2^logs, with a separate exponent."""
    exponent: Values = np.floor(logs.detached())
    mantissa = factors * 2.0 ** (logs - exponent)
    exponent = np.broadcast_to(exponent, mantissa.shape)
    return Scaled(mantissa.array, exponent.array, logs.library, logs.array.dtype).to_tensor()


def _not_negative(values: Values) -> Values:
    """Remove what rounding left below 0, and keep the gradient."""
    return values - np.minimum(values.detached(), 0)
