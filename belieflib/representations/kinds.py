"""The usual kinds of mass. Each test gives a bool, or for a batch an array of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from belieflib.core.mass import Mass, check_masses, storage_of
from belieflib.representations.support import are_nested, count_by_size, have_common_label


def is_normal(mass: Mass) -> Any:
    """Whether there is no mass on ∅."""
    return _focal_count(mass, lambda size, n: size == 0) == 0


def is_dogmatic(mass: Mass) -> Any:
    """Whether there is no mass on Ω."""
    return _focal_count(mass, lambda size, n: size == n) == 0


def is_vacuous(mass: Mass) -> Any:
    """Whether all the mass is on Ω."""
    return _focal_count(mass, lambda size, n: size < n) == 0


def is_categorical(mass: Mass) -> Any:
    """Whether there is only one focal set."""
    return _focal_count(mass, lambda size, n: size >= 0) == 1


def is_simple(mass: Mass) -> Any:
    """Whether there is at most one focal set besides Ω."""
    return _focal_count(mass, lambda size, n: size < n) <= 1


def is_bayesian(mass: Mass) -> Any:
    """Whether every focal set has one label.

    >>> is_bayesian(Mass.from_probabilities([0.25, 0.75], ["a", "b"]))
    True
    """
    return _focal_count(mass, lambda size, n: size != 1) == 0


def is_consistent(mass: Mass) -> Any:
    """Whether some label is in every focal set."""
    check_masses([mass])
    return have_common_label(storage_of(mass), mass._frame.size)


def is_consonant(mass: Mass) -> Any:
    """Whether the focal sets are nested."""
    check_masses([mass])
    return are_nested(storage_of(mass))


def _focal_count(mass: Mass, is_chosen: Callable[[Any, int], Any]) -> Any:
    check_masses([mass])
    return count_by_size(storage_of(mass), mass._frame.size, is_chosen)
