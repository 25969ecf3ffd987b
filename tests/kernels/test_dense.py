"""Products through full tables keep exactly the true focal sets, each with its digits."""

from fractions import Fraction

import numpy as np
import pytest

from belieflib import Mass, TotalConflictError, conjunctive, dempster, disjunctive
from belieflib.kernels import limits
from belieflib.kernels.dense import product as dense
from belieflib.kernels.dense.transforms import moebius, zeta
from tests import oracle
from tests.helpers import PROMISED
from tests.kernels.cases import Case, assert_rules, each_number, random_sets


@each_number
@pytest.mark.parametrize("extra", [0, 1])
def test_a_batch_by_pairs_and_by_tables(rng, spy, extra, number):
    counts = limits.DENSE_PAIRS_PER_SET + extra, 32
    cases = [Case(rng, 5, random_sets(rng, 5, k), number, 3) for k in counts]
    calls = spy(dense, "multiply_tables")
    assert_rules(cases, rel=PROMISED)
    assert bool(calls) == bool(extra)


@pytest.mark.parametrize(
    ("extra", "number"), [(0, "float"), (1, "float"), (1, "tiny"), (1, "fraction")]
)
def test_a_single_mass_by_pairs_and_by_tables(rng, spy, extra, number):
    counts = 128, 2 * limits.DENSE_PAIRS_PER_SET + extra
    cases = [Case(rng, 8, random_sets(rng, 8, count), number) for count in counts]
    calls = spy(dense, "multiply_tables")
    assert_rules(cases, [dempster], PROMISED)
    assert bool(calls) == bool(extra)


@pytest.fixture
def always_tables(monkeypatch):
    for name in ("FEW_PAIRS", "DENSE_PAIRS_PER_SET"):
        monkeypatch.setattr(limits, name, 0)


@pytest.mark.parametrize("number", ["float", "tiny"])
@pytest.mark.parametrize("width", [None, 2])
@pytest.mark.parametrize("n", [1, 4, 5, 8, 9, 13])
def test_tables_that_are_nearly_empty_gain_no_phantoms(rng, always_tables, n, width, number):
    cases = [Case(rng, n, random_sets(rng, n, min(2**n, 6)), number, width) for _ in range(2)]
    assert_rules(cases, rel=PROMISED)


@each_number
@pytest.mark.parametrize("width", [None, 2])
@pytest.mark.parametrize("leaf", [0, 2, 10])
def test_splitting_in_branches_and_side_by_side(
    rng, monkeypatch, always_tables, leaf, width, number
):
    monkeypatch.setattr(dense, "_LEAF_LABELS", leaf)
    cases = [Case(rng, 5, random_sets(rng, 5, 24), number, width) for _ in range(2)]
    assert_rules(cases, [conjunctive, disjunctive], PROMISED)


def by_pairs(a, b, meet):
    """Sums of non-negative floats lose nothing, so this is an oracle for tables too large."""
    masks = np.arange(len(a))
    return sum(np.bincount(meet(mask, masks), a[mask] * b, len(a)) for mask in np.flatnonzero(a))


@pytest.mark.parametrize("n", [10, 11, 12])
@pytest.mark.parametrize("shape", ["even", "spread", "vague", "half empty"])
def test_large_tables(rng, n, shape):
    tables = rng.random((2, 2**n))
    if shape == "spread":
        tables *= 10.0 ** rng.integers(-40, 1, tables.shape)
    elif shape == "vague":
        tables[:, -1] = 1e14
    elif shape == "half empty":
        tables[0, 1::2] = tables[1, : 2 ** (n - 1)] = 0
    tables /= tables.sum(1, keepdims=True)
    masses = [Mass.from_dense(table, range(n)) for table in tables]
    for rule, meet in [(conjunctive, np.bitwise_and), (disjunctive, np.bitwise_or)]:
        expected = by_pairs(*tables, meet)
        np.testing.assert_allclose(rule(*masses).to_dense(), expected, rtol=1e-9, atol=0)


@pytest.mark.parametrize("agreement", [1e-8, 1e-20, 1e-200, 0])
def test_tables_in_nearly_total_conflict(rng, spy, agreement):
    n, half = 12, 6
    tables = np.zeros((2, 2, 2**n))
    # One source speaks of the low labels, the other of the high ones, and both barely of a few.
    tables[0, :, : 2**half], tables[1, :, :: 2**half] = rng.random((2, 2, 2**half))
    tables /= tables.sum(-1, keepdims=True)
    if agreement:
        tables[0, :, 2**half :] = agreement * rng.random((2, 2**n - 2**half)) / 2**n
        tables /= tables.sum(-1, keepdims=True)
    masses = [Mass.from_dense(table, range(n)) for table in tables]
    if not agreement:
        with pytest.raises(TotalConflictError):
            dempster(*masses)
        return
    calls = spy(dense, "multiply_tables")
    actual = dempster(*masses).to_dense()[1]
    expected = by_pairs(tables[1, 1], tables[0, 1], np.bitwise_and)
    expected[0] = 0
    np.testing.assert_allclose(actual, expected / expected.sum(), rtol=1e-9, atol=0)
    assert calls


def test_total_conflict_between_tables_is_not_hidden_by_rounding(rng, always_tables):
    low = Case(rng, 6, oracle.powerset(range(3)))
    high = Case(rng, 6, oracle.powerset(range(3, 6)))
    assert dict(conjunctive(low.mass, high.mass).items()) == {frozenset(): pytest.approx(1)}
    with pytest.raises(TotalConflictError):
        dempster(low.mass, high.mass)


def test_fractions_stay_exact_after_total_conflict_inside_a_chain():
    def even(masks):
        return Mass.stack([Mass.from_bitmasks(dict.fromkeys(masks, Fraction(1, 16)), range(8))])

    everything = Mass.from_dense([[Fraction(1, 256)] * 256], range(8))
    chain = [everything, even(range(16)), even(range(0, 256, 16)), everything]
    [(subset, value)] = dempster(*chain, on_total_conflict="vacuous").at[0].items()
    assert (len(subset), value, type(value)) == (8, 1, Fraction)


@pytest.mark.parametrize("supersets", [False, True])
@pytest.mark.parametrize("n", [12, 13, 18])
def test_transforms_of_one_long_column_count_the_right_sets(rng, n, supersets):
    masks, table = np.arange(2**n), rng.integers(100, size=(2**n, 1)).astype(float)
    sums = zeta(table, supersets=supersets)
    for mask in [0, 2**n - 1, *rng.integers(2**n, size=30)]:
        assert sums[mask] == table[masks & mask == (mask if supersets else masks)].sum()
    assert np.array_equal(moebius(sums, supersets=supersets), table)
    assert np.array_equal(zeta(table, supersets=supersets, overwrite=True), sums)
