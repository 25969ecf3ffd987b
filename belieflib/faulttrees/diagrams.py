"""The masses of a module with shared inputs, computed by passes over its decision diagram."""

from __future__ import annotations

import numpy as np

from belieflib.core.errors import SizeLimitError
from belieflib.faulttrees.chances import Chances, Known, Slopes, Solution
from belieflib.faulttrees.compiling import Layout, compile_module
from belieflib.faulttrees.modules import DECREASING, NON_MONOTONE, Module
from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import group_sum
from belieflib.kernels.numbers.kinds import Index, Values, is_object, nonzero, zeros
from belieflib.kernels.wide import Wide

# A difference this small relative to its terms could miss the promised precision.
_CANCELLED = 16 * limits.ROUNDING / limits.PRODUCT_PRECISION
_LOWER, _UPPER = 0, -1  # the two cases: unknown variables count as working, or as failed
_LAYOUTS_KEPT = 4


class Diagram:
    """A module that is evaluated on its decision diagram.

    Where the module is monotone in an unknown variable, Bel and Pl come from setting that variable
    to working and to failed. Any other unknown variable is made ternary: it gets a third branch.
    """

    def __init__(self, module: Module) -> None:
        self._module = module
        self._layouts: dict[frozenset[int], Layout] = {}
        self._too_large: frozenset[int] | None = None

    def height(self, unknown: set[int]) -> int:
        """Count the numbers that `solve` holds per batch element, given the unknown variables."""
        return 2 * len(self._layout(unknown).failed)

    def solve(self, known: Known) -> Solution:
        """Compute the module's masses from those of its variables."""
        signs = self._module.signs
        inputs = {x: known[x].negated(sign == DECREASING) for x, sign in signs.items()}
        flags = nonzero(np.stack([chances.unknown for chances in inputs.values()])).any(1)
        unknown = {x for x, flag in zip(inputs, np.ravel(flags), strict=True) if flag}
        solved = _Pass(self._layout(unknown), inputs)
        chances, is_precise = solved.chances()
        if not is_precise and frozenset(unknown) != self._too_large:
            try:  # If every unknown variable is ternary, the width needs no subtraction.
                layout = self._cached_layout(frozenset(unknown), limits.RACED_DIAGRAM)
                chances, _ = _Pass(layout, inputs).chances()
            except SizeLimitError:
                self._too_large = frozenset(unknown)

        def slopes(failing: bool) -> Slopes:
            for variable, up, down in solved.slopes(failing):
                yield variable, *((down, up) if signs[variable] == DECREASING else (up, down))

        return chances, slopes

    def _layout(self, unknown: set[int]) -> Layout:
        non_monotone = (x for x, sign in self._module.signs.items() if sign == NON_MONOTONE)
        return self._cached_layout(
            frozenset(unknown.intersection(non_monotone)), limits.MAX_DIAGRAM_NODES
        )

    def _cached_layout(self, ternary: frozenset[int], limit: int) -> Layout:
        if (layout := self._layouts.get(ternary)) is None:
            layout = compile_module(self._module, ternary, limit)
            self._layouts = dict([*self._layouts.items(), (ternary, layout)][-_LAYOUTS_KEPT:])
        return layout


