"""Masses on nested sets, from a number for each label."""

from __future__ import annotations

from typing import Any

import numpy as np

from belieflib.core.checks import at_least, first_index, proportion, sum_tolerance
from belieflib.core.errors import DomainError, MassError
from belieflib.core.frame import Frame
from belieflib.core.labels import by_label
from belieflib.core.normalizing import OnTotalConflict, vacuous_where_zero
from belieflib.core.text import at_index
from belieflib.kernels import limits
from belieflib.kernels.arrays.moves import divide_by_total
from belieflib.kernels.numbers.kinds import Values, is_object, nonzero, zero_within_error
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.lists import singletons
from belieflib.kernels.sets.own import OwnSets
from belieflib.kernels.storage import Focal, Packed, compact, pack_batch
from belieflib.kernels.wide import Wide


def from_possibility(possibility: Any, frame: Frame) -> Focal:
    """The nested mass whose contour is this."""
    rows, rounding, _ = by_label(possibility, frame, "possibilities")
    rows = proportion(rows, "a possibility")
    misses = zero_within_error(1 - _sort_descending(rows)[0][:1], sum_tolerance(rounding, 1))[0]
    if (short := nonzero(misses)).any():
        raise MassError(
            f"no label has possibility 1{at_index(first_index(short))}; "
            "Mass.from_likelihoods divides by the largest"
        )
    return nested(rows)


def from_likelihoods(likelihoods: Any, frame: Frame, on_total_conflict: OnTotalConflict) -> Focal:
    """The nested mass whose contour is in proportion to these."""
    rows = by_label(likelihoods, frame, "likelihoods", complete=True).values
    rows = vacuous_where_zero(at_least(rows, 0, "a likelihood"), on_total_conflict)
    if (none := ~nonzero(rows).any(0)).any():
        raise MassError(
            f"every likelihood is 0{at_index(first_index(np.asarray(none)))}; "
            "pass on_total_conflict='vacuous' to take that for ignorance"
        )
    return nested(rows)


def nested(rows: Values, by_size: bool = False) -> Focal:
    """Build a consonant mass from a value for each label.

    The set of the i highest labels gets the difference between the i-th value and the next, times i
    if `by_size`. The result is divided by its total.
    """
    n = len(rows)
    given = pack_batch(singletons(n), rows)
    width = given.values.shape[1]
    limits.check_size(-(-n // 64) * n * width, limits.MAX_PAIRS, "bitmasks of 64 labels")
    bitmasks = np.empty((-(-n // 64), n, width), np.uint64)
    values, step = [], max(1, limits.BLOCK_NUMBERS // n)
    for start in range(0, max(width, 1), step):
        block = slice(start, start + step)
        ranked, order = _sort_descending(given.values[:, block])
        following = np.concatenate([ranked[1:], 0 * ranked[:1]])
        error = 0 if is_object(ranked) else limits.TIE_TOLERANCE * ranked
        drops = zero_within_error(ranked - following, error)
        if by_size:
            drops = drops * np.arange(1, n + 1)[:, None]
        values.append(evaluate(divide_by_total, [pack_batch(given.sets, drops)], n).values)
        np.bitwise_or.accumulate(given.sets.bitmasks[:, order], axis=1, out=bitmasks[..., block])
    return compact(Packed(OwnSets.of_each(bitmasks, n), np.concatenate(values, 1), given.shape))


def _sort_descending(rows: Values) -> tuple[Values, Values]:
    try:
        if isinstance(rows, Wide):
            order = np.lexsort((rows.mantissa, rows.exponent), axis=0)[::-1]
        else:
            order = np.argsort(rows, axis=0)[::-1]
    except TypeError:
        raise DomainError("the order of the labels depends on the symbols' values") from None
    return np.take_along_axis(rows, order, 0), order
