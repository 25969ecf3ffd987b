"""Masses of few focal sets that bracket a larger one."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from belieflib.core.checks import count_of
from belieflib.core.elementwise import elementwise
from belieflib.core.errors import TotalConflictError
from belieflib.core.frame import SetLike
from belieflib.core.mass import Mass, align_frames, check_masses, make_mass, storage_of
from belieflib.core.sources import Sources, listed_sources
from belieflib.core.types import PerElement
from belieflib.kernels.arrays.batches import stack
from belieflib.kernels.arrays.sums import selected_sums
from belieflib.kernels.arrays.totals import per_element
from belieflib.kernels.numbers.kinds import Values, nonzero
from belieflib.kernels.ops import product
from belieflib.kernels.storage import Focal
from belieflib.representations.decomposition import least
from belieflib.representations.summaries import inner_summary, outer_summary


@elementwise()
def outer_approximation(mass: Mass, focal_sets: int) -> Mass:
    """Return a mass with at most `focal_sets` sets, by moving mass to supersets. No Pl falls.

    The heaviest sets stay. Each other one joins the smallest of them that holds it, or else a last
    set, the union of those left over. This refines the summarisation of Lowrance et al. (1986).

    >>> outer_approximation(Mass({"a": 0.5, "b": 0.25, "c": 0.25}, ["a", "b", "c"]), 2)
    Mass({'a': 0.5, ('b', 'c'): 0.5}, ['a', 'b', 'c'])
    """
    check_masses([mass])
    most = count_of(focal_sets, "focal_sets")
    return make_mass(outer_summary(storage_of(mass), mass.frame.size, most), mass.frame)


@elementwise()
def inner_approximation(mass: Mass, focal_sets: int) -> Mass:
    """Return a mass with at most `focal_sets` sets, by moving mass to subsets or ∅. No Pl rises.

    >>> m = Mass({"a": 0.5, ("a", "b"): 0.25, ...: 0.25}, ["a", "b", "c"])
    >>> inner_approximation(m, 2)
    Mass({'a': 1.0}, ['a', 'b', 'c'])
    """
    check_masses([mass])
    most = count_of(focal_sets, "focal_sets")
    return make_mass(inner_summary(storage_of(mass), mass.frame.size, most), mass.frame)


class Bracket(NamedTuple):
    """Inner and outer approximations of a conjunctive product, and the bounds that they give."""

    inner: Mass
    outer: Mass

    def pl(self, subset: SetLike) -> tuple[PerElement, PerElement]:
        """Return lower and upper bounds on a set's plausibility under Dempster's rule."""
        (low, high), _ = self._shares(self.inner.frame.mask(subset))
        return low, high

    def bel(self, subset: SetLike) -> tuple[PerElement, PerElement]:
        """Return lower and upper bounds on a set's belief under Dempster's rule."""
        frame = self.inner.frame
        _, (high, low) = self._shares(frame.mask(subset) ^ frame.full_mask)
        return low, high

    def _shares(self, mask: int) -> list[list[Any]]:
        """Return the shares of the surviving mass that meet and miss a set, at both extremes."""
        frame = self.inner.frame
        sets, values, (_, *shape) = stack(
            [storage_of(self.inner), storage_of(self.outer)], frame.size
        )
        rest = mask ^ frame.full_mask
        chosen = np.stack([sets.meeting(mask), sets.inside(rest), sets.meeting(rest)])
        totals = selected_sums(chosen, values).reshape(3, 2, values.shape[1] // 2)
        meets, misses, meets_rest = (totals[i] for i in range(3))  # inner's, then outer's
        # What meets the set is bracketed, and so is its sum with what misses it.
        gap = 0 - least(meets[0] - meets[1], 0)
        most_missing, least_missing = least(misses[1] + gap, meets_rest[1]), misses[0] - gap
        low = _split(meets[0], most_missing)
        high = _split(0 - least(-least_missing, 0), meets[1])[::-1]
        return [[per_element(end[i], tuple(shape)) for end in (low, high)] for i in (0, 1)]


def _split(first: Values, second: Values) -> tuple[Values, Values]:
    """Divide both by their sum. Where the second is 0, the first becomes 1."""
    first = np.where(nonzero(second), first, 0 * first + 1)
    return first / (first + second), second / (first + second)


def bracketed_dempster(sources: Sources, focal_sets: int, *, axis: int | None = None) -> Bracket:
    """Bound Dempster's combination, keeping at most `focal_sets` sets between steps.

    It takes its sources as `combine` does, and returns a `Bracket`, whose `bel` and `pl` give
    the bounds for any set.

    >>> sources = [Mass.simple(label, 0.5, ["a", "b"]) for label in "aab"]
    >>> bracketed_dempster(sources, 4).pl("b")
    (0.4, 0.4)
    """
    frame, focal = align_frames(listed_sources(sources, axis))
    n, most = frame.size, count_of(focal_sets, "focal_sets")
    inner: Focal = {frame.full_mask: 1}
    outer = inner
    for source in focal:
        inner = inner_summary(product([inner, source], n), n, most)
        outer = outer_summary(product([outer, source], n), n, most)
    try:
        make_mass(outer, frame).normalize()
    except TotalConflictError as error:
        raise TotalConflictError(str(error), (), error.index) from None
    return Bracket(make_mass(inner, frame), make_mass(outer, frame))
