"""Weighted trials and Fagin-Halpern estimates, against brute force."""

import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

from belieflib import Mass, Network, SimulationError, simulate_combination
from belieflib.simulation.estimate import binomial_interval
from belieflib.simulation.weights import Urns, share_interval
from tests import oracle
from tests.networks.brute_force import Model, random_mass, random_model
from tests.networks.test_engines import SURE, assert_covers

RARE = Fraction(1, 10**9)


def starve(model):
    """Add a mass that multiplies 1 − K by RARE, and changes nothing else."""
    name = next(iter(model.variables))
    model.joint(name, {frozenset(): 1 - RARE, frozenset(model.labels(name)): RARE})


def loop(seed, doubt):
    """A diamond whose last variable is seldom 1."""
    rng, both = random.Random(seed), frozenset([0, 1])
    model = Model({name: [0, 1] for name in "ABCD"}, float)
    zero, one = frozenset([0]), frozenset([1])
    model.joint("A", {zero: Fraction(1, 2), one: Fraction(3, 10), both: Fraction(1, 5)})
    for child in "BC":
        shares = [Fraction(rng.randint(1, 7), 10) for _ in range(2)]
        rows = [{zero: p, one: Fraction(4, 5) - p, both: Fraction(1, 5)} for p in shares]
        model.conditional(child, "A", dict(enumerate(rows)))
    shares = {key: doubt * rng.randint(1, 9) for key in model.labels(("B", "C"))}
    rows = {key: {one: p, both: doubt, zero: 1 - p - doubt} for key, p in shares.items()}
    model.conditional("D", ("B", "C"), rows)
    return model


@pytest.mark.parametrize("float_bits", [1000, -1])
def test_random_networks(float_bits, monkeypatch):
    monkeypatch.setattr("belieflib.networks.weighted_trials._FLOAT_BITS", float_bits)
    monkeypatch.setattr("belieflib.networks.weighted_trials._CELLS_A_PLAN", 8)
    for seed in range(60):
        model, target = random_model(random.Random(seed), float)
        starve(model)
        expected, conflict = model.answer(target)
        if conflict == 1:
            with pytest.raises(SimulationError, match="the conflict is total"):
                model.net.simulate(target, model.evidence, trials=100)
            continue
        found = model.net.simulate(target, model.evidence, trials=5000, rng=seed, confidence=SURE)
        assert found.weighted
        assert sum(found.counts.values()) == found.survivors == found.trials == 5000
        assert_covers(found, {s: float(m) for s, m in expected.items()}, float(conflict))


@pytest.mark.parametrize(("doubt", "weighted"), [(Fraction(1, 200), False), (RARE, True)])
@pytest.mark.parametrize("conditioning", ["dempster", "fagin_halpern"])
def test_a_loop_with_unlikely_evidence(doubt, weighted, conditioning):
    model = loop(0, doubt)
    joint, _ = model.answer(("A", "D"))
    seen = frozenset([(0, 1), (1, 1)])
    rule = oracle.condition if conditioning == "dempster" else oracle.fagin_halpern
    expected = oracle.image(rule(joint, seen), lambda s: frozenset(a for a, _ in s))
    found = model.net.simulate(
        "A", {"D": 1}, conditioning=conditioning, precision=0.02, confidence=SURE, rng=0
    )
    assert found.weighted is weighted
    for subset in map(frozenset, [[0], [1], [0, 1]]):
        assert found.mass[subset] == pytest.approx(expected[subset], abs=0.02)
        low, high = found.mass_interval(subset)
        assert low <= expected[subset] <= high
        for interval, measure in (found.bel_interval, oracle.bel), (found.pl_interval, oracle.pl):
            low, high = interval(subset)
            assert low <= measure(expected, subset) <= high <= low + 0.04
    found = pickle.loads(pickle.dumps(found))
    assert found.model_conflict == 0
    assert found.evidence_plausibility / oracle.pl(joint, seen) == pytest.approx(1, rel=0.05)


