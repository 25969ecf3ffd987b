"""The transforms that split each focal set's mass among its labels."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from belieflib.core.checks import at_least, is_integer
from belieflib.core.labels import by_label, for_elements
from belieflib.core.mass import Mass, check_masses, storage_of
from belieflib.core.probabilities import Probabilities, labelled
from belieflib.core.registry import Law
from belieflib.kernels import ops
from belieflib.kernels.numbers.kinds import Kind, Values, convert
from belieflib.kernels.ops import View, per_label
from belieflib.kernels.run import as_operand
from belieflib.kernels.sets.lists import singletons
from belieflib.kernels.storage import kind_in, pack_batch
from belieflib.transforms.registry import register_transform

BASIC_LAWS = {Law.KEEPS_BAYESIAN, Law.VACUOUS_UNIFORM, Law.FOLLOWS_RELABELLING}
SUDANO = "Sudano 2001"
_EPSILON = Fraction(1, 1000)
_SHARING_LAWS = {*BASIC_LAWS, Law.WITHIN_BEL_PL}


def share(mass: Mass, weights: Any = None) -> Probabilities:
    """Split each focal set's mass among its labels, equally or in proportion to `weights`.

    `weights` is an array whose last axis follows the frame, a mapping from labels, or
    `Probabilities`. A set whose labels all weigh nothing is split equally. The result is the
    `Probabilities` that the labels receive.

    >>> share(Mass.vacuous(["a", "b"]), {"a": 3, "b": 1})
    Probabilities({'a': 0.75, 'b': 0.25}, ['a', 'b'])
    """
    check_masses([mass])
    if weights is None:
        return betp(mass)
    rows = by_label(weights, mass.frame, "weights").values
    if is_integer(rows) and kind_in(storage_of(mass)) in (Kind.FRACTION, Kind.SYMBOLIC):
        rows = convert(rows.astype(int), Kind.FRACTION)
    rows = at_least(rows, 0, "weights")
    frame, given = mass.frame, pack_batch(singletons(mass.frame.size), rows)
    return labelled(
        per_label(lambda m, w: m.shares(w), storage_of(mass.normalize()), frame.size, given), frame
    )


def apply_formula(formula: Callable[[View], Values], mass: Mass) -> Probabilities:
    """Return the probabilities that a formula gives for a mass with nothing on ∅."""
    frame = mass._frame
    return labelled(per_label(formula, storage_of(mass), frame.size), frame)


@register_transform(
    "BetP",
    laws={*_SHARING_LAWS, Law.LINEAR},
    reference="Smets and Kennes 1994",
    differentiable=True,
)
def betp(mass: Mass) -> Probabilities:
    """The pignistic probability: each focal set's mass is split equally.

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    >>> betp(Mass.simple("a", 0.5, ["a", "b"]))
    Probabilities({'a': 0.75, 'b': 0.25}, ['a', 'b'])
    """
    frame = mass._frame
    return labelled(ops.pignistic(storage_of(mass), frame.size), frame)


@register_transform("PrPl", laws=_SHARING_LAWS, reference=SUDANO, differentiable=True)
def prpl(mass: Mass) -> Probabilities:
    """Split each focal set's mass in proportion to its labels' plausibilities.

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(prpl(m)["a"], 3)
    0.637
    """
    return apply_formula(lambda m: m.shares(m.contour()), mass)


def prapl_formula(m: View) -> Values:
    """Compute PraPl with a row for each label, before any rounding to floats."""
    return m.singletons() + m.spread(m.undecided(), m.contour())


@register_transform("PrHyb", laws=_SHARING_LAWS, reference=SUDANO, differentiable=True)
def prhyb(mass: Mass) -> Probabilities:
    """Split each focal set's mass in proportion to `prapl`.

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(prhyb(m)["a"], 3)
    0.682
    """
    return apply_formula(lambda m: m.shares(prapl_formula(m)), mass)


@register_transform("PrBel", laws=_SHARING_LAWS, reference=SUDANO, differentiable=True)
def prbel(mass: Mass) -> Probabilities:
    """Split each focal set's mass in proportion to its labels' own masses.

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    Where they all have none it is split equally, which is the limit of `dsmp` as ε → 0.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(prbel(m)["a"], 3)
    0.75
    """
    return apply_formula(lambda m: m.shares(m.singletons()), mass)


@register_transform(
    "DSmP", laws=_SHARING_LAWS, reference="Dezert and Smarandache 2008", differentiable=True
)
def dsmp(mass: Mass, epsilon: Any = _EPSILON) -> Probabilities:
    """Split each focal set's mass in proportion to its labels' own masses plus ε.

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    ε = 0 gives `prbel`, and ε = ∞ gives `betp`.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(dsmp(m)["a"], 3)
    0.749
    """
    if isinstance(epsilon, float) and epsilon == math.inf:
        return betp(mass)
    if epsilon is not _EPSILON:
        epsilon = at_least(for_elements(epsilon, mass._frame, "epsilon"), 0, "epsilon")
    frame = mass._frame
    rows = per_label(
        lambda m, e: m.shares(m.singletons() + e), storage_of(mass), frame.size, as_operand(epsilon)
    )
    return labelled(rows, frame)
