"""The annotations accept ordinary programs and catch mistakes."""

import re
from pathlib import Path
from typing import get_args

import pytest

import belieflib
from belieflib.decision.criteria import CRITERIA, Criterion

SAMPLE = """\
import numpy as np
from belieflib import Comparison, Explanation, Mass, Table
from belieflib import betp, compare_transforms, conflict, decide, explain, pic

m = Mass.simple("a", 0.5, ["a", "b"])
total: float = m.bel("a") + 1 + m["a"] + betp(m)["a"] + pic(betp(m)) + float(conflict(m, m))
is_likely: bool = m.pl("a") > 0.5 and "a" in decide(m, criterion="maximin")
first: float = m.contour()[0] + np.asarray(Mass.stack([m, m]).bel("a"))[0]
comparison: Comparison = compare_transforms(m)
explanation: Explanation = explain([m, m])
table: Table = m.table()

decide(m, criterion="maxmin")  # wrong
m.normalize(on_total_conflict="ignore")  # wrong
m.bel("a").upper()  # wrong
name: str = m.contour()  # wrong
decide(m).upper()  # wrong
"""


def test_mypy_reports_exactly_the_wrong_lines(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(Path(belieflib.__file__).parents[1])
    sample = tmp_path / "sample.py"
    sample.write_text(SAMPLE, "utf-8")
    report, _, _ = api.run(["--strict", "--cache-dir", str(tmp_path / "cache"), str(sample)])
    reported = set(map(int, re.findall(r"sample\.py:(\d+): error", report)))
    lines = enumerate(SAMPLE.splitlines(), 1)
    assert reported == {number for number, line in lines if line.endswith("# wrong")}, report


def test_the_criterion_type_lists_every_criterion():
    assert get_args(Criterion) == tuple(CRITERIA)
