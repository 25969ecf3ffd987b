"""Several files as one table, and the columns that go to a rule."""

import io

import pytest

import belieflib as bl
from tests.cli.running import output, records, refusal
from tests.cli.test_questions import assert_has, fused

WEIGHED = "source,weight,reliability,A,B,Ω\nx,.7,.9,.6,.1,.3\ny,.2,.5,.1,.7,.2\nz,.1,.8,.2,.5,.3"


@pytest.fixture
def files(tmp_path):
    def written(*tables):
        paths = [tmp_path / f"{i}.csv" for i in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_text(table, encoding="utf-8")
        return paths

    return written


def test_each_files_ignorance_covers_the_labels_of_all(files):
    paths = files("source,A,B,Ω\nm,.5,.25,.25", "source,set,mass\nm,C,.5\nm,A,.25\nm,Ω,.25")
    expected = {"A": 5 / 9, "B": 1 / 9, "C": 2 / 9, "A|B|C": 1 / 9, "K": 7 / 16}
    assert_has(*fused(*paths), expected)
    assert "0.csv: m" in output("fuse", *paths, "--explain")
    assert {row["decision"][0] for row in records("compare", *paths, "--rule", "yager")} >= {"A"}


def test_a_file_may_name_one_label_or_all(files):
    paths = files("source,set,mass\na,A,.6\na,Ω,.4", "source,B,A|B,Ω\nb,.7,.1,.2")
    assert_has(*fused(*paths), {"B": 0.482759, "K": 0.42})


def test_groups_reliabilities_and_names_span_the_files(files):
    paths = files(
        "day,source,A,B,reliability\n1,x,1,0,.5\n2,x,0,1,.5", "day,source,B,A\n2,y,.5,.5\n3,z,1,0"
    )
    first, second, third = fused(*paths, "--by", "day")
    assert (first["A"], second["B"], third["B"]) == pytest.approx((0.5, 2 / 3, 1))
    assert [group["B"] for group in fused(*paths, "--by", "day", "--only", "z")] == [1]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("source,Pump,valve,Ω\ny,.5,.25,.25", "only in case"),
        ("source,Pumpe,Ventil,Ω\ny,.5,.25,.25", "shares no label"),
        ("source,weight,pump,valve\ny,1,.5,.5", "a weight column"),
    ],
)
def test_files_that_do_not_go_together(files, second, message):
    paths = files("source,pump,valve,Ω\nx,.5,.25,.25", second)
    assert message in refusal("fuse", *paths)
    assert "given twice" in refusal("fuse", paths[0], paths[0])


def test_columns_go_to_the_rules_that_take_them():
    plain = bl.read_masses(io.StringIO(WEIGHED), ignore=["weight", "reliability"])
    weights, trust = [0.7, 0.2, 0.1], [0.9, 0.5, 0.8]
    discounted = [m.discount(reliability=r) for m, r in zip(plain.values(), trust, strict=True)]
    expected = {
        "evidential_reasoning": bl.evidential_reasoning(
            *plain.values(), weights=weights, reliabilities=trust
        ),
        "murphy": bl.murphy(*discounted, weights=weights),
    }
    head, *rows = WEIGHED.split()
    grouped = "\n".join([f"day,{head}", *(f"{day},{row}" for row in rows for day in "12")])
    compared = records("compare", "-", "--transform", "betp", text=WEIGHED)
    for rule, mass in expected.items():
        found = fused("-", "--rule", rule, text=WEIGHED)
        found += fused("-", "--rule", rule, "--by", "day", text=grouped)
        assert [group["A"] for group in found] == pytest.approx([mass["A"]] * 3)
        (row,) = [row for row in compared if row["rule"] == rule]
        assert row["P(A)"] == pytest.approx(bl.betp(mass)["A"])
    assert bl.combine(bl.read_masses(io.StringIO(WEIGHED)), "murphy").isclose(expected["murphy"])
    assert "used by average, murphy, evidential_reasoning" in output("compare", "-", text=WEIGHED)
    twice = ["--rule", "murphy", "--rule-option", "weights=[1,2,3]"]
    assert "--ignore weight" in refusal("fuse", "-", *twice, text=WEIGHED)


def test_weights_stay_shares_when_sources_are_left_out():
    options = ["-", "--rule", "evidential_reasoning", "--ignore", "reliability"]
    assert "none" not in output("fuse", *options, "--explain", text=WEIGHED)
    x, y, _ = bl.read_masses(io.StringIO(WEIGHED), ignore="reliability").values()
    expected = bl.evidential_reasoning(x, y, weights=[7 / 9, 2 / 9])["A"]
    assert_has(*fused(*options, "--only", "x,y", text=WEIGHED), {"A": expected})
