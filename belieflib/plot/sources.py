"""Plotting the conflict between sources."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from belieflib.core.sources import Sources, listed_sources
from belieflib.decision.explanation import pairwise_conflicts
from belieflib.plot.canvas import axes, check_count, check_drawable, literal

MOST_SOURCES = 2000
_MOST_NAMES = 30
_MOST_NUMBERED = 12


def conflict_matrix(sources: Sources, *, axis: int | None = None, ax: Axes | None = None) -> Axes:
    """Draw the conflict K of each pair of sources as a heat map.

    The diagonal is a source's conflict with an independent copy of itself.

    Args:
        sources: The masses, as for `combine`. The keys of a mapping name them in the plot.
        axis: As for `combine`, the axis of a batch that holds the sources.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    >>> from matplotlib.figure import Figure
    >>> from belieflib import Mass
    >>> a, b = Mass.simple("a", 0.5, ["a", "b"]), Mass.simple("b", 0.75, ["a", "b"])
    >>> ax = conflict_matrix({"first": a, "second": b}, ax=Figure().add_subplot())
    """
    masses = listed_sources(sources, axis)
    count = len(masses)
    check_count(count, MOST_SOURCES, "sources", "choose some, or combine them in groups")
    for mass in masses:
        check_drawable(mass)
    conflicts = np.asarray(pairwise_conflicts(masses), float)
    names = list(sources) if isinstance(sources, Mapping) else list(range(count))

    side = min(3.4 + 0.3 * count, 8)
    ax = axes(ax, side + 1, side)
    image = ax.imshow(conflicts, cmap="Reds", vmin=0, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="Conflict K")
    ticks = range(0, count, -(-count // _MOST_NAMES))
    labels = [literal(names[i], 20) for i in ticks]
    slanted = max(map(len, labels)) > 2
    style: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    ax.set_xticks(ticks, labels, **style)
    ax.set_yticks(ticks, labels)
    if count <= _MOST_NUMBERED:
        for (row, column), k in np.ndenumerate(conflicts):
            colour = "white" if k > 0.6 else "black"
            ax.text(column, row, _rounded(k), ha="center", va="center", color=colour, size="small")
    return ax


def _rounded(k: float) -> str:
    """Format K so that only total conflict reads as 1, and only no conflict as 0."""
    if k in (0, 1):
        return f"{k:g}"
    return "<0.01" if k < 0.005 else ">0.99" if k >= 0.995 else f"{k:.2f}"
