"""Equal sets are gathered, and different ones kept apart, by table, by sorting and by hashing."""

import numpy as np
import pytest

from belieflib import conjunctive, disjunctive
from belieflib.kernels.sets import distinct
from tests.kernels.cases import Case, assert_rules, random_sets


def with_repeats(rng, n, count):
    """Sets on the lowest and the highest labels, so that products repeat and use the top bit."""
    labels = [0, 1, 2, n - 3, n - 2, n - 1]
    return [frozenset(labels[i] for i in subset) for subset in random_sets(rng, 6, count)]


@pytest.mark.parametrize(
    ("n", "method"),
    [
        (9, "_by_table"),
        (10, "_by_sorting"),
        (26, "_by_sorting"),  # the widest keys that fit in 32 bits beside 64 positions
        (27, "_by_sorting"),
        (57, "_by_sorting"),
        (58, "_by_hashing"),
        (64, "_by_hashing"),
        (65, "_by_hashing"),
        (200, "_by_hashing"),
    ],
)
def test_each_method_up_to_its_last_bit(rng, spy, n, method):
    cases = [Case(rng, n, with_repeats(rng, n, 8), width=1) for _ in range(2)]
    calls = spy(distinct, method)
    assert_rules(cases, [conjunctive, disjunctive])
    assert calls


@pytest.mark.parametrize("n", [64, 130])
@pytest.mark.parametrize("kept_bits", [0, 2])
def test_sets_that_share_a_hash_stay_apart(rng, monkeypatch, n, kept_bits):
    hashes, kept = distinct._hashes, np.uint64(2**64 - 2 ** (64 - kept_bits))
    monkeypatch.setattr(distinct, "_hashes", lambda words, seed: hashes(words, seed) & kept)
    assert_rules([Case(rng, n, with_repeats(rng, n, 21)) for _ in range(2)])


@pytest.mark.parametrize("n", [64, 130])
@pytest.mark.parametrize("repeated", [0, 4, 20])
def test_long_lists_with_repeats(rng, n, repeated):
    sets = [with_repeats(rng, n, repeated) + random_sets(rng, n, 20 - repeated) for _ in range(2)]
    assert_rules([Case(rng, n, each, width=1) for each in sets], [conjunctive, disjunctive])


@pytest.mark.parametrize("n", [64, 128, 256, 640])
def test_sets_that_differ_only_in_the_top_bits_of_their_words(rng, n):
    # A multiplication carries upward only, so these are the bits that a hash mixes least.
    tops = [x for x in range(n) if x % 64 >= (58 if n == 64 else 61)]
    sets = [frozenset(tops[i] for i in s) for s in random_sets(rng, len(tops), 40)]
    assert_rules([Case(rng, n, sets), Case(rng, n, sets[:15])], [conjunctive, disjunctive])
