"""The chances of a module with shared inputs, by passes over its decision diagram."""

from __future__ import annotations

import numpy as np

from belieflib.core.errors import SizeLimitError
from belieflib.faulttrees.chances import Chances, Known, Slopes, Solution
from belieflib.faulttrees.compiling import Layout, compiled
from belieflib.faulttrees.modules import BOTH, FALLING, Module
from belieflib.kernels import limits
from belieflib.kernels.arrays.sums import add_rows, group_sum
from belieflib.kernels.numbers.kinds import Values, is_object, nonzero, zeros

# A difference this small beside its terms could miss the promised precision.
_CANCELLED = 16 * limits.ROUNDING / limits.PRODUCT_PRECISION
_WORST, _BEST = 0, -1  # unknown variables taken as working, and as failed
_LAYOUTS_KEPT = 4


class Diagram:
    """An unknown variable that acts one way is taken at its two extremes. Any other is opened."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._layouts: dict[frozenset[int], Layout] = {}
        self._too_large: frozenset[int] | None = None

    def height(self, unknown: set[int]) -> int:
        """How many rows of numbers a solution holds, if these variables may be unknown."""
        return 2 * len(self._layout(unknown).failed)

    def solve(self, known: Known) -> Solution:
        """From the chances of its variables."""
        signs = self._module.signs
        inputs = {x: known[x].negated(sign == FALLING) for x, sign in signs.items()}
        flags = nonzero(np.stack([chances.unknown for chances in inputs.values()])).any(1)
        unknown = {x for x, flag in zip(inputs, np.ravel(flags), strict=True) if flag}
        solved = _Pass(self._layout(unknown), inputs)
        chances, is_precise = solved.chances()
        if not is_precise and frozenset(unknown) != self._too_large:
            try:  # With every unknown variable open, nothing is subtracted.
                layout = self._opening(frozenset(unknown), limits.RACED_DIAGRAM)
                chances, _ = _Pass(layout, inputs).chances()
            except SizeLimitError:
                self._too_large = frozenset(unknown)

        def slopes(failing: bool) -> Slopes:
            for variable, up, down in solved.slopes(failing):
                yield variable, *((down, up) if signs[variable] == FALLING else (up, down))

        return chances, slopes

    def _layout(self, unknown: set[int]) -> Layout:
        two_way = (x for x, sign in self._module.signs.items() if sign == BOTH)
        return self._opening(frozenset(unknown.intersection(two_way)), limits.MAX_DIAGRAM_NODES)

    def _opening(self, opened: frozenset[int], limit: int) -> Layout:
        if (layout := self._layouts.get(opened)) is None:
            layout = compiled(self._module, opened, limit)
            self._layouts = dict([*self._layouts.items(), (opened, layout)][-_LAYOUTS_KEPT:])
        return layout


class _Pass:
    """The chance of every row of a diagram, in the worst case and in the best."""

    def __init__(self, layout: Layout, inputs: Known) -> None:
        like = next(iter(inputs.values())).failed
        self._layout, self._zero = layout, zeros(like.shape, like)
        # Each has a row for each level, and a last one of zeros for the rows that test nothing.
        failed, working, self._unknown = (
            np.stack([*(inputs[level.variable][state] for level in layout.levels), self._zero])
            for state in range(3)
        )
        self._is_open = np.array([*(level.is_open for level in layout.levels), False])
        self._loose = loose = np.where(self._is_open[:, None], self._zero, self._unknown)
        cases = 2 if nonzero(loose).any() else 1
        self._up = np.stack([failed, failed + loose][:cases], axis=1)
        self._down = np.stack([working + loose, working][:cases], axis=1)
        self._values = values = zeros((len(layout.failed), cases, len(like)), like)
        values[0] = self._zero + 1
        for i, (_, rows, is_open) in enumerate(layout.levels):
            total = values.take(layout.failed[rows], 0) * self._up[i]
            total += values.take(layout.working[rows], 0) * self._down[i]
            if is_open:
                total += values.take(layout.unknown[rows], 0) * self._unknown[i]
            values[rows] = total

    def chances(self) -> tuple[Chances, bool]:
        """Those of the module, and whether the last has kept its relative precision."""
        values, layout = self._values, self._layout
        failed = values[layout.surely, _WORST].copy()
        working = values[layout.possibly ^ 1, _BEST].copy()
        unknown = values[layout.undecided, _BEST].copy()
        if values.shape[1] == 1:
            return Chances(failed, working, unknown), True
        spread, size = self._difference(layout.surely, _BEST, layout.surely, _WORST)
        if is_object(spread):
            return Chances(failed, working, unknown + spread), True
        if np.any(unknown + spread < _CANCELLED * size):
            # The same difference, taken one variable at a time, has far smaller terms.
            rows, reach = self._reach(layout.surely, _BEST)
            reach = reach * self._loose[layout.level[rows]]
            terms = self._difference(layout.failed[rows], _WORST, layout.working[rows], _WORST)
            spread, size = ((reach * term).sum(0) for term in terms)
        unknown = unknown + np.maximum(spread, 0)
        return Chances(failed, working, unknown), bool(np.all(unknown >= _CANCELLED * size))

    def slopes(self, failing: bool) -> Slopes:
        """Those of the module's chance of failing, or of working."""
        layout = self._layout
        root, case = (layout.surely, _WORST) if failing else (layout.possibly ^ 1, _BEST)
        rows, reach = self._reach(root, case)
        level, branches = layout.level[rows], (layout.failed[rows], layout.working[rows])
        extreme = branches[failing]
        unknown = np.where(self._is_open[level], layout.unknown[rows], extreme)
        totals = [zeros(self._unknown.shape, reach)] * 2
        for side, branch in enumerate(branches):
            if branch is not extreme or self._is_open.any():
                rise, _ = self._difference(branch, case, unknown, case)
                totals[side] = group_sum(reach * rise, level, len(self._unknown))
        return [(x, totals[0][i], totals[1][i]) for i, (x, _, _) in enumerate(layout.levels)]

    def _reach(self, root: int, case: int) -> tuple[Values, Values]:
        """The rows that the path from `root` may meet, and the chance that it does."""
        layout = self._layout
        reach = zeros((len(layout.failed), len(self._zero)), self._zero)
        reach[root] = self._zero + 1
        for i, (_, rows, is_open) in reversed(list(enumerate(layout.levels))):
            add_rows(reach, layout.failed[rows], reach[rows] * self._up[i, case])
            add_rows(reach, layout.working[rows], reach[rows] * self._down[i, case])
            if is_open:
                add_rows(reach, layout.unknown[rows], reach[rows] * self._unknown[i])
        met = np.flatnonzero(nonzero(reach).any(1))
        return met, reach.take(met, 0)

    def _difference(
        self, rows: Values, case: int, others: Values, other_case: int
    ) -> tuple[Values, Values]:
        """One chance less another, by their complements if smaller; and the first term."""
        mine, theirs = self._values[:, case], self._values[:, other_case]
        first, second = mine[rows], theirs[others]
        if not is_object(first) and (near_one := first + second > 1).any():
            first = np.where(near_one, theirs[others ^ 1], first)
            second = np.where(near_one, mine[rows ^ 1], second)
        return first - second, first
