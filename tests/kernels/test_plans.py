"""Wide batches are multiplied in runs of rows, and few sets are folded into a full table."""

import functools
import operator

import pytest

from belieflib import Mass, TotalConflictError, conjunctive, dempster
from belieflib.kernels import limits
from belieflib.kernels.dense import product as dense
from belieflib.kernels.wide import Wide
from tests import oracle
from tests.helpers import assert_mass
from tests.kernels.cases import Case, around, assert_rules, each_number, random_sets


@pytest.mark.parametrize("n", [2, 4, 5, 6, 9])  # from 6, the clashes go through a matrix
@pytest.mark.parametrize("extra", [[], [[0, 1]], [(), [1, 2]]])
def test_singletons_in_runs(rng, n, extra):
    sets = dict.fromkeys(map(frozenset, [*([x] for x in range(n)), *extra, range(n)]))
    sets = [subset for subset in sets if subset <= set(range(n))]
    assert_rules([Case(rng, n, sets, width=limits.LARGE_BATCH) for _ in range(3)])


@pytest.mark.parametrize("seed", range(8))
def test_sorted_sets_whose_runs_overlap(rng, seed):
    def case():
        sets = sorted(random_sets(rng, 4, 9), key=lambda subset: sum(1 << x for x in subset))
        return Case(rng, 4, sets, width=limits.LARGE_BATCH)

    assert_rules([case(), case()])


@each_number
@pytest.mark.parametrize(("n", "count"), [(5, 20), (6, 5), (6, 9), (6, 20)])
def test_many_small_sources_in_a_table(rng, spy, n, count, number):
    calls = spy(dense, "fold")
    if number in ("tiny", "wide"):
        count = min(count, 9)
    sets = [subset for subset in random_sets(rng, n, 2**n) if 1 < len(subset) < n][:count]
    assert_rules([Case(rng, n, [subset, frozenset(range(n))], number) for subset in sets])
    if number == "float":
        assert bool(calls) == (n == 6 and count > 5)


@pytest.mark.parametrize("count", around(limits.FOLDED_SETS))
@pytest.mark.parametrize("crowd", [63, 64, 200])
def test_a_crowded_mass_meets_a_small_one(rng, spy, crowd, count):
    calls = spy(dense, "fold")
    assert_rules([Case(rng, 8, random_sets(rng, 8, size)) for size in (crowd, count)])
    assert bool(calls) == (crowd >= 64 and count <= limits.FOLDED_SETS)


@pytest.mark.parametrize("position", [0, 7, 8, 11])
def test_total_conflict_outlasts_a_table(position):
    frame = range(6)
    sources = [Mass.simple({i % 6, i // 6 + 2, 5}, 0.5, frame) for i in range(12)]
    sources[position:position] = [Mass({x: 1.0}, frame) for x in (0, 1)]
    with pytest.raises(TotalConflictError):
        dempster(*sources)
    assert conjunctive(*sources) == Mass({(): 1.0}, frame)


def test_a_table_that_would_underflow_goes_on_in_wide_numbers(rng):
    sets = [[subset, frozenset(range(6))] for subset in random_sets(rng, 6, 12, 0.4)]
    cases = [Case(rng, 6, list(dict.fromkeys(pair)), "tiny") for pair in sets]
    expected = oracle.dempster([case.variants[0] for case in cases])
    assert_mass(functools.reduce(operator.and_, (case.mass for case in cases)), expected)


def test_ordinary_floats_need_no_second_try_in_wide_numbers(rng, monkeypatch):
    """That try would give the right answer, and so hide a fault in the first."""
    sets = [*(frozenset([x]) for x in range(9)), frozenset(range(9))]
    cases = [Case(rng, 9, sets, width=limits.LARGE_BATCH) for _ in range(2)]
    monkeypatch.delattr(Wide, "of")
    assert_rules(cases)
