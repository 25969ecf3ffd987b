"""Fusing every group of a table, batch by batch, into a `Report`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Number
from typing import Any

import numpy as np

from belieflib import Mass, Probabilities, combine, conflict
from belieflib.cli.groups import fusion_of
from belieflib.cli.outcomes import outcomes_of
from belieflib.cli.report import Outcome, Report
from belieflib.core.errors import BeliefError, TotalConflictError, UsageError
from belieflib.core.registry import Entry, Law
from belieflib.core.text import listed
from belieflib.decision.fusion import Fusion
from belieflib.io.cells import Indices
from belieflib.io.evidence import Evidence
from belieflib.io.patterns import in_common_order, reordered


@dataclass(frozen=True)
class Method:
    """A rule and a transform, with what the user said about them."""

    rule: Entry
    rule_options: dict[str, Any]
    transform: Entry
    transform_options: dict[str, Any]
    sequential: bool
    on_total_conflict: str
    most_sets: int | None = None  # past this many focal sets, a group reports only its largest

    @property
    def ignores_names(self) -> bool:
        """Whether renaming the labels would only rename the result. A user's rule must say so."""
        options = (*self.rule_options.values(), *self.transform_options.values())
        return all(isinstance(option, Number) for option in options) and all(
            Law.FOLLOWS_RELABELLING in entry.laws or entry.__module__.startswith("belieflib.")
            for entry in (self.rule, self.transform)
        )

    @property
    def options(self) -> dict[str, Any]:
        """All that the rule is told."""
        if "on_total_conflict" in self.rule.options:
            return {"on_total_conflict": self.on_total_conflict, **self.rule_options}
        return self.rule_options

    def fusion(self, evidence: Evidence, groups: Indices) -> Fusion:
        """The rule with these groups' sources, ready to run."""
        return fusion_of(evidence, groups, self.rule, self.sequential, self.options)

    def probabilities(self, fused: Mass) -> Probabilities:
        """Apply the transform."""
        try:
            result: Probabilities = self.transform(fused, **self.transform_options)
        except TotalConflictError:  # the rule left all the mass on ∅
            if self.on_total_conflict == "raise":
                raise
            normal = fused.normalize(on_total_conflict="vacuous")
            result = self.transform(normal, **self.transform_options)
        return result


def fuse_groups(evidence: Evidence, method: Method) -> Report:
    """Fuse each group. An error names the group that caused it."""
    by_sets = evidence.has_many_sets
    shared, orders = evidence, None
    if by_sets and method.ignores_names:
        shared, orders = in_common_order(evidence)
    outcomes = (
        part
        for groups in shared.batches(by_sets)
        for part in _fused(shared, groups, method, evidence)
    )
    names = method.rule.name, method.transform.name
    report = Report.of(evidence, *names, method.sequential, list(outcomes))
    return report if orders is None else _in_frame_order(report, orders)


def _fused(shared: Evidence, groups: Indices, method: Method, original: Evidence) -> list[Outcome]:
    try:
        return _outcomes(groups, method.fusion(shared, groups), method)
    except BeliefError as error:
        if len(groups) == 1:
            if shared is not original:  # fail again, with the labels' own names in the message
                _fused(original, groups, method, original)
            message = _explained(error, original, groups, method.fusion(original, groups).sources)
            raise BeliefError(message).with_traceback(error.__traceback__) from None
    # Halving finds the first group at fault, and gets a batch under the size limits.
    halves = np.array_split(groups, 2)
    return [part for half in halves for part in _fused(shared, half, method, original)]


def _in_frame_order(report: Report, orders: Indices) -> Report:
    """Undo `in_common_order`. Each group's rows start with one for each label."""
    frame, count = report.evidence.frame, len(orders)
    places = np.argsort(orders, axis=1).astype(orders.dtype)
    singles = report.starts[:-1, None] + np.arange(frame.size)
    is_other = np.ones(len(report.set_of), bool)
    is_other[singles] = False
    others = np.flatnonzero(is_other)
    group_of = np.searchsorted(report.starts, others, side="right") - 1
    masks, codes = reordered([s.mask for s in report.sets], report.set_of[others], group_of, places)
    order = np.lexsort((codes, group_of))
    rows, set_of = np.empty_like(report.set_of), np.empty_like(report.set_of)
    rows[singles], set_of[singles] = report.starts[:-1, None] + places, np.arange(frame.size)
    rows[others], set_of[others] = others[order], frame.size + codes[order]
    chosen = [subset.mask for subset in report.decisions]
    decisions, decision_of = reordered(chosen, report.decision_of, np.arange(count), places)
    return replace(
        report,
        sets=list(map(frame.from_mask, [*(1 << i for i in range(frame.size)), *masks])),
        set_of=set_of,
        values=report.values[rows],
        decisions=list(map(frame.from_mask, decisions)),
        decision_of=decision_of,
    )


def _outcomes(groups: Indices, fusion: Fusion, method: Method) -> list[Outcome]:
    sources = fusion.sources
    fused = fusion.run().reorder(sources[0].frame.labels)
    probabilities = method.probabilities(fused)
    if not sources[0].shape == fused.shape == probabilities.shape:
        raise UsageError("the rule or the transform gave several results; check its options")
    conflicts = np.asarray(conflict(*sources), dtype=float).reshape(-1)
    return outcomes_of(groups, fused, probabilities, conflicts, method.most_sets)


def _explained(error: BeliefError, evidence: Evidence, groups: Indices, sources: list[Mass]) -> str:
    place = evidence.file
    if evidence.by is not None:
        place += f", {evidence.by} {evidence.groups[groups[0]]!r}"
    if not isinstance(error, TotalConflictError):
        return f"{place}: {error}"
    names = evidence.names[evidence.members(groups)[0]].tolist()
    clashing = [names[i] for i in _clashing(sources)]
    why = f"{listed(clashing)} leave no label possible"
    if len(clashing) < 2:
        why = f"{clashing[0]!r} has all its mass on ∅" if clashing else "no mass is left outside ∅"
    return (
        f"{place}: total conflict: {why}. Discount a source with a reliability column, "
        "use --rule yager, or go on with --on-total-conflict vacuous"
    )


def _clashing(sources: list[Mass]) -> tuple[int, ...]:
    """Find the sources that clash, which an error from a transform or a user's rule cannot."""
    try:
        combine(sources, "dempster")
    except TotalConflictError as error:
        return tuple(error.sources)
    return ()
