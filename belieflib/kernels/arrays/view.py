"""What a transform or a measure may ask of a block of masses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from belieflib.kernels.arrays.sums import matrix_product, selected_sums, sum_by_label, sum_by_set
from belieflib.kernels.arrays.totals import singleton_masses
from belieflib.kernels.numbers.kinds import (
    Index,
    Kind,
    Values,
    convert,
    divide_where_nonzero,
    is_float,
    is_object,
    kind_of,
    nonzero,
    surely_all,
    zeros,
)
from belieflib.kernels.numbers.logs import entropy, log2, logs_by_size, weighted_total
from belieflib.kernels.storage import Packed
from belieflib.kernels.tensor import Tensor


class ArrayView:
    """The methods of `SmallView`, with a row for each label and a column for each batch element."""

    def __init__(self, block: Packed) -> None:
        self.block, self.sets, self.values = block, block.sets, block.values

    def singletons(self) -> Any:
        return singleton_masses(self.block)

    def contour(self, undecided: bool = False) -> Any:
        if not undecided:
            return sum_by_label(self.sets, self.values)
        rows = self.sets.sizes > 1
        return sum_by_label(self.sets.take(rows), self.values[rows])

    def undecided(self) -> Any:
        return selected_sums((self.sets.sizes > 1)[None], self.values)

    def empty_and_rest(self) -> tuple[Any, Any]:
        is_empty = self.sets.sizes == 0
        totals = selected_sums(np.stack([is_empty, ~is_empty]), self.values)
        return totals[0], totals[1]

    def equal_shares(self) -> Any:
        if type(self.values) is Tensor and self.sets.is_short:  # one step of the graph, not two
            return selected_sums(self.sets.equal_shares, self.values)
        return self._share_equally(self.values)

    def shares(self, weights: Any) -> Any:
        totals = self._by_set(weights)
        # A weightless set adds nothing here: each of its labels is multiplied by zero.
        has_weight = nonzero(totals)
        all_weigh = surely_all(has_weight)
        units = self.values / (totals if all_weigh else np.where(has_weight, totals, 1))
        if type(units) is Tensor:  # a weight of zero would still pass on a gradient
            units = np.where(has_weight, units, 0)
        shares = weights * self._by_label(units)
        if is_float(totals) and not totals.max(initial=0) + shares.max(initial=0) < np.inf:
            raise FloatingPointError  # an overflow in np.bincount, which reports none itself
        if all_weigh:
            return shares
        left_over = np.where(has_weight, zeros((), self.values), self.values)
        return shares + self._share_equally(left_over)

    def spread(self, total: Any, weights: Any) -> Any:
        return weights * divide_where_nonzero(total, weights.sum(0))

    def entropy(self) -> Any:
        return entropy(self.values)

    def expected_log(self, of_size: Callable[[int], int]) -> Any:
        logs = self._logs(of_size, self.sets.sizes)
        if is_float(self.values):
            return matrix_product(logs[None], self.values)[0]
        return weighted_total(self.values, logs[:, None])

    def expected_log_total(self, row: Any) -> Any:
        return weighted_total(self.values, log2(self._by_set(row)))

    def _share_equally(self, values: Values) -> Values:
        sizes = np.maximum(self._sizes(), 1).astype(object if is_object(values) else float)
        return self._by_label(values / sizes)

    def _logs(self, of_size: Callable[[int], int], sizes: Index) -> Values:
        if kind_of(self.values) is not Kind.SYMBOLIC:
            return logs_by_size(of_size).at(sizes)
        counts = np.array([of_size(size or 1) for size in sizes.tolist()], object)
        return log2(convert(counts, Kind.SYMBOLIC))

    def _sizes(self) -> Any:
        return self.sets.sizes[:, None]

    def _by_label(self, values: Values) -> Values:
        return sum_by_label(self.sets, values)

    def _by_set(self, weights: Values) -> Values:
        return sum_by_set(self.sets, weights)
