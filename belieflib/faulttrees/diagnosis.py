"""Fagin and Halpern's bounds on each basic event, given findings on gates and events."""

from __future__ import annotations

from collections.abc import Container, Mapping

import numpy as np

from belieflib.core.errors import ModelError, TotalConflictError, UsageError
from belieflib.faulttrees.chances import Chances
from belieflib.faulttrees.events import STATES
from belieflib.faulttrees.exact import Conditional
from belieflib.faulttrees.gates import Formula, Gate
from belieflib.kernels.numbers.kinds import Values, is_object, nonzero


def as_formulas(findings: Mapping[str, str], names: Container[str]) -> list[Formula]:
    """Return, for each finding, a formula that is true when the finding holds."""
    if not isinstance(findings, Mapping):
        raise UsageError('findings must map gates or events to "failed" or "working"')
    for name, state in findings.items():
        if name not in names:
            raise ModelError(f"the tree has no gate or event {name!r}")
        if not isinstance(state, str) or state not in STATES:
            raise UsageError(f'the finding on {name!r} is "failed" or "working", not {state!r}')
    return [name if state == "failed" else Gate("not", name) for name, state in findings.items()]


def posterior(findings: Chances, event: Chances, given: Conditional) -> list[Values]:
    """Compute an event's masses on failed, working and Ω, given that the top has failed.

    For findings F, Bel(e | F) = Bel(e and F) / (Bel(e and F) + Pl(not e and F)).
    """
    if not nonzero(findings.failed + findings.unknown).all():
        raise TotalConflictError("the findings cannot all hold, by the tree and its data")
    failed, working, unknown = event
    low, not_low = _shares(failed * given.bel_failed, (working + unknown) * given.pl_working)
    not_high, high = _shares(working * given.bel_working, (failed + unknown) * given.pl_failed)
    width = high * not_low - low * not_high
    if not is_object(width):  # rounding must not leave a width where nothing is unknown
        width = np.where(nonzero(findings.unknown + unknown), np.maximum(width, 0), 0 * low)
    return [low, not_high, width]


def _shares(sure: Values, against: Values) -> tuple[Values, Values]:
    """Divide both by their sum. If nothing speaks against a state, it is certain."""
    sure = np.where(nonzero(against), sure, 0 * sure + 1)
    return sure / (sure + against), against / (sure + against)
