"""The names that other libraries' tables and arrays carry on their axes."""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from belieflib.core.errors import UsageError

NAMELESS = frozenset([float, int, bool, str, Fraction, np.ndarray, np.float64, np.float32])
"""The commonest types that carry no names, and so need no further inspection."""


class Axis(NamedTuple):
    """One axis of a table or an array."""

    names: Any = None  # a list or a pandas index; None if the entries have only positions
    is_default: bool = False  # the names are the 0, 1, 2 that pandas gives when it has none
    dimension: Hashable = None  # xarray's name for the axis itself

    @property
    def is_named(self) -> bool:
        """Whether someone chose the names."""
        return self.names is not None and not self.is_default

    @property
    def is_numbered(self) -> bool:
        """Whether the names are integers, which may be labels or only count the rows."""
        return getattr(self.names, "dtype", np.dtype(object)).kind in "iu"


class NamedArray(NamedTuple):
    """Values, and the names along each of their axes."""

    values: Any
    axes: tuple[Axis, ...]

    def moved(self, source: int, destination: int) -> NamedArray:
        """With one axis in another place."""
        axes = list(self.axes)
        axes.insert(destination % len(axes), axes.pop(source))
        return NamedArray(np.moveaxis(self.values, source, destination), tuple(axes))


def named_array(data: Any) -> NamedArray | None:
    """The values and names of a table or a labelled array; None for anything else."""
    kind = type(data)
    if isinstance(data, np.ndarray | np.void):
        if (fields := data.dtype.names) is None:
            return None
        values = np.stack([data[field] for field in fields], -1)
        return NamedArray(values, (*[Axis()] * data.ndim, Axis(list(fields))))
    if kind in NAMELESS or kind is list or kind is tuple or kind is dict:
        return None
    if kind is NamedArray:
        return data  # type: ignore[no-any-return]
    if isinstance(data, tuple) and hasattr(kind, "_fields"):
        return NamedArray(np.asarray(data), (Axis(list(kind._fields)),))
    if hasattr(kind, "dims") and hasattr(kind, "indexes"):
        return _from_xarray(data)
    if hasattr(kind, "iloc") and hasattr(kind, "to_numpy"):
        # Narwhals has no notion of an index, so pandas is asked directly.
        return NamedArray(data.to_numpy(), tuple(map(_from_index, data.axes)))
    if hasattr(kind, "struct") and hasattr(data.dtype, "fields"):  # a polars Series of records
        return _from_table(data.struct.unnest())
    return _from_table(data) if hasattr(kind, "columns") else None


def _from_index(index: Any) -> Axis:
    is_range = hasattr(index, "step") and index.name is None
    return Axis(index, is_range and range(index.start, index.stop, index.step) == range(len(index)))


def _from_xarray(data: Any) -> NamedArray:
    if hasattr(type(data), "data_vars"):  # a Dataset, whose variables are its columns
        data = data.to_array("variable").transpose(..., "variable")
    axes = []
    for dimension in data.dims:
        names = data.indexes.get(dimension)
        if names is None:
            along = [coord for coord in data.coords.values() if coord.dims == (dimension,)]
            names = along[0].to_index() if along else None
        axes.append(Axis(names, dimension=dimension))
    return NamedArray(data.data, tuple(axes))


def _from_table(data: Any) -> NamedArray:
    import narwhals

    table = narwhals.from_native(data, pass_through=True)
    if isinstance(table, narwhals.LazyFrame):
        table = table.collect()
    if not isinstance(table, narwhals.DataFrame):
        raise UsageError(
            f"the column names of a {type(data).__name__} cannot be read; "
            "give a pandas, polars or pyarrow table, or a mapping from each name to its column"
        )
    if table.columns[1:] in (["count"], ["proportion"]):  # from polars' `value_counts`
        names, counts = table.iter_columns()
        return NamedArray(counts.to_numpy(), (Axis(names.to_list()),))
    # Polars makes up these names for an array that has none.
    is_made_up = all(name == f"column_{i}" for i, name in enumerate(table.columns))
    return NamedArray(table.to_numpy(), (Axis(), Axis(None if is_made_up else table.columns)))


def holds_names(items: Any) -> bool:
    """Whether this is a list with a table, a labelled array or a mapping in it."""
    if type(items) is not list and type(items) is not tuple:
        return False
    if (kinds := set(map(type, items))) <= NAMELESS:
        return False
    for kind in kinds - NAMELESS:
        item = next(item for item in items if type(item) is kind)
        if hasattr(kind, "items") or holds_names(item) or named_array(item) is not None:
            return True
    return False
