"""Ballooning, the forward pass and the generalised Bayesian theorem, against brute force."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import sympy

from belieflib import (
    FrameError,
    Mass,
    MassError,
    ProductFrame,
    SizeLimitError,
    TotalConflictError,
    UsageError,
    ballooning,
    forward,
    generalized_bayes,
    generalized_bayes_betp,
    generalized_bayes_pl,
    marginal,
)
from tests.helpers import (
    assert_mass,
    assert_probabilities,
    assert_values,
    build,
    every_number,
    plain,
    tolerance,
    traced,
)
from tests.networks.brute_force import random_mass

CHILD = ["a", "b", "c"]
M = Mass.simple("a", 0.5, CHILD)
PAIRS = ProductFrame({"x": [0, 1], "y": CHILD})


def draws(table):
    """Each way to take one focal set from every row, with its chance."""
    for choice in itertools.product(*(row.items() for row in table.values())):
        sets, values = zip(*choice, strict=True)
        yield dict(zip(table, sets, strict=True)), math.prod(values)


@every_number
@pytest.mark.parametrize("sizes", [(2,), (6,), (2, 3), (6, 5)], ids=str)
def test_ballooning(number, sizes):
    rng = random.Random(sum(sizes))
    frame = ProductFrame({i: range(size) for i, size in enumerate(sizes)} | {"y": CHILD})
    keys = list(itertools.product(*map(range, sizes)))
    table = {key: random_mass(rng, CHILD, most=1 + i % 3) for i, key in enumerate(keys[:6])}
    expected = Counter()
    for drawn, chance in draws(table):
        expected[frozenset(w for w in frame if w[-1] in drawn.get(w[:-1], CHILD))] += chance
    rows = {k if sizes[1:] else k[0]: build(row, CHILD[::-1], number) for k, row in table.items()}
    assert_mass(ballooning(rows, frame), expected, tolerance(number))


def test_ballooning_of_xu_1997():
    """Decision Support Systems 20, after Lemma 1: the oil wildcatter's test."""
    results = {"re": Fraction(1, 2), "ye": Fraction(1, 5), "gr": Fraction(3, 10)}
    frame = ProductFrame({"test": ["t", "not_t"], "result": [*results, "nr"]})
    expected = {frozenset({("t", x), ("not_t", "nr")}): value for x, value in results.items()}
    assert plain(ballooning({"t": results, "not_t": "nr"}, frame)) == expected


def test_too_large_a_ballooning_is_refused_before_it_is_begun():
    frame = ProductFrame({"x": range(40), "y": CHILD})

    def refused():
        with pytest.raises(SizeLimitError, match="1,099,511,627,776 focal sets"):
            ballooning(dict.fromkeys(range(40), M), frame)

    assert traced(refused)[1] < 10**6


@every_number
@pytest.mark.parametrize(("n", "most"), [(1, 2), (3, 3), (4, 9), (6, 150)])
def test_forward(number, n, most):
    rng, parents = random.Random(n), list(range(n))
    prior = random_mass(rng, parents, most=most)
    table = {key: random_mass(rng, CHILD, most=2) for key in parents}
    expected = Counter()
    for (drawn, chance), (subset, weight) in itertools.product(draws(table), prior.items()):
        expected[frozenset(y for key in subset for y in drawn[key])] += chance * weight
    rows = {key: build(row, rng.sample(CHILD, 3), number) for key, row in table.items()}
    assert_mass(forward(build(prior, parents, number), rows), expected, tolerance(number))


def test_conditionals_take_batches():
    weights = np.array([0, 0.25, 1])

    def results(w):
        table = {0: Mass.simple("b", w, CHILD), 1: M}
        return ballooning(table, PAIRS), forward(Mass.simple(0, 1 - w, [0, 1]), table)

    for i, weight in enumerate(weights):
        for batch, single in zip(results(weights), results(weight), strict=True):
            assert_mass(batch.at[i], single)


