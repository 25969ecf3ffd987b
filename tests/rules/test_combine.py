"""`combine`: lists and axes of sources, all at once or in turn, and what it refuses."""

import functools
from fractions import Fraction

import numpy as np
import pytest

from belieflib import (
    BeliefError,
    FrameError,
    Law,
    Mass,
    RegistryError,
    TotalConflictError,
    UsageError,
    combine,
    conflict,
    dempster,
    register_rule,
    yager,
)
from belieflib.kernels.limits import LONG_AXIS
from tests import oracle
from tests.entries import each_rule, ready
from tests.helpers import ABC, assert_mass, build, tolerance

A, B, VACUOUS = Mass({"a": 1.0}, ABC), Mass({"b": 1.0}, ABC), Mass({...: 1.0}, ABC)
SOME_A, SOME_B = Mass.simple("a", 0.6, ABC), Mass.simple("b", 0.5, ABC)
GRID = Mass.from_dirichlet(np.random.default_rng(0).uniform(1, 9, (2, 3, 4, 3)), ABC)


@pytest.mark.parametrize("collect", [list, tuple, iter])
def test_the_default_is_dempster_on_any_iterable(collect):
    assert combine(collect([SOME_A, SOME_B])) == dempster(SOME_A, SOME_B) == SOME_A & SOME_B


@pytest.mark.parametrize("rule", ["yager", "YAGER", yager, lambda *sources: yager(*sources)])
def test_yager_all_at_once_differs_from_two_at_a_time(rule):
    assert combine([A, B, B], rule) == VACUOUS
    assert combine([A, B, B], rule, sequential=True) == B
    assert combine([B, B, A], rule, sequential=True) == VACUOUS


@pytest.mark.parametrize("sequential", [False, True])
def test_one_source_still_goes_through_the_rule(sequential):
    source = Mass({(): 0.5, "a": 0.5}, ABC)
    assert combine([source], sequential=sequential) == A
    assert combine([source], "yager", sequential=sequential) == Mass({"a": 0.5, ...: 0.5}, ABC)
    assert combine(Mass.stack([source]), axis=0, sequential=sequential) == A


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("rule", ["dempster", "yager", "disjunctive"])
@pytest.mark.parametrize("axis", [0, 1, 2, -1, -3])
def test_an_axis_runs_over_the_sources(axis, rule, sequential):
    before = (slice(None),) * (axis % 3)
    sources = [GRID.at[(*before, i)] for i in range(GRID.shape[axis])]
    actual = combine(GRID, rule, axis=axis, sequential=sequential)
    assert_mass(actual, combine(sources, rule, sequential=sequential))


@pytest.mark.parametrize("sequential", [False, True])
def test_options_reach_the_rule(sequential):
    def distrustful(*sources, reliability):
        return dempster(*sources).discount(reliability=reliability)

    actual = combine([A, A], distrustful, sequential=sequential, reliability=0.25)
    assert actual == Mass.simple("a", 0.25, ABC)


@pytest.mark.parametrize("sequential", [False, True])
def test_the_way_on_from_total_conflict_applies_to_the_final_result(sequential):
    options = {"sequential": sequential, "on_total_conflict": "vacuous"}
    assert combine([A, B, B], **options) == VACUOUS
    rows = Mass.stack([Mass.stack([A, B, B]), Mass.stack([B, SOME_A, B])])
    assert_mass(combine(rows, axis=1, **options), Mass.stack([VACUOUS, B]))


@pytest.mark.parametrize("sequential", [False, True])
def test_total_conflict_names_the_sources_that_clash_and_the_member(sequential):
    sources = [SOME_A, Mass.stack([B, A]), SOME_B, B, SOME_A]
    with pytest.raises(TotalConflictError) as raised:
        combine(sources, sequential=sequential)
    assert tuple(raised.value.sources) == (1, 3)
    assert raised.value.index == (1,)


def test_conflict_is_the_conjunctive_mass_on_the_empty_set():
    assert conflict(SOME_A, SOME_B) == pytest.approx(0.3)
    assert conflict(Mass.stack([A, B, SOME_B]), A).tolist() == [0, 1, 0.5]


@pytest.mark.parametrize(
    ("sources", "options", "error", "cause"),
    [
        (GRID, {}, UsageError, "axis"),
        (GRID, {"axis": 3}, BeliefError, "axis"),
        (GRID.at[:0], {"axis": 0}, BeliefError, "at least one"),
        (A, {"axis": 0}, BeliefError, "axis"),
        ([], {}, BeliefError, "at least one"),
        ([], {"sequential": True}, BeliefError, "at least one"),
        ([A, {"a": 1}], {}, UsageError, "Mass"),
        ([A, Mass({"a": 1}, ["a", "z"])], {}, FrameError, "z"),
        ([GRID.at[0, 0], GRID.at[0, :, 0]], {}, BeliefError, r"\(4,\).*\(3,\)"),
        ([A, A], {"rule": "dempsta"}, RegistryError, "yager"),
        ([A, A], {"on_total_conflict": "ignore"}, BeliefError, "vacuous"),
        ([A, A], {"rule": "yager", "epsilon": 1}, UsageError, "epsilon"),
    ],
)
def test_bad_calls_are_refused_with_their_cause(sources, options, error, cause):
    with pytest.raises(error, match=f"(?i){cause}"):
        combine(sources, **options)


