"""Distances, on both sides of each change of method."""

import math

import numpy as np
import pytest
import sympy

import belieflib as bl
from belieflib.kernels import limits
from belieflib.measures import bilinear_forms
from tests import oracle
from tests.helpers import CLOSE
from tests.kernels.cases import (
    Case,
    around,
    assert_numbers,
    expectations,
    pair,
    random_sets,
)


def check_distance(cases):
    actual = bl.jousselme(*(case.mass for case in cases))
    assert_numbers(actual, expectations(cases, oracle.jousselme), 100 * CLOSE, cases[0].mass.shape)


@pytest.mark.parametrize("number", ["float", "fraction"])
@pytest.mark.parametrize("n", [8, 64, 65])
@pytest.mark.parametrize("count", [*around(math.isqrt(limits.FEW_PAIRS)), 64])
def test_distance_in_a_loop_and_in_arrays(rng, number, n, count):
    sets = random_sets(rng, n, count, including=[()])
    check_distance([Case(rng, n, sets, number), Case(rng, n, sets[::-1], number)])


@pytest.mark.parametrize("width", [None, 3])
@pytest.mark.parametrize("n", [20, 140])
def test_distance_among_singletons(rng, spy, n, width):
    singles = [frozenset([x]) for x in range(n)]
    calls = spy(bilinear_forms, "_mostly_singletons")
    cases = [Case(rng, n, singles + random_sets(rng, n, 3), width=width) for _ in range(2)]
    check_distance(cases)
    assert bool(calls) == (n > limits.FEW_SETS)
    if width is None:
        matrix = bl.distance_matrix([case.mass for case in cases])
        assert matrix[0, 1] == pytest.approx(expectations(cases, oracle.jousselme)[0], rel=1e-9)


def test_distance_in_blocks(rng):
    check_distance(pair(rng, 4, (6, 6), width=limits.BLOCK_NUMBERS // 2))


@pytest.mark.parametrize("count", [*around(512), 600])
def test_distance_by_half_the_pairs(rng, count):
    sets = random_sets(rng, 11, count)
    check_distance([Case(rng, 11, sets), Case(rng, 11, sets[::2])])


@pytest.mark.parametrize("tiny", [1e-30, 1e-74, 1e-200])
@pytest.mark.parametrize("shape", [(), (2,)])
def test_tiny_distance(tiny, shape):
    a, b = (bl.Mass({x: np.full(shape, tiny), "c": 1.0}, list("abc")) for x in "ab")
    np.testing.assert_allclose(bl.jousselme(a, b), tiny, rtol=1e-14)


@pytest.mark.parametrize("shape", [(5,), (5, 2)])
def test_a_thin_matrix_of_masses_is_compressed(monkeypatch, shape):
    batch = bl.random_mass(range(4), 6, shape=shape, rng=0)
    expected = bl.distance_matrix(batch)
    monkeypatch.setattr(bilinear_forms, "_is_worth_compressing", lambda values, repeats: True)
    np.testing.assert_allclose(bl.distance_matrix(batch), expected, atol=1e-12)


def test_a_symbolic_distance_over_many_singletons_is_exact(monkeypatch):
    monkeypatch.setattr(limits, "FEW_SETS", 4)
    even = bl.Mass(dict.fromkeys(range(12), sympy.Rational(1, 12)), range(12))
    assert bl.jousselme(even, bl.Mass({...: sympy.S.One}, range(12))) ** 2 == sympy.Rational(11, 24)
