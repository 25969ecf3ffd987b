"""`read_open_psa`: what each construct means, and what is refused."""

import io
import math
import pickle
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import belieflib as bl
from belieflib.faulttrees.gates import KINDS
from belieflib.io.open_psa import read_open_psa

SAMPLE = Path(bl.__file__).parents[1] / "examples" / "cooling_system.xml"
CHANCES = {"a": 0.1, "b": 0.25, "c": 0.7}
TIME = "<system-mission-time/>"


def tag(kind, *inside, **attributes):
    written = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{kind}{written}>{''.join(inside)}</{kind}>"


def define(kind, name, *inside, **attributes):
    return tag(f"define-{kind}", *inside, name=name, **attributes)


def num(value):
    return tag("float", value=value)


def use(name, kind="event", **attributes):
    return tag(kind, name=name, **attributes)


A, B, C = map(use, "abc")
P, Q = use("p", "parameter"), use("q", "parameter")
DATA = tag("model-data", *(define("basic-event", name, num(p)) for name, p in CHANCES.items()))


def document(*definitions):
    return tag("opsa-mef", define("fault-tree", "ft", *definitions), DATA)


def read(*definitions, **options):
    return read_open_psa(io.StringIO(document(*definitions)), **options)


def gate(formula):
    return define("gate", "top", formula)


def event(*expression):
    return gate(use("x")) + define("basic-event", "x", *expression)


def parameter(name, value, **unit):
    return define("parameter", name, num(value), **unit)


def chance(tree, **options):
    top = tree.evaluate(**options)
    assert top.pl("failed") == pytest.approx(top.bel("failed"), rel=1e-12, abs=0)
    return top.bel("failed")


@pytest.mark.parametrize(
    ("formula", "fails"),
    [
        (A, lambda a, b, c: a),
        (tag("and", A, B, C), lambda a, b, c: a and b and c),
        (tag("or", A, B, A), lambda a, b, c: a or b),
        (tag("not", B), lambda a, b, c: not b),
        (tag("nand", A, B, C), lambda a, b, c: not (a and b and c)),
        (tag("nor", A, B, C), lambda a, b, c: not (a or b or c)),
        (tag("xor", A, B, C), lambda a, b, c: a ^ b ^ c),
        (tag("iff", A), lambda a, b, c: a),
        (tag("iff", A, B), lambda a, b, c: a == b),
        (tag("iff", A, B, C), lambda a, b, c: (a == b) == c),
        (tag("imply", A, B), lambda a, b, c: b or not a),
        (tag("atleast", A, B, C, min=2), lambda a, b, c: a + b + c >= 2),
        (tag("cardinality", A, B, C, min=1, max=2), lambda a, b, c: 1 <= a + b + c <= 2),
        (tag("cardinality", A, B, C, min=0, max=1), lambda a, b, c: a + b + c <= 1),
        (tag("and", C, tag("constant", value="true")), lambda a, b, c: c),
        (tag("constant", value="false"), lambda a, b, c: False),
        (tag("or", tag("and", A, B), tag("and", tag("not", A), C)), lambda a, b, c: b if a else c),
        (tag("or", use(" a ", "basic-event"), use("b", type="basic-event")), lambda a, b, c: a | b),
    ],
)
def test_a_formula_means_its_truth_table(formula, fails):
    expected = sum(
        math.prod(p if failed else 1 - p for p, failed in zip(CHANCES.values(), row, strict=True))
        for row in product([False, True], repeat=3)
        if fails(*row)
    )
    assert chance(read(gate(formula))) == pytest.approx(expected)


