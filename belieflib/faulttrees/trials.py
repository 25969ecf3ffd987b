"""Monte Carlo evaluation in three-valued logic, with one trial in each bit of an integer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import and_, or_
from typing import TYPE_CHECKING

import numpy as np

from belieflib.core.errors import SizeLimitError
from belieflib.faulttrees.compiling import add_gates
from belieflib.faulttrees.managers import with_manager
from belieflib.faulttrees.modules import NON_MONOTONE, Module, order_variables
from belieflib.kernels import limits
from belieflib.kernels.sampling import Lottery, Trials, count_trials
from belieflib.kernels.sets.bitmasks import flags_from
from belieflib.kernels.storage import Focal, Packed, pack
from belieflib.simulation.runner import CHUNK_TRIALS

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDManager

# Both numbers decide which random draws a trial gets, so changing them changes seeded results.
_CHUNK_INTEGERS = 2**22  # 64-bit integers held by one chunk of trials
_GUESSES = 4  # random completions of a trial that are tried before a decision diagram is built

Possible = dict[int, Trials]
"""For each literal, the trials in which it may be true."""


class TreeTrials:
    """Draws a state for every event, and finds which states of one literal stay possible."""

    def __init__(self, modules: Sequence[Module], root: int, events: Sequence[Focal]) -> None:
        self._modules, self.root = modules, root
        self.gates = {node: inputs for x in modules for node, inputs in x.gates.items()}
        self.events = [pack(focal, 2) for focal in events]
        self._lotteries = [Lottery(focal) for focal in self.events]
        nodes = 1 + len(events) + len(self.gates)
        self.chunk = min(CHUNK_TRIALS, 64 * max(1, _CHUNK_INTEGERS // (2 * nodes)))

    def counts(self, trials: int, rng: np.random.Generator) -> Packed:
        """Run the trials, and count how many leave each set of states possible."""
        possible: Possible = {}
        for node, lottery in enumerate(self._lotteries, 1):
            possible[2 * node], possible[2 * node + 1] = lottery.members(rng.random(trials))
        return count_trials(self.outcomes(possible, trials, rng), trials)

    def outcomes(self, possible: Possible, trials: int, rng: np.random.Generator | None) -> Trials:
        """From the events' literals, find the trials in which the top may fail, and may work.

        Without `rng`, it only goes gate by gate, which may leave too much possible under negation.
        """
        never = np.zeros(-(-trials // 64), np.uint64)
        possible |= {0: ~never, 1: never}
        for module in self._modules:
            _propagate(module, possible)
            if rng is not None:
                _decide_non_monotone(module, possible, trials, rng)
        return np.stack([possible[self.root], possible[self.root ^ 1]])


def _propagate(module: Module, possible: Possible) -> None:
    """Evaluate the module gate by gate.

    This is exact if the module is monotone in its unknown variables. Otherwise it may leave a trial
    undecided that has only one outcome, as in "x or not x".
    """
    for node, inputs in module.gates.items():
        possible[2 * node] = reduce(and_, [possible[literal] for literal in inputs])
        possible[2 * node + 1] = reduce(or_, [possible[literal ^ 1] for literal in inputs])


def _decide_non_monotone(
    module: Module, possible: Possible, trials: int, rng: np.random.Generator
) -> None:
    """Decide the trials that `_propagate` left undecided although they have only one outcome."""
    top = 2 * module.node
    unknown = {
        2 * x: possible[2 * x] & possible[2 * x + 1]
        for x, sign in module.signs.items()
        if sign == NON_MONOTONE
    }
    if not unknown:
        return
    doubtful = possible[top] & possible[top + 1] & reduce(or_, unknown.values())
    can_fail, can_work = 0 * doubtful, 0 * doubtful
    for _ in range(_GUESSES):  # A trial that shows both outcomes is truly undecided.
        if not doubtful.any():
            return
        guessed = {x: possible[x] for node in module.signs for x in (2 * node, 2 * node + 1)}
        for literal, where in unknown.items():
            coins = rng.integers(2**64, size=len(where), dtype=np.uint64)
            guessed[literal] = possible[literal] ^ (where & coins)
            guessed[literal + 1] = possible[literal + 1] ^ (where & ~coins)
        _propagate(module, guessed)
        can_fail |= guessed[top]
        can_work |= guessed[top + 1]
        doubtful &= ~(can_fail & can_work)
    outcomes: dict[object, int | None] = {}
    for trial in np.flatnonzero(flags_from(doubtful[:, None], trials)).tolist():
        rest = _undecided_gates(module, possible, *divmod(trial, 64))
        if (key := tuple(rest.items())) not in outcomes:
            outcomes[key] = _impossible_outcome({node: list(rest[node]) for node in rest})
        if (side := outcomes[key]) is not None:
            possible[top + side][trial // 64] ^= np.uint64(1 << trial % 64)


def _undecided_gates(
    module: Module, possible: Possible, position: int, bit: int
) -> Mapping[int, tuple[int, ...]]:
    """Return the gates that are undecided in one trial, each after its inputs."""
    gates: dict[int, tuple[int, ...]] = {}
    waiting: list[tuple[int, tuple[int, ...]]] = [(module.node, ())]
    seen = set()
    while waiting:
        node, inputs = waiting.pop()
        if inputs:
            gates[node] = inputs
        elif node in module.gates and node not in seen:
            seen.add(node)
            # The gate is undecided, so each input is either undecided or surely true.
            inputs = tuple(
                x for x in module.gates[node] if possible[x ^ 1].item(position) >> bit & 1
            )
            waiting += [(node, inputs), *((x >> 1, ()) for x in inputs)]
    return gates


def _impossible_outcome(gates: dict[int, list[int]]) -> int | None:
    """Return 0 if the last gate cannot be true, 1 if it cannot be false, and otherwise None."""
    from oxidd.util import DDMemoryError

    order = order_variables(gates, gates.__contains__)

    def decide(manager: BCDDManager) -> int | None:
        top = add_gates(gates, {node: manager.var(level) for level, node in enumerate(order)})
        return 1 if top.valid() else None if top.satisfiable() else 0

    for budget in (limits.SMALL_DIAGRAM, limits.RACED_DIAGRAM >> 2, limits.MAX_DIAGRAM_NODES):
        with suppress(DDMemoryError):
            return with_manager(decide, min(budget, limits.MAX_DIAGRAM_NODES), len(order))
    raise SizeLimitError("a trial leaves too many events unknown, under negation, to be decided")
