"""`belieflib fuse` on more focal sets than can be shown."""

import json
import re

import pytest

from belieflib.cli import formats
from belieflib.core.table import MOST_ROWS
from belieflib.kernels import limits
from tests.cli.running import output, refusal, run


def ruling_out(n, cases=(None,)):
    """A table in which each source may rule out one of n labels, so that every set gets mass."""
    lines = ["case," * any(cases) + "source,set,mass"]
    for shift, case in enumerate(cases):
        for i in range(n):
            others = ",".join(f"d{j}" for j in range(n) if j != i)
            start, mass = f"{case}," * bool(case), round(0.3 + 0.9**i / (3 + shift), 6)
            lines += [f'{start}s{i},"{{{others}}}",{mass}', f"{start}s{i},Ω,{1 - mass:.6f}"]
    return "\n".join(lines)


@pytest.fixture
def on_a_terminal(monkeypatch):
    def fuse(*arguments, text):
        with monkeypatch.context() as patch:
            patch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
            return re.sub("\x1b.*?m", "", output("fuse", "-", *arguments, text=text))

    return fuse


def words(text):
    return [
        tuple(line.split()) for line in text.splitlines() if "{" in line or line.startswith("Ω")
    ]


@pytest.mark.parametrize("n", [7, 11])
def test_a_terminal_shows_the_largest_sets_and_counts_the_rest(on_a_terminal, n):
    text = ruling_out(n)
    shown, whole = on_a_terminal(text=text), output("fuse", "-", text=text)
    assert f"… and {2**n - 1 - n - MOST_ROWS:,} more sets" in shown
    assert "more sets" not in whole
    assert set(words(shown)) < set(words(whole))
    (result,) = json.loads(run("fuse", "-", "--format", "json", text=text).stdout)["results"]
    largest = sorted(row["mass"] for row in result["sets"][n:])[-MOST_ROWS:]
    masses = sorted(float(row[-4]) for row in words(shown)[-MOST_ROWS:])
    assert masses == pytest.approx(largest, abs=1e-6)


@pytest.mark.parametrize("n", [7, 11])
def test_each_group_counts_its_own(on_a_terminal, n):
    shown = on_a_terminal("--by", "case", text=ruling_out(n, "xy"))
    assert shown.count(f"… and {2**n - 1 - n - MOST_ROWS:,} more sets") == 2


def test_past_the_limit_a_table_is_cut_and_other_formats_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LISTED_SETS", 4000)
    assert "… and 1,976 more sets" in output("fuse", "-", text=ruling_out(11))
    for format_ in formats.WRITERS.keys() - {"table"}:
        message = refusal("fuse", "-", "--format", format_, text=ruling_out(11))
        assert "--format table shows the largest" in message
