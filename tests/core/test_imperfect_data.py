"""Data with gaps, rounded sums, and results that rounding pushes past 1."""

import io
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from belieflib import (
    FrameError,
    Mass,
    MassError,
    Probabilities,
    UsageError,
    betp,
    combine,
    conflict,
    conjunctive,
    generalized_bayes,
    generalized_bayes_betp,
    generalized_bayes_pl,
    is_vacuous,
)

GAPS = [
    (np.array([2, 0, 1], np.uint8), 0),
    (np.array([2, -9999, 1]), -9999),
    ([2, None, 1], None),
    (np.array([2, np.nan, 1]), np.nan),
    (np.float32([2, -3.4e38, 1]), -3.4e38),
    (pd.Series([2, None, 1], dtype="Int64"), None),
    (pd.Series([2, pd.NA, 1], dtype=object), np.nan),
    (np.ma.masked_equal([2, 255, 1], 255), None),
]


@pytest.mark.parametrize(("labels", "nodata"), GAPS)
def test_a_member_without_data_is_vacuous(labels, nodata):
    votes = Mass.from_votes(labels, [0.75, np.nan, 0.5], [1, 2], nodata=nodata)
    assert votes[...].tolist() == [0.25, 1, 0.5]
    assert betp(votes).best_label(undecided=-1).tolist() == [2, -1, 1]
    mapped = Mass.from_confusion([[3, 1], [1, 3]], labels, [1, 2], prior=0, nodata=nodata)
    assert mapped[2].tolist() == [0.75, 0, 0.25]
    assert is_vacuous(mapped).tolist() == [False, True, False]
    with pytest.raises((FrameError, UsageError), match="nodata="):
        Mass.from_votes(labels, 0.5, [1, 2])


def test_there_may_be_no_data_at_all():
    assert Mass.from_votes("", 0.5, ["a", "b"], nodata="") == Mass.vacuous(["a", "b"])
    assert Mass.from_confusion(np.eye(2), 0, [1, 2], nodata=0) == Mass.vacuous([1, 2])
    assert is_vacuous(Mass.from_votes(np.zeros((2, 2), int), 0.5, [1, 2], nodata=0)).all()


def test_gaps_leave_fractions_exact():
    third = Fraction(1, 3)
    assert Mass.from_votes([1, 0], third, [1, 2], nodata=0)[1].tolist() == [third, 0]


def test_a_missing_vote_needs_no_confidence():
    assert Mass.from_votes([1, None], [0.5, None], [1, 2], nodata=None)[1].tolist() == [0.5, 0]


def test_nodata_excuses_nothing_else():
    with pytest.raises(FrameError, match="3 is not a label"):
        Mass.from_votes(np.array([0, 3]), 0.5, [1, 2], nodata=0)
    with pytest.raises(FrameError, match="also a label"):
        Mass.from_votes([0, 1], 0.5, [0, 1], nodata=0)
    with pytest.raises(MassError, match="confidence"):
        Mass.from_votes([0, 1], [0.5, np.nan], [1, 2], nodata=0)


def test_softmax_output_is_accepted_after_losing_its_dtype():
    scores = np.random.default_rng(0).random((200, 3), np.float32)
    scores /= scores.sum(1, keepdims=True)
    trees = ["oak", "elm", "ash"]
    saved = pd.read_csv(io.StringIO(pd.DataFrame(scores, columns=trees).to_csv(index=False)))
    for given in saved, scores.tolist():
        assert Mass.from_probabilities(given, trees).singletons() == pytest.approx(scores, 1e-6)


@pytest.mark.parametrize(
    "build",
    [
        lambda x: Mass.from_probabilities([x, x, x], list("abc")),
        lambda x: Mass.from_arrays(["a", "b", ...], [x, x, x], list("ab")),
        lambda x: Mass.from_dense([0, x, x, x], list("ab")),
    ],
)
def test_arrays_may_miss_1_by_a_thousandth(build):
    assert build(0.333)["a"] == pytest.approx(1 / 3, rel=1e-15)
    for wrong in 0.3329, 0.3337, Fraction(333, 1000):
        with pytest.raises(MassError, match="sums to"):
            build(wrong)


def test_other_input_must_still_sum_to_1():
    for build in Mass, Probabilities:
        with pytest.raises(MassError, match="sums to"):
            build({"a": 0.5, "b": 0.49999999}, ["a", "b"])


def test_likelihoods_that_are_all_0_can_say_nothing():
    rows, frame, ask = [[0, 0], [1, 0.25]], ["a", "b"], {"on_total_conflict": "vacuous"}
    for build in Mass.from_likelihoods, generalized_bayes:
        assert build(rows, frame, **ask)[...].tolist() == [1, 0.25]
        assert build([Fraction(0)] * 2, frame, **ask) == Mass.vacuous(frame)
        with pytest.raises(ValueError, match="on_total_conflict='vacuous'"):
            build(rows, frame)
        with pytest.raises(UsageError, match="'raise' or 'vacuous'"):
            build(rows, frame, on_total_conflict="ignore")
    assert generalized_bayes_pl(rows, frame, **ask).tolist() == [[1, 1], [1, 0.25]]
    assert generalized_bayes_betp(rows, frame, **ask)["a"].tolist() == [0.5, 0.875]


@pytest.mark.parametrize("shape", [(), (20,)])
def test_no_mass_reads_as_more_than_1(shape):
    for seed in range(10):
        rows = np.random.default_rng(seed).dirichlet([0.2] * 3, (40, *shape)) + 1e-200
        sources = Mass.from_probabilities(rows, range(3), 1 - 1e-9 * (seed % 2)).unstack()
        assert np.max(conflict(*sources)) <= 1
        for m in conjunctive(*sources), conjunctive(*sources).normalize(), combine(sources):
            assert max(np.max(m[subset]) for subset in m.focal_sets) <= 1
            assert max(np.max(np.asarray(value, float)) for _, value in m.items()) <= 1
            assert max(m.to_dense().max(), m.to_pandas().to_numpy().max()) <= 1


def test_a_numpy_number_and_a_tuple_may_share_a_frame():
    labels = [np.int64(7), (0, 5)]
    assert Mass.vacuous(labels) & Mass.vacuous(labels[::-1]) == Mass.vacuous(labels)
    labels = [np.int64(7), (7,)]
    assert (Mass.vacuous(labels) & Mass({7: 1}, labels[::-1]))[7] == 1
