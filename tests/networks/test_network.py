"""Building a network: its mistakes, its copies, its cost, and the collected cases."""

import copy
import json
import pickle
import sys
from fractions import Fraction

import numpy as np
import pytest

from belieflib import BeliefError, Mass, Network, ProductFrame, UsageError, ballooning, betp
from tests.helpers import plain

VARIABLES = {"pump": ["failed", "ok"], "alarm": [0, 1]}
ROWS = {"failed": 1, "ok": {0: 0.75, ...: 0.25}}


def conditional(table, given="pump"):
    return lambda net: net.add_conditional("alarm", given=given, table=table)


def function(body):
    return lambda net: net.add_function("alarm", given="pump", function=body)


def batch(size):
    return Mass.simple(0, np.full(size, 0.5), [0, 1])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda net: net.add_variable("pump", [0]), "already a variable 'pump'"),
        (lambda net: net.add_variable("valve", []), "variable 'valve'.*at least one label"),
        (lambda net: net.add_variable(["valve"], [0]), r"hashable, and \['valve'\]"),
        (lambda net: net.add_prior("valve", 0), "no variable 'valve'; use 'pump', 'alarm'"),
        (lambda net: net.add_prior("pump", {"ok": 0.5}), "prior of 'pump'.*sums to 0.5"),
        (lambda net: net.add_prior("pump", "fine"), "prior of 'pump'.*'fine' is not a label"),
        (lambda net: net.add_prior("pump", batch(2)), "prior of 'pump'.*differ in"),
        (lambda net: net.add_prior("pump", [0.5, 0.5]), "prior of 'pump'.*as a mapping"),
        (lambda net: net.add_joint(("pump", "alarm"), "ok"), r"of \('pump', 'alarm'\).*'ok'"),
        (conditional({"failed": 1}), "conditional of 'alarm'.*no row for 'ok'"),
        (conditional(ROWS | {"new": 0}), "conditional of 'alarm'.*'new' is not a label"),
        (conditional(ROWS | {"ok": {0: 2}}), "row 'ok' of the conditional of 'alarm'"),
        (conditional(ROWS | {"ok": np.array([1.0, 0.0])}), "row 'ok'.*'alarm'.*as a mapping"),
        (conditional(ROWS | {"ok": [1.0, 0]}), "row 'ok'.*'alarm'.*as a mapping"),
        (conditional([0, 1]), "conditional of 'alarm'.*give a mapping"),
        (conditional(ROWS, "valve"), "conditional of 'alarm'.*no variable 'valve'"),
        (conditional(ROWS, "alarm"), "conditional of 'alarm'.*named twice"),
        (conditional({"failed": batch(2), "ok": batch(3)}), "of 'alarm'.*cannot be broadcast"),
        (function(3), "function of 'alarm'.*must be callable"),
        (function(lambda pump: 2), "function of 'alarm', at 'failed'.*2 is not a label"),
        (function(lambda pump: 1 / 0), "function of 'alarm', at 'failed'.*division by zero"),
        (lambda net: net.query("valve"), "no variable 'valve'"),
        (lambda net: net.query("pump", {"alarm": 2}), "evidence on 'alarm'.*2 is not a label"),
        (lambda net: net.simulate("pump", {"valve": 0}), "evidence on 'valve'"),
        (lambda net: net.simulate("pump", 1000), "evidence must map"),
        (lambda net: net.simulate("pump", {"alarm": batch(2)}), "single masses"),
    ],
)
def test_a_mistake_is_named_at_once_and_changes_nothing(mistake, message):
    net = Network(VARIABLES)
    with pytest.raises(BeliefError, match=message):
        mistake(net)
    assert net == Network(VARIABLES)
    assert net.query("alarm").mass.shape == ()


def test_a_list_of_labels_is_a_set_even_of_numbers():
    net = Network({"whole": [0, 1], "real": [0.25, 0.75]})
    assert net.query("whole", {"whole": [1, 0]}).mass[...] == 1
    assert net.query("real", {"real": [0.25, 0.75]}).mass[...] == 1


