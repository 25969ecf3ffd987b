"""Foreseeing that a query will not fit."""

import random

import pytest

from belieflib import Network, SizeLimitError
from belieflib.networks import exact
from tests.networks.test_engines import check_query


def doubling(count):
    """A network in which each of so many priors doubles the focal sets."""
    net = Network({"x": range(64)})
    for i in range(count):
        net.add_prior("x", {frozenset(range(64)) - {i}: 0.5, ...: 0.5})
    return net


def test_a_query_that_will_not_fit_is_refused_before_its_large_products(monkeypatch):
    sizes, product = [], exact.product

    def measured(sources, n):
        result = product(sources, n)
        sizes.append(exact.set_count(result))
        return result

    monkeypatch.setattr(exact, "product", measured)
    with pytest.raises(SizeLimitError, match="use simulate"):
        doubling(40).query("x")
    assert max(sizes) <= 2**18


def test_a_query_that_just_fits_is_answered(monkeypatch):
    monkeypatch.setattr(exact, "_MAX_STEP_NUMBERS", 2**21)
    assert doubling(19).query("x").mass[...] == 0.5**19


def test_a_rehearsal_changes_no_answer(monkeypatch):
    monkeypatch.setattr(exact, "_REHEARSED_PAIRS", 0)
    monkeypatch.setattr("belieflib.networks.rehearsal._SAMPLED_SETS", 2)
    for seed in random.Random(0).sample(range(1000), 80):
        check_query(seed, float)


def test_marginals_make_one_query_each_when_the_whole_tree_does_not_fit(monkeypatch):
    net = Network({name: range(4) for name in "abcde"})
    for parent, child in ["ab", "ac", "bd", "ce"]:
        rows = {i: {i: 0.5, ...: 0.5} for i in range(4)}
        net.add_conditional(child, given=parent, table=rows)
    net.add_prior("a", {0: 0.5, ...: 0.5})
    expected, results = net.marginals(), exact.Elimination.results

    def one_at_most(self, numbers):
        if len(numbers) > 1:
            raise SizeLimitError("too large")
        return results(self, numbers)

    monkeypatch.setattr(exact.Elimination, "results", one_at_most)
    assert all(mass.isclose(expected[name]) for name, mass in net.marginals().items())
