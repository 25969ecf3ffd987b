"""Products agree with the oracle on both sides of each threshold at which the method changes."""

import functools
import itertools
import operator
from fractions import Fraction

import numpy as np
import pytest

from belieflib import Mass, TotalConflictError, conflict, conjunctive, dempster, disjunctive, pcr6
from belieflib.kernels import limits, ops
from tests import oracle
from tests.helpers import ABC, assert_mass, assert_value, build
from tests.kernels.cases import (
    DECADES,
    Case,
    around,
    assert_rules,
    check_rule,
    each_number,
    pair,
    random_sets,
)


def sources(rng, n, counts, number="float", width=None, density=0.5, including=((),)):
    return [
        Case(rng, n, random_sets(rng, n, count, density, including=including), number, width)
        for count in counts
    ]


@each_number
@pytest.mark.parametrize("width", [None, 3])
@pytest.mark.parametrize("n", [1, 2, 63, 64, 65, 128, 129, 1024, 1025])
def test_frames_of_any_width(rng, n, number, width):
    edges = [(), [n - 1], range(n)]
    assert_rules(sources(rng, n, [min(2**n, 5)] * 2, number, width, including=edges))


@each_number
@pytest.mark.parametrize("count", around(limits.FEW_SETS))
def test_few_and_many_sets(rng, count, number):
    assert_rules(sources(rng, 7, [count, 2], number))


