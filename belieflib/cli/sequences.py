"""The sequences of event trees, for `belieflib faulttree`."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from belieflib import FaultTree, SizeLimitError
from belieflib.cli import terminal
from belieflib.core.markup import aligned


def sequence_rows(
    tree: FaultTree, question: dict[str, Any], trials: int | None, seed: int | None
) -> list[dict[str, Any]]:
    """Return each sequence's Bel and Pl, which are None if it is too large to solve.

    A simulation also gives the low end of Bel's confidence interval and the high end of Pl's.
    """
    rows = []
    with terminal.progress("Solving", len(tree.sequences)) as advance:
        for name in tree.sequences:
            # A tree keeps the diagrams of every top, and each may be large, so work on a copy.
            row = _bounds(copy(tree), question | {"top": name}, trials, seed)
            rows.append({"sequence": name, **row})
            advance()
    return rows


def _bounds(
    tree: FaultTree, question: dict[str, Any], trials: int | None, seed: int | None
) -> dict[str, Any]:
    if trials is None:
        try:
            mass = tree.evaluate(**question)
        except (SizeLimitError, MemoryError):
            return {"Bel": None, "Pl": None}
        return {"Bel": mass.bel("failed"), "Pl": mass.pl("failed")}
    estimate = tree.simulate(**question, trials=trials, rng=seed)
    return {
        "Bel": estimate.mass.bel("failed"),
        "Pl": estimate.mass.pl("failed"),
        "Bel at least": estimate.bel_interval("failed")[0],
        "Pl at most": estimate.pl_interval("failed")[1],
    }


def sequence_lines(rows: list[dict[str, Any]], figure: Callable[[Any], str]) -> list[str]:
    """Lay the rows out as a table, and say what to do about the sequences that are too large."""
    cells = [
        [terminal.printable(name), *("too large" if x is None else figure(x) for x in values)]
        for name, *values in (row.values() for row in rows)
    ]
    lines = aligned([list(rows[0]), *cells])
    if any(row["Pl"] is None for row in rows):
        lines += ["", "To simulate a sequence that is too large, add --top NAME --trials 1e6."]
    if "Pl at most" in rows[0]:
        lines += ["", "The last two columns are ends of 95% confidence intervals."]
    return lines
