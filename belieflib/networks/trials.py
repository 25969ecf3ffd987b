"""Monte Carlo inference: variable elimination on booleans, one trial to each bit of an integer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from belieflib.core.errors import UsageError
from belieflib.core.mass import storage_of
from belieflib.kernels import limits
from belieflib.kernels.sampling import Lottery, Trials, count_trials
from belieflib.kernels.sets.bitmasks import bitmasks_from, flags_from
from belieflib.kernels.storage import Packed, masks_of, pack
from belieflib.networks.conditionals import is_certain
from belieflib.networks.frames import Scope, Sizes, cell_count, spread
from belieflib.networks.model import Factor
from belieflib.networks.planning import Plan, Step
from belieflib.simulation.runner import CHUNK_TRIALS

OnDraw = Callable[[int, int, Trials], Any]
"""A callback that receives the index of a factor, the index of a row, and that row's draws."""


class Eliminator:
    """Follows a plan on tables that have a row for each cell, and trials along the columns."""

    def __init__(self, plan: Plan) -> None:
        factors, self._steps, self._sizes, _ = plan
        self._scopes: list[Scope] = [x.scope for x in factors] + [x.kept for x in self._steps]
        joined = max(cell_count(step.scope, self._sizes) for step in self._steps)
        self.largest = max(joined, _peak_cells(self._steps, self._sizes))

    def run(
        self,
        table_of: Callable[[int], Any],
        one: NDArray[Any],
        multiply: np.ufunc,
        add: np.ufunc,
        joints: list[Any] | None = None,
    ) -> Any:
        """Return the table of the targets. `one` is a row that multiplies without effect.

        `joints` collects each step's product, by the cells that it keeps and those that it sums.
        """
        sizes, scopes, messages = self._sizes, self._scopes, dict[int, Any]()
        first = len(self._scopes) - len(self._steps)
        for number, (inputs, scope, kept) in enumerate(self._steps, first):
            tables = [
                spread(messages.pop(i) if i in messages else table_of(i), scopes[i], scope, sizes)
                for i in inputs
            ]
            # Taking the small tables first leaves few products of the full size.
            *smaller, largest = sorted(tables, key=lambda table: table.size) or [one]
            joint = np.empty((*(sizes[x] for x in scope if sizes[x] > 1), len(one)), one.dtype)
            multiply(reduce(multiply, smaller or [one]), largest, joint)
            by_kept = joint.reshape(cell_count(kept, sizes), -1, len(one))
            if by_kept.shape[1] == 2:  # one pass, where reducing would make two
                messages[number] = add(by_kept[:, 0], by_kept[:, 1])
            else:
                messages[number] = add.reduce(by_kept, axis=1)
            if joints is not None:
                joints.append(by_kept)
        return messages.popitem()[1]


class NetworkTrials:
    """Draws a focal set from every mass, and finds which values of the targets stay possible."""

    def __init__(self, plan: Plan) -> None:
        if plan.shape:
            raise UsageError(f"a simulation takes single masses, not a batch of shape {plan.shape}")
        self._draws = [_Draw(factor) for factor in plan.factors]
        self._eliminator = Eliminator(plan)
        largest = max([self._eliminator.largest, *(draw.size for draw in self._draws)])
        # The chunk size decides which random draws a trial gets, and so what a seed gives.
        self.chunk = min(CHUNK_TRIALS, 64 * max(1, limits.SLAB_NUMBERS // largest))

    def counts(self, trials: int, rng: np.random.Generator) -> Packed:
        """Run the trials, and count how many leave each set possible."""
        return count_trials(self.possible(trials, rng), trials)

    def possible(
        self, trials: int, rng: np.random.Generator, on_draw: OnDraw | None = None
    ) -> Trials:
        """Run the trials, and return for each value of the targets those that leave it possible."""

        def allowed(number: int) -> Trials:
            return self._draws[number].allowed(trials, rng, number, on_draw)

        every = np.full(-(-trials // 64), 2**64 - 1, np.uint64)
        found: Trials = self._eliminator.run(allowed, every, np.bitwise_and, np.bitwise_or)
        return found


class _Draw:
    """Draws a focal set from each row of one factor."""

    def __init__(self, factor: Factor) -> None:
        used, self._cells = factor.rows_in_use()
        n, rows = factor.width, [storage_of(factor.part.rows[row]) for row in used]
        self.size = n * len(rows)
        fixed = [masks_of(focal)[0] if is_certain(focal) else 0 for focal in rows]
        self._fixed = flags_from(bitmasks_from(fixed, n), n)[..., None] * np.uint64(2**64 - 1)
        self._lotteries = [
            (new, old, Lottery(pack(focal, n)))
            for new, (old, focal) in enumerate(zip(used, rows, strict=True))
            if not is_certain(focal)
        ]

    def allowed(
        self, trials: int, rng: np.random.Generator, number: int, on_draw: OnDraw | None
    ) -> Trials:
        table: Trials = self._fixed
        if self._lotteries:
            table = table.repeat(-(-trials // 64), axis=2)
        for new, old, lottery in self._lotteries:
            table[new] = lottery.members(rng.random(trials))
            if on_draw:
                on_draw(number, old, table[new])
        table = table.reshape(self.size, -1)
        return table if len(self._cells) == self.size else table[self._cells]


def _peak_cells(steps: Sequence[Step], sizes: Sizes) -> int:
    """Count the most cells that the messages between steps hold at one time."""
    first = sum(len(step.inputs) for step in steps) - len(steps) + 1
    held = most = 0
    for inputs, _, kept in steps:
        held += cell_count(kept, sizes)
        most = max(most, held)
        held -= sum(cell_count(steps[i - first].kept, sizes) for i in inputs if i >= first)
    return most
