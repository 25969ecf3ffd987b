"""Dempster's rule on focal sets, and the handling of total conflict."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Literal, TypeAlias

import numpy as np

from belieflib.core.checks import first_index
from belieflib.core.errors import TotalConflictError, UsageError
from belieflib.core.frame import Frame
from belieflib.core.text import at_index, listed
from belieflib.kernels.arrays.batches import element_at
from belieflib.kernels.numbers.kinds import Values, nonzero
from belieflib.kernels.ops import mass_on, product, transfer
from belieflib.kernels.storage import Focal, has_conflict, masks_of

OnTotalConflict: TypeAlias = Literal["raise", "vacuous"]


def normalized_product(
    sources: Sequence[Focal], frame: Frame, on_total_conflict: OnTotalConflict = "raise"
) -> Focal:
    """Combine the sources conjunctively, and divide by the total mass of the non-empty sets."""
    if on_total_conflict != "raise":
        _check_choice(on_total_conflict)
    result = product(sources, frame.size, False, True)
    if 0 not in result if type(result) is dict else not has_conflict(result):
        return result
    if on_total_conflict == "vacuous":
        return transfer(result, 0, frame.full_mask)

    index = first_index(nonzero(mass_on(result, 0)))
    conflicting = _find_conflicting(
        [reduce(or_, masks_of(element_at(source, index))) for source in sources]
    )
    if len(sources) == 1:
        cause = "all the mass is on ∅"
    elif len(conflicting) == 1:
        cause = f"source {conflicting[0]} (counting from 0) has all its mass on ∅"
    else:
        cause = f"sources {listed(conflicting)} (counting from 0) have no hypothesis in common"
    raise TotalConflictError(
        f"total conflict{at_index(index)}: {cause}; discount the sources, use Yager's rule, "
        "or pass on_total_conflict='vacuous'",
        conflicting,
        index,
    )


def vacuous_where_zero(likelihoods: Values, on_total_conflict: OnTotalConflict) -> Values:
    """If asked, replace likelihoods that are 0 for every label by ones, which say nothing."""
    _check_choice(on_total_conflict)
    if on_total_conflict == "raise":
        return likelihoods
    return likelihoods + np.asarray(~nonzero(likelihoods).any(0), int)


def _check_choice(on_total_conflict: OnTotalConflict) -> None:
    if on_total_conflict not in ("raise", "vacuous"):
        raise UsageError(
            f"on_total_conflict must be 'raise' or 'vacuous', not {on_total_conflict!r}"
        )


def _find_conflicting(possible: list[int]) -> tuple[int, ...]:
    """Return the positions of a minimal group of these sets whose intersection is empty."""
    needed, common = [], -1
    while common:
        running, position = common & possible[0], 0
        while running:
            position += 1
            running &= possible[position]
        needed.append(position)
        common &= possible[position]
    return tuple(sorted(needed))