@every_number
@pytest.mark.parametrize(
    "tenths", [[3], [10, 10], [0, 4, 10], [1, 2, 3, 9], [1, 2, 3, 5, 7, 8, 9]], ids=str
)
def test_generalized_bayes(number, tenths):
    causes = range(len(tenths))
    seen = [Fraction(x, 10) for x in tenths]
    table = {i: {True: x, False: 1 - x} for i, x in enumerate(seen)}
    raw = {frozenset(i for i in causes if drawn[i]): x for drawn, x in draws(table) if x}
    mass = {s: x / (1 - raw.get(frozenset(), 0)) for s, x in raw.items() if s}
    given, close = {i: number(seen[i]) for i in reversed(causes)}, tolerance(number)
    assert_mass(generalized_bayes(given, causes, normalize=False), raw, close)
    assert_mass(generalized_bayes(given, causes), mass, close)
    pl = [sum(x for s, x in mass.items() if i in s) for i in causes]
    assert_values(generalized_bayes_pl(given, causes), pl, close)
    shares = [sum(x / len(s) for s, x in mass.items() if i in s) for i in causes]
    assert_probabilities(generalized_bayes_betp(given, causes), shares, close)


def test_generalized_bayes_is_ballooning_then_conditioning():
    table = {0: Mass({"a": 0.5, "b": 0.25, ...: 0.25}, CHILD), 1: Mass.simple("c", 0.875, CHILD)}
    joint = ballooning(table, PAIRS).condition(PAIRS.where({"y": "a"}))
    likelihoods = {key: row.pl("a") for key, row in table.items()}
    assert_mass(generalized_bayes(likelihoods, [0, 1]), marginal(joint, "x"))


def test_generalized_bayes_in_batches_and_symbols():
    rows = np.array([[0.5, 0.25, 0], [1, 1, 0.125], [1e-200, 3e-200, 0]])
    for i, row in enumerate(rows):
        assert_mass(generalized_bayes(rows, CHILD).at[i], generalized_bayes(row, CHILD))
        for closed in (generalized_bayes_pl, generalized_bayes_betp):
            exactly = closed([Fraction(x) for x in row], CHILD)
            assert_values(np.asarray(closed(rows, CHILD))[i], np.asarray(exactly))
    p, q = sympy.symbols("p q")
    found = generalized_bayes_betp([p, q], ["a", "b"])["a"]
    assert sympy.cancel(found - p * (1 - q / 2) / (p + q - p * q)) == 0


def test_the_closed_forms_reach_where_the_mass_cannot():
    likelihoods, causes = np.full(300, 0.5), range(300)
    assert_values(generalized_bayes_pl(likelihoods, causes), likelihoods)
    assert_values(np.asarray(generalized_bayes_betp(likelihoods, causes)), [1 / 300] * 300)
    with pytest.raises(SizeLimitError):
        generalized_bayes(likelihoods, causes)


@pytest.mark.parametrize("run", [generalized_bayes, generalized_bayes_pl, generalized_bayes_betp])
def test_bad_likelihoods_are_named(run):
    with pytest.raises(TotalConflictError, match="no cause allows") as caught:
        run([[0.5, 0], [0, 0]], [0, 1])
    assert caught.value.index == (1,)
    with pytest.raises(MassError, match=r"not 1\.5"):
        run([0.5, 1.5], [0, 1])
    with pytest.raises(FrameError, match="need a value for 1"):
        run({0: 0.5}, [0, 1])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ballooning([M, M], PAIRS), UsageError, "give a mapping"),
        (lambda: ballooning({2: M}, PAIRS), FrameError, "2 is not a label"),
        (lambda: ballooning({0: M}, M.frame), UsageError, "needs a ProductFrame"),
        (lambda: forward(M, {"a": M, "b": M}), FrameError, "no row for 'c'"),
        (lambda: forward(M, [M, M, M]), UsageError, "give a mapping"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
