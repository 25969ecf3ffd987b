"""From a module to a binary decision diagram, by OxiDD, and from that to arrays."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import partial, reduce
from itertools import chain, pairwise
from operator import and_
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from belieflib.core.errors import SizeLimitError
from belieflib.faulttrees.export import exported
from belieflib.faulttrees.managers import with_manager
from belieflib.faulttrees.modules import FALLING, Module, Nodes, variables_of
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Index

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction, BCDDManager

_VARIABLES_AT_ONCE = 2**12  # bits in each gate's mask, while the variables below it are counted


class Level(NamedTuple):
    """The rows that test one variable, which is negated if the module falls with it."""

    variable: int
    rows: slice
    is_open: bool  # its being unknown has a branch of its own


class Layout(NamedTuple):
    """A diagram in rows. Row 0 is true, row r ^ 1 negates row r, and children come first.

    Attributes:
        level: Each row's level, or their count if it tests nothing.
        failed, working, unknown: Where each row leads in that state of its variable.
        surely: The row that is true if the module fails however the open variables turn out.
        possibly: The row that is true if it fails for some way that they turn out.
        undecided: The row that is true if `possibly` is and `surely` is not.
    """

    levels: list[Level]
    level: Index
    failed: Index
    working: Index
    unknown: Index
    surely: int
    possibly: int
    undecided: int


def compiled(module: Module, opened: Collection[int], limit: int) -> Layout:
    """The diagram in which the `opened` variables may be unknown, built in `limit` nodes.

    No order of variables suits every tree, so if the first does not fit a modest budget the
    others get a try, and the one that got furthest gets the whole limit.
    """
    from oxidd.util import DDMemoryError

    orders = _orders(module)
    racing = [next(orders)]
    budgets = limits.SMALL_DIAGRAM, limits.RACED_DIAGRAM >> 2, limits.RACED_DIAGRAM, limit
    for budget in sorted({min(budget, limit) for budget in budgets}):
        reached = []
        for order in racing if budget != limits.RACED_DIAGRAM else chain(racing, orders):
            functions: dict[int, BCDDFunction] = {}
            build = partial(_built, module, opened, order, functions, budget)
            try:
                return with_manager(build, budget, len(order) + 2 * len(opened))
            except DDMemoryError:
                reached.append((len(functions), order))
        racing = [max(reached)[1]]
    raise SizeLimitError(
        f"the tree is too large to evaluate exactly: a part with {len(module.signs):,} "
        f"variables needs more than {limit:,} diagram nodes; use simulate"
    )


def add_gates(gates: Nodes, functions: dict[int, BCDDFunction]) -> BCDDFunction:
    """Add the function of each gate to those of its inputs, and return the last."""
    for node, inputs in gates.items():
        operands = [~functions[x >> 1] if x & 1 else functions[x >> 1] for x in inputs]
        operands.sort(key=lambda operand: -(operand.node_level() or 0))  # deepest first is linear
        functions[node] = reduce(and_, operands)
    return functions[node]


def _orders(module: Module) -> Iterator[list[int]]:
    gates = module.gates
    yield variables_of(gates, lambda node: node not in gates)
    below = _variable_counts(module)
    yield variables_of(gates, lambda node: -below[node])
    yield variables_of(gates, below.__getitem__)


def _variable_counts(module: Module) -> dict[int, int]:
    """How many variables each node depends on."""
    variables = list(module.signs)
    counts = dict.fromkeys(variables, 1) | dict.fromkeys(module.gates, 0)
    for start in range(0, len(variables), _VARIABLES_AT_ONCE):
        masks = {x: 1 << bit for bit, x in enumerate(variables[start : start + _VARIABLES_AT_ONCE])}
        for node, inputs in module.gates.items():
            masks[node] = reduce(int.__or__, [masks.get(literal >> 1, 0) for literal in inputs])
            counts[node] += masks[node].bit_count()
    return counts


def _built(
    module: Module,
    opened: Collection[int],
    order: list[int],
    functions: dict[int, BCDDFunction],
    budget: int,
    manager: BCDDManager,
) -> Layout:
    # An open variable is three: is it unknown, its value if not, and its value if so.
    levels, level, free = {}, 0, []
    for node in order:
        levels[level], function = node, manager.var(level)
        if node in opened:
            free.append(manager.var(level + 2))
            function = function.ite(free[-1], manager.var(level + 1))
        functions[node] = ~function if module.signs[node] == FALLING else function
        level += 3 if node in opened else 1
    top = add_gates(module.gates, functions)
    surely, possibly = _for_all(top, free, budget), ~_for_all(~top, free, budget)
    table, roots = exported(manager, [surely, possibly, possibly & ~surely])
    return _laid_out(table, roots, levels, opened)


def _for_all(function: BCDDFunction, variables: list[BCDDFunction], budget: int) -> BCDDFunction:
    """Quantify a large diagram in small steps, whose work can be counted.

    In one step it can overrun OxiDD's cache, and then neither ends nor runs out of nodes.
    """
    from oxidd.util import DDMemoryError

    left, work = list(variables), 0
    while left:
        size = function.node_count()
        if (work := work + size) > budget:
            raise DDMemoryError
        step = max(1, (budget >> 4) // size)
        function = function.forall(reduce(and_, reversed(left[-step:])))
        del left[-step:]
    return function


def _laid_out(
    table: Index, roots: Index, variables: Mapping[int, int], opened: Collection[int]
) -> Layout:
    order = np.argsort(-table[:, 0], kind="stable")
    place = np.zeros(len(table) + 1, np.intp)
    place[order + 1] = 2 * np.arange(len(table))

    def rows_of(signed: Index) -> Index:
        return place[abs(signed)] + (signed < 0)

    depth = table[order, 0]
    starts = [*(np.flatnonzero(np.diff(depth)) + 1).tolist(), len(table)]
    if len(table) <= limits.SMALL_DIAGRAM:
        # A manager that is used again numbers nodes differently, which must not change a sum.
        for start, stop in pairwise(starts):
            if stop - start > 1:
                nodes = order[start:stop]
                nodes[:] = nodes[np.lexsort(rows_of(table[nodes, 1:]).T)]
                place[nodes + 1] = np.arange(2 * start, 2 * stop, 2)
    high, low = ((rows_of(table[order, side])[:, None] ^ [0, 1]).ravel() for side in (1, 2))
    failed, working = (high.copy(), low.copy()) if opened else (high, low)
    levels = []
    for start, stop in pairwise(starts):
        if (variable := variables.get(depth[start])) is not None:
            levels.append(Level(variable, rows := slice(2 * start, 2 * stop), variable in opened))
            if variable in opened:
                known = low[rows]
                matters = depth[known >> 1] == depth[start] + 1
                failed[rows], working[rows] = (
                    np.where(matters, x[known], known) for x in (high, low)
                )
    level = np.full(len(high), len(levels))
    for number, (_, rows, _) in enumerate(levels):
        level[rows] = number
    return Layout(levels, level, failed, working, high, *rows_of(roots).tolist())
