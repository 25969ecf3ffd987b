"""What `belieflib fuse` adds for `--explain` and `--plot`."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np

from belieflib.cli import figures, terminal
from belieflib.cli.fusion import Method
from belieflib.cli.groups import chosen_groups, sources_of
from belieflib.cli.parameters import respelled
from belieflib.core.table import Table
from belieflib.io.evidence import Evidence


def explanations(evidence: Evidence, method: Method) -> list[Table]:
    """For each group: which sources clash, and what the decision hangs on."""
    from belieflib.decision.explanation import Explanation
    from belieflib.transforms.registry import as_transform

    transform = as_transform(lambda mass: method.probabilities(mass))
    transform.name = method.transform.name
    groups, tables = chosen_groups(evidence), []
    with terminal.progress("Explaining", len(groups)) as advance:
        for group in groups:
            fusion = method.fusion(evidence, np.array([group.number]))
            found = Explanation(list(sources_of(evidence, group)), fusion, transform)
            table = found.table()
            table.title = f"Explanation{f' for {group.title}' * (group.name is not None)}"
            table.notes = [*map(respelled, found.notes())]
            tables.append(table)
            advance()
    return tables


def draw(path: Path, evidence: Evidence, method: Method, with_conflicts: bool) -> None:
    """Each group's fused mass and, if wanted, the conflicts among its sources."""
    from belieflib.plot import conflict_matrix

    panels = []
    for group in chosen_groups(evidence):
        sources = sources_of(evidence, group)
        title, marks = group.title, {method.transform.name: method.probabilities}
        fused = method.fusion(evidence, np.array([group.number])).run()
        if not fused.pl(...):  # all on ∅, which the user chose to read as ignorance
            fused = fused.normalize(on_total_conflict="vacuous")
        panels.append(figures.interval_panel(f"{title}, fused by {method.rule.name}", fused, marks))
        if with_conflicts:
            panels.append(figures.Panel(title, partial(conflict_matrix, sources), 4.5))
    figures.save(path, panels)
