"""Conditionals: a mass on a child for each value of its parents."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from belieflib.core.errors import FrameError, UsageError
from belieflib.core.frame import Frame
from belieflib.core.mass import Mass, align_frames, check_masses, make_mass, storage_of
from belieflib.core.probabilities import Probabilities
from belieflib.core.product_frame import ProductFrame, check_mapping, frame_of
from belieflib.core.views import by_mask
from belieflib.kernels import limits
from belieflib.kernels.ops import image, mixture, product
from belieflib.kernels.sets.bits import mask_from, positions_of
from belieflib.kernels.storage import Focal, masks_of, without_zeros


def ballooning(table: Mapping[Any, Any], frame: ProductFrame) -> Mass:
    """Return the least committed joint mass on `frame` that has these conditionals.

    The child is the frame's last variable. `table` maps a value of the other, or a tuple of
    values of the others, to a mass on the child. A value that it leaves out gets a vacuous row.

    >>> frame = ProductFrame({"fire": [0, 1], "smoke": [0, 1]})
    >>> ballooning({1: {1: 0.75, ...: 0.25}}, frame).items()[0]
    ({(0, 0), (0, 1), (1, 1)}, 0.75)
    """
    if not isinstance(frame, ProductFrame) or len(frame.variables) < 2:
        raise UsageError("ballooning needs a ProductFrame of the parents and then the child")
    check_mapping(table, "parent values to masses")
    *parents, child = frame.variables
    given = frame_of(parents if parents[1:] else parents[0], frame.variables)
    own = frame.variables[child]
    rows = {given.index(value): storage_of(as_mass(row, own)) for value, row in table.items()}
    count = math.prod(len(masks_of(without_zeros(row))) for row in rows.values())
    limits.check_size(count, limits.MAX_PAIRS // -(-frame.size // 64), "focal sets")
    return make_mass(product(list(balloon_rows(rows, given.size, own.size)), frame.size), frame)


def forward(prior: Mass, table: Mapping[Any, Mass]) -> Mass:
    """Compute the mass on a child variable from the `prior` on its parent.

    `table` maps each value of the parent to a mass on the child. Where the parent is only known to
    be in a set, the rows for that set are combined by the disjunctive rule.

    >>> smoke = {0: Mass({"no": 1.0}, ["no", "yes"]), 1: Mass({"yes": 1.0}, ["no", "yes"])}
    >>> forward(Mass.simple(1, 0.75, [0, 1]), smoke)
    Mass({'yes': 0.75, ...: 0.25}, ['no', 'yes'])
    """
    check_masses([prior])
    frame, rows = align_frames(listed_rows(table, prior.frame))
    n, weights = frame.size, by_mask(storage_of(prior))
    united: dict[int, Focal] = {0: {0: 1}}
    for mask in weights:
        start = 0
        for position in positions_of(mask):
            if (longer := start | 1 << position) not in united:
                united[longer] = product([united[start], rows[position]], n, union=True)
            start = longer
    return make_mass(mixture([united[mask] for mask in weights], list(weights.values()), n), frame)


def balloon_rows(rows: Mapping[int, Focal], count: int, n: int) -> Iterator[Focal]:
    """Yield masses whose conjunctive product is the ballooning extension of `rows`.

    They are on the pairs of `count` parent values and `n` child values.
    """
    cells, whole = count * n, (1 << n) - 1
    everything = (1 << cells) - 1
    certain = {row: masks_of(focal)[0] for row, focal in rows.items() if is_certain(focal)}
    ruled_out = (row * n + i for row, mask in certain.items() for i in positions_of(whole ^ mask))
    yield {everything ^ mask_from(ruled_out, cells): 1}
    for row, focal in rows.items():
        if row not in certain:
            masks = [everything ^ (whole ^ mask) << row * n for mask in masks_of(focal)]
            yield image(focal, masks, cells)


def is_certain(focal: Focal) -> bool:
    """Whether this is a single mass with one focal set."""
    return isinstance(focal, dict) and len(focal) == 1


def listed_rows(table: Mapping[Any, Any], given: Frame) -> list[Any]:
    """List a table's entry for each value of its parents, in the order of their frame."""
    check_mapping(table, "parent values to masses")
    for value in table:
        given.index(value)
    for value in given:
        if value not in table:
            raise FrameError(
                f"the table has no row for {value!r}; a vacuous one says that nothing is known"
            )
    return [table[value] for value in given]


def as_mass(value: Any, frame: Frame) -> Mass:
    """Convert a mass, probabilities, a mapping, or a set that is certain to a mass on `frame`."""
    if type(value) is dict:
        # Rows cut from an array hold NumPy's floats, which `Mass` would check as arrays.
        return Mass({k: float(x) if type(x) is np.float64 else x for k, x in value.items()}, frame)
    if isinstance(value, Probabilities):
        return Mass.from_probabilities(value, frame)
    if isinstance(value, Mapping) or _is_series_of_masses(value, frame):
        return Mass(value, frame)
    if not isinstance(value, Mass):
        mask = certain_mask(value, frame)
        is_list = isinstance(value, list | tuple) and value not in frame
        if getattr(value, "ndim", 0) or (is_list and len(value) > mask.bit_count()):
            raise UsageError(
                "an array, or a list with repeats, may be one set or many observations; "
                "give a set, or a batch as Mass.from_votes(observations, 1, frame)"
            )
        return make_mass({mask: 1}, frame)
    if isinstance(frame, ProductFrame) and not isinstance(value.frame, ProductFrame):
        return make_mass(storage_of(value, Frame(frame)), frame)
    return value.reorder(frame)


def certain_mask(value: Any, frame: Frame) -> int:
    """Return the bitmask of a label or a set, and refuse what looks like probabilities."""
    if _reads_as_probabilities(value, frame):
        raise UsageError(
            "a list stands for a set of labels; give probabilities as a mapping from each label, "
            "or with Mass.from_probabilities"
        )
    return frame.mask(value)


def is_series(value: Any) -> bool:
    """Whether this is a pandas Series, without importing pandas."""
    return hasattr(value, "keys") and getattr(value, "ndim", None) == 1


def _is_series_of_masses(value: Any, frame: Frame) -> bool:
    if not is_series(value):
        return False
    # Integers under the default index may as well be observations.
    is_numbered = list(value.keys()) == list(range(len(value)))
    return not is_numbered or (value.dtype.kind == "f" and set(value.keys()) == set(frame))


def _reads_as_probabilities(value: Any, frame: Frame) -> bool:
    """On the labels 0 and 1, the row [1.0, 0.0] would otherwise pass for the whole frame."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, (list, tuple)) or len(value) != frame.size or value in frame:
        return False
    has_float = [any(isinstance(x, float) for x in items) for items in (value, frame)]
    return has_float == [True, False]
