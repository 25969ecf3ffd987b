"""What the plots share: axes, literal text, legends and checks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes

from belieflib.core.errors import DomainError, NeedsNumPyError, UsageError
from belieflib.core.markup import as_latex, printable, shortened
from belieflib.core.mass import Mass, check_masses, storage_of
from belieflib.kernels.numbers.kinds import Kind
from belieflib.kernels.storage import has_tensors, kind_in


def axes(ax: Axes | None, width: float = 6.4, height: float = 4.4) -> Axes:
    """Return the axes given, or those of a new figure of this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise UsageError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}")
    return ax


def literal(label: object, most: int = 32) -> str:
    """Shorten and escape a label, so that Matplotlib never reads it as markup."""
    text = printable(str(label))
    if len(text) > most:  # names often differ only at the end
        text = shortened(text, most - most // 3) + text[-(most // 3) :]
    if matplotlib.rcParams["text.usetex"]:
        return as_latex(text)
    if text.startswith("_"):  # a legend would leave it out
        text = f"\N{ZERO WIDTH SPACE}{text}"
    return text.replace("$", r"\$") if matplotlib.rcParams["text.parse_math"] else text


def markers() -> Iterator[dict[str, Any]]:
    """Yield styles of points that can be told apart where they coincide, and without colour."""
    for number, marker in enumerate(cycle("osD^v<>x+ph")):
        yield {"marker": marker, "color": f"C{number}", "fillstyle": "none", "linestyle": "none"}


def legend_beside(ax: Axes) -> None:
    """Put the legend where it covers nothing."""
    ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize="small")


def check_drawable(mass: Mass) -> None:
    """Refuse anything but one mass of numbers."""
    check_masses([mass])
    if has_tensors(storage_of(mass)):
        raise NeedsNumPyError
    if mass.shape:
        raise UsageError("a plot shows single masses; choose from a batch with .at[index]")
    if kind_in(storage_of(mass)) is Kind.SYMBOLIC:
        raise DomainError("a symbolic mass cannot be drawn; give numbers")


def check_count(count: int, most: int, noun: str, remedy: str) -> None:
    """Refuse to draw more items than a reader could tell apart."""
    if not 0 < count <= most:
        raise UsageError(f"this plot shows 1 to {most:,} {noun}, not {count:,}; {remedy}")