class _Pass:
    """The probability that each row of a decision diagram is true, in the lower and upper case."""

    def __init__(self, layout: Layout, inputs: Known) -> None:
        like = next(iter(inputs.values())).failed
        self._layout, self._zero = layout, zeros(like.shape, like)
        # Each has a row for each level, and a last one of zeros for the rows that test nothing.
        failed, working, self._unknown = (
            np.stack([*(inputs[level.variable][state] for level in layout.levels), self._zero])
            for state in range(3)
        )
        self._is_ternary = np.array([*(level.is_ternary for level in layout.levels), False])
        self._monotone_unknown = monotone_unknown = np.where(
            self._is_ternary[:, None], self._zero, self._unknown
        )
        cases = 2 if nonzero(monotone_unknown).any() else 1
        self._up = np.stack([failed, failed + monotone_unknown][:cases], axis=1)
        self._down = np.stack([working + monotone_unknown, working][:cases], axis=1)
        self._values = values = zeros((len(layout.failed), cases, len(like)), like)
        values[0] = self._zero + 1
        for i, (_, rows, is_ternary) in enumerate(layout.levels):
            total = values.take(layout.failed[rows], 0) * self._up[i]
            total += values.take(layout.working[rows], 0) * self._down[i]
            if is_ternary:
                total += values.take(layout.unknown[rows], 0) * self._unknown[i]
            values[rows] = total

    def chances(self) -> tuple[Chances, bool]:
        """Return the module's masses, and whether that on Ω has kept its relative precision."""
        values, layout = self._values, self._layout
        failed = values[layout.surely, _LOWER].copy()
        working = values[layout.possibly ^ 1, _UPPER].copy()
        unknown = values[layout.undecided, _UPPER].copy()
        if values.shape[1] == 1:
            return Chances(failed, working, unknown), True
        spread, size = self._subtract(layout.surely, _UPPER, layout.surely, _LOWER)
        if is_object(spread):
            return Chances(failed, working, unknown + spread), True
        if np.any(unknown + spread < _CANCELLED * size):
            # The same difference, taken one variable at a time, has far smaller terms.
            rows, reach = self._reach(layout.surely, _UPPER)
            reach = reach * self._monotone_unknown[layout.level[rows]]
            terms = self._subtract(layout.failed[rows], _LOWER, layout.working[rows], _LOWER)
            spread, size = ((reach * term).sum(0) for term in terms)
        unknown = unknown + np.maximum(spread, 0)
        return Chances(failed, working, unknown), bool(np.all(unknown >= _CANCELLED * size))

    def slopes(self, failing: bool) -> Slopes:
        """Differentiate the module's mass on failed, or else on working, by each variable."""
        layout = self._layout
        root, case = (layout.surely, _LOWER) if failing else (layout.possibly ^ 1, _UPPER)
        rows, reach = self._reach(root, case)
        level, branches = layout.level[rows], (layout.failed[rows], layout.working[rows])
        extreme = branches[failing]
        unknown = np.where(self._is_ternary[level], layout.unknown[rows], extreme)
        totals = [zeros(self._unknown.shape, reach)] * 2
        for side, branch in enumerate(branches):
            if branch is not extreme or self._is_ternary.any():
                rise, _ = self._subtract(branch, case, unknown, case)
                totals[side] = group_sum(reach * rise, level, len(self._unknown))
        return [(x, totals[0][i], totals[1][i]) for i, (x, _, _) in enumerate(layout.levels)]

    def _reach(self, root: int, case: int) -> tuple[Values, Values]:
        """Return the rows that a path from `root` may reach, and the probability of each."""
        layout = self._layout
        reach = zeros((len(layout.failed), len(self._zero)), self._zero)
        reach[root] = self._zero + 1
        for i, (_, rows, is_ternary) in reversed(list(enumerate(layout.levels))):
            add_rows(reach, layout.failed[rows], reach[rows] * self._up[i, case])
            add_rows(reach, layout.working[rows], reach[rows] * self._down[i, case])
            if is_ternary:
                add_rows(reach, layout.unknown[rows], reach[rows] * self._unknown[i])
        met = np.flatnonzero(nonzero(reach).any(1))
        return met, reach.take(met, 0)

    def _subtract(
        self, rows: Values, case: int, others: Values, other_case: int
    ) -> tuple[Values, Values]:
        """Subtract the probabilities of `others` from those of `rows`.

        Near 1 their complements are subtracted, which loses fewer digits. The first term is
        returned too, so that the caller can tell how much has cancelled.
        """
        mine, theirs = self._values[:, case], self._values[:, other_case]
        first, second = mine[rows], theirs[others]
        if not is_object(first) and (near_one := first + second > 1).any():
            first = np.where(near_one, theirs[others ^ 1], first)
            second = np.where(near_one, mine[rows ^ 1], second)
        return first - second, first


def add_rows(out: Values, index: Index, values: Values) -> None:
    """`group_sum` into an existing array, at a cost that does not depend on its size."""
    if isinstance(out, Wide):
        rows, index = np.unique(index, return_inverse=True)
        out[rows] += group_sum(values, index, len(rows))
    else:
        cells = np.add.outer(index * out.shape[1], np.arange(out.shape[1]))
        np.add.at(out.reshape(-1), cells.ravel(), values.ravel())
