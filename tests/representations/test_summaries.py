"""The heaviest sets stay, and take in the others."""

import pytest

import belieflib as bl
from tests import oracle
from tests.kernels.cases import (
    Case,
    assert_masses,
    expectations,
    precision,
    random_sets,
)


def outer(mass, most):
    if len(mass) <= most:
        return mass
    heaviest = sorted(mass, key=lambda s: (-mass[s], sum(1 << x for x in s)))[: most - 1]
    holders = {s: min((h for h in heaviest if s <= h), key=len, default=None) for s in mass}
    union = frozenset().union(*(s for s in mass if holders[s] is None))
    return oracle.image(mass, lambda s: union if holders[s] is None else holders[s])


@pytest.mark.parametrize("number", ["float", "fraction"])
@pytest.mark.parametrize("most", [1, 2, 5, 8])
@pytest.mark.parametrize(("n", "width"), [(5, None), (5, 40), (70, 5)])
def test_outer_approximation(rng, number, most, n, width):
    case = Case(rng, n, random_sets(rng, n, 12, 0.5, including=[range(n), ()]), number, width)
    expected = expectations([case], lambda m: outer(m[0], most))
    assert_masses(bl.outer_approximation(case.mass, most), expected, precision([case]))
