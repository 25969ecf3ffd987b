"""Expected utilities, on both sides of each change of method."""

from fractions import Fraction

import numpy as np
import pytest

import belieflib as bl
from belieflib.kernels import limits
from tests.kernels.cases import (
    Case,
    around,
    expectations,
    pattern,
    random_sets,
)


@pytest.mark.parametrize("width", [3, limits.LARGE_BATCH, limits.BLOCK_NUMBERS // 2])
@pytest.mark.parametrize("acts", around(16))
@pytest.mark.parametrize("criterion", ["pignistic", "maximin", "maximax"])
def test_decisions_in_blocks(rng, width, acts, criterion):
    case = Case(rng, 5, [s for s in random_sets(rng, 5, 7) if s], width=width)
    table = rng.integers(-(10**6), 10**6, (acts, 5)).tolist()
    pick = {"maximin": min, "maximax": max, "pignistic": lambda u: Fraction(sum(u), len(u))}

    def best(masses):
        items = masses[0].items()
        worth = [sum(v * pick[criterion]([u[x] for x in s]) for s, v in items) for u in table]
        return {act for act in range(acts) if worth[act] == max(worth)}

    expected = expectations([case], best)
    masks = np.array([sum(1 << act for act in chosen) for chosen in expected])
    actual = bl.decide(case.mass, table, criterion)
    assert [chosen.mask for chosen in actual] == masks[pattern(width)].tolist()
