"""The transforms that need only each label's own mass and plausibility."""

from __future__ import annotations

from belieflib.core.checks import unless
from belieflib.core.mass import Mass, storage_of
from belieflib.core.probabilities import Probabilities
from belieflib.core.registry import Law
from belieflib.kernels.numbers.kinds import Values
from belieflib.kernels.ops import has_size
from belieflib.transforms.registry import register_transform
from belieflib.transforms.shares import BASIC_LAWS, SUDANO, apply_formula, prapl_formula


@register_transform("PrNPl", laws=BASIC_LAWS, reference=SUDANO, differentiable=True)
def prnpl(mass: Mass) -> Probabilities:
    """Each label's plausibility, divided by their sum. It can leave [Bel, Pl].

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(prnpl(m)["a"], 3)
    0.562
    """
    return apply_formula(lambda m: _divide_by_sum(m.contour()), mass)


def _divide_by_sum(row: Values) -> Values:
    return row / row.sum(0)


@register_transform("PraPl", laws=BASIC_LAWS, reference=SUDANO, differentiable=True)
def prapl(mass: Mass) -> Probabilities:
    """Each label's own mass, plus a part of the rest by plausibility. It can exceed Pl.

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(prapl(m)["a"], 3)
    0.637
    """
    return apply_formula(prapl_formula, mass)


@register_transform("CuzzP", laws=BASIC_LAWS, reference="Cuzzolin 2007", differentiable=True)
def cuzzp(mass: Mass) -> Probabilities:
    """The intersection probability: each label gets the same share of the gap from m to Pl.

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    Each label lies in its [Bel, Pl], but a set of several may not.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(cuzzp(m)["a"], 3)
    0.6
    """
    return apply_formula(
        lambda m: m.singletons() + m.spread(m.undecided(), m.contour(undecided=True)), mass
    )


def _needs_singleton(mass: Mass) -> str | None:
    return unless(has_size(storage_of(mass), 1), "no label has mass of its own{}")


@register_transform(
    "RelBel",
    laws=BASIC_LAWS - {Law.VACUOUS_UNIFORM},
    reference="Cuzzolin 2008",
    domain=_needs_singleton,
    differentiable=True,
)
def relative_belief(mass: Mass) -> Probabilities:
    """Each label's own mass, divided by their sum. It can leave [Bel, Pl].

    It takes a mass or a batch, and returns `Probabilities` of the same shape.

    >>> m = Mass({"a": 0.3, "b": 0.1, ...: 0.6}, ["a", "b"])
    >>> round(relative_belief(m)["a"], 3)
    0.75
    """
    return apply_formula(lambda m: _divide_by_sum(m.singletons()), mass)
