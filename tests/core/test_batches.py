"""A batch equals its members one by one."""

import contextlib
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from belieflib import (
    Bel,
    BeliefError,
    Commonality,
    Frame,
    Mass,
    Pl,
    UsageError,
    betp,
    combine,
    conflict,
    get_rule,
    get_transform,
    list_rules,
    list_transforms,
    pic,
)
from belieflib.testing import batches, masses, subsets
from tests.entries import required_options
from tests.helpers import ABC, assert_mass, assert_values, float_and_fraction, members, tolerance

IN_EVERY_DOMAIN = Mass({(): 0.25, "b": 0.25, ...: 0.5}, ABC)
QUERIES = [
    lambda m, s: m[s],
    lambda m, s: m.bel(s),
    lambda m, s: m.pl(s),
    lambda m, s: m.commonality(s),
    lambda m, s: m.singletons(),
    lambda m, s: m.contour(),
    lambda m, s: m.to_dense(),
    lambda m, s: Bel(m).to_dense(),
    lambda m, s: Pl(m).to_dense(),
    lambda m, s: Commonality(m).to_dense(),
    lambda m, s: conflict(m, m),
    lambda m, s: betp(m)[s],
]
OPERATIONS = [
    lambda m, s: m.normalize(),
    lambda m, s: m.discount(reliability=Fraction(1, 3)),
    lambda m, s: m.condition(s, on_total_conflict="vacuous"),
    lambda m, s: m.transfer(s, to=...),
    lambda m, s: m.map_sets(lambda focal: focal | s),
    lambda m, s: pickle.loads(pickle.dumps(m)),
]


@float_and_fraction
@given(data=st.data())
def test_queries_and_operations_work_member_by_member(number, data):
    batch = data.draw(batches(number=number, decades=20))
    subset, rel = data.draw(subsets(batch.frame)), tolerance(number)
    for query in QUERIES:
        answers = query(batch, subset)
        assert answers.shape[: len(batch.shape)] == batch.shape
        for index, member in members(batch):
            assert_values(np.ravel(answers[index]), np.ravel(query(member, subset)), rel)
    for operation in OPERATIONS:
        results = operation(batch, subset)
        for index, member in members(batch):
            assert_mass(results.at[index], operation(member, subset), rel)


@pytest.mark.parametrize("shape", [(0,), (2, 0), (0, 3)])
def test_an_empty_batch_stays_empty(shape):
    batch = Mass.from_arrays(["a", ...], np.empty((*shape, 2)), ABC)
    subset = ABC.subset("a")
    assert {query(batch, subset).shape[: len(shape)] for query in QUERIES} == {shape}
    assert {operation(batch, subset).shape for operation in OPERATIONS} == {shape}
    for rule in map(get_rule, list_rules()):
        for sources in ([batch, IN_EVERY_DOMAIN], [IN_EVERY_DOMAIN, batch, batch]):
            assert combine(sources, rule, **required_options(rule)).shape == shape
    for name in list_transforms():
        probabilities = get_transform(name)(batch)
        assert np.asarray(probabilities).shape == (*shape, 3)
        assert pic(probabilities).shape == probabilities.decide().shape == shape
    assert str(shape) in repr(batch)
    for other in [
        Mass.from_dense(np.empty((*shape, 8)), ABC),
        Mass.from_probabilities(np.empty((*shape, 3)), ABC),
        Mass.from_dirichlet(np.empty((*shape, 3)), ABC),
        Mass.from_votes(np.empty(shape, str), np.empty(shape), ABC),
    ]:
        assert other == batch
        assert np.asarray(betp(other & other)).shape == (*shape, 3)


@pytest.mark.parametrize("size", [2, 9])
@pytest.mark.parametrize(
    "index",
    [
        1,
        -1,
        (1, 2),
        (1, 2, 3),
        np.s_[:, 0],
        np.s_[::-1, 1:],
        np.s_[..., 1],
        np.s_[None],
        np.s_[..., None],
        np.s_[:0],
        np.s_[[1, 0, 1]],
        np.s_[:, [2, 0]],
        np.s_[[0, 1], :, [3, 2]],
        np.s_[0, :, [3, 2]],
        np.array([False, True]),
        np.arange(6).reshape(2, 3) % 2 == 0,
    ],
    ids=str,
)
def test_at_indexes_as_numpy_does(index, size):
    table = np.random.default_rng(0).dirichlet(np.ones(2**size), (2, 3, 4))
    batch = Mass.from_dense(table, range(size))
    rows = np.arange(24).reshape(2, 3, 4)[index]
    assert batch.at[index].shape == rows.shape
    np.testing.assert_allclose(batch.at[index].to_dense(), table.reshape(24, -1)[rows], rtol=1e-14)
    probabilities = np.asarray(betp(batch)).reshape(24, -1)
    np.testing.assert_array_equal(np.asarray(betp(batch).at[index]), probabilities[rows])


