"""Both engines against brute force, and on networks too large for it."""

import operator
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy

from belieflib import Mass, Network, SimulationError, SizeLimitError, TotalConflictError, forward
from tests.helpers import (
    PROMISED,
    assert_mass,
    assert_number_type,
    assert_value,
    build,
    float_and_fraction,
    plain,
    tolerance,
)
from tests.networks.brute_force import Model, random_mass, random_model

HALF = Fraction(1, 2)
SURE = 1 - 1e-7  # a level at which no interval in this file should miss


def assert_covers(estimate, expected, conflict):
    assert plain(estimate.mass).keys() <= expected.keys()
    pairs = [(estimate.mass_interval(subset), value) for subset, value in expected.items()]
    for (low, high), value in [*pairs, (estimate.conflict_interval, conflict)]:
        assert low <= value <= high


def check_query(seed, number):
    model, target = random_model(random.Random(seed), number)
    expected, conflict = model.answer(target)
    if conflict == 1:
        with pytest.raises(TotalConflictError, match="the network rules out"):
            model.net.query(target, model.evidence)
        return
    answer = model.net.query(target, model.evidence)
    assert_mass(answer.mass, expected, tolerance(number))
    assert_value(answer.conflict, conflict, tolerance(number))
    assert_number_type([value for _, value in answer.mass.items() if value != 1], number)


def check_simulate(seed):
    model, target = random_model(random.Random(seed), float)
    expected, conflict = model.answer(target)
    options = {"trials": 20_001, "rng": seed, "confidence": SURE}
    if conflict == 1:
        with pytest.raises(SimulationError, match="too few trials survived"):
            model.net.simulate(target, model.evidence, **options)
    elif conflict < 0.99:
        assert_covers(model.net.simulate(target, model.evidence, **options), expected, conflict)


@pytest.mark.parametrize(
    ("number", "seeds"), [(Fraction, 200), (float, 150), (sympy.Rational, 25)], ids=str
)
def test_query_agrees_with_brute_force(number, seeds):
    for seed in range(seeds):
        check_query(1000 * seeds + seed, number)


@float_and_fraction
def test_merging_sets_early_changes_no_answer(number, monkeypatch):
    monkeypatch.setattr("belieflib.kernels.limits.MERGED_SETS", 0)
    for seed in range(150):
        check_query(seed, number)


@float_and_fraction
def test_an_unknown_parent_of_many_values_gives_the_forward_pass(number):
    parents, child, rng = range(60), ["a", "b", "c"], random.Random(0)
    prior = build(random_mass(rng, parents, most=5), parents, number)
    table = {value: build(random_mass(rng, child), child, number) for value in parents}
    net = Network({"x": parents, "y": child})
    net.add_prior("x", prior)
    net.add_conditional("y", given="x", table=table)
    assert_mass(net.query("y").mass, forward(prior, table).normalize(), tolerance(number))


def test_simulate_agrees_with_brute_force():
    for seed in range(150):
        check_simulate(seed)


def test_a_copy_of_an_unknown_equals_it():
    net = Network({"X": [0, 1, 2], "Y": [0, 1, 2], "same": ["yes", "no"]})
    net.add_function("Y", given="X", function=lambda x: x)
    net.add_function("same", given=("X", "Y"), function=lambda x, y: "yes" if x == y else "no")
    assert net.query("Y").mass[...] == 1
    assert net.query("same").mass["yes"] == 1
    assert net.simulate("same", trials=100, rng=0).count("yes") == 100


# The Captain's Problem (Almond 1989), with the masses printed in the vignette of R's dst 1.7.
ARRIVAL = {
    "0": 4320, "1": 6912, "2": 4032, "3": 2304, "4": 864, "01": 15768, "12": 11592, "23": 6120,
    "34": 3384, "02": 1440, "13": 2304, "24": 864, "012": 9216, "123": 4176, "234": 2736,
    "0123": 10416, "1234": 7192, "2345": 600, "01234": 4360, "12345": 1000, "012345": 400,
}  # fmt: skip


