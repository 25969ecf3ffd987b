"""Compiling a module to a binary decision diagram with OxiDD, and laying that out in arrays.

Most variables have two branches, for failed and working. A *ternary* variable has a third for
unknown, which is needed where the module is not monotone in it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import partial, reduce
from itertools import chain, pairwise
from operator import and_
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from belieflib.core.errors import SizeLimitError
from belieflib.faulttrees.export import export_diagram
from belieflib.faulttrees.managers import stop_if_interrupted, with_manager
from belieflib.faulttrees.modules import DECREASING, Module, Nodes, order_variables
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Index

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction, BCDDManager

_VARIABLES_AT_ONCE = 2**12  # bounds each gate's bitmask while its variables are counted


class Level(NamedTuple):
    """The rows that test one variable, which is negated if the module decreases with it."""

    variable: int
    rows: slice
    is_ternary: bool


class Layout(NamedTuple):
    """A decision diagram as arrays. Each row is a node, and children come first.

    Row 0 is the constant true, and row r ^ 1 is the negation of row r.

    Attributes:
        level: Each row's level. A row that tests no variable has the number of levels.
        failed, working, unknown: Where each row leads in that state of its variable.
        surely: The row that is true if the module fails however the ternary variables turn out.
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


def compile_module(module: Module, ternary: Collection[int], limit: int) -> Layout:
    """Build the decision diagram with these `ternary` variables, in at most `limit` nodes.

    No variable order suits every tree. If the first order does not fit a modest budget of nodes,
    the others are tried, and the one that completed most gates is given the whole limit.
    """
    from oxidd.util import DDMemoryError

    orders = _variable_orders(module)
    candidates = [next(orders)]
    budgets = limits.SMALL_DIAGRAM, limits.RACED_DIAGRAM >> 2, limits.RACED_DIAGRAM, limit
    for budget in sorted({min(budget, limit) for budget in budgets}):
        reached = []
        for order in candidates if budget != limits.RACED_DIAGRAM else chain(candidates, orders):
            functions: dict[int, BCDDFunction] = {}
            build = partial(_build, module, ternary, order, functions, budget)
            try:
                return with_manager(build, budget, len(order) + 2 * len(ternary))
            except DDMemoryError:
                reached.append((len(functions), order))
        candidates = [max(reached)[1]]
    raise SizeLimitError(
        f"the tree is too large to evaluate exactly: a module with {len(module.signs):,} "
        f"variables needs more than {limit:,} diagram nodes; use simulate"
    )


def add_gates(gates: Nodes, functions: dict[int, BCDDFunction]) -> BCDDFunction:
    """Add each gate's Boolean function to `functions`, and return that of the last gate."""
    for node, inputs in gates.items():
        operands = [~functions[x >> 1] if x & 1 else functions[x >> 1] for x in inputs]
        # Conjoining the deepest operand first keeps the time linear in the number of operands.
        operands.sort(key=lambda operand: -(operand.node_level() or 0))
        functions[node] = reduce(_conjoin, operands)
    return functions[node]


def _conjoin(a: BCDDFunction, b: BCDDFunction) -> BCDDFunction:
    stop_if_interrupted()
    return a & b


def _variable_orders(module: Module) -> Iterator[list[int]]:
    """Yield depth-first variable orders: gates first, largest input first, smallest first."""
    gates = module.gates
    yield order_variables(gates, lambda node: node not in gates)
    below = _variable_counts(module)
    yield order_variables(gates, lambda node: -below[node])
    yield order_variables(gates, below.__getitem__)


def _variable_counts(module: Module) -> dict[int, int]:
    """Count the variables that each node depends on."""
    variables = list(module.signs)
    counts = dict.fromkeys(variables, 1) | dict.fromkeys(module.gates, 0)
    for start in range(0, len(variables), _VARIABLES_AT_ONCE):
        masks = {x: 1 << bit for bit, x in enumerate(variables[start : start + _VARIABLES_AT_ONCE])}
        for node, inputs in module.gates.items():
            masks[node] = reduce(int.__or__, [masks.get(literal >> 1, 0) for literal in inputs])
            counts[node] += masks[node].bit_count()
    return counts


def _build(
    module: Module,
    ternary: Collection[int],
    order: list[int],
    functions: dict[int, BCDDFunction],
    budget: int,
    manager: BCDDManager,
) -> Layout:
    # A ternary variable takes three Boolean ones: whether it is unknown, its value if it is known,
    # and its value if it is unknown. The last is quantified away.
    levels, level, free = {}, 0, []
    for node in order:
        levels[level], function = node, manager.var(level)
        if node in ternary:
            free.append(manager.var(level + 2))
            function = function.ite(free[-1], manager.var(level + 1))
        functions[node] = ~function if module.signs[node] == DECREASING else function
        level += 3 if node in ternary else 1
    top = add_gates(module.gates, functions)
    surely, possibly = _for_all(top, free, budget), ~_for_all(~top, free, budget)
    table, roots = export_diagram(manager, [surely, possibly, _conjoin(possibly, ~surely)])
    stop_if_interrupted()
    return _lay_out(table, roots, levels, ternary)


def _for_all(function: BCDDFunction, variables: list[BCDDFunction], budget: int) -> BCDDFunction:
    """Quantify universally over `variables`, in small steps whose work can be counted.

    A single large step can overrun OxiDD's cache, and then neither ends nor runs out of nodes.
    """
    from oxidd.util import DDMemoryError

    left, work = list(variables), 0
    while left:
        stop_if_interrupted()
        size = function.node_count()
        if (work := work + size) > budget:
            raise DDMemoryError
        step = max(1, (budget >> 4) // size)
        function = function.forall(reduce(and_, reversed(left[-step:])))
        del left[-step:]
    return function


def _lay_out(
    table: Index, roots: Index, variables: Mapping[int, int], ternary: Collection[int]
) -> Layout:
    order = np.argsort(-table[:, 0], kind="stable")
    place = np.zeros(len(table) + 1, np.intp)
    place[order + 1] = 2 * np.arange(len(table))

    def rows_of(signed: Index) -> Index:
        return place[abs(signed)] + (signed < 0)

    depth = table[order, 0]
    starts = [*(np.flatnonzero(np.diff(depth)) + 1).tolist(), len(table)]
    if len(table) <= limits.SMALL_DIAGRAM:
        # A reused manager numbers its nodes differently. Sorting them keeps rounding repeatable.
        for start, stop in pairwise(starts):
            if stop - start > 1:
                nodes = order[start:stop]
                nodes[:] = nodes[np.lexsort(rows_of(table[nodes, 1:]).T)]
                place[nodes + 1] = np.arange(2 * start, 2 * stop, 2)
    high, low = ((rows_of(table[order, side])[:, None] ^ [0, 1]).ravel() for side in (1, 2))
    failed, working = (high.copy(), low.copy()) if ternary else (high, low)
    levels = []
    for start, stop in pairwise(starts):
        if (variable := variables.get(depth[start])) is not None:
            levels.append(Level(variable, rows := slice(2 * start, 2 * stop), variable in ternary))
            if variable in ternary:
                known = low[rows]
                matters = depth[known >> 1] == depth[start] + 1
                failed[rows], working[rows] = (
                    np.where(matters, x[known], known) for x in (high, low)
                )
    level = np.full(len(high), len(levels))
    for number, (_, rows, _) in enumerate(levels):
        level[rows] = number
    return Layout(levels, level, failed, working, high, *rows_of(roots).tolist())
