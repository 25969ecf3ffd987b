"""A batch gives the same whole and in blocks."""

import pytest

from belieflib.kernels import limits
from tests import oracle
from tests.helpers import CLOSE
from tests.kernels.cases import (
    around,
    assert_numbers,
    check_rule,
    expectations,
    pair,
)


@pytest.mark.parametrize("number", ["float", "tiny"])
@pytest.mark.parametrize("width", around(100))
def test_one_pass_on_a_whole_batch_and_on_blocks(rng, monkeypatch, number, width):
    monkeypatch.setattr(limits, "BLOCK_NUMBERS", 120)
    monkeypatch.setattr(limits, "STREAMED_NUMBERS", 600)
    cases = pair(rng, 4, (6, 6), number, width)
    check_rule("average", cases)
    singles = [frozenset([x]) for x in range(4)]
    expected = expectations(cases, lambda m: [oracle.pl(m[0], x) for x in singles])
    assert_numbers(cases[0].mass.contour(), expected, CLOSE, (width,))