@float_and_fraction
def test_the_captains_problem(number):
    def tenths(masses):
        return {subset: number(Fraction(value, 10)) for subset, value in masses.items()}

    def pairs_but(pair):
        return frozenset({(0, 0), (0, 1), (1, 0), (1, 1)} - {pair})

    net = Network({"A": range(7), "D": range(4), "S": range(4)} | dict.fromkeys("LFMWR", (0, 1)))
    net.add_function("A", given=("D", "S"), function=operator.add)
    net.add_function("D", given=("L", "F", "M"), function=lambda *delays: sum(delays))
    sums = frozenset((w + r, w, r) for w in (0, 1) for r in (0, 1))
    net.add_joint(("S", "W", "R"), tenths({sums: 9, ...: 1}))
    net.add_joint(("F", "W"), tenths({frozenset({(0, 0), (1, 1)}): 8, ...: 2}))
    net.add_joint(("M", "R"), tenths({pairs_but((1, 0)): 1, pairs_but((1, 1)): 7, ...: 2}))
    net.add_joint(("M", "R"), tenths({pairs_but((0, 0)): 2, pairs_but((0, 1)): 2, ...: 6}))
    net.add_prior("L", tenths({1: 3, 0: 5, ...: 2}))
    net.add_prior("F", tenths({1: 2, 0: 6, ...: 2}))
    net.add_prior("M", 0)
    expected = {frozenset(map(int, days)): Fraction(x, 10**5) for days, x in ARRIVAL.items()}
    assert_mass(net.query("A").mass, expected, tolerance(number))
    assert_covers(net.simulate("A", rng=0, confidence=SURE), expected, 0)


def alarm(p, q, rest):
    """With `rest` a label, the pump is left to chance alone."""
    net = Network({"pump": ["failed", "ok"], "alarm": ["on", "off"]})
    net.add_prior("pump", {"failed": p, rest: 1 - p})
    table = {"failed": {"on": q, ...: 1 - q}, "ok": {"on": HALF, "off": HALF}}
    net.add_conditional("alarm", given="pump", table=table)
    return net


QUESTIONS = [
    ("alarm", None),
    ("pump", None),
    ("pump", {"alarm": "off"}),
    ("alarm", {"pump": "ok"}),
    (("alarm", "pump"), None),
]


@pytest.mark.parametrize("rest", ["ok", ...])
@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_symbols_give_the_formula_of_the_numbers(rest, question):
    values = dict(zip(sympy.symbols("p q"), [Fraction(1, 7), Fraction(3, 5)], strict=True))
    formula, numbers = (alarm(*given, rest).query(*question) for given in (values, values.values()))
    found = {frozenset(s): sympy.sympify(x).subs(values) for s, x in formula.mass.items()}
    assert found == plain(numbers.mass)
    assert sympy.sympify(formula.conflict).subs(values) == numbers.conflict


@float_and_fraction
@pytest.mark.parametrize("rest", ["ok", ...])
@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_a_batch_gives_each_elements_answer_even_where_it_has_no_bearing(number, rest, question):
    p = np.array([number(Fraction(i, 7)) for i in (0, 1, 5)])
    q = np.array([[number(Fraction(i, 5))] for i in (0, 3)])
    batch = alarm(p, q, rest).query(*question)
    assert batch.mass.shape == batch.conflict.shape == (2, 3)
    for i, j in np.ndindex(2, 3):
        single = alarm(p[j], q[i, 0], rest).query(*question)
        assert_mass(batch.mass.at[i, j], single.mass, tolerance(number))
        assert_value(batch.conflict[i, j], single.conflict, tolerance(number))


