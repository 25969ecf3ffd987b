"""Stored masses on intervals must always open, and mean what they meant. Never edit the file."""

import math
from pathlib import Path

import belieflib as bl

FILE = Path(__file__).parent / "intervals-version-2.json"


def test_masses_on_intervals():
    stored = bl.read_masses(FILE)
    assert stored == {
        "open": bl.IntervalMass({(-math.inf, 0.1): 0.5, (2, 2): 0.25, (3, math.inf): 0.25}),
        "cut": bl.IntervalMass({(0, 1): 0.75, (): 0.25}, tail=1e-6),
    }
    assert bl.to_json(stored) + "\n" == FILE.read_text()
