"""An IntervalMass in JSON."""

import json
import math

import numpy as np
import pytest

from belieflib import (
    BeliefError,
    FileFormatError,
    IntervalMass,
    Mass,
    UsageError,
    combine,
    from_json,
    read_masses,
    to_json,
    write_masses,
)

A = IntervalMass({(-math.inf, 0.1): 0.6, (0, math.inf): 0.3, (): 0.1}, tail=1e-6)


def test_masses_come_back_bit_for_bit():
    rng = np.random.default_rng(0)
    drawn = [
        IntervalMass.from_arrays(-rng.random(n), rng.random(n), rng.dirichlet(np.ones(n)))
        for n in (1, 7, 500)
    ]
    tiny = combine([IntervalMass({(0, 1): 1 - 1e-9, ...: 1e-9})] * 50)
    assert tiny.masses.min() == 0  # too small for a float
    for mass in A, IntervalMass({(): 1}), tiny, *drawn, drawn[1] & drawn[2]:
        text = to_json(mass)
        assert "Infinity" not in text
        assert from_json(text) == mass


def test_only_intervals_raise_the_version():
    labels = Mass.vacuous(["a", "b"])
    values = labels, {"x": labels}, {}, A, {"x": labels, "y": {"z": A}}
    assert [json.loads(to_json(value))["version"] for value in values] == [1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    "change",
    [
        {"lows": ["-inf"]},
        {"lows": ["-inf", "0"]},
        {"lows": [5, 0]},
        {"lows": [0, 0], "highs": [1, 1]},
        {"masses": [0.6, 0.6]},
        {"masses": [0.6, [0.5, 1.5]]},
        {"conflict": None},
        {"tail": 2},
    ],
)
def test_faulty_fields_are_refused(change):
    with pytest.raises(BeliefError):
        from_json(json.dumps(json.loads(to_json(A)) | change))


def test_files(tmp_path):
    write_masses(A, tmp_path / "a.json")
    assert read_masses(tmp_path / "a.json") == {"mass": A}
    with pytest.raises(FileFormatError, match="intervals have none"):
        read_masses(tmp_path / "a.json", frame=["a"])
    with pytest.raises(UsageError, match=r"\.json"):
        write_masses(A, tmp_path / "a.csv")
