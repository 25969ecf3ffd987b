"""Drawing outcomes at random, one at a time or 64 trials to an integer."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits
from belieflib.kernels.errors import BeliefError
from belieflib.kernels.numbers.kinds import Index, Kind, Values, kind_of
from belieflib.kernels.sets.bitmasks import Bitmasks, bitmasks_from_flags, flags_from
from belieflib.kernels.sets.distinct import find_distinct
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import Packed

Trials = NDArray[np.uint64]
"""Bit t of the last axis is trial t. The bits past the last trial mean nothing."""


def generator_from(rng: Any) -> np.random.Generator:
    """The random numbers that a user's ``rng=`` stands for."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise BeliefError(
            f"rng must be a seed (a whole number, at least 0) or a NumPy generator, not {rng!r}"
        ) from None


def thresholds(values: Values) -> NDArray[np.float64]:
    """Where each row's share of [0, 1) ends. The last is exactly 1."""
    if kind_of(values) is Kind.SYMBOLIC and not all(value.is_number for value in values.flat):
        raise BeliefError("a mass with symbols cannot be sampled; give numbers")
    ends = np.asarray(values, dtype=float).cumsum(0)
    return np.asarray(ends / ends[-1])


class Lottery:
    """Draws the focal sets of a single mass."""

    def __init__(self, focal: Packed) -> None:
        if focal.shape:
            raise BeliefError("a simulation takes single masses; choose one with .at[index]")
        self.sets, self._ends = focal.sets, thresholds(focal.values)[:, 0]

    def rows(self, uniform: NDArray[np.float64]) -> Index:
        """The row that each uniform number draws."""
        # Most cells of the guide lie inside one row's share, so few draws need a search.
        rows: Index = self._guide.take((uniform * len(self._guide)).astype(np.intp))
        unsure = np.flatnonzero(rows < 0)
        rows[unsure] = self._ends.searchsorted(uniform[unsure], "right")
        return rows

    def members(self, uniform: NDArray[np.float64]) -> Trials:
        """For each label, the trials whose drawn set holds it."""
        if len(self._ends) > limits.FEW_OUTCOMES:
            return as_trials(self._flags.take(self.rows(uniform), axis=1))
        reached = np.zeros((len(self._ends) + 1, -(-len(uniform) // 64)), np.uint64)
        reached[0] = ~reached[0]
        reached[1:-1] = as_trials(uniform >= self._ends[:-1, None])
        out = np.zeros((self.sets.n, reached.shape[1]), np.uint64)
        for labels, drawn in zip(self._labels, reached[:-1] ^ reached[1:], strict=True):
            out[labels] |= drawn
        return out

    @cached_property
    def _guide(self) -> Index:
        cells = 1 << min(len(self._ends).bit_length() + 5, 20)  # a power of 2 scales exactly
        firsts = self._ends.searchsorted(np.arange(cells + 1) / cells, "right")
        return np.where(firsts[:-1] == firsts[1:], firsts[:-1], -1)

    @cached_property
    def _flags(self) -> NDArray[np.bool_]:
        return np.ascontiguousarray(flags_from(self.sets.bitmasks, self.sets.n).T).view(bool)

    @cached_property
    def _labels(self) -> list[Index]:
        return [np.flatnonzero(flags) for flags in self._flags.T]


def drawn_by_column(values: Values, size: int, rng: np.random.Generator) -> Index:
    """`size` rows for each column, each drawn in proportion to its value."""
    uniform = rng.random((size, values.shape[1]))
    ends = thresholds(values)
    rows = np.zeros(uniform.shape, np.intp)
    if len(ends) <= max(limits.FEW_OUTCOMES, 8 * (size < 64) * values.shape[1]):
        for end in ends[:-1]:
            rows += uniform >= end
    else:
        for column in range(values.shape[1]):
            rows[:, column] = ends[:, column].searchsorted(uniform[:, column], "right")
    return rows


def as_trials(flags: NDArray[Any]) -> Trials:
    """Pack a (rows, trials) array of booleans."""
    octets = np.packbits(flags, axis=1, bitorder="little")
    if spare := -octets.shape[1] % 8:
        octets = np.concatenate([octets, np.zeros((len(octets), spare), np.uint8)], axis=1)
    return octets.view("<u8")


def sets_by_trial(by_label: Trials, trials: int) -> Bitmasks:
    """Each trial's set, from each label's trials."""
    return bitmasks_from_flags(flags_from(by_label.T, trials).T.view(bool))


def count_sets(bitmasks: Bitmasks, n: int) -> Packed:
    """How often each set occurs."""
    if n > 64:
        sets, index = find_distinct(bitmasks, n)
        counts = np.bincount(index, minlength=len(sets))
    else:
        masks, counts = np.unique(bitmasks[0].astype("u4" if n <= 32 else "u8"), return_counts=True)
        sets = Sets.of_bitmasks(masks.astype(np.uint64)[None], n)
    return Packed(sets, counts.astype(float)[:, None])


def count_trials(by_label: Trials, trials: int) -> Packed:
    """How often each set occurs, from each label's trials."""
    return count_sets(sets_by_trial(by_label, trials), len(by_label))
