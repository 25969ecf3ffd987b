"""The most even probabilities that a mass allows, by a table and by flows."""

from fractions import Fraction

import numpy as np
import pytest

import belieflib as bl
from belieflib.kernels import limits
from belieflib.measures.maximum_entropy import most_even_levels
from tests import oracle
from tests.kernels.cases import (
    Case,
    around,
    normal_sets,
    pattern,
    random_sets,
)


@pytest.mark.parametrize("copies", [1, 3, 4, 9])
def test_alike_labels_flow_as_one(rng, copies):
    """The flattest distribution, by the most crowded union of blocks, again and again."""
    sizes = copies * rng.integers(1, 3, 6)
    blocks = [
        (1 << size) - 1 << start
        for start, size in zip((sizes.cumsum() - sizes).tolist(), sizes.tolist(), strict=True)
    ]
    unions = [sum(blocks[i] for i in subset) for subset in oracle.powerset(range(6)) if subset]
    masses = {
        unions[i]: Fraction(int(rng.integers(1, 99))) for i in rng.choice(63, 7, replace=False)
    }
    expected, done = {}, 0
    while left := [(mask & ~done, value) for mask, value in masses.items() if mask & ~done]:
        level, labels = max(
            (sum(v for mask, v in left if not mask & ~union) / Fraction(union.bit_count()), union)
            for union in unions
            if not union & done
        )
        expected[level] = expected.get(level, 0) | labels
        done |= labels
    actual = {}
    for labels, level in most_even_levels(list(masses), list(masses.values())):
        actual[level] = actual.get(level, 0) | labels
    assert actual == expected


@pytest.mark.parametrize("width", around(limits.LARGE_BATCH - 1))
def test_aggregate_uncertainty_of_a_batch(rng, width):
    case = Case(rng, 5, normal_sets(rng, 5, 9), width=width)
    levels = [
        list(most_even_levels([sum(1 << x for x in s) for s in m], list(m.values())))
        for m in case.variants
    ]
    expected = [
        -sum(labels.bit_count() * p * oracle.log2(p) for labels, p in each) for each in levels
    ]
    np.testing.assert_allclose(
        bl.aggregate_uncertainty(case.mass), np.array(expected)[pattern(width)], atol=1e-12
    )


def test_flows_are_exact_in_small_whole_numbers(rng):
    for _ in range(30):
        sets = [subset for subset in random_sets(rng, 6, 9, 0.35) if subset]
        mass = dict.fromkeys(sets, Fraction(1, len(sets)))
        masks = [sum(1 << x for x in subset) for subset in sets]
        for labels, level in most_even_levels(masks, list(mass.values())):
            chosen = frozenset(x for x in range(6) if labels >> x & 1)
            best = max(oracle.bel(mass, s) / len(s) for s in oracle.powerset(range(6)) if s)
            assert level == best == oracle.bel(mass, chosen) / len(chosen)
            mass = {s: v for s, v in oracle.image(mass, lambda s, c=chosen: s - c).items() if s}
        assert not mass
