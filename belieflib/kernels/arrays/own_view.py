"""What a transform or a measure may ask of a block whose elements have their own sets."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.arrays.own_sets import keep_where, total
from belieflib.kernels.arrays.sums import group_sum
from belieflib.kernels.arrays.view import ArrayView
from belieflib.kernels.numbers.kinds import Index, Values, is_float
from belieflib.kernels.numbers.logs import weighted_total
from belieflib.kernels.sets.bitmasks import flags_from
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.sets.own import OwnSets


class OwnSetsView(ArrayView):
    """The methods of `ArrayView`, with sums over labels that follow each element's sets."""

    sets: OwnSets

    def singletons(self) -> Any:
        return self._by_label(keep_where(self.sets.own_sizes == 1, self.values))

    def contour(self, undecided: bool = False) -> Any:
        values = keep_where(self.sets.own_sizes > 1, self.values) if undecided else self.values
        return self._by_label(values)

    def undecided(self) -> Any:
        return total(self.block, self.sets.own_sizes > 1)[None]

    def empty_and_rest(self) -> tuple[Any, Any]:
        is_empty = self.sets.own_sizes == 0
        return total(self.block, is_empty), total(self.block, ~is_empty)

    def expected_log(self, of_size: Callable[[int], int]) -> Any:
        sizes = self.sets.own_sizes
        return weighted_total(self.values, self._logs(of_size, sizes.ravel()).reshape(sizes.shape))

    def _sizes(self) -> Any:
        return self.sets.own_sizes

    def _by_label(self, values: Values) -> Values:
        n, width = self.sets.n, values.shape[1]
        if not is_float(values) or not width:
            places, labels = self._memberships
            cells = labels * width + places % max(width, 1)
            flat = group_sum(values.reshape(-1, 1).take(places, 0), cells, n * width)
            return flat.reshape(n, width)
        return np.concatenate(
            [(values.T[part, None] @ holds)[:, 0] for part, holds in self._slabs()]
        ).T

    def _by_set(self, weights: Values) -> Values:
        rows, width = self.sets.entries.shape
        if not is_float(weights) or not width:
            places, labels = self._memberships
            each = weights[labels, places % max(width, 1)].reshape(-1, 1)
            return group_sum(each, places, rows * width).reshape(rows, width)
        return np.concatenate(
            [(holds @ weights.T[part, :, None])[..., 0] for part, holds in self._slabs()]
        ).T

    @cached_property
    def _memberships(self) -> tuple[Index, Index]:
        bitmasks = self.sets.catalogue.bitmasks.take(self.sets.entries.ravel(), axis=1)
        return Sets(bitmasks, self.sets.n).memberships

    def _slabs(self) -> Iterator[tuple[slice, Values]]:
        """Yield some elements at a time, each with its 0/1 matrix of sets by labels."""
        catalogue, entries, n = self.sets.catalogue, self.sets.entries.T, self.sets.n
        step = max(1, limits.BLOCK_NUMBERS // (n * self.sets.count))
        for start in range(0, len(entries), step):
            own = entries[start : start + step]
            holds = flags_from(catalogue.bitmasks.take(own.ravel(), axis=1), n)
            yield slice(start, start + step), holds.reshape(*own.shape, n).astype(float)
