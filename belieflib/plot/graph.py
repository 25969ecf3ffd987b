"""Drawing the graph of a network."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from graphlib import CycleError, TopologicalSorter
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from belieflib.core.errors import UsageError
from belieflib.networks.network import Network
from belieflib.plot.canvas import axes, check_count, literal

MOST_VARIABLES = 200

_Edge = tuple[int, int]
_ROW = 0.6
_INK = "#3b5b7d"
_PRIOR = "#dbe7f3"


def network(net: Network, *, ax: Axes | None = None) -> Axes:
    """Draw the graph of a network, from causes on the left to effects on the right.

    An arrow leads from a parent to its child. A small square links the variables of a joint mass.
    A shaded variable has a prior.

    Args:
        net: The network, of at most 200 variables.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    >>> from matplotlib.figure import Figure
    >>> net = Network({"pump": ["failed", "ok"], "alarm": ["on", "off"]})
    >>> net.add_conditional("alarm", given="pump", table={"failed": "on", "ok": "off"})
    >>> ax = network(net, ax=Figure().add_subplot())
    """
    if not isinstance(net, Network):
        raise UsageError(f"expected a Network, not {type(net).__name__}")
    check_count(len(net.variables), MOST_VARIABLES, "variables", "draw a part of the model")
    numbers: dict[Hashable, int] = {name: i for i, name in enumerate(net.variables)}
    names, scopes = [literal(name, 20) for name in numbers], [part[:2] for part in net.parts]
    priors = {numbers[own[0]] for own, given in scopes if len(own) == 1 and not given}
    arrows = [(numbers[parent], numbers[own[0]]) for own, given in scopes for parent in given]
    joints = dict.fromkeys(frozenset(map(numbers.__getitem__, own)) for own, _ in scopes if own[1:])
    links = [(node, len(names) + i) for i, joint in enumerate(joints) for node in sorted(joint)]
    columns = _columns(len(names) + len(joints), list(dict.fromkeys(arrows + links)))

    # Lengths are in inches, and a column is as wide as its longest name.
    widths = [0.25 + 0.085 * len(name) for name in names] + [0.15] * len(joints)
    places: dict[int, tuple[float, float]] = {}
    right = 0.0
    for column in columns:
        width = 0.55 + max(widths[node] for node in column)
        places |= {n: (right + width / 2, -_ROW * y) for n, y in _heights(column).items()}
        right += width
    top = _ROW * (max(map(len, columns)) + 1.4) / 2
    ax = axes(ax, min(right, 60), min(2 * top, 60))
    ax.set(xlim=(0, right), ylim=(-top, top))
    ax.set_axis_off()

    boxes: dict[int, Patch | None] = {}
    for node, (x, y) in places.items():
        style: dict[str, Any] = {"boxstyle": "square,pad=0.2", "fc": _INK, "ec": _INK}
        text, size = "   ", 5
        if node < len(names):
            style.update(boxstyle="round,pad=0.45", fc=_PRIOR if node in priors else "white")
            text, size = names[node], 10
        label = ax.text(x, y, text, size=size, color="black", ha="center", va="center", bbox=style)
        boxes[node] = label.get_bbox_patch()
    centres = np.array([complex(*places[node]) for node in range(len(widths))])
    for start, end in dict.fromkeys(arrows + links):
        line = {
            "arrowstyle": "-|>" if end < len(names) else "-",
            "connectionstyle": f"arc3,rad={_bend(start, end, centres, np.array(widths))}",
            "patchA": boxes[start],
            "patchB": boxes[end],
            "color": _INK,
        }
        # Drawn after the boxes, whose outlines are not known before.
        ax.annotate("", places[end], places[start], arrowprops=line, zorder=4)
    return ax


def _bend(start: int, end: int, centres: Any, widths: Any) -> float:
    """Find the least curvature at which an edge misses the other boxes, or else hits fewest."""
    chord, along = centres[end] - centres[start], np.linspace(0, 1, 60)[:, None]

    def hits(bend: float) -> int:
        gaps = centres[start] + chord * along * (1 - 2j * bend * (1 - along)) - centres
        is_hit = ((abs(gaps.real) < widths / 2) & (abs(gaps.imag) < 0.19)).any(0)
        return int(np.delete(is_hit, [start, end]).sum())

    # An edge that points back is never straight, where it could hide the one that points forth.
    sags = [0, 0.15, -0.15, 0.3, -0.3, 0.45, -0.45, 0.6, -0.6][int(chord.real < 0) :]
    return float(min((2 * sag / abs(chord) for sag in sags), key=hits))


def _columns(count: int, edges: list[_Edge]) -> list[list[int]]:
    """Arrange the nodes in columns, each to the right of its parents and near its neighbours."""
    parents: dict[int, set[int]] = {node: set() for node in range(count)}
    for start, end in edges:
        parents[end].add(start)
    while True:
        try:
            order = list(TopologicalSorter(parents).static_order())
            break
        except CycleError as error:  # that edge will point backwards
            *_, start, end = error.args[1]
            parents[end].remove(start)
    depths: dict[int, int] = {}
    for node in order:
        depths[node] = max((depths[parent] + 1 for parent in parents[node]), default=0)
    for node in reversed(order):  # a cause moves up to its nearest effect
        later = (depths[end] - 1 for start, end in edges if start == node and node in parents[end])
        depths[node] = min(later, default=depths[node])

    columns = [[n for n in range(count) if depths[n] == d] for d in sorted(set(depths.values()))]
    neighbours = defaultdict(list)
    for start, end in edges:
        neighbours[start].append(end)
        neighbours[end].append(start)
    heights = {node: y for column in columns for node, y in _heights(column).items()}
    for column in [*columns[1:], *columns[-2::-1]] * 3:
        column.sort(key=lambda node: fmean(heights[n] for n in neighbours[node] or [node]))
        heights |= _heights(column)
    return columns


def _heights(column: list[int]) -> dict[int, float]:
    return {node: row - (len(column) - 1) / 2 for row, node in enumerate(column)}