@pytest.mark.parametrize(("value", "state"), [("true", True), ("0", False), (None, False)])
def test_a_house_event_is_a_bool_and_false_by_default(value, state):
    house = define("house-event", "h", tag("constant", value=value) if value else "")
    tree = read(gate(use("h", "house-event")), house)
    assert tree.events["h"] is state
    assert chance(tree, reliability=0.5) == state


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (tag("int", value=1), 1),
        (tag("bool", value="false"), 0),
        (tag("add", P, P, num(0.1)), 0.5),
        (tag("sub", num(1), P, num(0.3)), 0.5),
        (tag("div", num(1), num(2), num(4)), 0.125),
        (tag("mul", tag("neg", P), tag("neg", P)), 0.04),
        (tag("mul", P), 0.2),
        (tag("pow", P, num(3)), 0.008),
        (tag("min", P, tag("max", num(0.1), num(0.15))), 0.15),
        (tag("sqrt", tag("abs", tag("log10", num(0.5)))), math.log10(2) ** 0.5),
        (tag("log", num(2)), math.log(2)),
        (tag("exponential", P, num(3)), 1 - math.exp(-0.6)),
        (tag("exponential", P, TIME), 1 - math.exp(-0.4)),
        (tag("exponential", num(1e-15), TIME), 2e-15),
        (tag("exponential", P, tag("div", TIME, num(4))), 1 - math.exp(-0.1)),
        (tag("mul", P, tag("exponential", P, TIME)), 0.2 * (1 - math.exp(-0.4))),
        (tag("sub", num(1), tag("exp", tag("mul", num(-1e-15), TIME))), 2e-15),
    ],
)
def test_expressions(expression, expected):
    tree = read(event(expression), define("parameter", "p", Q), parameter("q", 0.2))
    assert chance(tree, mission_time=2) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("rate", "unit"), [(1e-5, "hours-1"), (0.0876, "years-1"), (10_000, "fit")]
)
@pytest.mark.parametrize("time", [TIME, tag("system-mission-time", unit="years"), Q])
def test_exponential_converts_units(rate, unit, time):
    parameters = parameter("p", rate, unit=unit), parameter("q", 0.5, unit="years")
    tree = read(event(tag("exponential", P, time)), *parameters)
    assert chance(tree, mission_time=4380) == pytest.approx(1 - math.exp(-0.0438))


def test_a_formula_of_time_takes_batches_and_survives_pickling():
    tree = pickle.loads(pickle.dumps(read(event(tag("div", TIME, num(10))))))
    assert chance(tree, mission_time=np.array([0, 1, 5])) == pytest.approx([0, 0.1, 0.5])
    with pytest.raises(bl.MassError, match="'x'"):
        tree.evaluate(mission_time=11)


def test_an_event_without_data_must_be_given():
    tree = read(event())
    assert chance(tree, events={"x": 0.3}) == pytest.approx(0.3)
    with pytest.raises(bl.BeliefError, match="'x'"):
        tree.evaluate()


def test_labels_attributes_and_comments_change_nothing():
    notes = tag("label", "Pump <b>one</b>") + tag("attributes", use("zone", "attribute", value=1))
    tree = read(notes, "<!-- x -->", define("gate", "top", notes, A))
    assert chance(tree) == pytest.approx(0.1)


def test_private_names_are_apart_and_paths_reach_them():
    def train(name, p):
        own = define("basic-event", "a", P), parameter("p", p), define("gate", "out", A)
        shown = define("gate", f"{name}-out", use("out"), role="public")
        return define("component", name, *own, shown, role="private")

    formula = tag("and", A, use("one.out"), use("ft.one.a"), use("two-out"), use("ft.two.two-out"))
    tree = read(gate(formula), train("one", 0.5), train("two", 0.3), top="top")
    assert set(tree.events) == {*CHANCES, "ft.one.a", "ft.two.a"}
    assert chance(tree) == pytest.approx(0.1 * 0.5 * 0.3)


def test_a_role_is_inherited_and_an_inner_component_sees_the_outer():
    inner = define("component", "in", define("gate", "g", use("x")))
    outer = define("component", "out", inner, define("basic-event", "x", num(0.4)), role="private")
    tree = read(gate(use("out.in.g")), outer)
    assert set(tree.gates) == {"top", "ft.out.in.g"}
    assert chance(tree) == pytest.approx(0.4)


def test_a_model_may_span_files_and_have_several_tops(tmp_path):
    logic, data = tmp_path / "logic.xml", tmp_path / "data.xml"
    logic.write_text(document(gate(A), define("gate", "other", B)).replace(DATA, ""))
    data.write_text(tag("opsa-mef", DATA))
    assert chance(read_open_psa(logic, str(data), top="other")) == pytest.approx(0.25)
    with pytest.raises(bl.BeliefError, match="'other'"):
        read_open_psa(logic, data).evaluate()


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1", "gb18030", "utf-32"]
)
def test_encodings_doctypes_and_namespaces(encoding):
    head = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n'
    body = document(define("gate", "arrêt", B)).replace("<opsa-mef", '<opsa-mef xmlns="urn:psa"')
    tree = read_open_psa(io.BytesIO(f"{head}<!DOCTYPE opsa-mef>{body}".encode(encoding)))
    assert chance(tree, top="arrêt") == pytest.approx(0.25)


DEEP = 10_000


