"""Lowered thresholds send small inputs down every path, and from each path into the others.

The sources differ in number type and shape, and any write to their arrays raises.
"""

import math
import os
from fractions import Fraction

import numpy as np
import pytest

import belieflib as bl
from belieflib.kernels import limits
from belieflib.kernels.wide import Wide
from tests import oracle
from tests.helpers import PROMISED, build
from tests.kernels.cases import (
    DECADES,
    Case,
    assert_masses,
    assert_numbers,
    expectations,
    pattern,
    precision,
    random_sets,
)
from tests.oracle import log2

LOWERED = {
    "FEW_SETS": [0, 2],
    "FEW_PAIRS": [0, 6],
    "CACHED_PAIRS": [0],
    "LARGE_BATCH": [1],
    "SHARING_WASTE": [0],
    "MANY_SINGLETONS": [1],
    "DENSE_PAIRS_PER_SET": [0],
    "TREE_LABELS": [0],
    "FOLDED_SETS": [0],
    "STEPS_BETWEEN_RESCALING": [1],
    "SMALL_CLOSURE": [1],
    "FEW_PIECES": [0],
    "FEW_TUPLES": [0],
    "MOST_THREADS": [2],
    "BLOCK_NUMBERS": [1, 16],
    "STREAMED_NUMBERS": [0],
    "SLAB_NUMBERS": [1, 64],
}
SEEDS = 2000 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 25
SLAB_NUMBERS = limits.SLAB_NUMBERS
HALF = Fraction(1, 2)

pytestmark = pytest.mark.parametrize("seed", range(SEEDS))


