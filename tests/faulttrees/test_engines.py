"""Evaluation, importance, simulation and conversion, against brute force."""

import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
import sympy

from belieflib import FaultTree, Gate, Mass, SizeLimitError
from belieflib.kernels import limits
from tests.faulttrees.brute_force import FAILED, UNKNOWN, WORKING, deep_tree, random_tree, top_mass

SETS = (FAILED, WORKING, UNKNOWN)
with_and_without_negation = pytest.mark.parametrize("negation", [False, True])


def as_floats(events):
    return {name: (float(low), float(high)) for name, (low, high) in events.items()}


def assert_close(mass, expected):
    for subset in SETS:
        assert mass[subset] == pytest.approx(float(expected[subset]), rel=1e-9, abs=0)


@with_and_without_negation
def test_fractions_and_floats_match_brute_force(negation):
    for seed in range(120):
        tree = random_tree(seed, negation)
        expected = top_mass(tree.gates, tree.events)
        assert {subset: tree.evaluate()[subset] for subset in SETS} == expected
        assert_close(tree.evaluate(as_floats(tree.events)), expected)


@with_and_without_negation
def test_all_three_masses_keep_their_relative_precision(negation):
    def extreme(rng):
        return rng.choice([0.5, 2.0**-40, 2.0**-41, 2.0**-90, 1 - 2.0**-45, 0.5 + 2.0**-50, 0.0])

    for seed in range(120):
        tree = random_tree(seed, negation, extreme)
        assert_close(tree.evaluate(), top_mass(tree.gates, tree.events))


@pytest.mark.parametrize(("small", "raced"), [(16, 2**21), (8, 16)])
def test_every_budget_gives_the_same_answer(monkeypatch, small, raced):
    monkeypatch.setattr(limits, "SMALL_DIAGRAM", small)
    monkeypatch.setattr(limits, "RACED_DIAGRAM", raced)
    monkeypatch.setattr(limits, "MAX_DIAGRAM_NODES", 2**16 + raced)
    for seed in range(15):
        tree = random_tree(seed, True)
        assert tree.evaluate() == Mass(top_mass(tree.gates, tree.events), ["failed", "working"])


@with_and_without_negation
def test_a_batch_matches_its_elements_in_one_block_or_many(monkeypatch, negation):
    for seed in range(10):
        monkeypatch.setattr(limits, "BLOCK_NUMBERS", 8 if seed % 2 else 2**16)
        tree = random_tree(seed, negation)
        ends = np.random.default_rng(seed).integers(0, 5, (len(tree.events), 2, 2, 3)) / 4
        events = dict(zip(tree.events, map(tuple, np.sort(ends, axis=1)), strict=True))
        batch, importance = tree.evaluate(events), tree.importance(events)
        for index in np.ndindex(2, 3):
            element = {name: (low[index], high[index]) for name, (low, high) in events.items()}
            assert_close(batch.at[index], top_mass(tree.gates, element))
            for name, alone in tree.importance(element).items():
                assert [x[index] for x in importance[name]] == pytest.approx(alone, abs=1e-14)


@pytest.mark.parametrize("seed", range(8))
def test_a_deep_tree_whose_elements_differ_in_what_is_unknown(seed):
    rng, names = random.Random(seed), [f"e{i}" for i in range(10)]
    gates, house = deep_tree(rng, names), {"on": True, "off": False}

    def element():
        unknown, sure = rng.sample(names, 3), rng.sample(names, 3)
        ends = {x: sorted(rng.sample([0.25, 0.5, 0.75, 2.0**-40], 2)) for x in names}
        ends |= {x: [float(rng.randint(0, 1))] * 2 for x in sure if x not in unknown}
        return {x: (low, high if x in unknown else low) for x, (low, high) in ends.items()}

    elements = [element(), element()]
    events = {x: tuple(np.transpose([each[x] for each in elements])) for x in names}
    batch = FaultTree(gates, events | house, "top").evaluate()
    for index, each in enumerate(elements):
        assert_close(batch.at[index], top_mass(gates | house, each))


@with_and_without_negation
def test_importance_is_what_changing_each_event_shows(negation):
    for seed in range(30):
        tree = random_tree(seed, negation)
        gates, events = tree.gates, dict(tree.events)
        middle = {name: (sum(ends) / 2,) * 2 for name, ends in events.items()}
        width = top_mass(gates, events)[UNKNOWN]
        in_floats = tree.importance(as_floats(events))
        for name, found in tree.importance().items():
            fails, works = (top_mass(gates, middle | {name: (p, p)})[FAILED] for p in (1, 0))
            removed = width - top_mass(gates, events | {name: middle[name]})[UNKNOWN]
            assert found == (fails - works, removed)
            assert in_floats[name] == pytest.approx((fails - works, removed), abs=1e-14)


@with_and_without_negation
def test_the_network_means_the_same(negation):
    for seed in range(15):
        tree = random_tree(seed, negation)
        network = tree.to_network(reliability=Fraction(9, 10))
        for gate in ("g0", "top"):
            expected = tree.evaluate(reliability=Fraction(9, 10), top=gate)
            assert network.query(gate) == (expected, 0)