def test_ten_thousand_gates_deep():
    gates = [
        define("gate", f"g{i}", tag("or", use(f"g{i + 1}"), use(f"e{i}"))) for i in range(DEEP)
    ]
    events = [define("basic-event", f"e{i}", num(1e-5)) for i in range(DEEP)]
    tree = read(*gates, *events, define("gate", f"g{DEEP}", A))
    assert chance(tree) == pytest.approx(1 - 0.9 * (1 - 1e-5) ** DEEP)


def test_deep_formulas_expressions_and_parameters():
    assert chance(read(gate("<not>" * DEEP + A + "</not>" * DEEP))) == pytest.approx(0.1)
    nested = read(event("<neg>" * DEEP + TIME + "</neg>" * DEEP))
    assert chance(nested, mission_time=0.3) == pytest.approx(0.3)
    links = [
        define("parameter", f"p{i}", tag("max", use(f"p{i + 1}", "parameter") * 2))
        for i in range(2000)
    ]
    chain = read(event(use("p0", "parameter")), *links, define("parameter", "p2000", TIME))
    assert chance(chain, mission_time=0.3) == pytest.approx(0.3)


def test_components_nest_up_to_their_limit():
    def nested(depth):
        return '<define-component name="k">' * depth + gate(A) + "</define-component>" * depth

    assert chance(read(nested(100))) == pytest.approx(0.1)
    with pytest.raises(bl.SizeLimitError, match="100 deep"):
        read(nested(101))


@pytest.mark.parametrize("name", ["inhibit", "define-consequence"])
def test_what_is_not_supported_is_refused_by_name_even_if_unused(name):
    for where in (tag(name), define("parameter", "unused", tag(name))):
        with pytest.raises(bl.FileFormatError, match=f"<input>, line 3: <{name}> is not supported"):
            read(gate(A), "\n\n", where)


EXPONENTIAL = event(tag("exponential", P, Q))
PRIVATE = define("basic-event", "x", role="private")
SHADOWED = define("component", "k", define("component", "in", gate(use("x"))), PRIVATE) + PRIVATE
HIDDEN = define("component", "k", define("basic-event", "x"), role="private")
LOOP = define("parameter", "p", tag("add", num(1), Q)) + define("parameter", "q", P)
FAULTS = {
    bl.ModelError: [
        (gate(use("z", "basic-event")), "the basic-event 'z' is not defined"),
        (gate(use("A")), "'A' is not defined"),
        (event(P), "the parameter 'p' is not defined"),
        (gate(use("x")) + HIDDEN, "The private one is 'ft.k.x'"),
        (SHADOWED, "may mean 'ft.k.x' or 'ft.x'"),
        (gate(A) + gate(B), "'top' is defined twice"),
        (gate(B) + define("house-event", "a"), "'a' is defined twice"),
        (gate(A) + parameter("p", 1) * 2, "'p' is defined twice"),
        (gate(use("a", "gate")), "used as a gate"),
        (gate(use("a", type="house-event")), "used as a house-event"),
        (gate(use("top")), "cycle"),
        (gate(A) + define("gate", "g", use("h")) + define("gate", "h", use("g")), "cycle"),
        (gate(A) + LOOP, "cycle: 'p', 'q'"),
        (gate(tag("not", A, B)), "in the gate 'top'"),
        (gate(tag("iff")), "in the gate 'top'"),
        (gate(tag("atleast", A, B, min=3)), "min is 3"),
        (gate(tag("cardinality", A, B, min=2, max=1)), "max must be"),
        ("", "no gate"),
    ],
    bl.MassError: [(event(num(1.5)), "'x' must lie between"), (event(num(-1e-9)), "between")],
    bl.FileFormatError: [
        *((event(num(x)), "is not a number") for x in ["nan", "1e999", "1e-999", "0,1", "0_1"]),
        (event(num(0.1), num(0.2)), "one expression, not 2"),
        (gate(A + B), "one formula, not 2"),
        (gate(num(1)), "<float> cannot stand in the formula"),
        (gate(tag("event", B, name="a")), "cannot stand inside <event>"),
        (gate(A) + B, "cannot stand inside <define-fault-tree>"),
        (gate(A) + define("house-event", "h", "true"), "bare text 'true'"),
        (gate(A) + define("house-event", "h", num(1)), "holds a <constant>"),
        (gate(tag("constant", value="yes")), "true or false"),
        (gate(use("a", negated="true")), "attribute 'negated'"),
        (gate(tag("event")), "needs name="),
        (gate(tag("atleast", A, B)), "needs min="),
        (gate(tag("atleast", A, B, min=1.5)), "whole number"),
        (define("gate", "top", A, role="secret"), "'secret'"),
        (event(tag("xor", num(1))), "<xor> is not supported in an expression"),
        (event(tag("div", num(1), num(0))), "not a finite number"),
        (event(tag("exponential", num(1))), "must number 2"),
        (event(tag("exponential", num(-1), TIME)), "rate of <exponential> is negative"),
        (event(tag("exponential", TIME, num(1))), "a rate and then a time"),
        (event(P) + parameter("p", 0.1, unit="hours-1"), "needs a probability"),
        (event(P) + parameter("p", 0.1, unit="days"), "'days'"),
        (event(use("p", "parameter", unit="fit")) + parameter("p", 1, unit="years"), "is in years"),
        (event(tag("mul", P, TIME)) + parameter("p", 1, unit="fit"), "ambiguous"),
        (EXPONENTIAL + parameter("p", 1, unit="years-1") + parameter("q", 1), "this time needs"),
        (EXPONENTIAL + parameter("p", 1) + parameter("q", 1, unit="years"), "this rate needs"),
    ],
}


