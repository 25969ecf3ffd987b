"""The reliabilities that a user gives, one for each member."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from belieflib.core.checks import proportion
from belieflib.core.errors import UsageError
from belieflib.core.named_arrays import named_array
from belieflib.core.text import listed
from belieflib.kernels.tensor import unwrapped
from belieflib.sklearn.base import Array


def given_reliabilities(reliability: Any, names: Sequence[str], kept: Sequence[str]) -> Array:
    """One for each kept member, from a number, a list that follows `names`, or a mapping."""
    if isinstance(reliability, str) or reliability is None:
        raise UsageError(
            f"reliability is a number, one for each member, or 'cv', not {reliability!r}"
        )
    if (data := named_array(reliability)) and len(data.axes) == 1 and data.axes[0].is_named:
        reliability = dict(zip(data.axes[0].names, data.values, strict=True))
        if len(reliability) < len(data.values):
            raise UsageError("reliability names a member twice; give each one value")
    if not hasattr(reliability, "keys"):
        values = np.asarray(unwrapped(proportion(reliability, "reliability")), float)
        if values.shape not in ((), (len(names),)):
            raise UsageError(f"give one reliability, or {len(names)}: one for each member")
        reliability = dict(zip(names, np.broadcast_to(values, len(names)), strict=True))
    check_names(reliability, names, "reliability")
    if lacking := [name for name in kept if name not in reliability]:
        raise UsageError(f"reliability needs a value for {listed(lacking)}")
    return np.array([float(unwrapped(proportion(reliability[x], "reliability"))) for x in kept])


def check_names(by_name: Mapping[str, Any], names: Sequence[str], what: str) -> None:
    """Refuse a key that is no member's name."""
    if strangers := [name for name in dict(by_name) if name not in names]:
        raise UsageError(f"{what} names {listed(strangers)}, but the members are {listed(names)}")
