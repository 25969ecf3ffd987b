"""`belieflib fuse`, as a user runs it."""

import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import belieflib as bl
from belieflib.cli import main, report
from belieflib.io import batching
from belieflib.kernels import limits

ROOT = Path(bl.__file__).parents[1]
PUMP = ROOT / "examples" / "pump.csv"
TWO = "source,a,b,Ω\nx,0.6,0,0.4\ny,0,0.5,0.5\n"
CLASH = "day,source,a,b,Ω\nMon,x,1,0,0\nMon,y,0,0,1\nMon,z,1,0,0\n"
CLASH += "Tue,eye,1,0,0\nTue,ear,0,0,1\nTue,nose,0,1,0\n"


def run(table, *arguments):
    file, text = (str(table), None) if isinstance(table, Path) else ("-", table)
    return CliRunner().invoke(main, ["fuse", file, *arguments], text, catch_exceptions=False)


def results(table, *arguments):
    done = run(table, "--format", "json", *arguments)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)["results"]


def column(result, name):
    return {"".join(row["set"]): row[name] for row in result["sets"]}


def refusal(table, *arguments):
    done = run(table, *arguments)
    assert done.exit_code != 0
    assert done.stdout == ""
    return done.stderr


def test_gives_masses_bel_pl_probabilities_conflict_and_decision():
    (result,) = results(TWO)
    assert column(result, "mass") == pytest.approx({"a": 3 / 7, "b": 2 / 7, "ab": 2 / 7})
    assert column(result, "bel") == pytest.approx({"a": 3 / 7, "b": 2 / 7, "ab": 1})
    assert column(result, "pl") == pytest.approx({"a": 5 / 7, "b": 4 / 7, "ab": 1})
    assert column(result, "probability") == pytest.approx({"a": 4 / 7, "b": 3 / 7, "ab": 1})
    assert result["conflict"] == pytest.approx(0.3)
    assert (result["decision"], result["tie"]) == (["a"], False)


def test_csv_holds_the_same_numbers():
    rows = list(csv.DictReader(io.StringIO(run(TWO, "--format", "csv").stdout)))
    assert [float(row["BetP"]) for row in rows] == [*column(*results(TWO), "probability").values()]
    assert {(row["decision"], row["tie"]) for row in rows} == {("a", "false")}


