"""The cumulative belief and plausibility of a quantity on the real line."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from belieflib.core.errors import UsageError
from belieflib.intervals.mass import IntervalMass
from belieflib.plot.canvas import axes, literal


def cumulative(mass: IntervalMass, *, name: str = "X", ax: Axes | None = None) -> Axes:
    """Plot Bel and Pl of X ≤ x against x. Every distribution that the mass allows lies between.

    Mass on an unbounded interval keeps a curve away from 0 or 1, and so does mass on ∅.

    Args:
        mass: An `IntervalMass`, such as the `mass` of a result of `propagate`.
        name: The quantity's name, for the horizontal axis.
        ax: The axes to draw on. By default, a new figure is made.

    Returns:
        The axes that were drawn on.

    >>> from matplotlib.figure import Figure
    >>> ax = cumulative(IntervalMass({(1, 3): 0.75, (0, 4): 0.25}), ax=Figure().add_subplot())
    >>> [line.get_label() for line in ax.lines]
    ['Pl', 'Bel']
    """
    if not isinstance(mass, IntervalMass):
        raise UsageError(
            f"give an IntervalMass, such as the mass of a propagation, not {type(mass).__name__}"
        )
    ends = np.concatenate([mass.lows, mass.highs])
    steps = np.unique(ends[np.isfinite(ends)])
    first, last = (steps[0], steps[-1]) if len(steps) else (0.0, 0.0)
    margin = 0.06 * (last - first or abs(first) or 1)
    x = np.concatenate([[first - margin], steps, [last + margin]])
    bel, pl = mass.cdf(x)
    ax = axes(ax)
    ax.fill_between(x, bel, pl, step="post", alpha=0.15, linewidth=0)
    ax.step(x, pl, where="post", linestyle="--", label="Pl")
    ax.step(x, bel, where="post", label="Bel")
    ax.set(xlim=(x[0], x[-1]), ylim=(-0.02, 1.02), xlabel=literal(name, 60))
    ax.set_ylabel("Cumulative Bel and Pl")
    ax.grid(alpha=0.3)
    notes = [f"m(∅) = {mass.conflict:.3g}"] * bool(mass.conflict)
    notes += [f"Tails cut: {mass.tail:.3g}"] * bool(mass.tail)
    ax.legend(loc="best", fontsize="small", title="\n".join(notes) or None, title_fontsize="small")
    return ax