def test_evidence_that_no_trial_makes_certain_gives_vacuous_bounds():
    net = Network({"x": [0, 1], "y": [0, 1]})
    net.add_prior("x", {0: 0.5, 1: 0.5})
    found = net.simulate("x", {"y": 1}, conditioning="fagin_halpern", precision=0.01, rng=0)
    assert found.mass[...] == 1
    assert found.bel_interval(0)[0] == 0
    assert found.pl_interval(0)[1] == 1


def test_the_conflict_of_the_model_is_told_from_that_of_the_evidence():
    net = Network({"x": [0, 1], "y": [0, 1]})
    net.add_prior("x", {0: 0.5, ...: 0.5})
    net.add_prior("x", {1: 0.5, ...: 0.5})
    net.add_prior("y", {0: 1.0, 1: 1e-30})
    found = net.simulate("x", {"y": 1}, trials=20_000, rng=0)
    assert found.model_conflict == pytest.approx(0.25, abs=0.01)
    assert found.evidence_plausibility * 1e30 == pytest.approx(1, abs=0.03)
    assert "20,000 weighted trials" in str(found)
    found = net.simulate("x", rng=0)
    assert (found.model_conflict, found.evidence_plausibility) == (found.conflict, 1)
    assert found.effective_sample_size == found.survivors


def test_evidence_less_likely_than_any_float():
    net = Network({name: [0, 1] for name in range(41)})
    for child in range(1, 41):
        rows = {x: {0: 1.0, 1: 1e-20 if x == (child > 20) else 0.5} for x in (0, 1)}
        rows = {x: {0: 1 - row[1], 1: row[1]} for x, row in rows.items()}
        net.add_conditional(child, given=0, table=rows)
    found = net.simulate(0, dict.fromkeys(range(1, 41), 1), trials=5000, rng=0)
    assert found.mass[0] == pytest.approx(0.5, abs=0.03)


def test_combinations():
    for seed in range(30):
        rng, labels = random.Random(seed), list(range(6))
        masses = [random_mass(rng, labels, most=20) for _ in range(3)]
        masses.append({frozenset(): 1 - RARE, frozenset(labels): RARE})
        sources = [Mass(mass, labels) for mass in masses]
        found = simulate_combination(sources, trials=5000, rng=seed, confidence=SURE)
        assert found.weighted
        assert_covers(found, oracle.dempster(masses), float(oracle.conflict(masses)))


@pytest.mark.parametrize("options", [{"trials": 300}, {"precision": 0.05, "trials": 2000}])
def test_intervals_cover_as_often_as_they_say(options):
    model = loop(1, RARE)
    model.observe("D", {frozenset([1]): Fraction(1)})
    expected, conflict = model.answer("A")
    covered = []
    for seed in range(200):
        found = model.net.simulate("A", model.evidence, rng=seed, confidence=0.9, **options)
        pairs = [(found.mass_interval(subset), m) for subset, m in expected.items()]
        covered.append([a <= x <= b for (a, b), x in [*pairs, (found.conflict_interval, conflict)]])
    assert np.mean(covered, axis=0).min() >= 0.85  # 2.4 standard errors below the level


def test_a_heavy_set_that_was_never_drawn_is_still_covered():
    labels = range(1000)
    sources = [Mass.simple(0, 0.05, labels), Mass({(): 1 - 1e-9, ...: 1e-9}, labels)]
    found = simulate_combination(sources, trials=1000, rng=0)
    assert found.count(0) == 0
    assert found.bel_interval(0)[1] > 0.05


@pytest.mark.parametrize("count", [0, 1, 17, 50])
def test_equal_weights_give_clopper_and_pearsons_interval(count):
    found = share_interval((count, count), (50 - count, 50 - count), 0.95)
    assert tuple(map(float, found)) == pytest.approx(binomial_interval(count, 50, 0.95))


@pytest.mark.parametrize("width", [1, 12, 13, 16, 40])
def test_urns_invert_the_distribution_function(width):
    rng = np.random.default_rng(0)
    shares, urns, uniform = rng.random((3, width)), rng.integers(3, size=500), rng.random(500)
    shares[:, 1::3] = 0
    ends = shares.cumsum(1) / shares.sum(1, keepdims=True)
    assert (Urns(shares).draw(urns, uniform) == (uniform[:, None] >= ends[urns]).sum(1)).all()
