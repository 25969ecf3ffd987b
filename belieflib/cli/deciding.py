"""Applying the chosen transform to a fused table, which gives the `Report` to print."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from belieflib import Mass, Probabilities
from belieflib.cli.outcomes import outcome_of
from belieflib.cli.report import Outcome, Report
from belieflib.core.errors import TotalConflictError, UsageError
from belieflib.core.registry import Entry
from belieflib.io.cells import Indices
from belieflib.io.fusion import TableFusion


@dataclass(frozen=True)
class ChosenTransform:
    """A transform, with what the user said about it."""

    entry: Entry
    options: dict[str, Any]
    on_total_conflict: str

    def apply(self, fused: Mass) -> Probabilities:
        """Return the probabilities of a fused mass."""
        try:
            result: Probabilities = self.entry(fused, **self.options)
        except TotalConflictError:  # The rule left all the mass on ∅.
            if self.on_total_conflict == "raise":
                raise
            result = self.entry(fused.normalize(on_total_conflict="vacuous"), **self.options)
        return result


def make_report(fusion: TableFusion, transform: ChosenTransform, most_sets: int | None) -> Report:
    """Fuse and transform every group. One with more than `most_sets` shows only its largest."""
    fused = fusion.run()

    def decide(batch: Indices, mass: Mass, groups: Indices) -> Outcome:
        if len(groups) < len(batch):  # The whole batch failed, and this is a part of it.
            places = np.flatnonzero(np.isin(batch, groups))
            mass = mass.at[places if len(places) > 1 else places[0]]
        probabilities = transform.apply(mass)
        if probabilities.shape != mass.shape:
            raise UsageError("the transform gave several results; check its options")
        return outcome_of(groups, mass, probabilities, fused.conflict[groups], most_sets)

    outcomes = [
        outcome
        for batch, mass in fused.parts
        for outcome in fusion.apply(partial(decide, batch, mass), batch)
    ]
    names = fusion.rule.name, transform.entry.name
    return Report.of(fusion.evidence, *names, fusion.sequential, outcomes)
