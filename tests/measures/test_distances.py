"""Distances, against their definitions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import belieflib as bl
from belieflib import BeliefError, Mass, SizeLimitError, testing
from belieflib.kernels import limits
from tests.helpers import ABC, build, every_number, plain, random_mass
from tests.measures.definitions import DISTANCES, jousselme, near, numbers

every_distance = pytest.mark.parametrize("distance", DISTANCES)


@every_distance
@every_number
@given(data=st.data())
def test_a_distance_agrees_with_its_definition(distance, number, data):
    first, second = data.draw(testing.sources(number=number, max_sources=2))
    expected = DISTANCES[distance](plain(first), plain(second), list(first.frame))
    assert float(distance(first, second.reorder(list(first.frame)[::-1]))) == near(expected)
    assert distance(first, first) == 0


@every_distance
@given(data=st.data())
def test_a_matrix_holds_each_pair(distance, data):
    shape = data.draw(testing.shapes(min_side=0))
    batch = data.draw(testing.batches(shape=shape, number=data.draw(numbers)))
    matrix = bl.distance_matrix(batch, distance)
    assert matrix.shape == (*shape[1:], shape[0], shape[0])
    for *rest, i, j in np.ndindex(matrix.shape):
        pair = plain(batch.at[(i, *rest)]), plain(batch.at[(j, *rest)])
        assert float(matrix[(*rest, i, j)]) == near(DISTANCES[distance](*pair, list(batch.frame)))


@pytest.mark.parametrize("slab", [2**20, 64])
def test_a_matrix_keeps_the_digits_of_masses_that_nearly_agree(slab, monkeypatch):
    monkeypatch.setattr(limits, "SLAB_NUMBERS", slab)
    masses = [Mass.simple("ab"[i % 2], 0.5 + (i // 4) * 1e-11, ABC) for i in range(19)]
    expected = [[jousselme(plain(a), plain(b), ABC) for b in masses] for a in masses]
    np.testing.assert_allclose(bl.distance_matrix(masses), expected, rtol=1e-9)


def test_a_large_thin_matrix():
    masses = [bl.random_mass(range(100), 2, rng=seed) for seed in range(600)]
    matrix = bl.distance_matrix(masses)
    for i, j in [(0, 599), (300, 17), (5, 5)]:
        assert matrix[i, j] == near(jousselme(plain(masses[i]), plain(masses[j]), None))


@pytest.mark.parametrize("n", [100, 2000])
def test_distances_on_a_large_frame(n):
    rng = np.random.default_rng(n)
    pair = [random_mass(rng, range(n), 5) for _ in range(2)]
    assert bl.jousselme(*(build(m, range(n)) for m in pair)) == near(jousselme(*pair, None))
    # Labels that no focal set holds change nothing.
    pair = [random_mass(rng, range(5), 5) for _ in range(2)]
    for distance, definition in DISTANCES.items():
        assert distance(*(build(m, range(n)) for m in pair)) == near(definition(*pair, range(5)))


@every_distance
def test_a_distance_refuses(distance):
    two, three = (bl.random_mass(ABC, shape=size, rng=0) for size in (2, 3))
    for bad in (three, Mass.vacuous(["x"]), {"a": 1}):
        with pytest.raises(BeliefError):
            distance(two, bad)
    with pytest.raises(SizeLimitError):
        bl.distance_matrix(bl.random_mass(ABC, shape=30_000, rng=0), distance)


def test_tessem_stays_exact_against_certainty_written_as_1():
    mass = Mass.simple("a", Fraction(1, 3), ["a", "b"])
    assert bl.tessem(mass, Mass.vacuous(["b", "a"])) == Fraction(1, 6)
    assert bl.tessem(Mass({"a": 1}, ["a", "b"]), Mass.stack([mass])).tolist() == [Fraction(1, 3)]


@pytest.mark.parametrize("size", [10, 1000, 1100, 1500])
def test_the_interval_distance_of_huge_sets_stays_in_range(size):
    a, b = (Mass({tuple(range(k)): 1.0}, range(size + 2)) for k in (size, size + 1))
    # The intervals differ on 2 sets through Bel and on 2 through Pl, by √(1/3) on each.
    expected = pytest.approx((4 / 3) ** 0.5 * 2 ** (-(size + 1) / 2), rel=1e-9, abs=0)
    assert bl.belief_interval_distance(a, b) == expected
    assert bl.distance_matrix([a, b], bl.belief_interval_distance)[0, 1] == expected