def test_a_batch_in_a_row_that_the_evidence_skips_still_gives_a_batch():
    net = alarm(0.5, np.array([0.1, 0.2]), "ok")
    assert net.query("alarm", {"pump": "ok"}).mass["on"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("rest", ["ok", ...])
def test_an_empty_batch_gives_an_empty_batch(rest):
    assert alarm(np.zeros(0), 0.5, rest).query("pump", {"alarm": "off"}).mass.shape == (0,)


def test_total_conflict_names_the_batch_element():
    with pytest.raises(TotalConflictError, match="evidence on 'alarm'") as caught:
        alarm(np.array([0.5, 1]), 1, "ok").query("pump", {"alarm": "off"})
    assert caught.value.index == (1,)


@pytest.mark.parametrize("rest", [frozenset([1]), frozenset([0, 1])], ids=["chance", "doubt"])
@pytest.mark.parametrize("seen", [0, 1])
def test_tiny_masses_and_conflicts_keep_their_digits(rest, seen):
    tiny, zero = Fraction(1, 10**200), frozenset([0])
    model = Model(dict.fromkeys("XYZ", (0, 1)), float)
    model.joint("X", {zero: tiny, rest: 1 - tiny})
    for child in "YZ":
        rows = [{zero: k * tiny, frozenset([1]): 1 - k * tiny} for k in (1, 3)]
        model.conditional(child, "X", dict(enumerate(rows)))
        model.observe(child, {frozenset([seen]): 1})
    (mass, conflict), (expected, lost) = model.net.query("X", model.evidence), model.answer("X")
    assert_mass(mass, expected)
    assert_value(conflict, lost)


def bayesian_network(seed, count):
    """A network of probabilities with up to three parents a node, and its tables for einsum."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 5, count).tolist()
    net, tables = Network({i: range(size) for i, size in enumerate(sizes)}), []
    for child, size in enumerate(sizes):
        parents = rng.permutation(child)[: rng.integers(1, 4)].tolist()
        table = rng.dirichlet(np.ones(size), [sizes[parent] for parent in parents])
        rows = {key: dict(enumerate(table[key])) for key in np.ndindex(table.shape[:-1])}
        if parents:
            net.add_conditional(child, given=parents, table=rows)
        else:
            net.add_prior(child, rows[()])
        tables += [table, [*parents, child]]
    return net, sizes, tables


@pytest.mark.parametrize(("seed", "count"), [(0, 20), (1, 30), (2, 40)])
def test_a_bayesian_network_gives_bayes_rule(seed, count):
    net, sizes, tables = bayesian_network(seed, count)
    evidence = dict.fromkeys(range(count - 6, count), 1)
    for name in evidence:
        tables += [np.eye(sizes[name])[1], [name]]
    for target in [(0,), (count // 2, 3)]:
        joint = np.einsum(*tables, list(target), optimize=("greedy", 2**24)).ravel()
        mass, conflict = net.query(target, evidence)
        assert len(mass.focal_sets) == len(joint)
        np.testing.assert_allclose(mass.singletons(), joint / joint.sum(), rtol=1e-10)
        assert_value(conflict, 1 - joint.sum(), PROMISED)


def test_a_chain_of_a_thousand():
    net, keep = Network({("x", i): [0, 1] for i in range(1000)}), 0.999
    net.add_prior(("x", 0), 1)
    table = {value: Mass.simple(value, keep, [0, 1]) for value in (0, 1)}
    for i in range(999):
        net.add_conditional(("x", i + 1), given=("x", i), table=table)
    expected = {frozenset([1]): keep**999, frozenset([0, 1]): 1 - keep**999}
    assert_mass(net.query(("x", 999)).mass, expected, PROMISED)
    assert_covers(net.simulate(("x", 999), trials=1000, rng=0, confidence=SURE), expected, 0)


@pytest.mark.parametrize("prior", [{0: 0.5, 1: 0.5}, ...], ids=["chance", "doubt"])
def test_a_hub_whose_evidence_is_less_likely_than_any_float(prior):
    net = Network(dict.fromkeys(["hub", *range(401)], (0, 1)))
    net.add_prior("hub", prior)
    table = {0: {0: 0.999, 1: 0.001}, 1: {0: 0.001, 1: 0.999}}
    for child in range(401):
        net.add_conditional(child, given="hub", table=table)
    mass, conflict = net.query("hub", {child: child % 2 for child in range(401)})
    assert_value(mass[1], 0.001, PROMISED)
    assert_value(conflict, 1)


def test_more_one_valued_variables_than_an_array_has_axes():
    net = Network(dict.fromkeys(range(70), ("only",)) | {"y": [0, 1]})
    net.add_conditional("y", given=range(70), table={("only",) * 70: {0: HALF, ...: HALF}})
    target, value = (*range(70), "y"), (*("only",) * 70, 0)
    assert net.query(target).mass[value] == HALF
    assert net.simulate(target, rng=0).mass[value] == pytest.approx(0.5, abs=0.01)


def test_variables_too_densely_connected_are_refused_by_both_engines():
    net = Network(dict.fromkeys(range(30), (0, 1)))
    for i in range(30):
        for j in range(i):
            net.add_joint((i, j), {(0, 0): 0.5, ...: 0.5})
    for engine in (net.query, net.simulate):
        with pytest.raises(SizeLimitError, match="too densely connected"):
            engine(0)


CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from fractions import Fraction
from belieflib import Network, SizeLimitError
for half in (0.5, Fraction(1, 2)):
    net = Network({"x": range(200), "y": range(200)})
    for _ in range(3):
        net.add_prior("x", {frozenset(range(200)) - {i}: half / 100 for i in range(200)})
    net.add_conditional("y", given="x", table={i: {i: half, ...: half} for i in range(200)})
    try:
        net.query("y")
    except SizeLimitError as error:
        print(error)
print(net.simulate("y", trials=640, rng=0).survivors)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of a process")
def test_too_many_focal_sets_are_refused_within_a_gibibyte_and_can_be_simulated():
    root = Path(__file__).parents[2]
    run = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, cwd=root)
    assert run.stderr == ""
    *refusals, survivors = run.stdout.splitlines()
    assert [line.endswith("use simulate") for line in refusals] == [True, True]
    assert survivors == "640"
