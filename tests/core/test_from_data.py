"""Masses from counts, confusion matrices, possibilities, likelihoods and probabilities."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from belieflib import BeliefError, FrameError, Mass, betp, inverse_pignistic
from tests.helpers import ABC, assert_mass, assert_probabilities, every_number, plain, tolerance

scores = st.lists(st.integers(0, 4), min_size=1, max_size=5).filter(any)


def cuts(values, weigh=lambda size: 1):
    """Each level's drop to the next, on the labels that reach it."""
    levels = sorted({0, *values})
    sets = [frozenset(i for i, v in enumerate(values) if v >= level) for level in levels[1:]]
    drops = {s: Fraction(levels[i + 1] - levels[i]) * weigh(len(s)) for i, s in enumerate(sets)}
    return {s: drop / sum(drops.values()) for s, drop in drops.items()}


@every_number
@given(values=scores)
def test_nested_masses(number, values):
    frame, rel = range(len(values)), tolerance(number)
    over = lambda total: [number(Fraction(v, total)) for v in values]  # noqa: E731
    assert_mass(Mass.from_likelihoods(over(7), frame), cuts(values), rel)
    assert_mass(Mass.from_possibility(over(max(values)), frame), cuts(values), rel)
    mass = inverse_pignistic(over(sum(values)), frame)
    assert_mass(mass, cuts(values, lambda size: size), rel)
    assert_probabilities(betp(mass), dict(enumerate(over(sum(values)))), rel)


@every_number
@given(counts=scores, prior=st.integers(0, 2))
def test_counts(number, counts, prior):
    total, whole = sum(counts) + prior, frozenset(range(len(counts)))
    expected = {frozenset([i]): Fraction(count, total) for i, count in enumerate(counts)}
    expected[whole] = expected.get(whole, 0) + Fraction(prior, total)
    mass = Mass.from_counts(counts, range(len(counts)), number(prior))
    assert_mass(mass, {s: v for s, v in expected.items() if v}, tolerance(number))


@pytest.mark.parametrize(
    "make",
    [
        Mass.from_counts,
        Mass.from_likelihoods,
        lambda rows, frame: Mass.from_possibility(rows / rows.max(-1, keepdims=True), frame),
        lambda rows, frame: inverse_pignistic(rows / rows.sum(-1, keepdims=True), frame),
    ],
)
@pytest.mark.parametrize("n", [1, 4, 100, 2000])
def test_a_batch_equals_its_elements(make, n):
    rows = np.random.default_rng(n).integers(1, 4, (2, 1, n))
    batch = make(rows, range(n))
    assert all(batch.at[i, 0].isclose(make(rows[i, 0], range(n))) for i in range(2))
    assert make(rows[:0], range(n)).shape == (0, 1)


def test_likelihoods_whose_ratio_is_past_the_float_range():
    for values in ([1e200, 1e-200, 0.0], [1.0, Fraction(1, 10**400), Fraction(1, 10**500)]):
        expected = cuts(list(map(Fraction, values)))
        assert_mass(Mass.from_likelihoods(values, range(3)), expected)


def test_a_prediction_reads_its_column():
    matrix = [[8, 1, 0], [2, 5, 0], [0, 3, 0]]
    batch = Mass.from_confusion(matrix, ["b", "c", "a"], ABC, Fraction(1))
    for i, column in enumerate([[1, 5, 3], [0, 0, 0], [8, 2, 0]]):
        assert plain(batch.at[i]) == plain(Mass.from_counts(column, ABC, Fraction(1)))
    assert Mass.from_confusion(matrix, "b", ABC)["b"] == 0.5
    assert Mass.from_confusion(matrix, [], ABC).shape == (0,)


def test_pandas_labels_are_never_taken_for_positions():
    pandas = pytest.importorskip("pandas")
    seen = pandas.Series(["c", "c", "a"]).value_counts()
    assert Mass.from_counts(seen, ABC) == Mass.from_counts([1, 0, 2], ABC)
    assert Mass.from_counts(pandas.Series([1, 0, 2]), [1, 2, 3])[3] == 0.5
    matrix = pandas.DataFrame([[1, 2], [3, 4]], ["b", "a"], ["a", "b"])
    assert Mass.from_confusion(matrix, "a", ["a", "b"])["a"] == 0.6
    for index in (["b", "A"], ["a", "a"]):
        with pytest.raises(FrameError):
            Mass.from_counts(pandas.Series([1, 2], index), ["a", "b"])
        with pytest.raises(FrameError):
            Mass.from_confusion(matrix.set_axis(index), "a", ["a", "b"])


def test_symbols():
    s = sympy.Symbol("s")
    assert Mass.from_counts([1, 2, 0], ABC, s)[...] == s / (s + 3)
    with pytest.raises(BeliefError, match="symbols"):
        Mass.from_likelihoods([s, 1, 2], ABC)


@pytest.mark.parametrize(
    ("make", "arguments"),
    [
        (Mass.from_counts, ([1, -1, 0], ABC)),
        (Mass.from_counts, ([0, 0, 0], ABC, 0)),
        (Mass.from_counts, (np.ones((2, 3)), ABC, [1, 2, 3])),
        (Mass.from_confusion, (np.diag([1, 1, -1]), "a", ABC)),
        (Mass.from_confusion, (np.eye(2), "a", ABC)),
        (Mass.from_confusion, (np.eye(3), "z", ABC)),
        (Mass.from_possibility, ([0.9, 0.5, 0], ABC)),
        (Mass.from_possibility, ([1.1, 1, 0], ABC)),
        (Mass.from_likelihoods, ([0, 0, 0], ABC)),
        (Mass.from_likelihoods, ([1, np.nan, 0], ABC)),
        (Mass.from_likelihoods, ({"a": 1}, ABC)),
        (inverse_pignistic, ([0.5, 0.4, 0], ABC)),
        (inverse_pignistic, ([0.5, 0.5],)),
    ],
)
def test_refuses(make, arguments):
    with pytest.raises(BeliefError):
        make(*arguments)