@pytest.fixture
def rng(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    for name, choices in LOWERED.items():
        monkeypatch.setattr(limits, name, int(rng.choice([*choices, getattr(limits, name)])))
    return rng


def sources(rng, count, sizes=(1, 2, 3, 4, 5, 5, 63, 64, 65), with_frame=False):
    """Cases on one frame, with its labels and their common shape."""
    n, numbers = int(rng.choice(sizes)), rng.choice(list(DECADES), 2)
    labels, cases = frozenset(range(n)), []
    for number in rng.choice(numbers, count).tolist():
        # One label alone keeps some of the mass off ∅.
        first = [labels] * with_frame + [[int(rng.integers(n))], (), [n - 1]][: rng.integers(1, 4)]
        most = int(rng.integers(1, min(2**n, 6) + 1))
        sets = random_sets(rng, n, most, rng.choice([0.3, 0.7]), including=first)
        sets.sort(key=lambda s: (with_frame and s != labels, not s))  # both variants get the first
        case = Case(rng, n, sets, number, rng.choice([None, 5]))
        if number == "wide" and rng.random() < 0.5:  # Fractions that no float can stand for
            singles = [build(values, case.frame, Fraction) for values in case.variants]
            case.mass = bl.Mass.stack(singles).at[pattern(5)] if case.width else singles[0]
            case.number = "fraction"
        elif number == "float" and n < 6 and rng.random() < 0.5:  # a table may hold zeros
            case.mass = bl.Mass.from_dense(case.mass.to_dense(), case.frame)
        cases.append(case)
        sealed(case.mass)
    return cases, labels, np.broadcast_shapes(*(case.mass.shape for case in cases))


def sealed(mass):
    """The mass, checked for what its storage promises, and closed to writes."""
    if isinstance(mass._focal, dict):
        values = mass._focal.values()
        assert all(values)
        assert len(set(map(type, values))) == 1
    else:
        values = mass._focal.values
        for array in (values.mantissa, values.exponent) if isinstance(values, Wide) else [values]:
            array.flags.writeable = False
    return mass


@pytest.mark.parametrize("name", oracle.RULES)
def test_rules(rng, name):
    cases, labels, _ = sources(rng, rng.choice([2, 2, 3, 4]))
    expected = expectations(cases, lambda masses: oracle.RULES[name](masses, labels))
    rule, masses = bl.get_rule(name), [case.mass for case in cases]
    if None in expected:
        with pytest.raises(bl.TotalConflictError):
            rule(*masses)
    else:
        assert_masses(sealed(rule(*masses)), expected, precision(cases, PROMISED))


def test_inagaki_and_conflict(rng):
    cases, labels, shape = sources(rng, rng.choice([2, 2, 3]))
    masses, rel = [case.mass for case in cases], precision(cases, PROMISED)
    expected = expectations(cases, lambda m: oracle.inagaki(m, labels, HALF))
    assert_masses(sealed(bl.inagaki(*masses, k=HALF)), expected, rel)
    conflicts = expectations(cases, oracle.conflict)
    assert_numbers(bl.conflict(*masses), conflicts, rel, shape)
    bits = [-log2(1 - k) if k > 1e-6 else -math.log1p(-k) / math.log(2) for k in conflicts]
    assert_near(bl.weight_of_conflict(*masses), bits, shape, atol=1e-300)


def test_cautious(rng):
    cases, labels, _ = sources(rng, rng.choice([2, 3]), sizes=(1, 2, 3), with_frame=True)
    expected = expectations(cases, lambda m: oracle.cautious(m, labels))
    actual = sealed(bl.cautious(*(case.mass for case in cases)))
    rows = [[m.get(s, 0) for s in oracle.powerset(sorted(labels))] for m in expected]
    assert_near(actual.to_dense(), rows, actual.shape)


def test_corrections(rng, monkeypatch):
    cases, labels, _ = sources(rng, 1)
    (case,) = cases
    mass, given = case.mass, frozenset().union(*case.variants[-1])
    share = Fraction(1, 2 ** int(rng.choice([1, 700, 1400])))
    checks = [
        (mass.discount(reliability=share), lambda m: oracle.discount(m, share, labels)),
        (mass.normalize(), oracle.normalize),
        (mass.condition(given), lambda m: oracle.condition(m, given)),
        (mass.transfer((), to=given), lambda m: oracle.image(m, lambda s: s or given)),
        (mass.reorder(sorted(labels)[::-1]), lambda m: m),
        (bl.negation(mass), lambda m: oracle.image(m, labels.difference)),
        (bl.reinforce(mass, degree=share), lambda m: oracle.reinforce(m, share, labels)),
    ]
    if len(labels) < 6:
        # With small slabs this would use a table, which does not keep the digits of tiny masses.
        monkeypatch.setattr(limits, "SLAB_NUMBERS", SLAB_NUMBERS)
        checks += [(bl.fagin_halpern(mass, given), lambda m: oracle.fagin_halpern(m, given))]
    for actual, function in checks:
        expected = list(map(function, case.variants))
        assert_masses(sealed(actual), expected, precision(cases, PROMISED))


def test_transforms_and_totals(rng):
    cases, labels, shape = sources(rng, 1)
    (case,), order, rel = cases, sorted(labels), precision(cases, PROMISED)
    for name, function in oracle.TRANSFORMS.items():
        expected = [list(function(m, order).values()) for m in case.variants]
        assert_numbers(bl.get_transform(name)(case.mass), expected, rel, shape)
    subset = frozenset(order[::-2])
    for name in ("bel", "pl", "commonality"):
        expected = [getattr(oracle, name)(m, subset) for m in case.variants]
        assert_numbers(getattr(case.mass, name)(subset), expected, rel, shape)


def test_measures(rng):
    cases, labels, shape = sources(rng, 2)
    first, second = (case.mass for case in cases)
    assert_near(bl.jousselme(first, second), expectations(cases, oracle.jousselme), shape)
    matrix = bl.distance_matrix([first, second])
    assert_near(matrix[..., 0, 1], expectations(cases, oracle.jousselme), shape)
    normal = list(map(oracle.normalize, cases[0].variants))
    bets = [oracle.betp(m, labels) for m in normal]
    for measure, term in [
        (bl.nonspecificity, lambda s, v, p: log2(len(s))),
        (bl.deng_entropy, lambda s, v, p: -log2(v / (2 ** len(s) - 1))),
        (bl.discord, lambda s, v, p: -log2(sum(p[x] for x in s))),
    ]:
        pairs = zip(normal, bets, strict=True)
        expected = [sum(v * term(s, v, p) for s, v in m.items()) for m, p in pairs]
        assert_near(measure(first), expected, first.shape)
    expected = [1 + sum(x * log2(x) for x in p.values() if x) / log2(max(len(p), 2)) for p in bets]
    assert_near(bl.pic(bl.betp(first)), expected, first.shape)


def assert_near(actual, expected, shape, atol=1e-11):
    wanted = np.array(expected, float)[pattern(*shape) if shape else 0]
    assert np.shape(actual) == wanted.shape
    np.testing.assert_allclose(np.asarray(actual, float), wanted, float(PROMISED), atol)
