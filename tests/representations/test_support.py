"""Which sets have mass, in each storage."""

import math

import numpy as np
import pytest

import belieflib as bl
from belieflib.kernels import limits
from belieflib.kernels.ops import has_size
from tests.kernels.cases import (
    Case,
    around,
    pattern,
)


@pytest.mark.parametrize("count", [4, *around(math.isqrt(limits.BLOCK_NUMBERS // 4))])
def test_consonance_of_a_batch(rng, count):
    sets = [frozenset(range(i + 1)) for i in range(count)]
    sets[1] = frozenset([240])  # which only the first variant has
    case = Case(rng, 241, sets, width=9)
    assert bl.is_consonant(case.mass).tolist() == (pattern(9) == 1).tolist()
    assert [bl.is_consonant(case.mass.at[i]) for i in (0, 1)] == [False, True]


@pytest.mark.parametrize("n", [3, 64, 65])
@pytest.mark.parametrize("width", [None, 0, 4])
def test_sizes_in_use(rng, n, width):
    case = Case(rng, n, list(map(frozenset, [(), range(n), [n - 1]])), width=width)
    for size in (0, 1, 2, n):
        expected = np.array([size in map(len, variant) for variant in case.variants])
        found = has_size(case.mass._focal, size)
        assert np.array_equal(found, expected[0 if width is None else pattern(width)])
