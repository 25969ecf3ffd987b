"""The rules that multiply independent sources, and differ in what they do with conflict."""

from __future__ import annotations

from belieflib.core.mass import Mass, align_frames, make_mass
from belieflib.core.normalizing import OnTotalConflict, normalized_product
from belieflib.core.registry import Law
from belieflib.core.sources import Frameless
from belieflib.core.types import PerElement
from belieflib.kernels.ops import conflict_of, product
from belieflib.rules.registry import register_rule

_LAWS = {Law.COMMUTATIVE, Law.FOLLOWS_RELABELLING}
_INTERSECTING = {*_LAWS, Law.VACUOUS_NEUTRAL, Law.THROUGH_CONJUNCTIVE}


@register_rule(
    laws={*_INTERSECTING, Law.ASSOCIATIVE, Law.NORMAL},
    reference="Dempster 1967",
    differentiable=True,
)
def dempster(*sources: Mass, on_total_conflict: OnTotalConflict = "raise") -> Mass:
    """Intersect the sources, and divide by the mass that survives. Also written ``m1 & m2``.

    Where nothing survives this raises `TotalConflictError`, or with
    ``on_total_conflict="vacuous"`` gives total ignorance.

    >>> dempster(Mass.simple("a", 0.5, ["a", "b"]), Mass.simple("a", 0.5, ["a", "b"]))
    Mass({'a': 0.75, ...: 0.25}, ['a', 'b'])
    """
    frame, focal = align_frames(sources)
    return make_mass(normalized_product(focal, frame, on_total_conflict), frame)


@register_rule(laws={*_INTERSECTING, Law.ASSOCIATIVE}, reference="Smets 1990", differentiable=True)
def conjunctive(*sources: Mass) -> Mass:
    """Intersect the sources, and leave their conflict on ∅.

    >>> a, b = Mass.simple("a", 0.5, ["a", "b"]), Mass.simple("b", 0.75, ["a", "b"])
    >>> conjunctive(a, b)
    Mass({(): 0.375, 'a': 0.125, 'b': 0.375, ...: 0.125}, ['a', 'b'])
    """
    frame, focal = align_frames(sources)
    return make_mass(product(focal, frame.size), frame)


@register_rule(
    laws={*_LAWS, Law.ASSOCIATIVE},
    reference="Dubois and Prade 1986",
    cost="unions",
    differentiable=True,
)
def disjunctive(*sources: Mass) -> Mass:
    """Unite the sources: at least one of them is right. Also written ``m1 | m2``.

    >>> a, b = Mass.simple("a", 0.5, ["a", "b"]), Mass.simple("b", 0.75, ["a", "b"])
    >>> disjunctive(a, b)
    Mass({...: 1.0}, ['a', 'b'])
    """
    frame, focal = align_frames(sources)
    return make_mass(product(focal, frame.size, union=True), frame)


@register_rule(laws={*_INTERSECTING, Law.NORMAL}, reference="Yager 1987", differentiable=True)
def yager(*sources: Mass) -> Mass:
    """Intersect the sources and treat their conflict as ignorance.

    >>> yager(Mass.simple("a", 0.5, ["a", "b"]), Mass.simple("b", 0.5, ["a", "b"]))
    Mass({'a': 0.25, 'b': 0.25, ...: 0.5}, ['a', 'b'])
    """
    return conjunctive(*sources).transfer((), to=...)


def conflict(*sources: Mass) -> PerElement:
    """Return K, the mass that intersecting the sources puts on ∅: an array for batches.

    >>> a, b = Mass.simple("a", 0.5, ["a", "b"]), Mass.simple("b", 0.75, ["a", "b"])
    >>> conflict(a, b)
    0.375
    """
    if sources and type(sources[0]) is not Mass and isinstance(sources[0], Frameless):
        return conjunctive(*sources).conflict  # type: ignore[attr-defined]
    frame, focal = align_frames(sources)
    return conflict_of(focal, frame.size)
