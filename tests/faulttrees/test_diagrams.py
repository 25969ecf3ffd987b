"""The sums that each number type does its own way."""

import numpy as np
import pytest

from belieflib.faulttrees.diagrams import add_rows
from belieflib.kernels.wide import Wide


@pytest.mark.parametrize("kind", [np.array, Wide])
@pytest.mark.parametrize("width", [1, 3])
def test_rows_are_added_into_their_places(kind, width):
    rows = np.arange(3.0 * width).reshape(3, width)
    out = kind(np.ones((3, width)))
    add_rows(out, np.array([2, 0, 2]), kind(rows))
    assert np.array_equal(out, 1 + np.stack([rows[1], 0 * rows[0], rows[0] + rows[2]]))
