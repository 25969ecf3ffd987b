"""Trials that always survive the evidence, after Karp and Luby (1983).

Replacing each mass by its plausibilities gives a Markov network. A trial draws one configuration
from that exactly, and then from each mass a focal set that allows it. Focal sets that together
allow k configurations can be reached in k ways, so the trial has the weight 1/k.

In a deep network k spans many orders of magnitude. So where one conditional defines a variable,
a focal set of j labels counts only 1/√j for each, both in the Markov network and in k. That leaves
the expected weight of each result as it is. (1/j would be ideal without evidence, but unlikely
evidence favours large sets.)
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress

import numpy as np

from belieflib.core.errors import SizeLimitError
from belieflib.core.mass import storage_of
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Index
from belieflib.kernels.sets.bitmasks import bitmasks_from_flags, flags_from
from belieflib.kernels.storage import pack
from belieflib.networks.frames import Scope, cell_count
from belieflib.networks.model import Factor
from belieflib.networks.planning import Plan, steps_for
from belieflib.networks.trials import Eliminator
from belieflib.simulation.weights import Floats, Tally, Urns, tally_sets

_MOST_TRIALS = 2**10  # done together
_MOST_PLANS, _CELLS_A_PLAN = 100, 2**12  # one more order is tried for so many cells in a trial
_FLOAT_BITS = 1000  # counts that may leave this range are kept as logarithms


class WeightedTrials:
    """Weighted trials of a plan, in each of which some target value from `first` on is possible."""

    def __init__(self, plan: Plan, first: int = 0) -> None:
        factors, steps, sizes, _ = plan = _replan(plan)
        self._eliminator, self._first, self._sizes = Eliminator(plan), first, sizes
        masses_on = Counter(name for factor in factors for name in factor.part.variables)
        self._draws = [
            _Draw(factor, all(masses_on[name] == 1 for name in factor.part.variables))
            for factor in factors
        ]
        limits.check_size(_cost(plan), limits.MAX_NUMBERS, "numbers")
        largest = max([self._eliminator.largest, *(len(factor.cells) for factor in factors)])
        self.chunk = max(1, min(_MOST_TRIALS, 4 * limits.SLAB_NUMBERS // largest))
        names = {name for step in steps for name in step.scope}
        self._in_logs = sum(math.log2(sizes[name]) for name in names) > _FLOAT_BITS

        # Logarithms keep the ratios of plausibilities that hundreds of findings drive apart.
        joints: list[Floats] = []
        with np.errstate(divide="ignore"):
            logs = [np.log(draw.plausibilities)[:, None] for draw in self._draws]
        last = self._eliminator.run(logs.__getitem__, np.zeros(1), np.add, np.logaddexp, joints)
        last[:first] = -np.inf
        self._log_total = float(np.logaddexp.reduce(last[:, 0]))
        self.is_possible = self._log_total > -np.inf
        known: tuple[Hashable, ...] = ()
        self._backward = [(known, steps[-1].kept, _urns_from_logs(last.T))]
        for (_, scope, kept), joint in zip(steps[-2::-1], joints[-2::-1], strict=True):
            self._backward.append((kept, scope[len(kept) :], _urns_from_logs(joint[..., 0])))

    def tally(self, trials: int, rng: np.random.Generator) -> Tally:
        """Run the trials, and add up the weights of those that leave each set possible."""
        values: dict[Hashable, Index] = {}

        def cells_in(scope: Scope) -> Index:
            cells = np.zeros(trials, np.intp)
            for name in scope:
                cells = cells * self._sizes[name] + values[name]
            return cells

        for known, unknown, urns in self._backward:
            drawn = urns.draw(cells_in(known), rng.random(trials))
            for name in reversed(unknown):
                drawn, values[name] = np.divmod(drawn, self._sizes[name])

        def table(number: int) -> Floats:
            draw = self._draws[number]
            shares = draw.allowed(cells_in(draw.scope), rng)
            return np.log(shares) if self._in_logs else shares

        with np.errstate(divide="ignore"):
            if self._in_logs:
                logs = self._eliminator.run(table, np.zeros(trials), np.add, np.logaddexp)
            else:
                logs = np.log(self._eliminator.run(table, np.ones(trials), np.multiply, np.add))
        log_weights = self._log_total - np.logaddexp.reduce(logs[self._first :], axis=0)
        possible = bitmasks_from_flags((logs > -np.inf).T)
        return tally_sets(possible, len(logs), log_weights, float(log_weights.max()))


class _Draw:
    """Draws a focal set from each row of one factor, such that they allow a given cell."""

    def __init__(self, factor: Factor, divided: bool) -> None:
        used, cells = factor.rows_in_use()
        n, self.scope = factor.width, factor.scope
        rows = [pack(storage_of(factor.part.rows[row]), n) for row in used]
        most = max(len(row.sets) for row in rows)
        limits.check_size(len(rows) * n * most, limits.MAX_NUMBERS, "numbers")
        masses, flags = np.zeros((len(rows), most)), np.zeros((len(rows), n, most))
        for number, (sets, values, _) in enumerate(rows):
            masses[number, : len(sets)] = values[:, 0]
            flags[number, :, : len(sets)] = flags_from(sets.bitmasks, n).T
        masses /= masses.sum(1, keepdims=True)
        self._rows = cells // n
        self._shares = flags.reshape(-1, most)[cells]  # of each cell, in each set of its row
        if divided:
            labels = np.zeros_like(masses)
            np.add.at(labels, self._rows, self._shares)
            self._shares /= np.sqrt(np.maximum(labels, 1))[self._rows]
        holding = self._shares * masses[self._rows]
        self.plausibilities = holding.sum(1)
        self._count, self._any, self._holding = len(rows), Urns(masses), Urns(holding)

    def allowed(self, cells: Index, rng: np.random.Generator) -> Floats:
        """Return what each cell counts in each trial, where trial t must allow ``cells[t]``."""
        count, most = self._shares.shape
        if most == 1:
            return self._shares
        uniform = rng.random((self._count, len(cells)))
        drawn = self._any.draw(np.arange(self._count)[:, None], uniform)
        active = self._rows[cells], np.arange(len(cells))
        drawn[active] = self._holding.draw(cells, uniform[active])
        return np.asarray(self._shares.take(drawn[self._rows] + most * np.arange(count)[:, None]))


def _replan(plan: Plan) -> Plan:
    """Look for a cheaper order of elimination by breaking its ties in other, fixed ways."""
    scopes, sizes = [factor.scope for factor in plan.factors], list(plan.sizes.items())
    rng, tried = np.random.default_rng(0), 0
    while (tried := tried + 1) <= min(_MOST_PLANS, _cost(plan) // _CELLS_A_PLAN):
        shuffled = dict(sizes[i] for i in rng.permutation(len(sizes)))
        with suppress(SizeLimitError):
            steps = steps_for(scopes, plan.steps[-1].kept, shuffled)
            plan = min(plan, plan._replace(steps=steps), key=_cost)
    return plan


def _cost(plan: Plan) -> int:
    return sum(cell_count(step.scope, plan.sizes) for step in plan.steps)


def _urns_from_logs(logs: Floats) -> Urns:
    largest = logs.max(1, keepdims=True)
    return Urns(np.exp(logs - np.where(largest > -np.inf, largest, 0)))
