"""One set as an integer."""

import pytest

from belieflib.kernels.sets import bits


@pytest.mark.parametrize("mask", [0, 1, 255, 256, 0x5A5A, 65535, 65536, 2**64 - 1, 2**64 + 5])
def test_positions(mask):
    assert bits.positions_of(mask) == tuple(i for i in range(70) if mask >> i & 1)


def test_sets_are_read_by_size_and_then_by_their_labels():
    masks = [*range(600), *(2**i + 2**j for i in range(0, 140, 7) for j in range(3, 140, 9))]
    by_labels = sorted(masks, key=lambda mask: (mask.bit_count(), bits.positions_of(mask)))
    assert sorted(masks, key=bits.reading_order) == by_labels
