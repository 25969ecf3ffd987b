"""How far to trust each member: as given, or as cross-validation shows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils.parallel import Parallel, delayed

from belieflib.core.checks import proportion
from belieflib.core.errors import UsageError
from belieflib.core.named_arrays import named_array
from belieflib.core.text import listed
from belieflib.sklearn.base import Array
from belieflib.sklearn.members import Member
from belieflib.sklearn.views import rows_of

# A flawless record on a sample is no proof, and two certain members could contradict each other.
MOST_LEARNED = 0.999


def given_reliabilities(reliability: Any, names: Sequence[str], kept: Sequence[str]) -> Array:
    """One for each kept member, from a number, a list that follows `names`, or a mapping."""
    if isinstance(reliability, str) or reliability is None:
        raise UsageError(
            f"reliability is a number, one for each member, or 'cv', not {reliability!r}"
        )
    if (data := named_array(reliability)) and len(data.axes) == 1 and data.axes[0].is_named:
        reliability = dict(zip(data.axes[0].names, data.values, strict=True))
        if len(reliability) < len(data.values):
            raise UsageError("reliability names a member twice; give each one value")
    if not hasattr(reliability, "keys"):
        values = np.asarray(proportion(reliability, "reliability"), float)
        if values.shape not in ((), (len(names),)):
            raise UsageError(f"give one reliability, or {len(names)}: one for each member")
        reliability = dict(zip(names, np.broadcast_to(values, len(names)), strict=True))
    check_names(reliability, names, "reliability")
    if lacking := [name for name in kept if name not in reliability]:
        raise UsageError(f"reliability needs a value for {listed(lacking)}")
    return np.array([float(proportion(reliability[name], "reliability")) for name in kept])


def check_names(by_name: Mapping[str, Any], names: Sequence[str], what: str) -> None:
    """Refuse a key that is no member's name."""
    if strangers := [name for name in dict(by_name) if name not in names]:
        raise UsageError(f"{what} names {listed(strangers)}, but the members are {listed(names)}")


def learned_reliabilities(
    members: Sequence[Member], X: Any, y: Array, weights: Array | None, cv: Any, n_jobs: int | None
) -> Array:
    """Cohen's κ of each member's held-out answers. A frozen member answers every row as it is."""
    needs_folds = not all(member.is_frozen for member in members)
    folds = list(check_cv(cv, y, classifier=True).split(X, y)) if needs_folds else []
    everything = [(np.arange(0), np.arange(len(y)))]
    jobs = [(m, *fold) for m in members for fold in (everything if m.is_frozen else folds)]
    results = Parallel(n_jobs)(delayed(_held_out)(*job, X, y, weights) for job in jobs)
    reliabilities = []
    for member in members:
        own = [result for job, result in zip(jobs, results, strict=True) if job[0] is member]
        rows, said = map(np.concatenate, zip(*own, strict=True))
        worth = np.ones(len(rows)) if weights is None else weights[rows]
        reliabilities.append(_kappa(y[rows], said, worth, member.name))
    return np.clip(reliabilities, 0, MOST_LEARNED)


def _held_out(
    member: Member, train: Array, test: Array, X: Any, y: Array, weights: Array | None
) -> tuple[Array, Array]:
    """The test rows that the member answers and whose class it knows, and its answers."""
    if not member.is_frozen:
        part = None if weights is None else weights[train]
        member = member.fitted(rows_of(X, train), y[train], part)
    proba, answered = member.answers(rows_of(X, test))
    classes = np.asarray(member.estimator.classes_)
    counted = answered & np.isin(y[test], classes)
    return np.arange(len(y))[test][counted], classes[proba[counted].argmax(1)]


def _kappa(truth: Array, said: Array, weights: Array, name: str) -> float:
    """The r at which "right with chance r, and else guessing" gives the accuracy that was seen."""
    if len(np.unique(truth[weights > 0])) < 2:
        raise UsageError(
            f"the reliability of {name!r} cannot be learned: the rows that it answers hold no more "
            "than one class that it knows; give reliability as numbers"
        )
    classes, codes = np.unique(np.stack([truth, said]), return_inverse=True)
    shares = weights / weights.sum()
    true_shares, said_shares = (np.bincount(c, shares, len(classes)) for c in codes.reshape(2, -1))
    chance = true_shares @ said_shares
    return float((shares @ (truth == said) - chance) / (1 - chance))
