"""Every registered transform keeps the axioms it declares, on masses from its domain."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from belieflib import (
    BeliefError,
    Frame,
    Law,
    Mass,
    betp,
    cuzzp,
    dsmp,
    get_transform,
    prapl,
    prbel,
    prpl,
    relative_belief,
    testing,
)
from tests import oracle
from tests.entries import accepts, each_transform, ready
from tests.helpers import (
    ABC,
    CLOSE,
    PROMISED,
    assert_number_type,
    assert_probabilities,
    assert_value,
    build,
    every_number,
    exact,
    float_and_fraction,
    members,
    plain,
    random_mass,
    tolerance,
)


def draw_mass(data, transform, frame=None, number=Fraction, **options):
    return data.draw(testing.masses(frame, number=number, domain=transform.domain, **options))


def by_label(probabilities):
    return {label: exact(value) for label, value in probabilities.items()}


def slack(probabilities):
    """None for exact results. Roots and logarithms give floats, which need only be close."""
    return PROMISED if np.asarray(probabilities).dtype == float else 0


def leaves_bounds(transform, mass):
    result, normal = ready(transform)(mass), oracle.normalize(plain(mass))
    values, margin = by_label(result), slack(result)
    return any(
        sum(values[x] for x in subset) < oracle.bel(normal, subset) * (1 - margin)
        or sum(values[x] for x in subset) > oracle.pl(normal, subset) * (1 + margin)
        for subset in oracle.powerset(mass.frame)
    )


@each_transform()
@given(data=st.data())
def test_probabilities_sum_to_one_and_ignore_the_empty_set(transform, data):
    mass = draw_mass(data, transform)
    result = ready(transform)(mass)
    assert list(result.frame) == list(mass.frame)
    assert min(by_label(result).values()) >= 0
    assert_value(sum(by_label(result).values()), 1, slack(result))
    assert_probabilities(ready(transform)(mass.normalize()), by_label(result), slack(result))
    subset = data.draw(testing.subsets(mass.frame))
    assert_value(result[subset], sum(by_label(result)[x] for x in subset), slack(result))


@each_transform()
@given(data=st.data())
def test_floats_agree_with_fractions(transform, data):
    mass = draw_mass(data, transform, decades=20)
    actual = ready(transform)(build(plain(mass), mass.frame))
    assert_probabilities(actual, by_label(ready(transform)(mass)), PROMISED)


@each_transform()
@given(data=st.data())
def test_a_batch_equals_its_elements(transform, data):
    number = data.draw(st.sampled_from([float, Fraction]))
    shape = data.draw(testing.shapes(min_side=0, max_side=2))
    batch = data.draw(testing.batches(shape=shape, number=number, domain=transform.domain))
    result = ready(transform)(batch)
    assert np.asarray(result).shape == (*shape, len(batch.frame))
    for index, member in members(batch):
        expected = by_label(ready(transform)(member))
        assert_probabilities(result.at[index], expected, slack(result))


@each_transform()
def test_total_conflict_and_things_that_are_no_mass_are_refused(transform):
    nothing = Mass({(): 1.0}, ABC)
    for bad in (nothing, Mass.stack([Mass.vacuous(ABC), nothing]), {"a": 1.0}):
        with pytest.raises(BeliefError):
            ready(transform)(bad)


@each_transform(Law.KEEPS_BAYESIAN)
@given(data=st.data())
def test_a_bayesian_mass_is_kept(transform, data):
    mass = draw_mass(data, transform, kind="bayesian")
    result = ready(transform)(mass)
    assert_probabilities(result, {x: mass[x] for x in mass.frame}, slack(result))


@each_transform(Law.VACUOUS_UNIFORM)
@pytest.mark.parametrize("n", [1, 3, 65])
def test_the_vacuous_mass_gives_uniform_probabilities(transform, n):
    result = ready(transform)(Mass({...: Fraction(1)}, range(n)))
    assert_probabilities(result, dict.fromkeys(range(n), Fraction(1, n)), slack(result))


@each_transform(Law.FOLLOWS_RELABELLING)
@given(data=st.data())
def test_a_relabelling_is_followed(transform, data):
    mass = draw_mass(data, transform)
    names = dict(zip(mass.frame, data.draw(st.permutations(list(mass.frame))), strict=True))
    renamed = build(oracle.image(plain(mass), lambda s: map(names.get, s)), mass.frame, Fraction)
    result = ready(transform)(mass)
    expected = {names[label]: value for label, value in by_label(result).items()}
    assert_probabilities(ready(transform)(renamed), expected, slack(result))


@each_transform(Law.WITHIN_BEL_PL)
@given(data=st.data())
def test_every_set_lies_between_bel_and_pl(transform, data):
    assert not leaves_bounds(transform, draw_mass(data, transform))


@each_transform()
def test_a_transform_that_does_not_declare_the_bounds_has_a_counterexample(transform):
    rng = np.random.default_rng(0)
    declared = Law.WITHIN_BEL_PL in transform.laws
    drawn = (random_mass(rng, range(6), 2 + i % 3) for i in range(5 if declared else 300))
    masses = (build(values, range(6), Fraction) for values in drawn)
    assert any(leaves_bounds(transform, m) for m in masses if accepts(transform, m)) != declared


@each_transform(Law.LINEAR)
@given(data=st.data(), weight=st.fractions(0, 1, max_denominator=20))
def test_linear(transform, data, weight):
    frame = data.draw(testing.frames())
    first, second = (draw_mass(data, transform, frame, kind="normal") for _ in range(2))
    parts = [(first, weight), (second, 1 - weight)]
    pairs = ((s, w * value) for mass, w in parts for s, value in plain(mass).items())
    mixed = build(oracle.gather(pairs), frame, Fraction)
    assume(accepts(transform, mixed))
    p, q = (by_label(ready(transform)(mass)) for mass in (first, second))
    result = ready(transform)(mixed)
    expected = {x: weight * p[x] + (1 - weight) * q[x] for x in frame}
    assert_probabilities(result, expected, slack(result))


@pytest.mark.parametrize("name", oracle.TRANSFORMS)
def test_the_classic_transforms_declare_their_known_laws(name):
    laws = set(get_transform(name).laws)
    assert laws >= {Law.KEEPS_BAYESIAN, Law.VACUOUS_UNIFORM, Law.FOLLOWS_RELABELLING}
    assert (Law.LINEAR in laws) == (name == "betp")


@pytest.mark.parametrize("name", oracle.TRANSFORMS)
@every_number
@given(data=st.data())
def test_agreement_with_the_oracle(name, number, data):
    mass = data.draw(testing.masses(number=number, decades=20))
    result = get_transform(name)(mass)
    expected = oracle.TRANSFORMS[name](plain(mass), mass.frame)
    assert_probabilities(result, expected, tolerance(number))
    assert_number_type(np.asarray(result).tolist(), number)


@float_and_fraction
@given(data=st.data())
def test_dsmp_runs_from_prbel_to_betp(number, data):
    mass = data.draw(testing.masses(number=number))
    for limit, near, transform in [(0, Fraction(1, 10**30), prbel), (math.inf, 10**30, betp)]:
        expected = by_label(transform(mass))
        assert_probabilities(dsmp(mass, epsilon=limit), expected, CLOSE)
        approach = by_label(dsmp(mass, epsilon=near))
        assert all(abs(approach[x] - expected[x]) < CLOSE for x in expected)


@pytest.mark.parametrize("epsilon", [-0.001, math.nan, -math.inf, "small"])
def test_dsmp_refuses_a_bad_epsilon(epsilon):
    with pytest.raises(BeliefError, match="epsilon"):
        dsmp(Mass.vacuous(ABC), epsilon=epsilon)


@given(testing.masses(Frame(["a", "b"]), number=Fraction))
def test_prapl_is_prpl_on_two_labels(mass):
    assert by_label(prapl(mass)) == by_label(prpl(mass))


def test_prapl_is_not_prpl_on_three_labels_and_can_pass_pl():
    mass = Mass({"a": Fraction(1, 2), ("b", "c"): Fraction(1, 2)}, ABC)
    assert prapl(mass)["a"] == Fraction(2, 3) > mass.pl("a") == prpl(mass)["a"]


@every_number
@given(data=st.data())
def test_cuzzp_and_relative_belief_agree_with_their_definitions(number, data):
    mass = data.draw(testing.masses(number=number, decades=20))
    values = oracle.normalize(plain(mass))
    own = {x: values.get(frozenset([x]), 0) for x in mass.frame}
    gaps = {x: sum(v for s, v in values.items() if x in s) - own[x] for x in mass.frame}
    beta = (1 - sum(own.values())) / sum(gaps.values()) if any(gaps.values()) else 0
    assert_probabilities(cuzzp(mass), {x: own[x] + beta * gaps[x] for x in own}, tolerance(number))
    if total := sum(own.values()):
        expected = {x: own[x] / total for x in own}
        assert_probabilities(relative_belief(mass), expected, tolerance(number))
    else:
        with pytest.raises(BeliefError, match="no label has mass of its own"):
            relative_belief(mass)


def test_cuzzp_can_give_a_set_less_than_its_belief():
    mass = Mass({(0, 1): Fraction(1, 2), (2, 3, 4): Fraction(1, 2)}, range(5))
    assert cuzzp(mass)[0, 1] == Fraction(2, 5) < mass.bel({0, 1})


def test_relative_belief_divides_masses_past_the_float_range():
    tiny = Fraction(1, 10**400)
    mass = Mass({"a": tiny, "b": 3 * tiny, ...: 1.0}, ABC)
    assert_probabilities(relative_belief(mass), {"a": 0.25, "b": 0.75, "c": 0})
