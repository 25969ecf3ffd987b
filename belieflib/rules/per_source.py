"""Options with a value for each source: by name, and when sources are combined in turn."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import accumulate
from typing import Any

from belieflib.core.errors import UsageError
from belieflib.core.mass import Mass
from belieflib.core.registry import Entry
from belieflib.core.text import listed
from belieflib.kernels.tensor import Tensor, is_tensor, unwrapped

PER_SOURCE = ("weights", "reliabilities")


class Weighted(dict[Hashable, Mass]):
    """Masses by name, with the `weights` that their table gave them, also by name."""

    def __init__(self) -> None:
        self.weights: dict[Hashable, float] = {}


def in_source_order(sources: object, rule: Entry, options: dict[str, Any]) -> dict[str, Any]:
    """Return the options, with weights and reliabilities that are keyed by name as lists."""
    if isinstance(sources, Weighted) and "weights" in rule.options:
        options = {"weights": sources.weights, **options}
    for option in PER_SOURCE:
        if hasattr(values := options.get(option), "keys"):
            options = {**options, option: _listed(values, sources, option)}
    return options


def _listed(values: Any, sources: object, option: str) -> list[Any]:
    keys = list(values.keys())
    by_name = {key: values[key] for key in keys}
    if len(by_name) < len(keys):
        raise UsageError(f"{option} name a source twice; give each one value")
    if isinstance(sources, Mapping) and all(name in by_name for name in sources):
        return [by_name[name] for name in sources]
    if not isinstance(values, Mapping) and keys == list(range(len(keys))):  # a default index
        return list(by_name.values())
    if not isinstance(sources, Mapping):
        raise UsageError(f"{option} are keyed by name, so give the sources as a dict by name too")
    missing = listed(name for name in sources if name not in by_name)
    raise UsageError(f"{option} have no value for {missing}; they name {listed(keys)}")


def has_value_for_each(values: Any, count: int) -> bool:
    """Tell whether an option lists a value for each of `count` sources."""
    if isinstance(values, list | tuple):
        return len(values) == count
    return getattr(values, "ndim", 0) > 0 and values.shape[0] == count


def as_list(values: Any) -> list[Any]:
    """List the values along the first axis. Not every library lets a tensor be iterated."""
    if type(values) is not list and is_tensor(values):
        tensor = Tensor.of(values)
        return [tensor[i] for i in range(len(tensor))]
    return list(values)


def options_by_step(options: dict[str, Any], count: int) -> Iterable[dict[str, Any]]:
    """Return the options for each step in turn. The result so far weighs as much as its sources."""
    if not has_value_for_each(options.get("weights"), count):
        return [options] * (count - 1)
    weights = [Tensor.of(x) if is_tensor(x) else x for x in as_list(options["weights"])]
    # While no source has any weight, the result so far will count for nothing whatever it is.
    pairs = [
        (before + (before + weight == 0) * int(step < count - 1), weight)
        for step, (before, weight) in enumerate(
            zip(accumulate(weights), weights[1:], strict=False), 1
        )
    ]
    return [{**options, "weights": list(map(unwrapped, pair))} for pair in pairs]
