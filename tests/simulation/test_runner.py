"""The options of a simulation: how long it runs, and what it refuses."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy

from belieflib import BeliefError, Mass, Network, SimulationError, simulate_combination
from belieflib.simulation import runner
from tests.helpers import traced


def coin(survival=1.0):
    """Half the surviving trials give each label."""
    return [Mass({0: survival / 2, 1: survival / 2, (): 1 - survival}, [0, 1])]


def as_network(sources, **options):
    net = Network({"x": [0, 1]})
    net.add_prior("x", *sources)
    return net.simulate("x", **options)


both = pytest.mark.parametrize("simulate", [simulate_combination, as_network])


@both
@pytest.mark.parametrize("trials", [1, 63, 64, 65, 1e3, 2**16 + 1, 2**21 + 1])
def test_exactly_the_trials_asked_for_run(simulate, trials):
    assert sum(simulate(coin(), trials=trials, rng=0).counts.values()) == trials


@both
@pytest.mark.parametrize("survival", [1.0, 0.1])
@pytest.mark.parametrize(("precision", "confidence"), [(0.2, 0.5), (0.01, 0.99), (0.003, 0.95)])
def test_a_precision_is_reached_without_much_waste(simulate, survival, precision, confidence):
    found = simulate(coin(survival), precision=precision, confidence=confidence, rng=0)
    low, high = found.bel_interval(0)
    assert high - low <= 2 * precision
    assert high - low > precision or found.trials <= 2**13


@pytest.mark.parametrize("confidence", [0.1, 0.8, 0.95, 0.9999, 1 - 1e-16])
@pytest.mark.parametrize("precision", [0.45, 0.1, 0.01, 1e-4])
def test_the_survivors_that_a_precision_asks_for_suffice_at_the_worst_count(precision, confidence):
    needed = runner._survivors_for(precision, confidence)
    low, high = runner.binomial_interval(needed // 2, needed, confidence)
    assert high - low <= 2 * precision


@both
@pytest.mark.parametrize(
    ("survival", "options", "message"),
    [
        (0.0, {"trials": 5}, "too few trials survived the conflict: 0 of 5"),
        (0.0, {"precision": 0.1}, r"too few trials survived the conflict: 0 of .* is total"),
        (1.0, {"precision": 0.01, "trials": 1000}, "even with no conflict"),
        (1.0, {"precision": 1e-300}, r"needs over 10\^15 surviving trials"),
    ],
)
def test_too_few_survivors_are_said_plainly(simulate, survival, options, message):
    with pytest.raises(SimulationError, match=message):
        simulate(coin(survival), rng=0, **options)


@both
@pytest.mark.parametrize(
    ("survival", "options", "message"),
    [
        (1e-4, {}, r"too few trials survived the conflict: \d+ of 100,000"),
        (0.0, {"precision": 0.1}, r"too few trials survived the conflict: 0 of 1\d,\d+,\d+;"),
        (0.01, {"precision": 0.01, "trials": 10**5}, r"as \d+ of \d,\d+ survived"),
    ],
)
def test_too_few_survivors_where_weighted_trials_do_not_fit(
    simulate, survival, options, message, monkeypatch
):
    monkeypatch.setattr("belieflib.kernels.limits.MAX_NUMBERS", 1)
    with pytest.raises(SimulationError, match=message):
        simulate(coin(survival), rng=0, **options)


def test_more_trials_outlast_the_default_patience(monkeypatch):
    monkeypatch.setattr(runner, "PATIENCE", 1000)
    monkeypatch.setattr(runner, "RARE_SURVIVAL", 0)
    with pytest.raises(SimulationError, match="raise trials="):
        as_network(coin(1e-3), precision=0.1, rng=0)
    assert as_network(coin(1e-3), precision=0.1, trials=10**7, rng=0).survivors > 100


@both
def test_memory_does_not_grow_with_the_trials(simulate):
    def peak(trials):
        return traced(lambda: simulate(coin(0.5), trials=trials, rng=0))[1]

    assert peak(2**24) < 1.2 * peak(2**18)


@both
def test_seeds_and_generators(simulate):
    def counts(rng):
        return simulate(coin(0.5), rng=rng).counts

    shared = np.random.default_rng(5)
    assert counts(5) == counts(shared) != counts(shared)
    assert counts(5) != counts(6)


def test_the_bar_is_optional_and_keeps_off_standard_output(capsys):
    quiet = simulate_combination(coin(), rng=0)
    assert capsys.readouterr() == ("", "")
    assert simulate_combination(coin(), rng=0, progress=True).counts == quiet.counts
    out, err = capsys.readouterr()
    assert (out, "100%" in err) == ("", True)


@both
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trails": 10}, "no option 'trails'; use 'trials', 'precision'"),
        ({"frame": [0, 1]}, "no option 'frame'"),
        ({"trials": 0}, "trials must be a whole number"),
        ({"trials": 2.5}, "trials must be a whole number"),
        ({"confidence": 95}, "confidence must be between 0 and 1, not 95"),
        ({"precision": "0.1"}, "precision must be between"),
        ({"precision": np.array([0.1, 0.2])}, "precision must be between"),
        ({"rng": "a"}, "rng must be a seed.*not 'a'"),
        ({"rng": -1}, "rng must be a seed"),
        ({"rng": 0.5}, "rng must be a seed"),
        ({"executor": 4}, "executor must be.*not 4"),
        ({"executor": ThreadPoolExecutor}, "executor must be"),
    ],
)
def test_a_bad_option_is_named(simulate, options, message):
    with pytest.raises(BeliefError, match=message):
        simulate(coin(), **options)


@both
def test_symbols_and_batches_are_refused(simulate):
    with pytest.raises(BeliefError, match="symbols cannot be sampled"):
        simulate([Mass.simple(0, sympy.Symbol("p"), [0, 1])])
    with pytest.raises(BeliefError, match="single masses"):
        simulate([Mass.simple(0, np.array([0.1, 0.2]), [0, 1])])
