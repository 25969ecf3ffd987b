"""Totals and shares agree with the oracle in every storage and number type."""

from fractions import Fraction

import numpy as np
import pytest

import belieflib as bl
from belieflib import Mass, betp, dsmp, get_transform, share
from belieflib.kernels import limits
from tests import oracle
from tests.helpers import CLOSE, assert_probabilities, plain
from tests.kernels.cases import (
    Case,
    around,
    assert_numbers,
    each_number,
    expectations,
    precision,
    random_sets,
)

# Labels, focal sets, the chance that a set holds a label, and the batch's width. Past 64 labels,
# sets that hold under 1 label in 32 are walked member by member.
SIZES = [
    (1, 2, 0.5, None),
    (1, 2, 0.5, 3),
    (3, 8, 0.5, 3),
    (3, 5, 0.5, limits.LARGE_BATCH - 1),
    (3, 5, 0.5, limits.LARGE_BATCH),
    (6, limits.FEW_SETS, 0.5, None),
    (6, limits.FEW_SETS + 1, 0.5, None),
    (6, 64, 0.5, None),
    (64, 6, 0.02, 2),
    (65, 6, 0.02, 2),
    (65, 6, 0.2, 2),
    (130, limits.FEW_SETS + 1, 0.01, None),
]
each_size = pytest.mark.parametrize(("n", "count", "density", "width"), SIZES)


def make(rng, n, count, density, width, number):
    sets = random_sets(rng, n, count, density, including=[[n - 1], ()])
    # Every variant of the batch keeps the first set, and so has some mass outside ∅.
    return Case(rng, n, sorted(sets, key=lambda subset: subset != {n - 1}), number, width)


def check(case, actual, function):
    expected = [function(variant) for variant in case.variants]
    assert_numbers(actual, expected, precision([case]), case.mass.shape)


def check_transform(case, name):
    labels = list(case.frame)
    actual = get_transform(name)(case.mass)
    check(case, actual, lambda m: [*map(oracle.TRANSFORMS[name](m, labels).get, labels)])


@each_number
@each_size
def test_queries(rng, n, count, density, width, number):
    case = make(rng, n, count, density, width, number)
    mass, focal = case.mass, list(case.variants[0])
    for subset in [frozenset(), frozenset(range(n)), focal[0], focal[-1], focal[1] | focal[-1]]:
        check(case, mass[subset], lambda m, s=subset: m.get(s, 0))
        for query in (oracle.bel, oracle.pl, oracle.commonality):
            actual = getattr(mass, query.__name__)(subset)
            check(case, actual, lambda m, s=subset, query=query: query(m, s))
    singles = [frozenset([x]) for x in range(n)]
    check(case, mass.singletons(), lambda m: [m.get(x, 0) for x in singles])
    check(case, mass.contour(), lambda m: [oracle.pl(m, x) for x in singles])


@pytest.mark.parametrize("n", [9, 16, 70])
@pytest.mark.parametrize("count", around(400 - 1))
def test_many_sets_by_bytes_and_by_a_matrix(rng, n, count):
    case = make(rng, n, count, 0.5 if n < 70 else 0.08, None, "float")
    for name in ("betp", "prnpl", "prbel"):
        check_transform(case, name)


@pytest.mark.parametrize("count", around(limits.FEW_PAIRS // 40))
def test_equal_shares_in_a_loop_and_in_arrays(rng, count):
    check_transform(Case(rng, 40, random_sets(rng, 40, count)), "betp")


@each_number
@each_size
def test_transforms(rng, n, count, density, width, number):
    if number == "fraction" and width:
        width = min(width, 3)  # exact numbers have one method at every width
    case = make(rng, n, count, density, width, number)
    # With many sets of a wide range, the oracle's fractions grow too long for the nested shares.
    is_slow = count > 8 and number in ("tiny", "wide")
    for name in ["betp", "prnpl", "prapl", "prbel"] if is_slow else oracle.TRANSFORMS:
        check_transform(case, name)


@pytest.mark.parametrize("number", ["float", "wide"])
@pytest.mark.parametrize("width", [limits.BLOCK_NUMBERS // 70, limits.BLOCK_NUMBERS // 70 + 1])
@pytest.mark.parametrize("density", [0.02, 0.2])
def test_shares_in_one_block_and_in_two(rng, density, width, number):
    case = make(rng, 70, 5, density, width, number)
    check_transform(case, "betp")
    check_transform(case, "prpl")


@each_number
@pytest.mark.parametrize("count", [4, 5, 9])
def test_shares_in_one_slab_and_in_several(rng, monkeypatch, count, number):
    monkeypatch.setattr(limits, "SLAB_NUMBERS", 4 * 6)
    check_transform(make(rng, 6, count, 0.5, 2, number), "prpl")


@pytest.mark.parametrize("n", [4, 200])
@pytest.mark.parametrize("scale", [5e-324, 1e-309, 2e-309, 1e-300, 1e300, 5e307])
def test_the_scale_of_the_weights_does_not_matter(n, scale):
    values = {frozenset(s): Fraction(1, 4) for s in ([0, 1], [0, 2], [0, 1, 2], [0, 3])}
    weights = [1, 1, 3, 1] + [0] * (n - 4)
    mass = Mass({subset: float(value) for subset, value in values.items()}, range(n))
    expected = oracle.share(values, dict(enumerate(weights)))
    assert_probabilities(share(mass, np.array(weights) * scale), expected, Fraction(1, 10**9))


@pytest.mark.parametrize("n", [4, 200])
def test_dsmp_with_the_largest_epsilon_is_betp(n):
    mass = Mass({0: 0.25, (0, 1, 2): 0.5, (2, 3): 0.25}, range(n))
    np.testing.assert_allclose(np.asarray(dsmp(mass, epsilon=1e308)), np.asarray(betp(mass)))


@pytest.mark.parametrize("name", oracle.TRANSFORMS)
@pytest.mark.parametrize("small", [1e-160, 1e-200])
def test_weights_too_small_for_floats_still_decide_the_shares(name, small):
    mass = Mass({"a": 1.0, ("b", "c"): small, ("b", "d"): 3 * small}, list("abcd"))
    values = plain(mass)
    values[frozenset("a")] -= sum(values.values()) - 1
    assert_probabilities(get_transform(name)(mass), oracle.TRANSFORMS[name](values, mass.frame))


@pytest.mark.parametrize("number", ["float", "tiny", "fraction"])
@pytest.mark.parametrize(
    ("n", "count", "width"),
    [
        (6, 5, None),
        (70, 9, None),
        (8, 41, None),
        (6, 5, 300),
        (70, 9, 2),
        (8, 40, None),
    ],
)
def test_conflict_of_two(rng, number, n, count, width):
    cases = [Case(rng, n, random_sets(rng, n, count, 0.25), number, width) for _ in range(2)]
    actual = bl.conflict(*(case.mass for case in cases))
    expected = expectations(cases, oracle.conflict)
    assert_numbers(actual, expected, precision(cases), cases[0].mass.shape)


@pytest.mark.parametrize("count", around(8))
def test_conflict_by_a_matrix_and_by_the_product(rng, monkeypatch, count):
    monkeypatch.setattr(limits, "SLAB_NUMBERS", 64)
    cases = [Case(rng, 6, random_sets(rng, 6, count, 0.3)) for _ in range(2)]
    actual = bl.conflict(*(bl.Mass.stack([case.mass]) for case in cases))
    assert_numbers(actual, expectations(cases, oracle.conflict), CLOSE, (1,))