@pytest.mark.parametrize("index", [2, (0, 0)])
def test_at_refuses_an_index_outside_the_batch(index):
    with pytest.raises((IndexError, BeliefError)):
        Mass.simple("a", np.array([0.25, 0.5]), ABC).at[index]


@float_and_fraction
@given(data=st.data())
def test_stack_and_unstack_undo_each_other(number, data):
    singles = data.draw(st.lists(masses(ABC, number=number), min_size=1, max_size=4))
    singles[-1] = singles[-1].reorder(["c", "a", "b"])
    batch = Mass.stack(singles)
    assert batch.shape == (len(singles),)
    assert batch.unstack() == singles
    assert Mass.stack([batch, batch]).unstack(axis=-1) == [Mass.stack([m, m]) for m in singles]


def test_an_array_of_reliabilities_makes_a_batch():
    for frame in [Frame(range(2)), Frame(range(9))]:
        mass = Mass.from_dense(np.full(2 ** len(frame), 0.5 ** len(frame)), frame)
        batch = mass.discount(reliability=np.array([0, 0.5, 1]))
        assert batch.unstack() == [mass.discount(reliability=r) for r in (0, 0.5, 1)]


def test_a_column_of_zeros_is_no_focal_set():
    batch = Mass.from_arrays(["a", "b", "c"], [[1, 0, 0], [0.5, 0.5, 0]], ABC)
    assert list(batch.focal_sets) == [{"a"}, {"b"}]
    assert list(batch.at[0].focal_sets) == [{"a"}]
    assert batch == Mass.from_arrays(["b", "a"], [[0, 1], [0.5, 0.5]], ABC)


@pytest.mark.parametrize("shape", [(), (2,)])
@pytest.mark.parametrize("size", [1, 2, 9])
@pytest.mark.parametrize("pickled", [False, True])
def test_nothing_returned_can_change_the_mass(shape, size, pickled):
    table = np.full((*shape, 2**size), 0.5**size)
    mass = Mass.from_dense(table, range(size))
    mass = pickle.loads(pickle.dumps(mass)) if pickled else mass
    returned = [query(mass, subset) for query in QUERIES for subset in (0, ...)]
    for array in [*returned, *(value for _, value in mass.items())]:
        if isinstance(array, np.ndarray):
            with contextlib.suppress(ValueError):
                array[...] = 7
    assert (mass.to_dense() == table).all()


@pytest.mark.parametrize(("member", "size"), [(1, 300), (255, 300), (256, 257), (299, 300)])
def test_a_set_that_one_member_alone_uses_is_kept(member, size):
    support = np.zeros(size)
    support[member] = 0.5
    assert np.array_equal(Mass({"a": support, ...: 1 - support}, ABC)["a"], support)


@pytest.mark.parametrize("axis", [0.5, "0", None])
def test_an_axis_is_a_whole_number(axis):
    with pytest.raises(UsageError, match="no axis"):
        Mass.simple("a", [0.25, 0.5], ABC).unstack(axis)


def test_batches_that_agree_on_one_set_are_not_equal():
    first, second = (Mass({label: [0.5, 0.5], ...: 0.5}, ABC) for label in "ab")
    assert first != second


def test_equal_values_on_other_sets_or_labels_are_another_batch():
    values = [[0.25, 0.75], [0.5, 0.5]]
    batch = Mass.from_arrays(["a", ...], values, ["a", "b"])
    assert batch == Mass.from_arrays(["a", ...], values, ["a", "b"])
    assert batch == Mass.from_arrays(["a", ...], values, ["b", "a"])
    assert batch != Mass.from_arrays(["b", ...], values, ["a", "b"])
    assert batch != Mass.from_arrays(["b", ...], values, ["b", "a"])
    assert batch != batch.at[::-1]
