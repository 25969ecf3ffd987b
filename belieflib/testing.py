"""Hypothesis strategies for frames, subsets and masses, to test your own rules and transforms.

Needs the ``testing`` extra.

>>> from fractions import Fraction
>>> from hypothesis import given
>>> from belieflib import yager
>>> @given(sources(number=Fraction, min_sources=2, max_sources=2))
... def test_order_does_not_matter(pair):
...     assert yager(*pair) == yager(*reversed(pair))
>>> test_order_does_not_matter()
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, Literal, get_args

import numpy as np
from hypothesis import assume, reject
from hypothesis import strategies as st

from belieflib import Frame, Mass, Subset, UsageError

__all__ = ["KINDS", "batches", "frames", "masses", "shapes", "sources", "subsets"]

Kind = Literal["any", "normal", "subnormal", "nondogmatic", "bayesian", "consonant", "simple"]
Number = Callable[[Fraction], Any]
Domain = Callable[[Mass], str | None]
Shape = tuple[int, ...]

KINDS: tuple[Kind, ...] = get_args(Kind)
"""The kinds of mass that :func:`masses` can draw."""

# Small integers and strings of several letters catch code that takes a label for a position,
# a mask or a sequence.
_LABELS: tuple[Hashable, ...] = ("a", "b", "c", "ab", 2, 0, 1, "pump", "é", -1)


def frames(min_size: int = 1, max_size: int = 5) -> st.SearchStrategy[Frame]:
    """Draw frames of string and integer labels, in any order."""
    labels = [*_LABELS, *(f"x{i}" for i in range(len(_LABELS), max_size))]
    return st.builds(
        lambda shuffled, size: Frame(shuffled[:size]),
        st.permutations(labels),
        st.integers(min_size, max_size),
    )


def subsets(frame: Frame, *, allow_empty: bool = True) -> st.SearchStrategy[Subset]:
    """Draw subsets of `frame`."""
    return st.integers(0 if allow_empty else 1, frame.full_mask).map(frame.from_mask)


def shapes(min_side: int = 1, max_side: int = 3, max_dims: int = 2) -> st.SearchStrategy[Shape]:
    """Draw batch shapes of at least one axis."""
    return st.lists(st.integers(min_side, max_side), min_size=1, max_size=max_dims).map(tuple)


@st.composite
def masses(
    draw: st.DrawFn,
    /,
    frame: Frame | None = None,
    *,
    number: Number = float,
    kind: Kind = "any",
    domain: Domain | None = None,
    max_focal_sets: int = 6,
    decades: int = 0,
) -> Mass:
    """Draw single masses on `frame`, or on a drawn frame.

    Args:
        number: Makes each value from a `Fraction`: `float`, `Fraction` or `sympy.Rational`.
        kind: "normal" has no mass on ∅, "subnormal" has some, and "any" may have some; these
            last two always leave some mass elsewhere. The other kinds are normal: "nondogmatic"
            has mass on Ω, "bayesian" only on singletons, "consonant" only on nested sets, and
            "simple" only on Ω and one other set.
        domain: The `domain` of a rule or transform; only masses that it accepts are drawn.
        max_focal_sets: How many sets to draw, beside the ∅ or Ω that `kind` may add.
        decades: Spreads the values over this many more powers of ten, to expose lost digits.

    >>> from hypothesis import given
    >>> @given(masses(kind="normal"))
    ... def test_nothing_is_on_the_empty_set(m):
    ...     assert m[()] == 0
    >>> test_nothing_is_on_the_empty_set()
    """
    on = draw(frames()) if frame is None else frame
    weight = st.builds(
        lambda digits, power: digits * 10**power, st.integers(1, 20), st.integers(0, decades)
    )

    def weighted(masks: list[int]) -> Mass:
        weights = {mask: draw(weight) for mask in masks}
        total = sum(weights.values())
        values = {mask: number(Fraction(part, total)) for mask, part in weights.items()}
        return Mass.from_bitmasks(values, on)

    # Most domains ask for mass on Ω or on ∅, or for a kind of mass. Trying those in turn rejects
    # far fewer examples than a filter does.
    retries = [other for other in KINDS if other != "any"] if kind == "any" else [kind] * 4
    for attempt in [kind, *retries]:
        mass = weighted(draw(_focal_masks(on, attempt, max_focal_sets)))
        if domain is None or domain(mass) is None:
            return mass
    return reject()


@st.composite
def batches(
    draw: st.DrawFn, /, frame: Frame | None = None, *, shape: Shape | None = None, **options: Any
) -> Mass:
    """Draw batches whose elements have their own focal sets. `options` go to :func:`masses`."""
    on = draw(frames()) if frame is None else frame
    sides = draw(shapes()) if shape is None else shape
    count = math.prod(sides)
    # An empty batch still needs columns, so one element is always drawn.
    elements = [draw(masses(on, **options)) for _ in range(max(count, 1))]
    sets = list(dict.fromkeys(subset for element in elements for subset in element.focal_sets))
    rows = np.array([[element[subset] for subset in sets] for element in elements])
    return Mass.from_arrays(sets, rows[:count].reshape(*sides, len(sets)), on)


@st.composite
def sources(
    draw: st.DrawFn,
    /,
    frame: Frame | None = None,
    *,
    min_sources: int = 2,
    max_sources: int = 4,
    shape: Shape = (),
    compatible: bool = False,
    **options: Any,
) -> list[Mass]:
    """Draw lists of masses on one frame, or of batches if `shape` is given.

    With `compatible`, the sources are never in total conflict. `options` go to :func:`masses`.
    """
    on = draw(frames()) if frame is None else frame
    source = batches(on, shape=shape, **options) if shape else masses(on, **options)
    drawn = draw(st.lists(source, min_size=min_sources, max_size=max_sources))
    if compatible:
        plausible = np.all([mass.contour() != 0 for mass in drawn], axis=0)
        assume(plausible.any(axis=-1).all())
    return drawn


def _focal_masks(frame: Frame, kind: Kind, limit: int) -> st.SearchStrategy[list[int]]:
    """Draw the focal sets of one mass of this kind, as distinct bitmasks."""
    if kind not in KINDS:
        raise UsageError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")

    def several(element: st.SearchStrategy[int]) -> st.SearchStrategy[list[int]]:
        return st.lists(element, min_size=1, max_size=limit)

    def nested(order: list[int], sizes: list[int]) -> list[int]:
        return [sum(1 << bit for bit in order[:size]) for size in sizes]

    size, full = len(frame), frame.full_mask
    normal = several(st.integers(1, full))
    subnormal = normal.map(lambda masks: [*masks, 0])
    by_kind = {
        "any": normal | subnormal,
        "normal": normal,
        "subnormal": subnormal,
        "nondogmatic": normal.map(lambda masks: [*masks, full]),
        "bayesian": several(st.integers(0, size - 1).map(lambda bit: 1 << bit)),
        "consonant": st.builds(nested, st.permutations(range(size)), several(st.integers(1, size))),
        "simple": st.integers(1, full).map(lambda mask: [mask, full]),
    }
    return by_kind[kind].map(lambda masks: list(dict.fromkeys(masks)))
