"""From probabilities back to a mass."""

from __future__ import annotations

from typing import Any

from belieflib.core.consonant import nested
from belieflib.core.errors import UsageError
from belieflib.core.frame import FrameLike
from belieflib.core.mass import Mass, make_mass
from belieflib.core.probabilities import Probabilities


def inverse_pignistic(probabilities: Any, frame: FrameLike | None = None) -> Mass:
    """Return the consonant mass whose BetP equals these probabilities.

    The set of the i most probable labels gets the mass i·(pᵢ − pᵢ₊₁).

    It takes `Probabilities`, or an array or a mapping with a frame (Dubois, Prade and Smets 2008).

    >>> inverse_pignistic([0.75, 0.25], ["a", "b"])
    Mass({'a': 0.5, ...: 0.5}, ['a', 'b'])
    """
    if frame is not None:
        probabilities = Probabilities(probabilities, frame)
    elif not isinstance(probabilities, Probabilities):
        raise UsageError("give Probabilities, or an array with its frame")
    return make_mass(nested(probabilities._rows(), by_size=True), probabilities.frame)
