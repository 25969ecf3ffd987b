"""Monte Carlo inference: variable elimination on booleans, one trial to each bit of an integer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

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


class NetworkTrials:
    """Draws a focal set from every mass, and finds which values of the targets stay possible."""

    def __init__(self, plan: Plan) -> None:
        factors, steps, sizes, shape = plan
        if shape:
            raise UsageError(f"a simulation takes single masses, not a batch of shape {shape}")
        self._draws = [_Draw(factor) for factor in factors]
        self._steps, self._sizes = steps, sizes
        self._scopes: list[Scope] = [x.scope for x in factors] + [step.kept for step in steps]
        largest = max(cell_count(step.scope, sizes) for step in steps)
        largest = max([largest, *(draw.size for draw in self._draws), _peak_cells(steps, sizes)])
        # The chunk size decides which random draws a trial gets, and so what a seed gives.
        self.chunk = min(CHUNK_TRIALS, 64 * max(1, limits.SLAB_NUMBERS // largest))

    def counts(self, trials: int, rng: np.random.Generator) -> Packed:
        """Run the trials, and count how many leave each set possible."""
        return count_trials(self.possible(trials, rng), trials)

    def possible(
        self, trials: int, rng: np.random.Generator, on_draw: OnDraw | None = None
    ) -> Trials:
        """Run the trials, and return for each value of the targets those that leave it possible."""
        sizes, integers = self._sizes, -(-trials // 64)
        messages: dict[int, Trials] = {}
        for number, (inputs, scope, kept) in enumerate(self._steps, len(self._draws)):
            shape = [sizes[name] for name in scope if sizes[name] > 1]
            joint = np.full((*shape, integers), 2**64 - 1, np.uint64)
            for source in inputs:
                if source in messages:
                    allowed = messages.pop(source)
                else:
                    allowed = self._draws[source].allowed(trials, rng, source, on_draw)
                joint &= spread(allowed, self._scopes[source], scope, sizes)
            by_kept = joint.reshape(cell_count(kept, sizes), -1, integers)
            messages[number] = np.bitwise_or.reduce(by_kept, axis=1)
        return messages.popitem()[1]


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
