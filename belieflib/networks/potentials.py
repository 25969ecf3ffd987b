"""Variable elimination on ordinary arrays, as in a Bayesian or a Markov network."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from belieflib.networks.frames import Scope
from belieflib.networks.planning import Step


class Potential(NamedTuple):
    """The numbers ``values * 2**exponent``, one for each combination of the scope's values.

    `values` has one axis for each variable, after an optional batch axis. `exponent` is an integer
    or has one for each batch element. Scaling by powers of two never rounds.
    """

    scope: Scope
    values: NDArray[Any]
    exponent: Any = 0


def multiply_potentials(potentials: Sequence[Potential], scope: Scope) -> Potential:
    """Multiply potentials within `scope`. A variable that none mentions has an axis of length 1."""
    if not potentials:
        return Potential(scope, np.ones((1,) * len(scope)))
    place = {name: axis for axis, name in enumerate(scope)}
    values, exponent = _aligned(potentials[0], place), potentials[0].exponent
    for number, potential in enumerate(potentials[1:], 2):
        values, exponent = values * _aligned(potential, place), exponent + potential.exponent
        if number % 4 == 0:  # a long product would underflow
            _, values, exponent = rescale(Potential(scope, values, exponent))
    return Potential(scope, values, exponent)


def sum_onto(potential: Potential, kept: Scope) -> Potential:
    """Sum over the variables that are not in `kept`. The others stay in the potential's order."""
    scope, values, exponent = potential
    gone = tuple(axis - len(scope) for axis, name in enumerate(scope) if name not in kept)
    return Potential(tuple(name for name in scope if name in kept), values.sum(gone), exponent)


def rescale(potential: Potential) -> Potential:
    """Bring the largest value of each batch element between 1/2 and 1, unless it is 0."""
    scope, values, exponent = potential
    shift = np.frexp(values.max(tuple(range(-len(scope), 0))))[1].astype(np.int64)
    scaled = np.ldexp(values, -shift.reshape(shift.shape + (1,) * len(scope)))
    return Potential(scope, scaled, exponent + shift)


def sum_product(potentials: Sequence[Potential], steps: Sequence[Step]) -> list[Potential]:
    """Follow the steps that `steps_for` planned for these potentials' scopes.

    The list that is returned has the potentials and then each step's result, so a step's `inputs`
    index it. Its last item is the marginal on the targets, or the total if there are none.
    """
    found = list(potentials)
    for inputs, scope, kept in steps:
        joint = multiply_potentials([found[number] for number in inputs], scope)
        found.append(rescale(sum_onto(joint, kept)))
    return found


def _aligned(potential: Potential, place: dict[Hashable, int]) -> NDArray[Any]:
    """View the values with an axis for every variable in `place`, in that order."""
    scope, values, _ = potential
    lead = values.ndim - len(scope)
    axes = [place[name] + lead for name in scope]
    shape = [*values.shape[:lead], *[1] * len(place)]
    for axis, size in zip(axes, values.shape[lead:], strict=True):
        shape[axis] = size
    order = sorted(range(lead, values.ndim), key=lambda axis: axes[axis - lead])
    return values.transpose(*range(lead), *order).reshape(shape) if scope else values.reshape(shape)