@pytest.mark.parametrize(
    ("kind", "definitions", "words"),
    [pytest.param(k, *case, id=case[1]) for k, cases in FAULTS.items() for case in cases],
)
def test_a_fault_is_named_with_its_file(kind, definitions, words):
    with pytest.raises(kind, match=f"^<input>.*{re.escape(words)}"):
        read(definitions)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "cannot be read as XML"),
        (b"<opsa-mef>\n<model-data>\n</opsa-mef>", "line 3"),
        (b"<html/>", "not <html>"),
        (b"<opsa-mef name='\xe9'/>", "cannot be read as XML"),
        (b"<?xml version='1.0' encoding='nonesuch'?><opsa-mef/>", "nonesuch"),
        (b"<?xml version='1.0' encoding='shift_jis'?><opsa-mef name='\x81'/>", "shift_jis"),
        (b"<!DOCTYPE opsa-mef [<!ENTITY e 'x'>]><opsa-mef name='&e;'/>", "entities"),
        (b"<!DOCTYPE opsa-mef [<!ENTITY e SYSTEM 'own.xml'>]><opsa-mef>&e;</opsa-mef>", "entities"),
    ],
)
def test_faulty_xml(data, words):
    with pytest.raises(bl.FileFormatError, match=words):
        read_open_psa(io.BytesIO(data))


def test_only_paths_and_files_are_taken():
    with pytest.raises(bl.UsageError, match="path or an open file"):
        read_open_psa(b"<opsa-mef/>")


def is_sound_or_refused(data):
    try:
        top = read_open_psa(io.BytesIO(data)).evaluate(mission_time=0.5)
    except bl.BeliefError as error:
        return bool(str(error))
    return 0 <= top.bel("failed") <= top.pl("failed") <= 1 + 1e-12


def trees(leaves, tags):
    def grown(inner):
        parts = st.tuples(st.sampled_from(tags), st.lists(inner, max_size=3))
        return parts.map(lambda x: f"<{x[0]}>{''.join(x[1])}</{x[0].split()[0]}>")

    return st.recursive(st.sampled_from(leaves), grown, max_leaves=5)


FORMULAS = trees([A, B, use("x"), use("x")], [*KINDS, "atleast min='1'", "atleast min='-1'"])
EXPRESSIONS = trees(
    [P, TIME, *map(num, [0, 0.5, 1, -2, 1e308]), tag("system-mission-time", unit="years")],
    ["neg", "sub", "mul", "div", "pow", "exp", "log", "exponential", "exponential", "or"],
)
WORDS = re.findall(rb'[\w.-]+|<[^>]*/>|"[^"]*"', SAMPLE.read_bytes())
MORE_EXAMPLES = settings(max_examples=5 * settings.default.max_examples)


@MORE_EXAMPLES
@given(FORMULAS, EXPRESSIONS, EXPRESSIONS)
def test_any_model_gives_a_result_or_one_of_our_errors(formula, probability, value):
    parts = gate(formula), define("basic-event", "x", probability), define("parameter", "p", value)
    assert is_sound_or_refused(document(*parts).encode())


@MORE_EXAMPLES
@given(st.sampled_from(WORDS), st.sampled_from(WORDS) | st.binary(max_size=3), st.integers(-1, 2))
def test_any_damage_gives_a_result_or_one_of_our_errors(old, new, count):
    assert is_sound_or_refused(SAMPLE.read_bytes().replace(old, new, count))
