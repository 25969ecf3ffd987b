"""Every registered rule keeps the laws it declares, on masses from its domain."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from belieflib import Law, Mass, TotalConflictError, combine, conjunctive, get_rule, testing
from tests import oracle
from tests.entries import accepts, each_rule, ready, required_options
from tests.helpers import (
    PROMISED,
    assert_mass,
    assert_number_type,
    assert_value,
    build,
    every_number,
    members,
    plain,
    tolerance,
)


def draw_sources(data, rule, count=None, number=Fraction, **options):
    bounds = {"min_sources": count or 2, "max_sources": count or 3, "max_focal_sets": 4}
    frame = data.draw(testing.frames(max_size=4))
    return data.draw(testing.sources(frame, number=number, domain=rule.domain, **bounds, **options))


def fuse(rule, *sources):
    """The result, or None for total conflict, which then spreads as NaN does."""
    if any(source is None for source in sources):
        return None
    assume(accepts(rule, *sources))
    try:
        return ready(rule)(*sources)
    except TotalConflictError:
        return None


def is_exact(mass):
    return all(isinstance(value, int | Fraction) for _, value in mass.items())


def assert_same(first, second):
    """Equal if both are exact. Roots and logarithms give floats, which need only be close."""
    if first is None or second is None:
        assert first is second
    else:
        assert_mass(first, second, 0 if is_exact(first) and is_exact(second) else PROMISED)


@each_rule()
@given(data=st.data())
def test_the_result_is_a_mass_whatever_the_order_and_type_of_labels(rule, data):
    sources = draw_sources(data, rule)
    result = fuse(rule, *sources)
    labels = data.draw(st.permutations(list(sources[0].frame)))
    reordered = fuse(rule, sources[0].reorder(labels), *sources[1:])
    assert_same(reordered, result)
    if result is not None:
        assert list(reordered.frame) == labels
        assert_value(sum(plain(result).values()), 1, 0 if is_exact(result) else PROMISED)


@each_rule()
@given(data=st.data())
def test_floats_agree_with_fractions(rule, data):
    sources = draw_sources(data, rule)
    expected = fuse(rule, *sources)
    actual = fuse(rule, *(build(plain(source), source.frame) for source in sources))
    assert_same(actual, expected)
    if actual is not None:
        assert_number_type([value for _, value in actual.items()], float)


@each_rule()
@pytest.mark.parametrize("shapes", [[(3,), (3,)], [(2, 1), (), (2,)]], ids=["alike", "broadcast"])
@given(data=st.data())
def test_a_batch_equals_its_members(rule, shapes, data):
    frame, number = data.draw(testing.frames(2, 3)), data.draw(st.sampled_from([float, Fraction]))
    options = {"number": number, "domain": rule.domain, "max_focal_sets": 3}
    sources = [data.draw(testing.batches(frame, shape=shape, **options)) for shape in shapes]
    shape = np.broadcast_shapes(*shapes)
    stretched = []
    for source in sources:
        singles = [member for _, member in members(source)]
        places = np.broadcast_to(np.arange(len(singles)).reshape(source.shape), shape)
        stretched.append([singles[place] for place in places.flat])
    expected = [fuse(rule, *group) for group in zip(*stretched, strict=True)]
    actual = fuse(rule, *sources)
    if any(each is None for each in expected):
        assert actual is None
        return
    assert actual.shape == shape
    for (_, member), wanted in zip(members(actual), expected, strict=True):
        assert_same(member, wanted)


@each_rule()
@given(data=st.data())
def test_combine_runs_it_over_an_axis_and_in_turn(rule, data):
    a, b, c = sources = draw_sources(data, rule, 3, compatible=True)
    options, batch = required_options(rule), Mass.stack(sources)
    assert_same(combine(batch, rule.name, axis=0, **options), fuse(rule, a, b, c))
    in_turn = fuse(rule, fuse(rule, a, b), c)
    assert_same(combine(batch, rule.name, axis=0, sequential=True, **options), in_turn)


@each_rule(Law.COMMUTATIVE)
@given(data=st.data())
def test_commutative(rule, data):
    sources = draw_sources(data, rule)
    assert_same(fuse(rule, *sources), fuse(rule, *data.draw(st.permutations(sources))))


@each_rule(Law.ASSOCIATIVE)
@given(data=st.data())
def test_associative(rule, data):
    a, b, c = draw_sources(data, rule, 3)
    assert_same(fuse(rule, fuse(rule, a, b), c), fuse(rule, a, b, c))
    assert_same(fuse(rule, a, fuse(rule, b, c)), fuse(rule, a, b, c))


def draw_one(data, rule):
    """A mass that the rule could return: a normal one, if its results are."""
    kind = "normal" if Law.NORMAL in rule.laws else "any"
    return data.draw(testing.masses(number=Fraction, kind=kind, domain=rule.domain))


@each_rule(Law.IDEMPOTENT)
@given(data=st.data())
def test_idempotent(rule, data):
    mass = draw_one(data, rule)
    assert_same(fuse(rule, mass, mass), mass)
    assert_same(fuse(rule, mass, mass, mass), mass)


@each_rule(Law.VACUOUS_NEUTRAL)
@given(data=st.data())
def test_the_vacuous_mass_is_neutral(rule, data):
    mass = draw_one(data, rule)
    assert_same(fuse(rule, mass, Mass.vacuous(mass.frame)), mass)
    assert_same(fuse(rule, Mass.vacuous(mass.frame), mass), mass)


@each_rule(Law.NORMAL)
@given(data=st.data())
def test_normal(rule, data):
    result = fuse(rule, *draw_sources(data, rule, compatible=True))
    assert result[()] == 0


@each_rule(Law.THROUGH_CONJUNCTIVE)
@given(data=st.data())
def test_only_the_conjunctive_product_matters(rule, data):
    a, b, c = draw_sources(data, rule, 3)
    assert_same(fuse(rule, conjunctive(a, b), c), fuse(rule, a, b, c))
    assert_same(fuse(rule, conjunctive(a, b, c), Mass.vacuous(a.frame)), fuse(rule, a, b, c))


@pytest.mark.parametrize("name", oracle.RULES)
@every_number
@given(data=st.data())
def test_agreement_with_the_oracle(name, number, data):
    rule = get_rule(name)
    sources = draw_sources(data, rule, number=number, decades=20)
    expected = oracle.RULES[name](list(map(plain, sources)), sources[0].frame)
    actual = fuse(rule, *sources)
    if expected is None:
        assert actual is None
    else:
        assert_mass(actual, expected, tolerance(number))
        assert_number_type([value for _, value in actual.items()], number)


@pytest.mark.parametrize(
    ("name", "kept", "broken"),
    [
        ("conjunctive", {Law.ASSOCIATIVE, Law.VACUOUS_NEUTRAL}, {Law.NORMAL}),
        ("disjunctive", {Law.ASSOCIATIVE}, {Law.VACUOUS_NEUTRAL}),
        ("dempster", {Law.ASSOCIATIVE, Law.VACUOUS_NEUTRAL, Law.NORMAL}, {Law.IDEMPOTENT}),
        ("yager", {Law.VACUOUS_NEUTRAL, Law.NORMAL}, {Law.ASSOCIATIVE}),
    ],
)
def test_the_classic_rules_declare_their_known_laws(name, kept, broken):
    laws = set(get_rule(name).laws)
    assert laws >= kept | {Law.COMMUTATIVE}
    assert not laws & broken


@each_rule(Law.FOLLOWS_RELABELLING)
@given(data=st.data())
def test_renaming_the_labels_only_renames_the_result(rule, data):
    sources = draw_sources(data, rule)
    frame = sources[0].frame
    names = dict(zip(frame, data.draw(st.permutations(list(frame))), strict=True))

    def rename(mass):
        return mass.map_sets(lambda subset: frame.subset({names[label] for label in subset}))

    result = fuse(rule, *sources)
    assert_same(fuse(rule, *map(rename, sources)), None if result is None else rename(result))
