"""Transforms and measures, on both sides of each change of method."""

import math
from fractions import Fraction

import numpy as np
import pytest

import belieflib as bl
from belieflib.kernels import limits, ops
from tests import oracle
from tests.helpers import CLOSE
from tests.kernels.cases import (
    Case,
    around,
    assert_numbers,
    each_number,
    expectations,
    normal_sets,
    precision,
    random_sets,
)

TRANSFORMS = ("betp", "prpl", "prnpl", "prapl", "prhyb", "prbel", "dsmp")


def check_transforms(case, names=TRANSFORMS):
    labels = frozenset(case.frame)
    for name in names:
        found = expectations([case], lambda m, name=name: getattr(oracle, name)(m[0], labels))
        expected = [[each[label] for label in case.frame] for each in found]
        actual = getattr(bl, name)(case.mass)
        assert_numbers(actual, expected, precision([case]), case.mass.shape)


def measures(mass, labels):
    betp, prnpl = oracle.betp(mass, labels), oracle.prnpl(mass, labels)
    vague = sum(v * math.log2(len(s)) for s, v in mass.items())
    return [
        vague,
        -sum(v * oracle.log2(v / (2 ** len(s) - 1)) for s, v in mass.items()),
        -sum(v * oracle.log2(sum(betp[x] for x in s)) for s, v in mass.items()),
        vague - sum(p * oracle.log2(p) for p in prnpl.values() if p),
    ]


def check_measures(case):
    functions = bl.nonspecificity, bl.deng_entropy, bl.discord, bl.jirousek_shenoy_entropy
    actual = np.stack([f(case.mass) for f in functions], axis=-1).reshape(-1, 4)[0]
    expected = measures(case.variants[0], frozenset(case.frame))
    np.testing.assert_allclose(actual, expected, rtol=1e-11, atol=1e-14)


@each_number
@pytest.mark.parametrize("count", around(limits.FEW_PAIRS // 20))
def test_by_loops_and_by_arrays(rng, spy, number, count):
    case = Case(rng, 20, normal_sets(rng, 20, count, [{0}, {3}]), number)
    calls = spy(ops, "SmallView")
    check_transforms(case)
    check_measures(case)
    calls.clear()
    bl.prpl(case.mass)
    assert bool(calls) == (number in ("float", "fraction") and 20 * count <= limits.FEW_PAIRS)


@pytest.mark.parametrize("count", [limits.FEW_SETS + 1, *around(100)])
def test_packed_sets_in_a_loop_and_in_arrays(rng, count):
    case = Case(rng, 9, normal_sets(rng, 9, count))
    check_measures(case)


@pytest.mark.parametrize("power", [74, 76, 150, 299])
def test_small_masses_keep_their_digits(power):
    tiny = 10.0**-power
    values = {"a": tiny, "b": 2 * tiny, ("a", "b"): 3 * tiny, ("b", "d"): tiny, "c": 1.0}
    mass = bl.Mass(values, list("abcd"))
    exact = {frozenset(s): Fraction(v) for s, v in values.items()}
    for name in TRANSFORMS:
        expected = getattr(oracle, name)(exact, frozenset("abcd"))
        assert_numbers(getattr(bl, name)(mass), [[expected[x] for x in "abcd"]], CLOSE, ())


@pytest.mark.parametrize("epsilon", [0, 0.0, 5e-324, 1e-80, 1e-70, 1, 1.5, 1e308, Fraction(1, 3)])
@pytest.mark.parametrize("number", ["float", "fraction"])
def test_any_epsilon(rng, number, epsilon):
    case = Case(rng, 4, list(map(frozenset, [{0}, {0, 1}, {2, 3}, {0, 1, 2, 3}])), number)
    expected = oracle.dsmp(case.variants[0], frozenset(range(4)), Fraction(epsilon))
    rel = CLOSE if isinstance(epsilon, float) else precision([case])
    assert_numbers(bl.dsmp(case.mass, epsilon), [[expected[x] for x in range(4)]], rel, ())


@pytest.mark.parametrize("width", [None, 3])
@pytest.mark.parametrize("others", [0, 1, 10, 11])
@pytest.mark.parametrize("n", [*around(2 * limits.MANY_SINGLETONS - 1), 70])
def test_mostly_singletons(rng, n, others, width):
    sets = [frozenset([x]) for x in rng.permutation(n).tolist()] + random_sets(rng, n, others)
    case = Case(rng, n, sets, width=width)
    check_transforms(case, ("betp", "prpl", "prbel"))
    check_measures(case)


@each_number
@pytest.mark.parametrize("count", [5, 30])
def test_contour_and_singletons_leave_out_the_empty_set(rng, number, count):
    case = Case(rng, 20, random_sets(rng, 20, count, including=[(), {2}]), number)
    mass, labels = case.variants[0], [frozenset([x]) for x in range(20)]
    rel = precision([case])
    assert_numbers(case.mass.contour(), [[oracle.pl(mass, x) for x in labels]], rel, ())
    assert_numbers(case.mass.singletons(), [[mass.get(x, 0) for x in labels]], rel, ())


def test_an_epsilon_too_small_for_a_float_still_counts():
    tiny = Fraction(1, 10**400)
    mass = bl.Mass({"a": 0.5, ("a", "b"): 0.5}, ["a", "b"])
    assert bl.dsmp(mass, 1 / tiny)["b"] == 0.25
    assert bl.dsmp(mass, tiny)["a"] == 1


@pytest.mark.parametrize("n", [64, 65, 128, 129])
def test_the_last_label_of_a_word_and_the_first_of_the_next(n):
    mass = bl.Mass.from_arrays([n - 1, 0, ...], [[0.5, 0.25, 0.25]] * 2, range(n))
    assert mass.singletons()[0].tolist() == [0.25, *[0] * (n - 2), 0.5]