def test_evidence_may_be_probabilities_or_a_joint_mass_in_another_order():
    net, seen = Network(VARIABLES), betp(Mass.simple("ok", 0.5, ["ok", "failed"]))
    assert net.query("pump", {"pump": seen}).mass["ok"] == 0.75
    joint = Mass.simple((1, "ok"), 0.75, ProductFrame({"alarm": [1, 0], "pump": ["ok", "failed"]}))
    assert net.query(("pump", "alarm"), {("pump", "alarm"): joint}).mass["ok", 1] == 0.75


@pytest.mark.parametrize("twin_of", [copy.copy, lambda net: pickle.loads(pickle.dumps(net))])
def test_neither_a_copy_nor_a_question_changes_the_network(twin_of):
    net = Network(VARIABLES)
    net.add_function("alarm", given="pump", function=lambda pump: int(pump == "failed"))
    twin = twin_of(net)
    assert net.query("pump", {"alarm": 1}).mass["failed"] == 1
    assert twin == net
    twin.add_variable("valve", [0, 1])
    twin.add_prior("alarm", 0)
    assert twin.query("pump").mass["ok"] == 1
    assert (net.query("pump").mass[...], list(net.variables)) == (1, ["pump", "alarm"])


def calls_for_a_chain(length, ask):
    calls = 0

    def count(*event):
        nonlocal calls
        calls += 1

    table = {value: Mass.simple(value, 0.999, [0, 1]) for value in (0, 1)}
    before = sys.getprofile()
    sys.setprofile(count)
    try:
        net = Network(dict.fromkeys(range(length), (0, 1)))
        for i in range(1, length):
            net.add_conditional(i, given=i - 1, table=table)
        ask(net, length // 2, {0: 1, length - 1: 1})
    finally:
        sys.setprofile(before)
    return calls


@pytest.mark.parametrize("ask", [Network.query, lambda *args: Network.simulate(*args, trials=64)])
def test_the_work_on_a_chain_is_in_proportion_to_its_length(ask):
    calls_for_a_chain(10, ask)  # loads what is loaded once
    assert 9 < calls_for_a_chain(1000, ask) / calls_for_a_chain(100, ask) < 11


def collected(shared, name):
    text = (shared / "cases" / "published.json").read_text(encoding="utf-8")
    (case,) = (case for case in json.loads(text, parse_float=Fraction) if case["id"] == name)
    return case


def on_tuples(rows):
    return {frozenset(tuple(label.split(",")) for label in labels): x for labels, x in rows}


def test_the_collected_captains_problem_is_exact(shared):
    case = collected(shared, "captain-arrival")
    net = Network(case["params"]["variables"])
    for scope, rows in zip(case["params"]["scopes"], case["inputs"], strict=True):
        net.add_joint(scope, on_tuples(rows))
    assert plain(net.query([case["params"]["target"]]).mass) == on_tuples(case["expected"])


def test_the_collected_ballooning_is_exact(shared):
    case = collected(shared, "xu97-ballooning")
    parents = case["params"]["parents"]
    rows = [{tuple(labels): x for labels, x in rows} for rows in case["inputs"]]
    frame = ProductFrame({"parent": parents, "child": case["frame"]})
    joint = ballooning(dict(zip(parents, rows, strict=True)), frame)
    assert plain(joint) == on_tuples(case["expected"])


@pytest.mark.parametrize("container", [list, tuple, np.array])
def test_a_function_s_probabilities_are_never_taken_for_a_set(container):
    net = Network({"x": [0, 1], "y": [0, 1]})
    with pytest.raises(UsageError, match="a list stands for a set"):
        net.add_function("y", given="x", function=lambda x: container([1.0, 0.0]))


def test_parts_and_shape_describe_what_was_added():
    net = Network({"x": ["a", "b"], "y": [0, 1], "z": ["no", "yes"]})
    assert (net.parts, net.shape) == ((), ())
    net.add_prior("x", Mass.from_votes(["a", "b", "a"], 0.5, ["a", "b"]))
    before = net.parts
    net.add_function("z", given=("x", "y"), function=lambda x, y: "yes" if y else "no")
    prior, function = net.parts
    assert (prior.variables, prior.given, net.shape) == (("x",), (), (3,))
    assert (function.variables, function.given) == (("z",), ("x", "y"))
    assert [row["yes"] for row in function.rows] == [0, 1, 0, 1]
    assert len(before) == 1
