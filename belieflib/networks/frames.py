"""Carrying a mass to a finer or a coarser frame."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from belieflib.core.errors import FrameError, UsageError
from belieflib.core.frame import Frame, SetLike
from belieflib.core.mass import Mass, check_masses, make_mass, storage_of
from belieflib.core.product_frame import ProductFrame, check_mapping, frame_of, known_names
from belieflib.kernels.numbers.kinds import Index
from belieflib.kernels.ops import project
from belieflib.kernels.sets.bits import positions_of
from belieflib.kernels.sets.projections import coarsening, refinement
from belieflib.networks.conditionals import as_mass

Scope = tuple[Hashable, ...]
Sizes = Mapping[Hashable, int]


def vacuous_extension(mass: Mass, frame: ProductFrame, variable: Hashable = ...) -> Mass:
    """Extend a mass to a `frame` of more variables, about which it says nothing.

    A mass on a plain frame needs the name of its `variable`, unless only one has those values.

    >>> frame = ProductFrame({"x": [0, 1], "y": ["a", "b"]})
    >>> vacuous_extension(Mass.simple("a", 0.75, ["a", "b"]), frame).items()[0]
    ({(0, 'a'), (1, 'a')}, 0.75)
    """
    check_masses([mass])
    variables = _variables_of(frame)
    if variable is ... and isinstance(mass.frame, ProductFrame):
        names: Any = list(mass.frame.variables)
    elif variable is ...:
        names, *others = [name for name in variables if variables[name] == mass.frame] or [...]
        if names is ... or others:
            raise FrameError(f"say which variable of {frame!r} the mass is on, with variable=")
    else:
        names = variable
    own = frame_of(names, variables)
    origins = projection(tuple(variables), known_names(names, variables), sizes_of(variables))
    return make_mass(project(storage_of(as_mass(mass, own)), refinement(own.size, origins)), frame)


def marginal(mass: Mass, variables: Any) -> Mass:
    """Marginalise a mass on a `ProductFrame` to some of its `variables`.

    One name gives a mass on that variable's frame, and a tuple gives one on their product frame.

    >>> frame = ProductFrame({"pump": ["failed", "ok"], "alarm": ["on", "off"]})
    >>> marginal(Mass.simple(("failed", "on"), 0.75, frame), "alarm")
    Mass({'on': 0.75, ...: 0.25}, ['on', 'off'])
    """
    check_masses([mass])
    every = _variables_of(mass.frame)
    targets = projection(tuple(every), known_names(variables, every), sizes_of(every))
    return make_mass(
        project(storage_of(mass), coarsening(len(targets), targets)), frame_of(variables, every)
    )


def refine(mass: Mass, parts: Mapping[Any, Iterable[Hashable]]) -> Mass:
    """Split labels into finer ones, and return the same evidence on the finer frame.

    `parts` maps a label to its finer labels. A label that it leaves out stays as it is.

    >>> refine(Mass({"car": 0.5, "bus": 0.5}, ["car", "bus"]), {"car": ["taxi", "van"]})
    Mass({'bus': 0.5, ('taxi', 'van'): 0.5}, ['taxi', 'van', 'bus'])
    """
    check_masses([mass])
    check_mapping(parts, "each label to its finer labels")
    finer = {mass.frame.index(label): Frame(labels).labels for label, labels in parts.items()}
    groups = [finer.get(position, (label,)) for position, label in enumerate(mass.frame)]
    origins = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    frame = Frame([label for labels in groups for label in labels])
    return make_mass(project(storage_of(mass), refinement(len(groups), origins)), frame)


def coarsen(mass: Mass, parts: Mapping[Any, SetLike]) -> Mass:
    """Merge labels, undoing `refine`, and return the mass on the coarser frame.

    `parts` maps each new label to the set that it merges, and other labels stay. A focal set
    becomes the set of all the new labels that it intersects.

    >>> m = Mass({"a": 0.5, ("a", "b"): 0.25, ...: 0.25}, ["a", "b", "c"])
    >>> coarsen(m, {"x": {"a", "b"}, "y": "c"})
    Mass({'x': 0.75, ...: 0.25}, ['x', 'y'])
    """
    check_masses([mass])
    check_mapping(parts, "each new label to the set that it merges")
    owners: dict[int, Hashable] = {}
    for name, subset in parts.items():
        if not (positions := positions_of(mass.frame.mask(subset))):
            raise FrameError(f"the part {name!r} has no labels")
        for position in positions:
            if owners.setdefault(position, name) != name:
                raise FrameError(f"the label {mass.frame.labels[position]!r} is in two parts")
    for name in parts:
        if name in mass.frame and mass.frame.index(name) not in owners:
            raise FrameError(f"the part {name!r} has the name of a label that stays")
    names = [owners.get(position, label) for position, label in enumerate(mass.frame)]
    frame = Frame(dict.fromkeys(names))
    targets = np.array([frame.index(name) for name in names])
    return make_mass(project(storage_of(mass), coarsening(len(names), targets)), frame)


def sizes_of(variables: Mapping[Hashable, Frame]) -> Sizes:
    """Count the values of each variable."""
    return {name: frame.size for name, frame in variables.items()}


def cell_count(scope: Iterable[Hashable], sizes: Sizes) -> int:
    """Count the combinations of values of these variables. Each is called a cell."""
    return math.prod(sizes[name] for name in scope)


def spread(array: Any, own: Scope, scope: Sequence[Hashable], sizes: Sizes) -> Any:
    """Reshape an array with a row for each cell of `own`, to broadcast over a wider `scope`.

    A variable of one value gets no axis, which keeps within NumPy's limit on axes.
    """
    own = tuple(name for name in own if sizes[name] > 1)
    grid = array.reshape(*(sizes[name] for name in own), *array.shape[1:])
    order = [own.index(name) for name in scope if name in own]
    shape = [sizes[name] if name in own else 1 for name in scope if sizes[name] > 1]
    return grid.transpose(*order, *range(len(own), grid.ndim)).reshape(*shape, *array.shape[1:])


def projection(scope: Scope, own: Scope, sizes: Sizes) -> Index:
    """For each cell of `scope`, return the index of the cell of `own` that it projects onto."""
    shape = [sizes[name] for name in scope if sizes[name] > 1]
    out = np.empty(shape, np.intp)
    out[...] = spread(np.arange(cell_count(own, sizes))[:, None], own, scope, sizes)[..., 0]
    return out.ravel()


def _variables_of(frame: Frame) -> Mapping[Hashable, Frame]:
    if not isinstance(frame, ProductFrame):
        raise UsageError(f"this needs a ProductFrame, with named variables, not {frame!r}")
    return frame.variables
