"""The frame of several named variables."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from belieflib.core.errors import FrameError, UsageError
from belieflib.core.frame import Frame, FrameLike, SetLike, Subset, as_frame
from belieflib.core.text import listed
from belieflib.kernels import limits
from belieflib.kernels.sets.bits import mask_from, positions_of


class ProductFrame(Frame):
    """Every combination of the values of some variables. A label is a tuple, one value each.

    >>> frame = ProductFrame({"pump": ["ok", "failed"], "alarm": ["off", "on"]})
    >>> frame.where({"alarm": "on"})
    {('ok', 'on'), ('failed', 'on')}

    Attributes:
        variables: The frame of each variable, by name.
    """

    __slots__ = ("variables",)

    variables: Mapping[Hashable, Frame]

    def __init__(self, variables: Mapping[Any, FrameLike]) -> None:
        frames = variable_frames(variables)
        size = math.prod(map(len, frames.values()))
        limits.check_joint(size)
        super().__init__(itertools.product(*frames.values()))
        object.__setattr__(self, "_names", tuple(frames))
        object.__setattr__(self, "variables", MappingProxyType(frames))

    def where(self, values: Mapping[Any, SetLike]) -> Subset:
        """Return the set of combinations that agree with `values`.

        `values` maps some of the variables to a value, or to a set of values.
        """
        check_mapping(values, "each variable to a value or a set")
        if values:
            known_names(list(values), self.variables)
        cells = np.zeros(1, np.intp)
        for name, frame in self.variables.items():
            allowed = np.array(positions_of(frame.mask(values.get(name, ...))), np.intp)
            cells = np.add.outer(cells * frame.size, allowed).ravel()
        return Subset(self, mask_from(cells.tolist(), self.size))

    def __reduce__(self) -> tuple[Any, ...]:
        return ProductFrame, (dict(self.variables),)

    def __repr__(self) -> str:
        pairs = listed(self.variables.items(), lambda v: f"{v[0]!r}: {v[1]._as_argument()}")
        return f"ProductFrame({{{pairs}}})"

    def _as_argument(self) -> str:
        return repr(self)


def check_mapping(value: object, what: str) -> None:
    """Refuse anything but a mapping from `what`."""
    if not isinstance(value, Mapping):
        raise UsageError(f"give a mapping from {what}; got {type(value).__name__}")


def variable_frames(variables: Mapping[Any, FrameLike]) -> dict[Hashable, Frame]:
    """The checked frame of each variable."""
    check_mapping(variables, "each variable's name to its list of values")
    if not variables:
        raise UsageError("name at least one variable")
    frames = {}
    for name, labels in variables.items():
        try:
            frames[name] = as_frame(labels)
        except FrameError as error:
            raise FrameError(f"variable {name!r}: {error}") from None
    return frames


def known_names(names: Any, variables: Mapping[Hashable, Frame]) -> tuple[Hashable, ...]:
    """Check one variable's name, or a list or tuple of several, and return them as a tuple."""
    if isinstance(names, set | frozenset):
        raise UsageError("variables need an order, and a set has none: give a tuple")
    if isinstance(names, Iterator):
        raise UsageError("give the variables as a tuple or a list, not as an iterator")
    chosen = (names,) if is_one_name(names, variables) else tuple(names)
    for name in chosen:
        if not _is_known(name, variables):
            raise FrameError(f"there is no variable {name!r}; use {listed(variables)}")
        if chosen.count(name) > 1:
            raise FrameError(f"the variable {name!r} is named twice")
    if not chosen:
        raise UsageError("name at least one variable")
    return chosen


def is_one_name(names: Any, variables: Mapping[Hashable, Frame]) -> bool:
    """Whether this stands for one variable, and not for a list of them."""
    if isinstance(names, str | bytes) or not isinstance(names, Iterable):
        return True
    return isinstance(names, tuple) and _is_known(names, variables)


def frame_of(names: Any, variables: Mapping[Hashable, Frame]) -> Frame:
    """One variable's own frame, or the product frame of a list of them."""
    chosen = known_names(names, variables)
    if is_one_name(names, variables):
        return variables[names]
    return ProductFrame({name: variables[name] for name in chosen})


def _is_known(name: Any, variables: Mapping[Hashable, Frame]) -> bool:
    try:
        return name in variables
    except TypeError:  # unhashable, or a tuple that holds something unhashable
        return False
