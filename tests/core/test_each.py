"""A label for each member of a batch is asked about with `each`, and is never taken for a set."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from belieflib import (
    FrameError,
    Implicability,
    Mass,
    UsageError,
    betp,
    each,
    fagin_halpern,
    random_mass,
)

PETS = ["cat", "dog"]
QUERIES = {
    "m": lambda m, x: m[x],
    "bel": lambda m, x: m.bel(x),
    "pl": lambda m, x: m.pl(x),
    "commonality": lambda m, x: m.commonality(x),
    "implicability": lambda m, x: Implicability(m)[x],
    "betp": lambda m, x: betp(m)[x],
}
each_query = pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)


@each_query
@pytest.mark.parametrize("frame", [list("abcd"), [9, 7, 5, 3], list(range(70))])
def test_each_element_answers_for_its_own_label(query, frame):
    m = random_mass(frame, 10, kind="subnormal", shape=(3, 5), rng=0)
    truth = np.random.default_rng(1).choice(frame, m.shape)
    expected = [[query(m.at[i, j], truth[i, j]) for j in range(5)] for i in range(3)]
    for labels in truth, truth.tolist(), truth.astype(object):
        assert query(m, each(labels)) == pytest.approx(np.array(expected), rel=1e-12)


@each_query
def test_a_single_exact_mass_answers_for_every_label(query):
    m = Mass.simple("cat", Fraction(1, 3), PETS)
    labels = ["dog", "cat", "dog"]
    assert query(m, each(labels)).tolist() == [query(m, label) for label in labels]
    assert query(m, each("dog")) == query(m, "dog")


@each_query
def test_an_empty_batch_gives_an_empty_answer(query):
    assert query(Mass.from_probabilities(np.empty((0, 2)), PETS), each([])).shape == (0,)


@each_query
@pytest.mark.parametrize("container", [np.array, list, tuple, pd.Series, pl.Series])
def test_bare_labels_point_to_each(query, container):
    m = Mass.from_votes(["cat", "dog", "dog"], 0.5, PETS)
    with pytest.raises(UsageError, match=r"each\(labels\)"):
        query(m, container(["cat", "dog", "cat"]))


def test_distinct_labels_are_a_question_only_if_there_is_one_for_each_element():
    pair, three = Mass.from_votes(PETS, 0.5, PETS), Mass.from_votes(["cat"] * 3, 0.5, PETS)
    for labels in PETS, np.array(PETS):
        assert three.bel(labels).tolist() == [1, 1, 1]
        with pytest.raises(UsageError, match=r"set\(labels\)"):
            pair.bel(labels)
    assert pair.bel(set(PETS)).tolist() == pair.bel(tuple(PETS)).tolist() == [1, 1]


def test_other_calls_take_no_label_for_each_element():
    m, labels = Mass.from_votes(PETS, 0.5, PETS), np.array(PETS)
    for call in m.condition, lambda x: fagin_halpern(m, x), lambda x: Mass.simple(x, [1, 1], PETS):
        for given in labels, each(labels):
            with pytest.raises(UsageError, match="from_votes"):
                call(given)


def test_wrong_labels_are_named():
    m = Mass.from_votes(PETS, 0.5, PETS)
    for labels in [["cat"], ["dog"]], ["cat", "dog", "cat"]:
        with pytest.raises(UsageError, match=r"each\(labels\)"):
            m.pl(labels)
    with pytest.raises(FrameError, match="'eel'"):
        m.pl(each(np.array(["cat", "eel"])))
    with pytest.raises(UsageError, match=r"shape \(2, 1\)"):
        m.pl(each([["cat"], ["dog"]]))


@pytest.mark.parametrize("container", [np.array, list, tuple, pd.Series])
def test_flags_are_not_the_labels_0_and_1(container):
    with pytest.raises(FrameError, match="True and False"):
        Mass.vacuous([0, 1, 2]).condition(container([True, False, True]))


def test_booleans_may_be_labels():
    assert Mass.simple([True], 0.5, [False, True]).pl([False]) == 0.5