@each_number
@pytest.mark.parametrize("count", around(limits.FEW_PAIRS // 20))
def test_few_and_many_pairs(rng, count, number):
    assert_rules(sources(rng, 6, [20, count], number))


@each_number
@pytest.mark.parametrize("width", [1, *around(limits.LARGE_BATCH - 1)])
def test_narrow_and_wide_batches(rng, width, number):
    assert_rules(sources(rng, 4, [4, 3, 2], number, width))


@pytest.mark.parametrize("width", [3, limits.LARGE_BATCH])
@pytest.mark.parametrize("second", DECADES)
@pytest.mark.parametrize("first", DECADES)
def test_a_single_mass_meets_a_batch_of_any_number_type(rng, first, second, width):
    single, batch = sources(rng, 3, [3], first) + sources(rng, 3, [4], second, width)
    assert_rules([single, batch], [dempster])
    assert_rules([batch, single], [disjunctive])


@pytest.mark.parametrize("number", ["float", "tiny", "wide"])
@pytest.mark.parametrize("width", [*around(limits.BLOCK_NUMBERS // 8), limits.BLOCK_NUMBERS // 3])
def test_one_block_and_several(rng, width, number):
    assert_rules(sources(rng, 4, [8, 3], number, width), [conjunctive, dempster])


@pytest.mark.parametrize("where", [0, limits.BLOCK_NUMBERS // 2, -1])
def test_one_member_that_underflows_keeps_its_range_in_any_block(where):
    small = np.full(limits.BLOCK_NUMBERS + 1, 0.25)
    small[where] = 1e-200
    batch = Mass({"a": 1 - small, ...: small}, ["a", "b"])
    squared = batch & batch
    assert_value(dict(squared.at[where].items())[frozenset("ab")], Fraction(1e-200) ** 2)
    assert squared[...][1] == 1 / 16
    assert (squared.condition("b")["b"] == 1).all()


def test_a_remembered_plan_serves_only_its_own_sets(rng):
    sets = random_sets(rng, 5, 4)
    for n in (5, 6):
        for left in (sets, sets[::-1], sets):
            assert_rules([Case(rng, n, left, width=3), Case(rng, n, sets, width=3)])


@pytest.mark.parametrize("count", around(limits.CACHED_PAIRS // 256))
def test_plans_that_are_remembered_and_plans_that_are_not(rng, count):
    # Nested sets meet in the shorter one, so the answer needs no list of pairs.
    n = 30
    outer = [frozenset(range(20)) | {20 + x for x in s} for s in random_sets(rng, 10, 256)]
    inner = Case(rng, n, random_sets(rng, 20, count), width=2)
    result = conjunctive(Case(rng, n, outer, width=2).mass, inner.mass)
    for index, variant in enumerate(inner.variants):
        assert_mass(result.at[index], variant)


@each_number
@pytest.mark.parametrize("width", [None, 2])
@pytest.mark.parametrize("extra", [0, 1])
def test_singletons_as_pairs_and_as_vectors(rng, spy, extra, number, width):
    n = limits.MANY_SINGLETONS - 4 + extra
    sets = [[[x] for x in range(n)] + [(), range(n), rest] for rest in ([0, 1], [1, 2, 3])]
    # Exact numbers in dicts would take the plain loop, so one source is always a batch.
    cases = [
        Case(rng, n, random_sets(rng, n, n + 3, including=each), number, size)
        for each, size in zip(sets, [width, 2], strict=True)
    ]
    calls = spy(ops, "multiply_singletons")
    assert_rules(cases, [conjunctive, dempster])
    assert bool(calls) == bool(extra)


@each_number
@pytest.mark.parametrize("others", [0, 3])
@pytest.mark.parametrize("n", [64, 65])
def test_many_singletons_with_gaps(rng, spy, n, others, number):
    def case():
        singles = [[x] for x in rng.permutation(n)[:34].tolist()]
        return Case(rng, n, random_sets(rng, n, 34 + others, 0.1, including=singles), number)

    cases = [case(), case()]
    calls = spy(ops, "multiply_singletons")
    assert_rules(cases, [conjunctive, dempster])
    assert calls


@pytest.mark.parametrize("n", [20, 64, 65, 131, 300])
def test_a_conflict_that_is_nearly_nothing_keeps_its_digits(n):
    values = np.full(n, 1e-30)
    values[-1] = 1
    mass = Mass.from_probabilities(np.stack([values, values]), range(n))
    assert_value(conflict(mass, mass)[0], 2 * (n - 1) * Fraction(1e-30))


def test_singletons_that_never_agree_are_in_total_conflict():
    low, high = (Mass(dict.fromkeys(range(i, 80, 2), 1 / 40), range(80)) for i in (0, 1))
    assert conflict(low, high) == pytest.approx(1, rel=1e-14)
    with pytest.raises(TotalConflictError):
        dempster(low, high)


@each_number
@pytest.mark.parametrize("n", around(limits.TREE_LABELS))
@pytest.mark.parametrize("count", [3, 5])
def test_many_sources_as_a_tree_and_as_a_chain(rng, n, count, number):
    assert_rules(sources(rng, n, [2] * count, number, density=0.8, including=[range(n)]))


@pytest.mark.parametrize("number", ["float", "tiny", "fraction"])
@pytest.mark.parametrize("count", [8, 9, 10, 18])
def test_a_long_chain_of_batches_across_its_rescalings(rng, count, number):
    assert_rules(sources(rng, 2, [3] * count, number, 2, including=[range(2)]))


@pytest.mark.parametrize("width", [3, limits.LARGE_BATCH])
@pytest.mark.parametrize("clash", [0, 7, 8, 15])
def test_total_conflict_in_one_member_outlasts_the_chain(clash, width):
    frame = ["a", "b"]
    chain = [Mass({"a": np.full(width, 0.5), ...: np.full(width, 0.5)}, frame)] * 18
    certain = np.where(np.arange(width) == 1, 1, 0.5)
    chain[clash : clash + 2] = [Mass({x: certain, ...: 1 - certain}, frame) for x in frame]
    with pytest.raises(TotalConflictError):
        dempster(*chain)
    fused = dempster(*chain, on_total_conflict="vacuous")
    assert_mass(fused.at[1], {frozenset(frame): 1})
    assert_mass(fused.at[2], dempster(*(source.at[2] for source in chain)))


@pytest.mark.parametrize("n", [3, 70])
def test_a_loop_keeps_every_digit_past_the_float_range(n):
    doubt = Fraction(1, 2**200)
    pair = [{frozenset([x]): 1 - doubt, frozenset(range(n)): doubt} for x in (0, n - 1)]
    plain = [pair[0]] * 7 + [pair[1]] * 8
    masses = [build(values, range(n)) for values in plain]
    assert_mass(functools.reduce(operator.and_, masses), oracle.dempster(plain))
    assert_mass(functools.reduce(conjunctive, masses), oracle.conjunctive(plain))
    assert_mass(functools.reduce(operator.or_, masses), oracle.disjunctive(plain))


@pytest.mark.parametrize("small", [1e-149, 1e-151, 1e-160, 1e-299, 1e-301, 1e-310, 5e-324])
@pytest.mark.parametrize("shape", [(), (2,), (limits.LARGE_BATCH,)])
def test_products_at_the_end_of_the_float_range(small, shape):
    plain = [{frozenset(x): Fraction(1), frozenset("bd"): Fraction(small)} for x in "ac"]
    masses = [
        Mass({key: np.full(shape, float(value)) for key, value in values.items()}, list("abcd"))
        for values in plain
    ]
    for rule in (conjunctive, disjunctive, dempster):
        result = rule(*masses)
        assert_mass(result.at[-1] if shape else result, oracle.RULES[rule.__name__](plain))


@pytest.mark.parametrize("number", ["float", "tiny"])
@pytest.mark.parametrize("counts", [(40, 10), (40, 11), (3, 100), (3, 100 + 1)])
def test_packed_sets_times_a_few(rng, number, counts):
    cases = pair(rng, 9, counts, number)
    assert_rules(cases)
    check_rule("dubois_prade", cases)


def test_many_singletons_are_united_and_not_intersected(rng):
    sets = [frozenset([label]) for label in range(24)]
    masses = [dict.fromkeys(sets, Fraction(1, 24))] * 2
    actual = disjunctive(*(build(mass, range(24)) for mass in masses))
    assert_mass(actual, oracle.disjunctive(masses))


@pytest.mark.parametrize("rule", [conjunctive, disjunctive, pcr6])
@pytest.mark.parametrize("shape", [(), (2,)])
@pytest.mark.parametrize("drift", [2**-50, -(2**-50)])
def test_rounding_does_not_compound_in_a_mass_combined_with_itself(rule, shape, drift):
    mass = Mass.from_arrays(["a", "b"], np.broadcast_to([0.5, 0.5 + drift], (*shape, 2)), ABC)
    for _ in range(20):
        mass = rule(mass, mass)
    np.testing.assert_allclose(mass.to_dense().sum(-1), 1, rtol=1e-13)


def test_one_batch_among_many_small_single_sources():
    batch = Mass.simple((0, 1), [0.25, 0.75], range(6))
    others = [Mass.simple(s, 0.5, range(6)) for s in itertools.combinations(range(6), 4)]
    expected = Mass.stack([dempster(member, *others) for member in batch.unstack()])
    assert_mass(dempster(batch, *others), expected)
