"""Where each pair of sets lands in a product."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Values
from belieflib.kernels.sets.distinct import find_distinct
from belieflib.kernels.sets.lists import Sets

Landing: TypeAlias = Literal["intersection", "union", "intersection or union"]
"""The last is the union where the intersection is empty."""


class Run(NamedTuple):
    """Consecutive rows of the result, and the rows whose products land on them."""

    targets: slice
    left: slice
    right: slice
    is_first: bool  # nothing has landed there yet


class Plan:
    """Where the product of each pair of sets lands. The first of `sets` is ∅."""

    def __init__(self, a: Sets, b: Sets, landing: Landing) -> None:
        height, pairs = len(a.bitmasks), a.count * b.count
        limits.check_size(pairs, limits.MAX_PAIRS // height, "pairs of focal sets")
        left, right = a.bitmasks[:, :, None], b.bitmasks[:, None, :]
        bitmasks = left | right if landing == "union" else left & right
        if landing == "intersection or union":
            bitmasks = np.where(bitmasks.any(0), bitmasks, left | right)
        self.sets, self.targets = find_distinct(bitmasks.reshape(height, pairs), a.n)
        self._shape = a.count, b.count

    @cached_property
    def are_disjoint(self) -> Values:
        """Which pairs land on ∅."""
        return self.targets.reshape(self._shape) == 0

    @cached_property
    def few_disjoint_pairs(self) -> list[list[int]] | None:
        """The pairs that land on ∅, unless they are so many that a matrix product is quicker."""
        pairs = np.argwhere(self.are_disjoint)
        return list(pairs.tolist()) if len(pairs) <= 2 * sum(self._shape) else None

    @cached_property
    def runs(self) -> list[Run]:
        """The other pairs, grouped so that each group is one multiplication of slices.

        For example, the pairs ({x}, {x}) form one run and the pairs ({x}, Ω) another.
        """
        lands = self.targets.tolist()
        waiting = {divmod(pair, self._shape[1]): row for pair, row in enumerate(lands) if row}
        runs, written = [], [False] * self.sets.count
        for i, j in list(waiting):
            if (row := waiting.get((i, j))) is None:
                continue
            best = 0, 0, 0
            for down, across in ((1, 1), (1, 0), (0, 1)):
                k = 1
                while (
                    waiting.get((i + k * down, j + k * across)) == row + k
                    and written[row + k] == written[row]
                ):
                    k += 1
                best = max(best, (k, down, across))
            length, down, across = best
            left, right = (
                slice(i, i + (length if down else 1)),
                slice(j, j + (length if across else 1)),
            )
            runs.append(Run(slice(row, row + length), left, right, not written[row]))
            for k in range(length):
                del waiting[i + k * down, j + k * across]
                written[row + k] = True
        return runs


_remembered_plan = lru_cache(maxsize=64)(Plan)


def plan_product(a: Sets, b: Sets, landing: Landing, is_batch: bool) -> Plan:
    """The plan of a product. A small one is remembered, since every block of a batch needs it."""
    most = limits.CACHED_PAIRS if is_batch else limits.FEW_PAIRS
    return (_remembered_plan if a.bitmasks.size * len(b) <= most else Plan)(a, b, landing)
