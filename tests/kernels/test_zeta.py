"""Full tables of Bel, Pl and commonality, and the way back from them."""

import numpy as np
import pytest

from belieflib import Bel, Commonality, Pl
from tests import oracle
from tests.helpers import PROMISED, assert_mass, build, random_mass
from tests.kernels.cases import Case, assert_numbers, each_number, precision, random_sets

VIEWS = {Bel: oracle.bel, Pl: oracle.pl, Commonality: oracle.commonality}


def check_tables(case):
    sets = oracle.powerset(case.frame)
    for view, query in VIEWS.items():
        expected = [[query(variant, subset) for subset in sets] for variant in case.variants]
        assert_numbers(view(case.mass).to_dense(), expected, precision([case]), case.mass.shape)


@each_number
@pytest.mark.parametrize("width", [None, 3])
@pytest.mark.parametrize("n", [1, 4, 5])
def test_tables(rng, n, width, number):
    check_tables(Case(rng, n, random_sets(rng, n, min(2**n, 6), including=[()]), number, width))


@pytest.mark.parametrize(
    ("n", "width"), [(8, None), (9, None), (5, 128), (5, 129), (5, 255), (5, 256), (9, 9)]
)
def test_tables_in_more_stages_and_longer_runs(rng, n, width):
    check_tables(Case(rng, n, random_sets(rng, n, 5, including=[()]), "float", width))


@pytest.mark.parametrize("n", [12, 13, 14, 17])
def test_entries_of_large_tables(rng, n):
    case = Case(rng, n, random_sets(rng, n, 12, including=[()]))
    values = case.variants[0]
    sets = [*values, *random_sets(rng, n, 30, 0.2), *random_sets(rng, n, 30, 0.9)]
    rows = [sum(1 << x for x in subset) for subset in sets]
    for view, query in VIEWS.items():
        expected = [float(query(values, subset)) for subset in sets]
        np.testing.assert_allclose(view(case.mass).to_dense()[rows], expected, rtol=1e-12)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("n", [4, 5, 9, 14])
def test_a_table_gives_back_exactly_its_focal_sets(rng, n, view):
    values = random_mass(rng, range(n), 10, allow_empty=True)
    table = view(build(values, range(n))).to_dense()
    assert_mass(view.from_dense(table, range(n)).to_mass(), values, PROMISED)
