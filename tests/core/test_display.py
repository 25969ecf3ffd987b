"""Masses and results as text, HTML and LaTeX."""

import shutil
import subprocess
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

import belieflib as bl
from belieflib.core.table import MOST_COLUMNS, MOST_ROWS, Table
from belieflib.kernels import limits
from tests.helpers import build, random_mass

ODD = ["<b>", "$x$", "50%_&", "[1]", "*", "\\end{tabular}", "a^b~#", "x--y", 'θ|"`', "two\nlines"]
M = bl.Mass({"a": 0.5, ("a", "b"): 0.25, ...: 0.25}, ["a", "b", "c"])


def shown(result):
    """The rows and the paragraphs of the HTML, which must be well formed."""
    root = ElementTree.fromstring(result._repr_html_())
    tags = {"div", "p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert {element.tag for element in root.iter()} <= tags
    assert "mathjax_ignore" in root.get("class")
    rows = [[cell.text or "" for cell in row] for row in root.iter("tr")]
    assert len(set(map(len, rows))) == 1
    return rows, ["".join(p.itertext()) for p in root.iter("p")]


def results(labels):
    first, second = labels[:2]
    m = bl.Mass.from_probabilities(np.full(len(labels), 1 / len(labels)), labels, reliability=0.5)
    other = bl.Mass.simple(first, 0.5, labels)
    net = bl.Network({"x": labels})
    net.add_prior("x", m)
    tree = bl.FaultTree({"top": bl.Gate("or", *labels)}, dict.fromkeys(labels, (0.1, 0.2)))
    return [
        m,
        bl.Mass.stack([m, other]),
        bl.betp(m),
        bl.betp(bl.Mass.stack([m, other])),
        bl.compare_transforms(m),
        bl.evaluate_transforms(bl.Mass.stack([m, other]), [second, first], {first: "BetP"}),
        bl.explain({first: m, second: other}),
        bl.expected_utilities(m),
        net.query("x"),
        net.simulate("x", trials=1000, rng=0),
        tree.importance(),
    ]


def test_a_mass():
    assert shown(M)[0] == [
        ["set", "m", "Bel", "Pl"],
        ["{a}", "0.5", "0.5", "1"],
        ["{a, b}", "0.25", "0.75", "1"],
        ["Ω", "0.25", "1", "1"],
    ]


def test_a_batch_has_a_row_for_each_member():
    rows, (title,) = shown(bl.Mass.simple("a", [[0.25], [1.0]], ["a", "b"]))
    assert rows == [["index", "{a}", "Ω"], ["0, 0", "0.25", "0.75"], ["1, 0", "1", "0"]]
    assert "(2, 1)" in title
    assert shown(bl.Mass.simple("a", np.zeros(0), ["a", "b"]))[0][1:] == []


def test_every_result_keeps_labels_as_text():
    for result in results(ODD):
        assert "<b>" in str(shown(result)[0])
        assert r"\textless{}b\textgreater{}" in result.to_latex()


def test_every_result_goes_to_pandas():
    pytest.importorskip("pandas")
    for result in results(ODD):
        assert "<b>" in result.to_pandas().to_csv()
    table = bl.compare_transforms(M).to_pandas()
    assert table.loc["BetP", "a"] == bl.betp(M)["a"]
    assert table.loc["BetP", "decision"] == "{a}"


def test_a_batch_of_results_falls_back_on_its_repr():
    batch = bl.Mass.stack([M, M])
    for result in bl.compare_transforms(batch), bl.expected_utilities(batch):
        assert result._repr_html_() is None


def test_notes_stand_under_the_table():
    assert shown(bl.explain([M, M]))[1][0] == "Decision by dempster and BetP: {a}"
    net = bl.Network({"x": M.frame})
    net.add_prior("x", M)
    assert shown(net.query("x", {"x": "b"}))[1] == ["Conflict K: 0.5"]


@pytest.mark.parametrize("n", [6, 12, 13, 20])
def test_a_large_mass_shows_its_largest_sets(n):
    values = np.random.default_rng(0).random(2**n) ** 8
    values /= values.sum()
    rows, notes = shown(bl.Mass.from_dense(values, range(n)))
    assert [row[1] for row in rows[1:]] == [f"{x:.6g}" for x in np.sort(values)[:-21:-1]]
    assert notes == [f"… and {2**n - 20:,} more sets"]
    top = int(values.argmax())
    assert rows[1][0] == "{" + ", ".join(str(i) for i in range(n) if top >> i & 1) + "}"
    if n <= 12:
        assert rows[1][3] == f"{values[np.arange(2**n) & top > 0].sum():.6g}"


def test_a_large_batch_is_cut_both_ways():
    values = np.full((100, 50), 0.01)
    values[:, 40] = 0.51
    batch = bl.Mass.from_probabilities(values, range(50))
    for result, title, noun in (batch, "{40}", "sets"), (bl.betp(batch), "40", "labels"):
        rows, notes = shown(result)
        assert (rows[0][-1], rows[1][-1]) == (title, "0.51")
        assert notes[-1] == f"… and 80 more rows and 27 more {noun}"
        assert result.to_latex().count("$0.51$") == 100


def test_a_large_estimate_shows_its_commonest_sets():
    found = bl.simulate_combination([bl.random_mass(range(8), 200, rng=0)] * 2, rng=0)
    rows, notes = shown(found)
    commonest = sorted((n for subset, n in found.counts.items() if subset), reverse=True)
    assert [int(row[1]) for row in rows[1:]] == commonest[:20]
    assert notes[1] == f"… and {len(commonest) - 20} more sets"


@pytest.mark.parametrize("extra", [0, 1])
def test_a_table_is_cut_past_its_limits_and_keeps_its_last_columns(extra):
    width = MOST_COLUMNS + extra
    table = Table([f"c{i}" for i in range(width)], [range(width)] * (MOST_ROWS + extra))
    rows, notes = shown(table)
    assert (len(rows), rows[0][-1]) == (MOST_ROWS + 1, f"c{width - 1}")
    assert notes == ["… and 1 more row and 1 more column"] * extra
    assert repr(table).endswith("more column") == bool(extra)


def test_latex_numbers_and_signs():
    third = Fraction(1, 3)
    lines = bl.Mass({(): third, ...: 2 * third}, ["a", "b"]).to_latex().splitlines()
    assert lines[4] == r"$\emptyset$ & $\frac{1}{3}$ & $0$ & $0$ \\"
    assert lines[5].startswith(r"$\Omega$ & $\frac{2}{3}$")
    assert r"$1.5 \times 10^{-12}$" in bl.Mass.simple("a", 1.5e-12, ["a", "b"]).to_latex()
    assert r"$1 - \alpha$" in bl.Mass.simple("a", sympy.Symbol("alpha"), ["a", "b"]).to_latex()
    assert r"\mbox{5\%}" in bl.Mass.simple("a", sympy.Symbol("5%"), ["a", "b"]).to_latex()
    assert "28, 29\\}" in bl.Mass.simple(range(30), 0.5, range(40)).to_latex()


def test_numbers_past_the_range_of_floats_and_of_str():
    tiny = bl.dempster(*[bl.Mass.simple("a", 0.9, ["a", "b"])] * 400)
    assert r"\times 10^{-400}" in tiny.to_latex()
    assert shown(bl.Mass.stack([tiny, tiny]))[0][1][2].endswith("e-400")
    long = bl.Mass.simple("a", Fraction(10**5000, 3 * 10**5000 + 1), ["a", "b"])
    assert shown(long)[0][1][1] == "≈0.333333"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_with_no_package(tmp_path):
    symbolic = bl.Mass.simple("<b>", sympy.Symbol("5%") * sympy.Symbol("alpha_1"), ODD)
    tables = "\n\n".join(result.to_latex() for result in [*results(ODD), symbolic])
    document = f"\\documentclass{{article}}\\begin{{document}}\n{tables}\n\\end{{document}}"
    (tmp_path / "t.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_a_missing_value_is_an_empty_cell():
    table = bl.compare_transforms(bl.Mass.vacuous(["a", "b"]), ["RelBel"])
    assert "None" not in repr(table) + table.to_latex()


def test_a_list_that_is_cut_short_says_so():
    assert repr(bl.Frame(range(20))) == f"Frame({list(range(20))})"
    assert repr(bl.Frame(range(21))).endswith(" 18, 19, …])")


def test_a_preview_keeps_the_heaviest_sets():
    weights = np.random.default_rng(0).permutation(100) + 1
    mass = bl.Mass.from_probabilities(weights / weights.sum(), range(100))
    page = mass._repr_html_()
    shown = [label for label in range(100) if f">{{{label}}}<" in page]
    assert shown == np.flatnonzero(weights > 80).tolist()


def test_a_line_break_is_spelt_out_and_no_letter_is_lost():
    assert repr(Table(["one\ntwo"], [])) == r"one\ntwo"


@pytest.mark.parametrize("n", [25, 30, 3000])
def test_a_preview_of_a_batch_keeps_the_heaviest_labels(n):
    weights = np.random.default_rng(0).permutation(n) + 1
    page = bl.Probabilities([weights / weights.sum()], [f"x{i}" for i in range(n)])._repr_html_()
    shown = [i for i in range(n) if f">x{i}<" in page]
    assert shown == np.flatnonzero(weights > n - 23).tolist()


@pytest.mark.parametrize("form", ["table", "to_latex", "to_pandas", "items"])
def test_too_many_sets_to_list_are_refused_but_still_previewed(monkeypatch, form):
    mass = bl.generalized_bayes(np.linspace(0.1, 0.9, 7), range(7))
    monkeypatch.setattr(limits, "MAX_LISTED_SETS", 126)
    with pytest.raises(bl.SizeLimitError, match=r"127 focal sets in a list.*to_dense"):
        getattr(mass, form)()
    assert shown(mass)[1] == ["… and 107 more sets"]
    monkeypatch.setattr(limits, "MAX_LISTED_SETS", 127)
    assert len(mass.table().rows) == 127


@pytest.mark.parametrize("n", [8, 9, 40, 64, 65])
def test_many_sets_are_listed_by_size_and_then_in_the_frame_s_order(rng, n):
    values = random_mass(rng, range(n), 200, allow_empty=True)
    listed = [sorted(subset) for subset, _ in build(values, range(n)).items()]
    assert listed == sorted(map(sorted, values), key=lambda labels: (len(labels), labels))
