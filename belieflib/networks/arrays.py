"""The rows of a conditional, from one array of probabilities or of counts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from belieflib.core.errors import UsageError
from belieflib.core.frame import Frame
from belieflib.core.mass import Mass, make_mass, storage_of
from belieflib.kernels.limits import FEW_SETS
from belieflib.kernels.storage import masks_of
from belieflib.kernels.tensor import refuse_tensors


def as_matrix(table: Any, parents: Frame, sizes: Sequence[int], frame: Frame) -> Any:
    """Arrange numbers with a row for each value of `parents` and a column for each label.

    `sizes` has the number of values of each parent. A DataFrame or a mapping is read by its
    labels, and what it leaves out is 0.
    """
    refuse_tensors(table)
    if hasattr(table, "columns") and hasattr(table, "index"):
        if not (table.index.is_unique and table.columns.is_unique):
            raise UsageError("the DataFrame has a row or a column twice")
        table = table.to_dict("index")
    if isinstance(table, Mapping):
        table = _by_labels(table, parents, frame)
    shapes = dict.fromkeys([(*sizes, frame.size), (parents.size, frame.size)])
    wanted = (
        f"give a mapping from parent values, or an array of shape {' or '.join(map(str, shapes))}"
    )
    try:
        array = np.asanyarray(table)
    except ValueError:
        raise UsageError(f"the rows differ in length; {wanted}") from None
    if array.shape not in shapes:
        found = f"shape {array.shape}" if array.ndim else type(table).__name__
        raise UsageError(f"{wanted}, not {found}")
    return array.reshape(parents.size, frame.size)


def rows_from(
    matrix: Any, frame: Frame, are_counts: bool = False, prior: Any = None
) -> tuple[Mass, ...]:
    """Build a mass from each row of a matrix of probabilities, or of counts."""
    refuse_tensors(prior)
    if np.ndim(prior):
        raise UsageError("prior must be one number")
    if are_counts:
        batch = Mass.from_counts(matrix, frame, 1 if prior is None else prior)
    else:
        batch = Mass.from_probabilities(matrix, frame)
    masks = masks_of(storage_of(batch))
    columns = [np.asarray(batch[frame.from_mask(mask)]).tolist() for mask in masks]
    # The batch has been checked, so the rows that fit a small dict need no second check.
    make: Any = make_mass if len(masks) <= FEW_SETS else Mass.from_bitmasks
    return tuple(
        make({mask: value for mask, value in zip(masks, row, strict=True) if value != 0}, frame)
        for row in zip(*columns, strict=True)
    )


def _by_labels(table: Mapping[Any, Any], parents: Frame, frame: Frame) -> list[list[Any]]:
    matrix: list[list[Any]] = [[0] * frame.size for _ in range(parents.size)]
    for value, row in table.items():
        if not hasattr(row, "items"):
            raise UsageError(f"the row {value!r} must map each label to a number")
        numbers = matrix[parents.index(value)]
        for label, number in row.items():
            numbers[frame.index(label)] = number
    return matrix