@each_rule()
def test_a_rule_refuses_one_batch_alone_no_source_and_a_list(rule):
    for arguments, cause in [([GRID], "axis"), ([], "at least one"), ([[A, B]], "Mass|combine")]:
        with pytest.raises(BeliefError, match=cause):
            ready(rule)(*arguments)


@pytest.mark.parametrize("name", ["dempster", "conjunctive", "yager", "disjunctive", "average"])
@pytest.mark.parametrize("count", [LONG_AXIS, LONG_AXIS + 1, 4 * LONG_AXIS + 3])
@pytest.mark.parametrize("number", [float, Fraction])
def test_short_and_long_axes_agree_with_the_oracle(name, count, number):
    rng, doubt = np.random.default_rng(count), Fraction(1, 2**40)
    votes = rng.choice(list(ABC), (2, count))
    rows = [[{frozenset(x): 1 - doubt, frozenset(ABC): doubt} for x in row] for row in votes]
    batch = Mass.stack(Mass.stack(build(each, ABC, number) for each in row) for row in rows)
    fused = combine(batch, name, axis=1)
    for index, row in enumerate(rows):
        assert_mass(fused.at[index], oracle.RULES[name](row, ABC), tolerance(number))


def test_a_long_axis_still_names_the_sources_that_clash():
    sources = [SOME_A] * (3 * LONG_AXIS)
    sources[2], sources[-2] = A, B
    with pytest.raises(TotalConflictError) as raised:
        combine(Mass.stack(sources), axis=0)
    assert tuple(raised.value.sources) == (2, len(sources) - 2)


@pytest.mark.usefixtures("scratch_registries")
@pytest.mark.parametrize("count", [LONG_AXIS, LONG_AXIS + 1])
def test_the_domain_is_checked_on_the_sources_however_many_there_are(count):
    def without_conflict(mass):
        return "needs m(∅) = 0" if np.any(mass[()]) else None

    @register_rule(laws={Law.THROUGH_CONJUNCTIVE}, domain=without_conflict)
    def picky(*sources):
        return yager(*sources)

    sources = [SOME_A] * (count // 2) + [SOME_B] * (count - count // 2)
    assert_mass(combine(Mass.stack(sources), picky, axis=0), yager(*sources))


def test_a_rule_for_two_sources_goes_in_turn_and_says_so():
    def binary(first, second):
        return yager(first, second)

    assert combine([A, B, B], binary, sequential=True) == B
    with pytest.raises(UsageError, match="sequential"):
        combine([A, B, B], binary)


def test_wrapping_a_rule_does_not_inherit_its_laws():
    @functools.wraps(dempster)
    def forgetful(*sources):
        return dempster(*sources).discount(reliability=0.5)

    expected = forgetful(forgetful(A, A), SOME_B)
    assert_mass(combine([A, A, SOME_B], forgetful, sequential=True), expected)


def test_a_batch_needs_its_axis():
    with pytest.raises(UsageError, match="the axis of its sources"):
        combine(Mass.simple("a", [0.25, 0.5], ABC))


@pytest.mark.parametrize("sources", [[], [0.5]])
def test_sources_are_checked_even_if_the_rule_is_never_called(sources):
    with pytest.raises(UsageError, match=r"at least one mass|expected a Mass"):
        combine(sources, lambda first, second: first)


def test_an_associative_rule_of_two_takes_any_number(scratch_registries):
    rule = register_rule("pairwise", laws={Law.ASSOCIATIVE})(lambda a, b: a & b)
    assert combine([Mass.simple("a", 0.5, ABC)] * 3, rule)["a"] == 0.875


def test_one_source_is_its_own_combination_by_a_rule_of_two():
    mass = Mass.simple("a", 0.5, ABC)
    assert combine([mass], lambda a, b: a | b) == mass


def test_a_clash_in_turn_names_the_source_that_brought_it():
    sources = [Mass({label: 1}, ABC) for label in "aab"]
    with pytest.raises(TotalConflictError, match="source 2 ") as caught:
        combine(sources, lambda a, b: a & b, sequential=True)
    assert caught.value.sources == (0, 1, 2)


@pytest.mark.parametrize("trust", [0.9, np.linspace(0.1, 0.9, 24).reshape(GRID.shape)])
def test_a_list_of_one_batch_suits_a_rule_that_calls_other_rules(trust):
    def wary(*sources, trust):
        return dempster(*(source.discount(reliability=trust) for source in sources))

    fused = combine([GRID], wary, trust=trust)
    assert fused.shape == GRID.shape
    np.testing.assert_allclose(fused.to_dense(), GRID.discount(reliability=trust).to_dense())
    assert combine([GRID.at[:0]], wary, trust=0.9).shape == (0, 3, 4)


def test_total_conflict_in_a_list_of_one_batch_names_the_element():
    with pytest.raises(TotalConflictError) as raised:
        combine([Mass.stack([A, Mass({(): 1.0}, ABC)])], lambda *sources: dempster(*sources))
    assert raised.value.index == (1,)
