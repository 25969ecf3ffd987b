"""Products of masses in wide numbers, which split off the exponent once for each sum."""

from __future__ import annotations

from functools import reduce
from math import frexp, ldexp
from operator import iadd

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.sets.plans import Landing, plan_product
from belieflib.kernels.storage import Focal, Packed
from belieflib.kernels.wide import FLOOR, TINY_EXPONENT, Wide, assembled, scaled_down


def multiply_batches(a: Packed, b: Packed, landing: Landing, skip_empty: bool) -> Packed:
    """The product of two large batches of wide numbers, one pair of rows at a time."""
    plan, x, y = plan_product(a.sets, b.sets, landing, is_batch=True), a.values, b.values
    shape = plan.sets.count, x.shape[1]
    limits.check_size(shape[0] * shape[1], limits.MAX_NUMBERS, "numbers")
    pairs_on: dict[int, list[tuple[int, int]]] = {}
    for pair, row in enumerate(plan.targets.tolist()):
        if row or not skip_empty:
            pairs_on.setdefault(row, []).append(divmod(pair, len(y)))
    totals, tops = np.zeros(shape), np.zeros(shape, np.int64)
    for row, pairs in pairs_on.items():
        if len(pairs) == 1:
            ((i, j),) = pairs
            np.multiply(x.mantissa[i], y.mantissa[j], totals[row])
            np.add(x.exponent[i], y.exponent[j], tops[row])
            continue
        # Each exponent is found twice, so that a set of many pairs takes no more memory.
        tops[row] = reduce(np.maximum, (x.exponent[i] + y.exponent[j] for i, j in pairs))
        terms = (
            scaled_down(x.mantissa[i] * y.mantissa[j], x.exponent[i] + y.exponent[j], tops[row])
            for i, j in pairs
        )
        reduce(iadd, terms, totals[row])
    return Packed(plan.sets, Wide(totals, tops), a.shape)


def multiply_few(a: Focal, b: Focal, n: int, union: bool, normalize: bool) -> Focal | None:
    """The product of two single masses of few floats or wide numbers, if anything is left of it."""
    left, right = _terms(a), _terms(b)
    if not left or not right or len(left) * len(right) > limits.FEW_PAIRS:
        return None
    out: dict[int, tuple[float, int]] = {}
    top = 2 * FLOOR
    for x, u, e in left:
        for y, v, f in right:
            z = x | y if union else x & y
            if (z or not normalize) and (value := u * v):
                if (power := e + f) > top:
                    top = power
                if z in out:
                    other, own = out[z]
                    if own > power:
                        value, power = other + ldexp(value, power - own), own
                    else:
                        value += ldexp(other, own - power)
                out[z] = value, power
    return _rescaled(out, top, n) if out else None


def _terms(focal: Focal) -> list[tuple[int, float, int]] | None:
    """Each set's bitmask, and the mantissa and exponent of its mass."""
    if isinstance(focal, dict):
        if len(focal) > limits.FEW_SETS or type(next(iter(focal.values()))) is not float:
            return None
        terms = []
        for mask, value in focal.items():
            mantissa, exponent = frexp(value)
            terms.append((mask, mantissa, exponent))
        return terms
    sets, values, shape = focal
    if shape or type(values) is not Wide or sets.count > limits.FEW_SETS:
        return None
    mantissas, exponents = values.mantissa.ravel().tolist(), values.exponent.ravel().tolist()
    return list(zip(sets.masks, mantissas, exponents))  # noqa: B905  # a keyword is slow


def _rescaled(masses: dict[int, tuple[float, int]], top: int, n: int) -> Focal:
    """Restore a total of 1 to pairs of a float and an exponent, the greatest of which is `top`."""
    total = 0.0
    for value, power in masses.values():
        total += ldexp(value, power - top)
    if top > TINY_EXPONENT and abs(ldexp(total, top) - 1) <= limits.DRIFT:
        total, top = 1.0, 0
    mantissas, exponents = [], []
    for value, power in masses.values():
        mantissa, exponent = frexp(value / total)
        exponent += power - top
        mantissas.append(mantissa)
        exponents.append(exponent if exponent > FLOOR else FLOOR)
    if min(exponents) > TINY_EXPONENT:
        return dict(zip(masses, map(ldexp, mantissas, exponents), strict=True))
    values = assembled(np.array(mantissas)[:, None], np.array(exponents, np.int64)[:, None])
    return Packed(Sets.of(tuple(masses), n), values)