@with_and_without_negation
def test_simulation_covers_the_truth(negation):
    for seed in range(40):
        tree = random_tree(seed, negation)
        estimate = tree.simulate(trials=3000, rng=seed, confidence=1 - 1e-6)
        for subset, value in top_mass(tree.gates, tree.events).items():
            low, high = estimate.mass_interval(subset)
            assert low <= value <= high
            assert value or not estimate.count(subset)


def test_simulation_finds_an_outcome_that_guessing_misses():
    names = [f"e{i}" for i in range(30)]
    never = Gate("and", Gate("xor", *names), Gate("not", Gate("xor", *names[::-1])))
    gates = {"never": never, "rarely": Gate("or", "never", Gate("and", *names))}
    tree = FaultTree(gates, dict.fromkeys(names, (0, 1)))
    assert tree.simulate(trials=100, rng=0, top="never").count("working") == 100
    assert tree.simulate(trials=100, rng=0).count(...) == 100


def test_one_seed_gives_one_estimate_in_a_pool():
    tree = pickle.loads(pickle.dumps(random_tree(3, True)))
    with ProcessPoolExecutor(1) as pool:
        shared = tree.simulate(trials=2000, rng=1, executor=pool)
    assert shared.counts == tree.simulate(trials=2000, rng=1).counts


def test_a_shared_event_is_not_counted_twice():
    names = ["B1", "B2", "B3", "B4"]
    top = Gate("and", "B1", Gate("atleast", *names[:3], min=2), Gate("or", "B4", "B2"))
    events = dict(zip(names, [0.0406718, 0.0890767, 0.0758835, 3.03e-5], strict=True))
    assert FaultTree({"top": top}, events).evaluate()["failed"] == pytest.approx(3.6229949e-3, 2e-8)


def test_symbols_stay_symbols():
    p, r = sympy.symbols("p r", positive=True)
    tree = FaultTree({"top": Gate("atleast", "a", "b", "c", min=2)}, dict.fromkeys("abc", p))
    assert sympy.expand(tree.evaluate()["failed"]) == 3 * p**2 - 2 * p**3
    assert sympy.expand(tree.importance()["a"].birnbaum) == 2 * p - 2 * p**2
    high = r * p + 1 - r
    assert sympy.expand(tree.evaluate(reliability=r).pl("failed") - 3 * high**2 + 2 * high**3) == 0


def test_a_result_past_the_float_range_is_kept():
    names = [f"e{i}" for i in range(41)]
    tree = FaultTree({"top": Gate("atleast", *names, min=40)}, dict.fromkeys(names, (1e-12, 1e-11)))
    logs = {frozenset(s): np.log10(value) for s, value in tree.evaluate().items()}
    assert logs[FAILED] == pytest.approx(np.log10(41) - 480, abs=1e-9)
    assert logs[UNKNOWN] == pytest.approx(np.log10(41) - 440, abs=1e-9)


@pytest.mark.parametrize("shared", [False, True])
def test_ten_thousand_gates_deep(shared):
    depth, chance = 10_000, 0.5
    gates = {f"g{i}": Gate("or" if i % 2 else "and", f"e{i}", f"g{i + 1}") for i in range(depth)}
    gates[f"g{depth}"] = "e0" if shared else "last"
    tree = FaultTree(gates, dict.fromkeys(["last", *(f"e{i}" for i in range(depth))], chance))
    assert tree.evaluate()["failed"] == pytest.approx(1 / 3)


def test_a_width_whose_own_diagram_is_too_large_is_right_to_rounding(monkeypatch):
    gates = {"top": Gate("or", *(Gate("and", *pair) for pair in ("bc", "ad", "cd")))}
    events = {"b": (0.25, 0.5), "c": (2.0**-80,) * 2, "a": (0.5, 0.5), "d": (0.5, 0.5)}
    expected = top_mass(gates, events)
    assert_close(FaultTree(gates, events).evaluate(), expected)
    monkeypatch.setattr(limits, "RACED_DIAGRAM", 4)
    top = FaultTree(gates, events).evaluate()
    assert top[FAILED] == pytest.approx(float(expected[FAILED]), rel=1e-14)
    assert 0 <= top[UNKNOWN] < 1e-16
    assert top[UNKNOWN] != pytest.approx(float(expected[UNKNOWN]), rel=1e-9, abs=0)


def test_past_the_limit_the_way_out_is_named(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DIAGRAM_NODES", 2**9)
    names = [f"e{i}" for i in range(60)]
    tree = FaultTree({"top": Gate("atleast", *names, min=30)}, dict.fromkeys(names, 0.5))
    with pytest.raises(SizeLimitError, match=r"512 diagram nodes; use simulate"):
        tree.evaluate()
    low, high = tree.simulate(trials=10_000, rng=0).bel_interval("failed")
    assert low < 0.551289 < high
