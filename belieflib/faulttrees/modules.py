"""Splitting a circuit into independent modules, and ordering each module's variables."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

Nodes: TypeAlias = dict[int, list[int]]
"""The input literals of each node, none for an event. A node comes after its inputs."""

# A module is monotone in a variable that occurs only plainly, or only negated. In a variable that
# occurs both ways, as under xor, it may not be.
INCREASING, DECREASING = 1, 2
NON_MONOTONE = INCREASING | DECREASING


class Module(NamedTuple):
    """A node whose events feed nothing outside it, so that it can stand in for them.

    Attributes:
        gates: The module's own nodes. Inputs come first, and the module's root comes last.
        signs: INCREASING, DECREASING or NON_MONOTONE, for each of its variables. The variables
            are events and smaller modules.
    """

    gates: Nodes
    signs: dict[int, int]

    @property
    def node(self) -> int:
        return next(reversed(self.gates))

    @property
    def is_conjunction(self) -> bool:
        """Whether it is one "and" of different variables."""
        return len(self.gates) == 1 and NON_MONOTONE not in self.signs.values()


def find_modules(nodes: Nodes) -> list[Module]:
    """Split a circuit whose last node is its root. A module follows those that it contains."""
    nodes = _group_inputs(_coalesce(nodes))
    independent = _find_module_roots(nodes)
    owner = {next(reversed(nodes)): next(reversed(nodes))}
    parts: dict[int, Module] = {}
    for node in reversed(nodes):
        if not nodes[node]:
            continue
        is_root = node in independent
        gates, signs = parts.setdefault(node, Module({}, {})) if is_root else parts[owner[node]]
        gates[node] = nodes[node]
        sign = INCREASING if is_root else signs.pop(node)
        for literal in nodes[node]:
            owner[literal >> 1] = node if is_root else owner[node]
            flipped = sign ^ NON_MONOTONE if literal & 1 and sign != NON_MONOTONE else sign
            signs[literal >> 1] = signs.get(literal >> 1, 0) | flipped
    return [Module(dict(reversed(g.items())), signs) for g, signs in reversed(parts.values())]


def depth_first(nodes: Nodes, key: Callable[[int], float]) -> Iterator[tuple[int, bool]]:
    """Walk down from the last node, visiting inputs in the order of their `key`.

    Yields (node, True) on every arrival, and (node, False) on leaving a node after its first visit.
    """
    seen, waiting = set(), [(next(reversed(nodes)), True)]
    while waiting:
        node, is_arrival = step = waiting.pop()
        yield step
        if is_arrival and node not in seen:
            seen.add(node)
            waiting.append((node, False))
            if inputs := nodes.get(node):
                ordered = sorted((literal >> 1 for literal in inputs), key=key)
                waiting += [(other, True) for other in reversed(ordered)]


def order_variables(gates: Nodes, key: Callable[[int], float]) -> list[int]:
    """List the inputs that are not gates, in the order that `depth_first` meets them."""
    return list(dict.fromkeys(node for node, _ in depth_first(gates, key) if node not in gates))


def _coalesce(nodes: Nodes) -> Nodes:
    """Merge each "and" that feeds only one other "and" into that one."""
    uses = Counter(literal >> 1 for inputs in nodes.values() for literal in inputs)
    out: Nodes = {}
    absorbed = set()
    for node in reversed(nodes):
        if node in absorbed:
            continue
        inputs: dict[int, None] = {}
        waiting = nodes[node][::-1]
        while waiting:
            literal = waiting.pop()
            if not literal & 1 and uses[literal >> 1] == 1 and nodes[literal >> 1]:
                absorbed.add(literal >> 1)
                waiting += nodes[literal >> 1][::-1]
            else:
                inputs[literal] = None
        out[node] = list(inputs)
    return dict(reversed(out.items()))


def _group_inputs(nodes: Nodes) -> Nodes:
    """Make one node, and so one variable, of independent inputs that always occur together."""
    users: defaultdict[int, list[int]] = defaultdict(list)
    for node, inputs in nodes.items():
        for literal in inputs:
            users[literal].append(node)
    independent, groups = _find_module_roots(nodes), defaultdict(list)
    for literal, together in users.items():
        if literal >> 1 in independent and literal ^ 1 not in users:
            groups[tuple(together)].append(literal)
    fresh, replaced = max(nodes), {}
    before: defaultdict[int, Nodes] = defaultdict(dict)
    for (first, *others), literals in groups.items():
        if len(literals) > 1 and (others or len(literals) < len(nodes[first])):
            before[first][fresh := fresh + 1] = literals
            replaced.update(dict.fromkeys(literals, 2 * fresh))
    out: Nodes = {}
    for node, inputs in nodes.items():
        out |= before.get(node, {})
        out[node] = list(dict.fromkeys(replaced.get(literal, literal) for literal in inputs))
    return out


def _find_module_roots(nodes: Nodes) -> set[int]:
    """Find the nodes whose first visit spans every visit below them (Dutuit and Rauzy 1996)."""
    first: dict[int, int] = {}
    last, left = {}, {}
    for time, (node, is_arrival) in enumerate(depth_first(nodes, lambda node: 0)):
        first.setdefault(node, time)
        last[node] = time
        if not is_arrival:
            left[node] = time
    found = set()
    for node, inputs in nodes.items():
        # From here on, `first` and `last` of a node cover all that is below it.
        earliest = min([first[literal >> 1] for literal in inputs], default=left[node])
        latest = max([last[literal >> 1] for literal in inputs], default=first[node])
        if first[node] < earliest and latest < left[node]:
            found.add(node)
        first[node], last[node] = min(first[node], earliest), max(last[node], latest)
    return found
