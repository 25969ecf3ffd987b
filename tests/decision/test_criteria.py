"""Decisions, against the vertices of the set of probabilities that a mass allows."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import belieflib as bl
from belieflib import BeliefError, Mass, decide, expected_utilities, testing
from belieflib.decision.criteria import CRITERIA
from tests import oracle
from tests.helpers import ABC, build, members, plain, random_mass

every_criterion = pytest.mark.parametrize("criterion", CRITERIA)
THIRD = Fraction(1, 3)


def at_vertices(m, utilities):
    """Each act's expectation when each set's mass goes to its first label, for each order."""
    orders = permutations(frozenset().union(*m))
    return [
        {a: sum(v * u[min(s, key=order.index)] for s, v in m.items()) for a, u in utilities.items()}
        for order in orders
    ]


def can_lead(points):
    """Whether a mixture of these points has no negative coordinate (Fourier-Motzkin).

    It has none unless some weighting of the coordinates makes every point negative.
    """
    size = len(points[0])
    rows = {(p, True) for p in points}  # p·w < 0
    rows |= {(tuple(-(i == j) for j in range(size)), False) for i in range(size)}  # -w ≤ 0
    for k in range(size):
        ups, downs = ([r for r in rows if sign * r[0][k] > 0] for sign in (1, -1))
        rows = {r for r in rows if r[0][k] == 0} | {
            (
                tuple(Fraction(x) / p[k] - Fraction(y) / q[k] for x, y in zip(p, q, strict=True)),
                s | t,
            )
            for p, s in ups
            for q, t in downs
        }
    return any(is_strict for _, is_strict in rows)


def choice(m, utilities, criterion):
    m, acts = oracle.normalize(m), list(utilities)
    vertices = at_vertices(m, utilities)
    low, high = ({a: pick(v[a] for v in vertices) for a in acts} for pick in (min, max))
    if criterion == "interval_dominance":
        return {a for a in acts if high[a] >= max(low.values())}
    if criterion == "maximality":
        return {a for a in acts if not any(all(v[b] > v[a] for v in vertices) for b in acts)}
    if criterion == "e_admissibility":
        leads = {a: [tuple(v[a] - v[b] for b in acts if b != a) for v in vertices] for a in acts}
        return {a for a in acts if len(acts) == 1 or can_lead(leads[a])}

    def regret(a, s):
        return max(u[x] - utilities[a][x] for x in s for u in utilities.values())

    score = {
        "pignistic": lambda a: sum(v[a] for v in vertices),  # BetP is their mean
        "maximin": low.get,
        "maximax": high.get,
        "hurwicz": lambda a: THIRD * low[a] + (1 - THIRD) * high[a],
        "minimax_regret": lambda a: -sum(v * regret(a, s) for s, v in m.items()),
    }[criterion]
    return {a for a in acts if score(a) == max(map(score, acts))}


def decided(mass, utilities, criterion, **options):
    pessimism = THIRD if criterion == "hurwicz" else None
    return decide(mass, utilities, criterion, pessimism=pessimism, **options)


def random_problem(seed):
    rng = np.random.default_rng(seed)
    labels = range(1 + seed % 3)
    values = random_mass(rng, labels, min(2 ** len(labels), 2 + seed % 4), allow_empty=True)
    weights = {s: int(rng.integers(1, 4)) for s in values}  # small numbers make many ties
    values = {s: Fraction(w, sum(weights.values())) for s, w in weights.items()}
    table = {a: [Fraction(int(u), 10) for u in rng.integers(-3, 4, len(labels))] for a in "wxyz"}
    return labels, values, table


@every_criterion
def test_agreement_with_the_oracle(criterion):
    for seed in range(60):
        labels, values, table = random_problem(seed)
        expected = choice(values, table, criterion)
        for number in [Fraction, float, sympy.Rational][: 2 + (seed < 6)]:
            utilities = {a: list(map(number, row)) for a, row in table.items()}
            assert set(decided(build(values, labels, number), utilities, criterion)) == expected
        # A common offset changes no choice, though it costs the utilities their last digits.
        shifted = {a: [float(u) + 1e7 for u in row] for a, row in table.items()}
        assert set(decided(build(values, labels), shifted, criterion)) == expected


@every_criterion
def test_guessing_a_label_or_rejecting(criterion):
    for seed in range(40):
        labels, values, _ = random_problem(seed)
        table = {a: [int(a == x) for x in labels] for a in labels}
        reject = [None, Fraction(1, 2), Fraction(2, 5), -1, 2][seed % 5]
        if reject is not None:
            table["reject"] = [reject] * len(labels)
        for number in (Fraction, float):
            result = decided(build(values, labels, number), None, criterion, reject=reject)
            assert set(result) == choice(values, table, criterion)


@every_criterion
@given(data=st.data())
def test_a_batch_equals_its_elements(criterion, data):
    shape, number = data.draw(testing.shapes(0, 2)), data.draw(st.sampled_from([float, Fraction]))
    batch = data.draw(testing.batches(shape=shape, number=number))
    table = np.random.default_rng(data.draw(st.integers(0, 9))).integers(
        -3, 4, (4, len(batch.frame))
    )
    for utilities in (None, table):
        result = decided(batch, utilities, criterion, reject=Fraction(1, 3))
        assert result.shape == shape
        for index, member in members(batch):
            assert result[index] == decided(member, utilities, criterion, reject=Fraction(1, 3))


@given(testing.masses(ABC, number=Fraction))
def test_expected_utilities_are_exact(mass):
    table = {"go": {"c": 5, "a": -2, "b": THIRD}, "reject": dict.fromkeys(ABC, 1)}
    vertices = at_vertices(oracle.normalize(plain(mass)), table)
    result = expected_utilities(mass, {"go": table["go"]}, reject=1)
    for i, act in enumerate(result.acts):
        values = [v[act] for v in vertices]
        expected = min(values), sum(values) / len(values), max(values)
        assert (result.lower[i], result.pignistic[i], result.upper[i]) == expected


def test_a_certain_mass_takes_the_number_type_of_the_utilities():
    assert expected_utilities(Mass.vacuous(ABC), [[THIRD, 1, 1]]).lower[0] == THIRD


def test_an_act_can_be_best_only_between_the_vertices_or_maximal_and_never_best():
    mass = Mass.vacuous(["a", "b"])
    for worth, expected in [(0.6, {0, 1, 2}), (0.5, {0, 1, 2}), (0.499999, {0, 1})]:
        table = [[1, 0], [0, 1], [worth, worth]]
        assert set(decide(mass, table, "maximality")) == {0, 1, 2}
        assert set(decide(mass, table, "e_admissibility")) == expected


@every_criterion
def test_a_mass_past_the_float_range_still_decides(criterion):
    mass = Mass({"a": 1.0, "b": Fraction(1, 10**400)}, ABC)
    assert set(decided(mass, {"dear": [0, -5, 0], "cheap": [0, -1, 0]}, criterion)) == {"cheap"}
    assert set(decided(mass, None, criterion, reject=0.5)) == {"a"}


@every_criterion
def test_only_values_within_the_tolerance_tie(criterion):
    mass = Mass({"a": 0.5, "b": 0.5}, ["a", "b"])
    assert set(decided(mass, [[0.1 + 0.2] * 2, [0.3] * 2], criterion)) == {0, 1}
    assert set(decided(mass, [[1 + 1e-11] * 2, [1] * 2], criterion)) == {0}


@every_criterion
@pytest.mark.parametrize("number", [float, Fraction])
def test_a_large_frame_needs_no_table(criterion, number):
    mass = Mass.simple(7, number(0.75), range(2000))
    assert set(decided(mass, None, criterion)) == {7}


def test_symbols():
    p = sympy.Symbol("p")
    mass = Mass.simple("a", p, ["a", "b"])
    assert sympy.expand(expected_utilities(mass, [[3, 1]]).lower[0]) == 2 * p + 1
    with pytest.raises(bl.DomainError, match="symbols"):
        decide(mass)


@pytest.mark.parametrize(
    "options",
    [
        {"criterion": "best"},
        {"criterion": "hurwicz"},
        {"criterion": "hurwicz", "pessimism": 1.5},
        {"pessimism": 0.5},
        {"reject": [1, 2, 3]},
        {"reject": np.nan},
        {"utilities": {"reject": [1, 1, 1]}, "reject": 1},
        {"utilities": {}},
        {"utilities": [1, 2, 3]},
        {"utilities": [[1, 2]]},
        {"utilities": [[1, 2, np.inf]]},
        {"utilities": [[1, 2, sympy.Symbol("u")]]},
        {"utilities": {"go": {"a": 1, "b": 2}}},
        {"utilities": "maximin"},
    ],
)
def test_refuses(options):
    with pytest.raises(BeliefError):
        decide(Mass.vacuous(ABC), **options)


def test_too_many_linear_programs_are_refused():
    with pytest.raises(bl.SizeLimitError):
        decide(bl.random_mass(range(600), 6, rng=0), np.eye(600)[:400], "e_admissibility")


@pytest.mark.parametrize("number", [float, Fraction, sympy.Rational])
def test_e_admissible_guesses_are_those_of_the_linear_programs(number):
    narrowed = 0
    for seed in range(30):
        rng, labels = np.random.default_rng(seed), range(5)
        mass = build(random_mass(rng, labels, 4, density=0.35), labels, number)
        reject = Fraction(int(rng.integers(2, 6)), 10)
        found = set(decide(mass, None, "e_admissibility", reject=reject))
        assert found == set(decide(mass, np.eye(5, dtype=int), "e_admissibility", reject=reject))
        narrowed += found != set(decide(mass, None, "maximality", reject=reject))
    assert narrowed


@pytest.mark.parametrize(("share", "count"), [(Fraction(1, 3), 2000), (Fraction(3, 10), 2)])
def test_a_guess_is_e_admissible_if_it_can_reach_an_even_split_of_the_rest(share, count):
    for number in (float, Fraction):
        rest = frozenset(range(2, 2000))
        mass = Mass({(0, 1): number(1 - share), rest: number(share)}, range(2000))
        assert len(decide(mass, criterion="e_admissibility")) == count
