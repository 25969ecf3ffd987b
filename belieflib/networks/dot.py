"""A network's graph in the DOT language of Graphviz."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from belieflib.networks.model import Part

# Graphviz reads backslash escapes and HTML entities even inside quotes.
_ESCAPES = dict.fromkeys(range(32), " ") | str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"}
)


def write_dot(variables: Iterable[Hashable], parts: Sequence[Part]) -> str:
    """Write a node for each variable, an arrow from each parent, and a point for a joint mass."""
    # Nodes are numbered because two names, such as 1 and "1", may print alike.
    nodes = {name: f"v{number}" for number, name in enumerate(variables)}
    lines = [f"{node} [label={quoted(name)}]" for name, node in nodes.items()]
    for number, (scope, given, _) in enumerate(parts):
        if scope[1:]:
            lines.append(f"joint{number} [shape=point]")
            lines += [f"joint{number} -> {nodes[name]} [dir=none]" for name in scope]
        lines += [f"{nodes[parent]} -> {nodes[scope[0]]}" for parent in given]
    return digraph(lines)


def quoted(name: Hashable) -> str:
    """Quote a name so that Graphviz shows it as it is."""
    return f'"{str(name).translate(_ESCAPES)}"'


def digraph(lines: Iterable[str]) -> str:
    """Join statements into a directed graph, each of them once."""
    return "digraph {\n" + "".join(f"  {line};\n" for line in dict.fromkeys(lines)) + "}\n"
