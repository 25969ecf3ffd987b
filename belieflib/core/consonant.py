"""Masses on nested sets, from a number for each label."""

from __future__ import annotations

from typing import Any

import numpy as np

from belieflib.core.checks import at_least, first_index, proportion, sum_tolerance
from belieflib.core.errors import DomainError, MassError, NeedsNumPyError
from belieflib.core.frame import Frame
from belieflib.core.labels import by_label
from belieflib.core.normalizing import OnTotalConflict, vacuous_where_zero
from belieflib.core.text import at_index
from belieflib.kernels import limits
from belieflib.kernels.arrays.moves import divide_by_total
from belieflib.kernels.arrays.sums import sum_by_set
from belieflib.kernels.numbers.kinds import (
    Values,
    is_object,
    nonzero,
    surely_any,
    zero_within_error,
)
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.lists import powerset, singletons
from belieflib.kernels.sets.own import OwnSets
from belieflib.kernels.storage import Focal, Packed, compact, pack_batch
from belieflib.kernels.tensor import Tensor
from belieflib.kernels.wide import Wide

_MOST_TENSOR_LABELS = 12  # on tensors every subset needs a row


def from_possibility(possibility: Any, frame: Frame) -> Focal:
    """The nested mass whose contour is this."""
    rows, rounding, _ = by_label(possibility, frame, "possibilities")
    rows = proportion(rows, "a possibility")
    top = rows.max(0, keepdims=True) if type(rows) is Tensor else _sort_descending(rows)[0][:1]
    if surely_any(short := nonzero(zero_within_error(1 - top, sum_tolerance(rounding, 1))[0])):
        raise MassError(
            f"no label has possibility 1{at_index(first_index(short))}; "
            "Mass.from_likelihoods divides by the largest"
        )
    return nested(rows)


def from_likelihoods(likelihoods: Any, frame: Frame, on_total_conflict: OnTotalConflict) -> Focal:
    """The nested mass whose contour is in proportion to these."""
    rows = by_label(likelihoods, frame, "likelihoods", complete=True).values
    rows = vacuous_where_zero(at_least(rows, 0, "a likelihood"), on_total_conflict)
    none: Values = ~nonzero(rows).any(0)
    if surely_any(none):
        raise MassError(
            f"every likelihood is 0{at_index(first_index(none))}; "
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
    if type(rows) is Tensor:
        return _on_every_subset(given, by_size)
    width = given.values.shape[1]
    limits.check_size(-(-n // 64) * n * width, limits.MAX_PAIRS, "bitmasks of 64 labels")
    bitmasks = np.empty((-(-n // 64), n, width), np.uint64)
    values, step = [], max(1, limits.BLOCK_NUMBERS // n)
    for start in range(0, max(width, 1), step):
        block = slice(start, start + step)
        ranked, order = _sort_descending(given.values[:, block])
        values.append(_masses_by_size(ranked, by_size))
        np.bitwise_or.accumulate(given.sets.bitmasks[:, order], axis=1, out=bitmasks[..., block])
    return compact(Packed(OwnSets.of_each(bitmasks, n), np.concatenate(values, 1), given.shape))


def _masses_by_size(ranked: Values, by_size: bool) -> Values:
    """The mass of each nested set, smallest first, from the values in descending order."""
    n, drops = len(ranked), ranked - np.concatenate([ranked[1:], 0 * ranked[:1]])
    if type(ranked) is not Tensor:  # there a tie keeps its gradient
        drops = zero_within_error(drops, 0 if is_object(ranked) else limits.TIE_TOLERANCE * ranked)
    if by_size:
        drops = drops * np.arange(1, n + 1)[:, None]
    return evaluate(divide_by_total, [pack_batch(singletons(n), drops)], n).values


def _on_every_subset(given: Packed, by_size: bool) -> Packed:
    """Give every non-empty set a row, since the order of the labels is not known on the host."""
    rows, n = given.values, given.sets.n
    if n > _MOST_TENSOR_LABELS:
        raise NeedsNumPyError(f"a consonant mass on more than {_MOST_TENSOR_LABELS} labels")
    limits.check_size(rows.shape[1] << n, limits.MAX_NUMBERS, "numbers")
    # The earlier label wins a tie, so that the gradient is that of one order of the labels.
    own, other, is_earlier = rows[:, None], rows[None], np.tri(n, k=-1, dtype=bool)[..., None]
    is_behind = (own < other) | ((own == other) & is_earlier)
    ranks = np.where(is_behind, rows.lift(1), 0).sum(1)
    ranked = np.where(ranks[None] == np.arange(n)[:, None, None], other, 0).sum(1)
    sets = powerset(n).take(slice(1, None))
    # Only the k highest labels have ranks that add up to 0 + 1 + … + (k − 1).
    is_nested = sum_by_set(sets, ranks) == (sets.sizes * (sets.sizes - 1) // 2)[:, None]
    masses = _masses_by_size(ranked, by_size)[sets.sizes - 1]
    return Packed(sets, np.where(is_nested, masses, 0), given.shape)


def _sort_descending(rows: Values) -> tuple[Values, Values]:
    try:
        if isinstance(rows, Wide):
            order = np.lexsort((rows.mantissa, rows.exponent), axis=0)[::-1]
        else:
            order = np.argsort(rows, axis=0)[::-1]
    except TypeError:
        raise DomainError("the order of the labels depends on the symbols' values") from None
    return np.take_along_axis(rows, order, 0), order
