"""Bayesian networks from BIF, from pgmpy and from pyAgrum."""

import sys
from io import BytesIO, StringIO

import numpy as np
import pytest

import belieflib as bl
from belieflib.core.errors import FileFormatError, MissingExtraError, UsageError

ROWS = """(<5, yes) 0.1, 0.9; (>=5, yes) 0.4, 0.6;
  (<5, no) 0.2, 0.8; (>=5, no) 0.5, 0.5;
  (<5, n/a) 0.3, 0.7; (>=5, n/a) 1, 0;"""
BIF = f"""network unknown {{ }}
variable age {{ type discrete [ 2 ] {{ <5, >=5 }}; }}
variable smoke {{ type discrete [ 3 ] {{ yes, no, n/a }}; }}
variable ill {{ type discrete [ 2 ] {{ True, False }}; }}
probability ( age ) {{ table 0.25, 0.75; }}
probability ( smoke ) {{ table 0.5, 0.25, 0.25; }}
probability ( ill | age, smoke ) {{
  {ROWS}
}}
"""
ILL = np.array([[0.1, 0.2, 0.3], [0.4, 0.5, 1]])


def read(text):
    return bl.read_network(StringIO(text))


def check(net):
    ages, smokes, (ill, _) = (net.variables[name].labels for name in ("age", "smoke", "ill"))
    found = [[net.query("ill", {"age": a, "smoke": s}).mass[ill] for s in smokes] for a in ages]
    assert np.allclose(found, ILL)
    assert net.query("ill").mass[ill] == pytest.approx([0.25, 0.75] @ ILL @ [0.5, 0.25, 0.25])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\n", "\r\n"),
        ("network", "\ufeff// made by hand {\n/* } */ network"),
        (",", " "),
        ("n/a", '"not (yet), known"'),
        ("n/a", "not known"),
        ("ill | age, smoke", '"ill" "age" "smoke"'),
        ("{ type", '{ property "at = {1; 2}"; property position = (1, 2); type'),
        (ROWS, "table .1 .2 .3 .4 .5 1 .9 .8 .7 .6 .5 0;"),
        ("(<5, yes)", "default"),
        ("0.1,", "1e-1,"),
    ],
)
def test_the_spellings_of_bif(old, new):
    check(read(BIF.replace(old, new)))


@pytest.mark.parametrize("third", ["0.33", "0.333", "0.3333333"])
def test_a_rounded_row_is_rescaled(third):
    net = read(BIF.replace("0.5, 0.25, 0.25", ", ".join([third] * 3)))
    assert net.query("smoke").mass.singletons() == pytest.approx([1 / 3] * 3, abs=1e-15)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.2, 0.8", "0.2, 0.79", "line 9: ill: .* sum to 0.99"),
        ("0.5, 0.25, 0.25", "0.3, 0.3, 0.3", "sum to 0.9"),
        ("0.2, 0.8", "0,2, 0,8", "expected 2 numbers"),
        ("0.2, 0.8", "nan, 0.8", "expected probabilities"),
        ("0.2, 0.8", "-0.2, 1.2", "expected probabilities"),
        ("(<5, no) 0.2, 0.8;", "", r"no row \(<5, no\)"),
        ("(<5, no)", "(<5, yes)", "twice"),
        ("(<5, no)", "(<5, never)", "never"),
        ("(<5, no)", "(<5)", "one value for each"),
        ("[ 3 ]", "[ 4 ]", "line 3: 'smoke' should have 4"),
        ("| age", "| aeg", "line 7: .*aeg"),
        ("0;\n}", "0;", "line 7: expected a whole block"),
        ("probability ( age ) { table 0.25, 0.75; }", "", "no probability block for 'age'"),
        ("( age ) { table", "( age | ill ) { default", "cycle"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(FileFormatError, match=message):
        read(BIF.replace(old, new))


def test_other_formats_name_the_extra_and_toml_needs_none(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyagrum", None)
    toml, hugin = BytesIO(b"variables.a = [1, 2]"), BytesIO(b"net { }")
    toml.name = hugin.name = "plant.net"
    assert list(bl.read_network(toml).variables) == ["a"]
    with pytest.raises(MissingExtraError, match=r"belieflib\[pyagrum\]"):
        bl.read_network(hugin)


@pytest.mark.parametrize("convert", [bl.from_pgmpy, bl.from_pyagrum])
def test_only_a_model_is_converted(convert):
    with pytest.raises(UsageError, match="not str"):
        convert("asia.bif")


@pytest.mark.parametrize("suffix", ["xdsl", "net", "dsl", "bifxml", "bif"])
def test_pyagrum_models_and_files(suffix, tmp_path):
    gum = pytest.importorskip("pyagrum")
    model = gum.fastBN("age{young|old}->ill{yes|no}<-smoke{a|b|c}")
    model.cpt("age").fillWith([0.25, 0.75])
    model.cpt("smoke").fillWith([0.5, 0.25, 0.25])
    for (age, smoke), p in np.ndenumerate(ILL):
        model.cpt("ill")[{"age": age, "smoke": smoke}] = [p, 1 - p]
    check(bl.from_pyagrum(model))
    gum.saveBN(model, str(path := tmp_path / f"model.{suffix}"))
    check(bl.read_network(path))
    path.write_text("nonsense {")
    with pytest.raises(FileFormatError, match="model"):
        bl.read_network(path)


def test_a_pgmpy_model_whose_tables_order_states_differently():
    models = pytest.importorskip("pgmpy.models")
    table = pytest.importorskip("pgmpy.factors.discrete").TabularCPD
    model = models.DiscreteBayesianNetwork([("age", "ill"), ("smoke", "ill")])
    ill = ILL[::-1].ravel()
    states = {"ill": [0, 1], "age": [1, 0], "smoke": [0, 1, 2]}
    model.add_cpds(
        table("age", 2, [[0.25], [0.75]]),
        table("smoke", 3, [[0.5], [0.25], [0.25]]),
        table("ill", 2, [ill, 1 - ill], ["age", "smoke"], [2, 3], state_names=states),
    )
    check(bl.from_pgmpy(model))
