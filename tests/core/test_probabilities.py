import contextlib
import pickle
from fractions import Fraction

import numpy as np
import pytest

from belieflib import BeliefError, FrameError, Mass, MassError, Probabilities
from tests.helpers import ABC

P = Probabilities([0.5, 0.125, 0.375], ABC)


def test_gives_the_probability_of_any_set():
    assert [P["b"], P[{"a", "c"}], P["a", "b"], P[...], P[()]] == [0.125, 0.875, 0.625, 1, 0]
    assert list(P.items()) == [("a", 0.5), ("b", 0.125), ("c", 0.375)]


def test_an_integer_is_a_label():
    assert Probabilities([0.25, 0.75], [1, 0])[0] == 0.75


def test_the_array_follows_the_frame_or_the_order_asked_for():
    assert np.asarray(P).tolist() == [0.5, 0.125, 0.375]
    assert P.to_array(["c", "a", "b"]).tolist() == [0.375, 0.5, 0.125]
    with pytest.raises(FrameError):
        P.to_array(["a", "b", "zebra"])


def test_is_a_value():
    assert Probabilities({"c": 0.375, "a": 0.5, "b": 0.125}, ["b", "c", "a"]) == P
    assert Probabilities([0.5, 0.125, 0.375], ["b", "c", "a"]) != P
    assert pickle.loads(pickle.dumps(P)) == P


def test_shares_nothing_writable():
    rows = np.array([[0.5, 0.5, 0.0]])
    probabilities = Probabilities(rows, ABC)
    for array in [rows, np.asarray(probabilities), np.array(probabilities), probabilities["a"]]:
        with contextlib.suppress(ValueError):
            array[...] = 7
    assert np.asarray(probabilities).tolist() == [[0.5, 0.5, 0.0]]


@pytest.mark.parametrize(
    "values",
    [[0.5, 0.5], [0.5, 0.5, 0.5], [1.5, -0.5, 0], [np.nan, 0.5, 0.5], {"z": 1}, {("a", "b"): 1}],
    ids=str,
)
def test_refuses(values):
    with pytest.raises(BeliefError):
        Probabilities(values, ABC)


@pytest.mark.parametrize(
    ("gap", "best"),
    [
        (0.0, {"a", "b"}),
        (1e-14, {"a", "b"}),
        (1e-11, {"a"}),
        (Fraction(0), {"a", "b"}),
        (Fraction(1, 10**30), {"a"}),
    ],
)
def test_floats_within_a_relative_trillionth_are_tied(gap, best):
    values = [Fraction(2, 5) + gap, Fraction(2, 5) - gap, Fraction(1, 5)]
    assert Probabilities(values, ABC).decide() == best
    assert list(Probabilities([values], ABC).decide()) == [best]


def test_a_batch_decides_row_by_row():
    batch = Probabilities([[[0.5, 0.5, 0], [0.25, 0.25, 0.5]]], ABC)
    assert batch.shape == batch.decide().shape == (1, 2)
    assert batch.is_best().tolist() == [[[True, True, False], [False, False, True]]]
    assert batch.decide().tolist() == [[{"a", "b"}, {"c"}]]


def test_a_mapping_with_no_known_label_names_the_stranger():
    with pytest.raises(FrameError, match="'x' is not a label"):
        Probabilities({"x": 1.0}, ABC)


def test_a_short_series_with_the_default_index_is_not_read_by_label():
    pd = pytest.importorskip("pandas")
    with pytest.raises(MassError, match="3 entries"):
        Probabilities(pd.Series([0.5, 0.5]), range(3))


def test_probabilities_on_other_labels_are_unequal():
    assert Probabilities([0.5, 0.5], ["a", "b"]) != Probabilities([0.5, 0.5], ["a", "c"])


@pytest.mark.parametrize("n", [2, 1000])
@pytest.mark.parametrize(("gap", "winners"), [(0.7e-12, 2), (1.4e-12, 1)])
def test_a_tie_is_relative_to_the_best(n, gap, winners):
    weights = np.array([2, 2 * (1 - gap), *[1] * (n - 2)])
    assert len(Probabilities(weights / weights.sum(), range(n)).decide()) == winners


def test_the_items_of_a_batch_are_arrays():
    items = dict(Probabilities([[0.25, 0.75], [0.5, 0.5]], ["a", "b"]).items())
    assert (items["b"].shape, items["b"].tolist()) == ((2,), [0.75, 0.5])


def test_a_mass_is_not_taken_for_probabilities():
    with pytest.raises(BeliefError, match="a mass is not an array"):
        Probabilities(Mass.vacuous(ABC), ABC)


def test_the_table_has_every_label():
    table = Probabilities(np.full(128, 2**-7), range(128)).table()
    assert table.rows == [(str(label), 2**-7) for label in range(128)]


@pytest.mark.parametrize("n", [1, 255, 256, 257])
def test_the_best_of_many_labels(n):
    p = Probabilities(np.vstack([np.eye(n), np.full(n, 1 / n)]), range(n))
    assert p.best_label().tolist() == [*range(n), 0]
    assert p.best_label(undecided=-1).tolist() == [*range(n), -1 if n > 1 else 0]