def test_the_manual_shows_real_output_and_a_pipe_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "belieflib", "fuse", PUMP]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, check=True)
    assert "Decision: pump" in done.stdout
    assert done.stdout in (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not modules & {"rich", "sympy", "scipy"}


def test_a_tie_is_a_tie():
    table = TWO.replace("0.6,0,0.4", "0.5,0,0.5")
    assert "Decision: tie between {a, b}" in run(table).stdout
    assert '"{a, b}",true' in run(table, "--format", "csv").stdout
    assert [(r["decision"], r["tie"]) for r in results(table)] == [(["a", "b"], True)]


def test_a_small_mass_is_not_shown_as_zero():
    assert "1.0e-12" in run("source,a,Ω,b\nx,1,1e-12,0", "--frame", "a,b").stdout


def test_nearly_total_conflict_is_not_shown_as_total():
    assert "K: >.999999" in run("source,{a},{b}\nx,1,0\ny,1e-9,1").stdout


@pytest.mark.parametrize("rule", ["dempster", "yager", "conjunctive", "disjunctive"])
@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize(("waste", "many"), [(0, 1000), (0, 3), (8, 1000), (8, 0)])
def test_groups_equal_their_sources_fused_one_by_one(monkeypatch, rule, sequential, waste, many):
    monkeypatch.setattr(limits, "SHARING_WASTE", waste)
    monkeypatch.setattr("belieflib.core.listed_totals.MANY_SETS", many)
    monkeypatch.setattr(batching, "BATCH_CELLS", 30)
    monkeypatch.setattr(report, "_PAGE_ROWS", 50)
    rng, rows = random.Random(0), []
    for group in range(14):
        for source in range(1 + group % 3):
            sets = [*rng.sample(["a", "b", "a|b", "b|c"], 2), "Ω"]
            rows += [f"{group},s{source},{text},{rng.randint(1, 9)}" for text in sets]
    rng.shuffle(rows)
    table, labels = "\n".join(["case,source,set,mass", *rows]), list("abcdefghi")
    groups = bl.read_masses(io.StringIO(table), by="case", sums="normalize", frame=labels)
    arguments = ["--by", "case", "--sums", "normalize", "--frame", ",".join(labels), "--rule", rule]
    found = results(table, *arguments, *["--sequential"] * sequential)
    assert [result["group"] for result in found] == list(groups)
    for result, sources in zip(found, groups.values(), strict=True):
        fused = bl.combine(list(sources.values()), rule, sequential=sequential)
        p = bl.betp(fused)
        assert result["conflict"] == pytest.approx(bl.conflict(*sources.values()))
        assert set(result["decision"]) == p.decide()
        assert sum(column(result, "mass").values()) == pytest.approx(1)
        for row in result["sets"]:
            subset, *values = row.values()
            expected = [fused[subset], fused.bel(subset), fused.pl(subset), p[subset]]
            assert values == pytest.approx(expected)


@pytest.mark.parametrize("how", [[], ["--sequential"], ["--rule", "conjunctive"]], ids=str)
def test_total_conflict(how):
    message = refusal(CLASH, "--by", "day", *how)
    assert "day 'Tue': total conflict: 'eye', 'nose' leave" in message
    monday, tuesday = results(CLASH, "--by", "day", "--on-total-conflict", "vacuous", *how)
    assert (monday["decision"], tuesday["tie"], tuesday["conflict"]) == (["a"], True, 1)


def test_labels_stay_text():
    table = "case,source,=1+1,[red],Ω\n@A1,x,0.5,0.25,0.25\n-3,x,0,1,0\n\x1b[2J,x,0,1,0"
    rows = list(csv.reader(io.StringIO(run(table, "--by", "case", "--format", "csv").stdout)))
    assert [rows[1][0], rows[1][1], rows[1][-2], rows[4][0]] == ["'@A1", "{=1+1}", "'=1+1", "-3"]
    assert "\x1b" not in run(table, "--by", "case").stdout


def test_a_terminal_gets_style_but_no_markup(monkeypatch, tmp_path):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    (tmp_path / "t.csv").write_text("source,[red],b\nx,0.75,0.25")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stdout", screen := Terminal())
    main(["fuse", str(tmp_path / "t.csv")], standalone_mode=False)
    assert "\x1b[1" in screen.getvalue()
    assert "Decision: [red]" in screen.getvalue()


def test_options_reach_the_transform():
    (result,) = results(TWO, "--transform", "dsmp", "--transform-option", "epsilon=1/2")
    assert column(result, "probability")["a"] == pytest.approx(3 / 7 + 2 / 7 * 13 / 24)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rule", "nonesuch"], "yager"),
        (["--transform", "pic"], "pic"),
        (["--rule-option", "x=1"], "no option 'x'"),
        (["--rule-option", "x"], "name=value"),
        (["--transform", "dsmp", "--transform-option", "epsilon=-1"], "epsilon"),
        (["--transform", "dsmp", "--transform-option", "epsilon=tiny"], "epsilon"),
        (["--transform", "dsmp", "--transform-option", "epsilon=[1,2]"], "option"),
        (["--by", "day"], "no column is called 'day'"),
        (["--frame", "a,a"], "'a'"),
    ],
    ids=str,
)
def test_bad_arguments(arguments, message):
    assert message in refusal(TWO, *arguments).lower()


def test_bad_input_names_the_file_row_and_cell(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(TWO.replace("0.6", "lots").encode())
    assert "t.csv, row 2, column 2 (a): 'lots'" in refusal(path)
    assert "--sums rest" in refusal(TWO.replace("0.6", "0.5"))
    assert "No such file" in refusal(tmp_path / "absent.csv")


OWN = """
from belieflib import dempster, register_rule, register_transform, share

@register_rule
def wary(*sources, trust):
    return dempster(*(source.discount(reliability=trust) for source in sources))

@register_transform
def even(m):
    return share(m)
"""


def test_a_users_own_rule_and_transform(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    # Another process, so that the registries here stay as they are.
    command = [sys.executable, "-m", "belieflib", "fuse", "-", "--load", tmp_path / "own.py"]
    command += ["--rule", "wary", "--rule-option", "trust=0.5", "--transform", "even"]
    command += ["--by", "day", "--format", "json"]
    done = subprocess.run(command, input=CLASH.encode(), capture_output=True, cwd=ROOT, check=True)
    monday, _ = json.loads(done.stdout)["results"]
    assert column(monday, "probability")["a"] == pytest.approx(0.875)


@pytest.mark.parametrize("code", ["\ndef (", "\n1 / 0"])
def test_a_fault_in_a_users_file_is_placed(tmp_path, code):
    (tmp_path / "own.py").write_text(code)
    assert "own.py, line 2" in refusal(TWO, "--load", str(tmp_path / "own.py"))


def test_iris(shared):
    path = shared / "data" / "tables" / "iris.csv"
    rows = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig")))
    truth = {row["sample_index"]: row["ground_truth"][:2] for row in rows}
    flowers = results(path, "--by", "sample_index")
    assert sum(flower["decision"] == [truth[flower["group"]]] for flower in flowers) == 142
    for rule, expected in [("dempster", 0.835931), ("yager", 0.406702)]:
        flower = results(path, "--by", "sample_index", "--rule", rule)[70]
        assert flower["group"] == "71"
        assert column(flower, "probability")["Vi"] == pytest.approx(expected, abs=5e-7)
