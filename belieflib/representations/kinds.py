"""The usual kinds of mass. Each test gives a bool, or for a batch an array of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from belieflib.core.elementwise import elementwise
from belieflib.core.mass import Mass, check_masses, storage_of
from belieflib.core.types import BoolPerElement, PerElement
from belieflib.representations.support import are_nested, count_by_size, have_common_label


def is_normal(mass: Mass) -> BoolPerElement:
    """Tell whether there is no mass on ∅. A batch gives an array."""
    return _focal_count(mass, lambda size, n: size == 0) == 0


def is_dogmatic(mass: Mass) -> BoolPerElement:
    """Tell whether there is no mass on Ω. A batch gives an array."""
    return _focal_count(mass, lambda size, n: size == n) == 0


def is_vacuous(mass: Mass) -> BoolPerElement:
    """Tell whether all the mass is on Ω. A batch gives an array."""
    return _focal_count(mass, lambda size, n: size < n) == 0


def is_categorical(mass: Mass) -> BoolPerElement:
    """Tell whether there is only one focal set. A batch gives an array."""
    return _focal_count(mass, lambda size, n: size >= 0) == 1


def is_simple(mass: Mass) -> BoolPerElement:
    """Tell whether there is at most one focal set besides Ω. A batch gives an array."""
    return _focal_count(mass, lambda size, n: size < n) <= 1


def is_bayesian(mass: Mass) -> BoolPerElement:
    """Tell whether every focal set has one label. A batch gives an array.

    >>> is_bayesian(Mass.from_probabilities([0.25, 0.75], ["a", "b"]))
    True
    """
    return _focal_count(mass, lambda size, n: size != 1) == 0


@elementwise()
def is_consistent(mass: Mass) -> BoolPerElement:
    """Tell whether some label is in every focal set. A batch gives an array."""
    check_masses([mass])
    return have_common_label(storage_of(mass), mass._frame.size)


@elementwise()
def is_consonant(mass: Mass) -> BoolPerElement:
    """Tell whether the focal sets are nested. A batch gives an array."""
    check_masses([mass])
    return are_nested(storage_of(mass))


def _focal_count(mass: Mass, is_chosen: Callable[[Any, int], Any]) -> PerElement:
    check_masses([mass])
    return count_by_size(storage_of(mass), mass._frame.size, is_chosen)
