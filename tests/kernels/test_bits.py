"""One set as an integer."""

import pytest

from belieflib.kernels.sets import bits


@pytest.mark.parametrize("mask", [0, 1, 255, 256, 0x5A5A, 65535, 65536, 2**64 - 1, 2**64 + 5])
def test_positions(mask):
    assert bits.positions_of(mask) == tuple(i for i in range(70) if mask >> i & 1)
