"""Measures of uncertainty, against their definitions."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import belieflib as bl
from belieflib import Mass, testing
from belieflib.kernels import limits
from belieflib.measures import maximum_entropy
from tests.helpers import ABC, build, every_number, members, plain, random_mass
from tests.measures.definitions import DISTANCES, MEASURES, aggregate, near, numbers
from tests.oracle import log2, normalize

every_measure = pytest.mark.parametrize("measure", MEASURES)


@every_measure
@every_number
@given(data=st.data())
def test_a_measure_agrees_with_its_definition(measure, number, data):
    mass = data.draw(testing.masses(number=number, decades=data.draw(st.sampled_from([0, 20]))))
    assert float(measure(mass)) == near(MEASURES[measure](normalize(plain(mass))))


@every_measure
@given(data=st.data())
def test_a_batch_of_measures(measure, data):
    shape = data.draw(testing.shapes(min_side=0, max_side=2))
    batch = data.draw(testing.batches(shape=shape, number=data.draw(numbers)))
    result = measure(batch)
    assert result.shape == shape
    for index, member in members(batch):
        assert result[index] == near(MEASURES[measure](normalize(plain(member))))


@every_measure
@pytest.mark.parametrize("n", [100, 2000])
def test_a_measure_on_a_large_frame(measure, n):
    values = random_mass(np.random.default_rng(n), range(n), 5, density=0.7)
    assert measure(build(values, range(n))) == near(MEASURES[measure](values))


@every_measure
def test_a_measure_past_the_float_range(measure):
    tiny = Fraction(1, 10**400)
    values = {frozenset(): 1 - 4 * tiny - tiny**2, frozenset("a"): tiny, frozenset("ab"): 3 * tiny}
    values[frozenset("c")] = tiny**2
    for mass in (Mass(values, ABC), Mass({**values, frozenset(): 1.0}, ABC)):
        assert measure(mass) == near(MEASURES[measure](normalize(values)))


@pytest.mark.parametrize("seed", range(40))
def test_aggregate_uncertainty_by_table_and_by_flows(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    values = random_mass(rng, range(8), 2 + seed % 9, density=0.3, decades=seed % 2)
    mass, expected = build(values, range(8)), near(aggregate(values))
    assert bl.aggregate_uncertainty(mass) == expected
    monkeypatch.setattr(maximum_entropy, "_by_table", None)
    monkeypatch.setattr(limits, "DENSE_LABELS", 0)
    assert bl.aggregate_uncertainty(mass) == expected


def test_symbols():
    p = sympy.Symbol("p")
    mass, other = Mass.simple("a", p, ABC), Mass.simple("b", Fraction(1, 3), ABC)
    known = Mass.simple("a", 0.25, ABC)
    for measure in [m for m in MEASURES if getattr(m, "__name__", m) != "aggregate_uncertainty"]:
        assert float(measure(mass).subs(p, 0.25)) == near(measure(known))
    for function in [*DISTANCES, bl.weight_of_conflict]:
        assert float(function(mass, other).subs(p, 0.25)) == near(function(known, other))
    with pytest.raises(bl.DomainError, match="symbols"):
        bl.aggregate_uncertainty(mass)


@given(data=st.data())
def test_weight_of_conflict(data):
    first, second = data.draw(testing.sources(number=data.draw(numbers), max_sources=2))
    left = sum(u * v for a, u in plain(first).items() for b, v in plain(second).items() if a & b)
    expected = near(-log2(left)) if left else math.inf
    assert bl.weight_of_conflict(first, second) == expected
    assert bl.weight_of_conflict(Mass.stack([first, first]), second).tolist() == [expected] * 2


def test_weight_of_conflict_keeps_its_digits_at_both_ends():
    faint = [Mass.simple(x, 1e-20, ABC) for x in "ab"]
    assert bl.weight_of_conflict(*faint) == pytest.approx(1e-40 / math.log(2), abs=0)
    stark = [Mass({x: 1.0, "c": 1e-200}, ABC) for x in "ab"]
    assert bl.weight_of_conflict(*stark) == near(400 * math.log2(10))
