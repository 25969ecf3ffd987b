"""PCR and Dubois and Prade's rule, on both sides of each change of method."""

import pytest

from belieflib.kernels import limits
from belieflib.rules import conflict_sharing
from tests.kernels.cases import (
    Case,
    around,
    check_rule,
    each_number,
    pair,
)


@each_number
@pytest.mark.parametrize("name", ["pcr6", "dubois_prade"])
@pytest.mark.parametrize(
    ("n", "counts", "width"),
    [
        (7, (10, 20), None),
        (7, (10, 21), None),
        (12, (40, 40), None),
        (12, (40, 41), None),
        (70, (5, 6), None),
        (70, (5, 4), 200),
        (4, (5, 4), limits.LARGE_BATCH - 1),
        (4, (5, 4), limits.LARGE_BATCH),
    ],
)
def test_two_sources(rng, name, number, n, counts, width):
    check_rule(name, pair(rng, n, counts, number, width, min(0.3, 5 / n)))


@pytest.mark.parametrize("name", ["pcr6", "dubois_prade", "average"])
@pytest.mark.parametrize("width", [*around(limits.LARGE_BATCH - 1), limits.BLOCK_NUMBERS // 2])
def test_long_rows(rng, name, width):
    check_rule(name, pair(rng, 5, (6, 7), width=width))


def test_pcr_of_singletons_goes_by_rows(rng, spy):
    sets = [*(frozenset([x]) for x in range(12)), frozenset(range(12))]
    calls = spy(conflict_sharing, "_by_rows")
    check_rule("pcr5", [Case(rng, 12, sets, width=limits.LARGE_BATCH) for _ in range(2)])
    assert calls
