"""Files that a release wrote must always open, and mean what they meant. Never edit them."""

import json
import math
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy

import belieflib as bl
from belieflib import Gate
from tests.helpers import exact

FOLDER = Path(__file__).parent / "0.1.0"
WEATHER = ["rain", "dry spell", "é|x"]
RAIN, DRY, ODD = (frozenset([label]) for label in WEATHER)
ANY = frozenset(WEATHER)
SMALL = {RAIN: 0.6, RAIN | ODD: 0.3, ANY: 0.1}
PAIRS = [(0, "u"), (0, "v"), (1, "u"), (1, "v")]
_RAW = json.loads((FOLDER / "dense.json").read_text())

# The labels, and the mass of each focal set.
MASSES = {
    "small": (WEATHER, SMALL),
    "exact": (
        [(1, 2), 7, None],
        {
            frozenset([(1, 2)]): Fraction(1, 3),
            frozenset([7]): Fraction(1, 6),
            frozenset([(1, 2), 7, None]): Fraction(1, 2),
        },
    ),
    "many_labels": (list(range(130)), {frozenset([0, 70, 129]): 0.5, frozenset(range(130)): 0.5}),
    "product": (PAIRS, {frozenset(PAIRS): 1}),
    "dense": (
        list(range(6)),
        {frozenset(s): value for s, (value,) in zip(_RAW["sets"], _RAW["values"], strict=True)},
    ),
}
both_formats = pytest.mark.parametrize("suffix", ["json", "pickle"])


def opened(name, suffix="pickle"):
    data = (FOLDER / f"{name}.{suffix}").read_bytes()
    return pickle.loads(data) if suffix == "pickle" else bl.from_json(data.decode())


def contents(mass):
    return list(mass.frame), {frozenset(subset): value for subset, value in mass.items()}


def test_every_file_is_tested():
    twice = [*MASSES, "batch", "wide", "network"]
    names = {f"{name}.{suffix}" for name in twice for suffix in ("json", "pickle")}
    names |= {"symbolic.pickle", "probabilities.pickle", "tree.pickle", "table.csv"}
    assert {path.name for path in FOLDER.iterdir()} == names


@both_formats
@pytest.mark.parametrize("name", MASSES)
def test_single_masses(name, suffix):
    mass, (labels, expected) = opened(name, suffix), MASSES[name]
    assert (mass.shape, *contents(mass)) == ((), labels, expected)
    assert {type(value) for _, value in mass.items()} == set(map(type, expected.values()))


@both_formats
def test_a_product_frame_keeps_its_variables(suffix):
    variables = opened("product", suffix).frame.variables
    assert [(name, list(own)) for name, own in variables.items()] == [
        ("x", [0, 1]),
        ("y", ["u", "v"]),
    ]


@both_formats
def test_a_batch(suffix):
    labels, values = contents(opened("batch", suffix))
    assert labels == WEATHER
    assert {subset: array.tolist() for subset, array in values.items()} == {
        RAIN: [[0.5, 0], [0, 0]],
        DRY: [[0, 0], [1, 0]],
        ODD: [[0, 0.25], [0, 0]],
        ANY: [[0.5, 0.75], [0, 1]],
    }


@both_formats
def test_a_mass_below_the_range_of_floats(suffix):
    labels, values = contents(opened("wide", suffix))
    assert labels == WEATHER
    assert {subset: exact(value) for subset, value in values.items()} == {
        RAIN: 1,
        ANY: Fraction(0.5126167610322041) / 2**1660,
    }


def test_symbols():
    labels, values = contents(opened("symbolic"))
    (r,) = values[RAIN].free_symbols
    assert (labels, r.name, values.keys()) == (WEATHER, "r", SMALL.keys())
    for subset, expected in {RAIN: 0.6 * r, RAIN | ODD: 0.3 * r, ANY: 1 - 0.9 * r}.items():
        coefficients = [
            list(map(float, sympy.Poly(x, r).all_coeffs())) for x in (values[subset], expected)
        ]
        assert coefficients[0] == pytest.approx(coefficients[1], rel=1e-15)


def test_probabilities():
    p = opened("probabilities")
    assert (type(p), list(p.frame)) == (bl.Probabilities, WEATHER)
    assert np.asarray(p).tolist() == [0.7833333333333333, 0.03333333333333333, 0.18333333333333332]


@both_formats
def test_a_network(suffix):
    expected = bl.Network({"pump": ["failed", "ok"], "alarm": ["on", "off"], "call": [0, 1]})
    expected.add_prior("pump", {"failed": 0.25, "ok": 0.5, ...: 0.25})
    alarm = {"failed": "on", "ok": {"off": 0.75, ...: 0.25}}
    expected.add_conditional("alarm", given="pump", table=alarm)
    expected.add_conditional("call", given="alarm", table={"on": {1: 1}, "off": {0: 1}})
    network = opened("network", suffix)
    assert network == expected
    call = {frozenset([1]): 0.25, frozenset([0]): 0.375, frozenset([0, 1]): 0.375}
    assert contents(network.query("call").mass) == ([0, 1], call)


def test_a_fault_tree():
    tree = opened("tree")
    assert (tree.top, dict(tree.gates)) == ("top", {"top": Gate("or", "a", Gate("and", "b", "c"))})
    assert dict(tree.events) == {"a": (0.01, 0.02), "b": 0.5, "c": bl.Exponential(0.001)}
    top, both = tree.evaluate(mission_time=1000), 0.5 * (1 - math.exp(-1))
    bounds = [a + (1 - a) * both for a in (0.01, 0.02)]
    assert [top.bel("failed"), top.pl("failed")] == pytest.approx(bounds, rel=1e-14)


def test_a_table():
    masses = bl.read_masses(FOLDER / "table.csv")
    assert [(name, *contents(mass)) for name, mass in masses.items()] == [
        ("=one", WEATHER, SMALL),
        ("two", WEATHER, {DRY: 0.5, ANY: 0.5}),
    ]
