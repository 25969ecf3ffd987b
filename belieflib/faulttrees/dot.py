"""A fault tree in the DOT language of Graphviz."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from belieflib.faulttrees.gates import Formula, Gate, inputs_first
from belieflib.networks.dot import digraph, quoted


def write_dot(gates: Mapping[str, Formula], events: Iterable[str]) -> str:
    """Write a box for each gate, an ellipse for each event, and an arrow to each input."""
    nodes = {name: f"v{number}" for number, name in enumerate([*gates, *events])}
    lines = [f"{node} [label={quoted(name)}]" for name, node in nodes.items() if name not in gates]
    nested: dict[int, str] = {}

    def add(node: str, title: str, formula: Formula) -> None:
        inputs = formula.inputs if isinstance(formula, Gate) else (formula,)
        label = f"{title}\n{_kind(formula)}".strip("\n")
        lines.append(f"{node} [label={quoted(label)}, shape=box]")
        for x in inputs:
            if isinstance(x, bool):
                lines.extend([f"{x} [shape=plaintext]", f"{node} -> {x}"])
            else:
                lines.append(f"{node} -> {nodes[x] if isinstance(x, str) else nested[id(x)]}")

    for name, formula in gates.items():
        for gate in inputs_first(formula):
            if gate is not formula and id(gate) not in nested:
                add(nested.setdefault(id(gate), f"nested{len(nested)}"), "", gate)
        add(nodes[name], name, formula)
    return digraph(lines)


def _kind(formula: Formula) -> str:
    if not isinstance(formula, Gate):
        return ""
    counts = " to ".join(str(x) for x in (formula.min, formula.max) if x is not None)
    return f"{formula.kind} {counts}".strip()
