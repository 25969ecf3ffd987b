"""Images and mixtures agree with the oracle in every storage and number type."""

from fractions import Fraction

import numpy as np
import pytest

import belieflib as bl
from belieflib.kernels import limits
from tests import oracle
from tests.helpers import ABC, PROMISED, assert_mass, assert_value, plain
from tests.kernels.cases import (
    Case,
    around,
    assert_masses,
    each_number,
    expectations,
    precision,
    random_sets,
)


@each_number
@pytest.mark.parametrize(
    ("n", "count", "width"),
    [
        (2, 4, None),
        (3, 5, 3),
        (3, 5, limits.LARGE_BATCH),
        (6, limits.FEW_SETS, None),
        (6, limits.FEW_SETS + 1, None),
        (6, 64, 2),
        (64, 6, 2),
        (65, limits.FEW_SETS + 1, None),
    ],
)
def test_moves(rng, n, count, width, number):
    full = frozenset(range(n))
    sets = random_sets(rng, n, count, including=[(), full])
    case = Case(rng, n, sorted(sets, key=lambda subset: subset != full), number, width)
    mass, half, last = case.mass, frozenset(range(n // 2, n)), frozenset([n - 1])

    def check(actual, function):
        assert_masses(actual, [function(each) for each in case.variants], precision([case]))

    def folded(subset):
        return {x // 2 for x in subset}

    check(mass.normalize(), oracle.normalize)
    check(mass.condition(half), lambda m: oracle.condition(m, half))
    check(mass.map_sets(folded), lambda m: oracle.image(m, folded))
    check(mass.reorder(range(n)[::-1]), lambda m: m)
    for old, new in [(frozenset(), full), (full, last), (last, frozenset()), (full, full)]:
        moved = mass.transfer(old, to=new)
        check(moved, lambda m, old=old, new=new: oracle.image(m, lambda s: new if s == old else s))
    for rate in (Fraction(0), Fraction(3, 4), Fraction(1, 2**700), Fraction(1)):
        discounted = mass.discount(reliability=rate if number == "fraction" else float(rate))
        check(discounted, lambda m, rate=rate: oracle.discount(m, rate, full))
    check(mass, lambda m: m)


@each_number
@pytest.mark.parametrize("has_frame", [False, True])
@pytest.mark.parametrize(("count", "width"), [(6, 3), *((k, None) for k in around(100))])
def test_discount_condition_and_reinforce(rng, number, has_frame, count, width):
    labels, given = frozenset(range(9)), frozenset(range(5))
    sets = random_sets(rng, 9, count, 0.3, including=[labels] * has_frame)
    case, half = Case(rng, 9, sets, number, width), Fraction(1, 2)
    for actual, function in [
        (case.mass.discount(reliability=half), lambda m: oracle.discount(m[0], half, labels)),
        (case.mass.condition(given), lambda m: oracle.condition(m[0], given)),
        (bl.reinforce(case.mass, degree=half), lambda m: oracle.reinforce(m[0], half, labels)),
    ]:
        assert_masses(actual, expectations([case], function), precision([case]))


def test_a_weight_and_a_mass_whose_product_underflows():
    tiny = Fraction(1, 10**200)
    for reliability in 1e-200, 1e-310:
        mass = bl.Mass.simple("a", [1e-200, 0.5], ABC).discount(reliability=reliability)
        assert_value(plain(mass.at[0])[frozenset("a")], tiny * Fraction(reliability))


def test_a_full_table_is_conditioned_like_any_other_mass():
    mass = bl.Mass.from_dense(np.arange(64) / 2016, range(6))
    expected = oracle.fagin_halpern(plain(mass), frozenset([0, 1, 2]))
    assert_mass(bl.fagin_halpern(mass, [0, 1, 2]), expected, PROMISED)
