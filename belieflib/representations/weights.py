"""The canonical decompositions of a mass into simple ones (Smets 1995; Denœux 2008)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from belieflib.core.checks import as_columns, at_least, refuse_negative, unless
from belieflib.core.construct import distinct_sets
from belieflib.core.errors import DomainError, MassError, UsageError
from belieflib.core.frame import Frame, FrameLike, Subset, as_frame
from belieflib.core.mass import Mass, check_masses, make_mass, storage_of
from belieflib.core.types import PerElement
from belieflib.core.views import in_order
from belieflib.kernels.numbers.kinds import nonzero, surely_all
from belieflib.kernels.ops import complement, has_size
from belieflib.kernels.storage import Packed, pack, pack_batch, rows_in_use
from belieflib.representations.corrections import negation
from belieflib.representations.decomposition import weights_of, with_weights


def conjunctive_weights(mass: Mass) -> dict[Subset, PerElement]:
    """Return, by set A, the weights w whose masses {A: 1 − w, Ω: w} intersect to give this one.

    Sets of weight 1 are left out. A weight may exceed 1. m(Ω) must be positive.

    >>> conjunctive_weights(Mass.simple("a", 0.75, ["a", "b"]))
    {{'a'}: 0.25}
    """
    check_masses([mass])
    if (reason := needs_frame(mass)) is not None:
        raise DomainError(f"there are no conjunctive weights: {reason}")
    sets, values, shape = weights_of(pack(storage_of(mass), mass.frame.size), mass.frame.size)
    if not (used := rows_in_use(values - 1) & (sets.sizes < sets.n)).any():
        return {}
    kept = Packed(sets.take(used), values[used], shape)
    return {Subset(mass.frame, mask): weight for mask, weight in in_order(kept)}


def disjunctive_weights(mass: Mass) -> dict[Subset, PerElement]:
    """Return, by set A, the weights v whose masses {∅: v, A: 1 − v} unite to give this one.

    Sets of weight 1 are left out. m(∅) must be positive.

    >>> m = Mass({(): 0.25, "a": 0.75}, ["a", "b"])
    >>> disjunctive_weights(m)
    {{'a'}: 0.25}
    """
    check_masses([mass])
    if (reason := needs_empty_set(mass)) is not None:
        raise DomainError(f"there are no disjunctive weights: {reason}")
    return {~subset: v for subset, v in reversed(conjunctive_weights(negation(mass)).items())}


def from_conjunctive_weights(weights: Mapping[Any, Any], frame: FrameLike) -> Mass:
    """Return the mass with these conjunctive weights; a set that is left out weighs 1.

    >>> from_conjunctive_weights({"a": 0.25}, ["a", "b"])
    Mass({'a': 0.75, ...: 0.25}, ['a', 'b'])
    """
    return _from_weights(weights, as_frame(frame), disjunctive=False)


def from_disjunctive_weights(weights: Mapping[Any, Any], frame: FrameLike) -> Mass:
    """Return the mass with these disjunctive weights; a set that is left out weighs 1.

    >>> from_disjunctive_weights({"a": 0.25}, ["a", "b"])
    Mass({(): 0.25, 'a': 0.75}, ['a', 'b'])
    """
    return _from_weights(weights, as_frame(frame), disjunctive=True)


def _from_weights(weights: Mapping[Any, Any], frame: Frame, disjunctive: bool) -> Mass:
    """Disjunctive weights are the conjunctive weights of the negation."""
    if not hasattr(weights, "items"):
        raise UsageError(f"give a mapping from set to weight, not {type(weights).__name__}")
    n, neutral = frame.size, 0 if disjunctive else frame.full_mask
    pairs = list(weights.items())
    if not pairs:
        return make_mass({neutral: 1}, frame)
    sets = distinct_sets([frame.mask(subset) for subset, _ in pairs], frame)
    values = at_least(as_columns([weight for _, weight in pairs], "weights")[0], 0, "weights")
    if (row := sets.find(neutral)) is not None and nonzero(values[row] - 1).any():
        raise MassError("Ω has no conjunctive weight, and ∅ no disjunctive one; leave it out")
    given = pack_batch(sets, values)
    if disjunctive:
        focal = complement(with_weights(pack(complement(given, n), n), n), n)
    else:
        focal = with_weights(given, n)
    refuse_negative(pack(focal, n), frame, "these weights are not those of a mass")
    return make_mass(focal, frame)


def needs_frame(mass: Mass) -> str | None:
    """Return why the mass has no conjunctive weights, or None if it has them."""
    focal = storage_of(mass)
    if type(focal) is Packed and focal.sets.is_powerset and surely_all(nonzero(focal.values[-1])):
        return None
    return unless(has_size(focal, mass._frame.size), "m(Ω) is 0{}; discount the mass a little")


def needs_empty_set(mass: Mass) -> str | None:
    """Return why the mass has no disjunctive weights, or None if it has them."""
    return unless(has_size(storage_of(mass), 0), "m(∅) is 0{}, and must be positive")
