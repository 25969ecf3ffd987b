"""Carrying sets to another frame, along a function between the labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Flags, Index
from belieflib.kernels.sets.bitmasks import Bitmasks, bitmasks_from_flags, flags_from


class Projection(NamedTuple):
    """A function from the subsets of `n` labels to those of `new_n` labels."""

    n: int
    new_n: int
    on_flags: Callable[[Flags], Any]  # maps a matrix of sets by labels to the new one
    is_permutation: bool = False

    def apply(self, bitmasks: Bitmasks) -> Bitmasks:
        """The image of each set."""
        n, count = self.n, bitmasks.shape[1]
        limits.check_size(count * -(-self.new_n // 64), limits.MAX_PAIRS, "bitmasks of 64 labels")
        step = max(1, limits.SLAB_NUMBERS // max(n, self.new_n))
        slabs = [
            bitmasks_from_flags(self.on_flags(flags_from(bitmasks[:, i : i + step], n).view(bool)))
            for i in range(0, count, step)
        ]
        return np.concatenate(slabs, axis=1) if slabs[1:] else slabs[0]


def refinement(n: int, origins: Index) -> Projection:
    """The projection in which new label i is in a set if ``origins[i]`` was."""
    return Projection(n, len(origins), lambda flags: flags.take(origins, axis=1))


def coarsening(n: int, targets: Index) -> Projection:
    """The projection in which ``targets[i]`` is in a set if i was. Each must be some target."""
    order = np.argsort(targets, kind="stable")
    starts = np.flatnonzero(np.diff(targets[order], prepend=-1))
    return Projection(n, len(starts), lambda x: np.logical_or.reduceat(x[:, order], starts, axis=1))


def permutation(origins: Sequence[int]) -> Projection:
    """A `refinement` that only reorders the labels, and so merges no sets."""
    return refinement(len(origins), np.array(origins))._replace(is_permutation=True)
