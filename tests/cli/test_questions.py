"""A table with two readings gets a question, whose answers give the right masses."""

import json
import shlex
from pathlib import Path

import pytest

from tests.cli.running import refusal, run

INPUTS = Path(__file__).parents[1] / "io" / "inputs"
PUMP = {"pump": 0.659794, "K": 0.515}
WILTING = {"blight": 0.12, "blight|rot": 0.28, "blight|rust": 0.18, "blight|rot|rust": 0.42}
SUPPORTS = "--layout supports --source symptom --set disease --mass"


def fused(*arguments, text=None):
    """Each group's masses by sorted labels, with K."""
    done = run("fuse", *arguments, "--format", "json", text=text)
    assert done.exit_code == 0, done.stderr
    return [
        {"|".join(sorted(row["set"])): row["mass"] for row in result["sets"]}
        | {"K": result["conflict"]}
        for result in json.loads(done.stdout)["results"]
    ]


def assert_has(found, expected):
    assert {key: found.get(key) for key in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("command", "answer", "expected"),
    [
        ("lost_omega.csv", "--ignorance '?'", PUMP),
        ("field_names.csv", "--ignorance m_Theta", {"m_leak": 0.410526, "K": 0.05}),
        ("opinion.csv", "--ignorance uncertainty", {"belief": 0.759036, "K": 0.17}),
        ("bicycle.csv", "--frame wheel,chain,frame", {"frame": 0.56 / 0.59}),
        ("brain_waves.csv", "--frame Alpha,Beta,Theta", {"Theta": 0.49 / 0.53}),
        ("summary_row.csv", "--ignore Avg", PUMP),
        ("total_in_counts.csv --sums normalize", "--ignore Total", {"A": 0.6, "B": 0.4}),
        ("symptoms.csv", f"{SUPPORTS} weight", WILTING),
        ("symptom_beliefs.csv", f"{SUPPORTS} belief", WILTING),
        ("symptom_ids.csv", f"{SUPPORTS} ds", {"1": 1, "K": 0.3}),
        ("weights.csv", "--ignore weight", {"low": 0.127 / 0.208}),
        ("filtered.xlsx", "--hidden skip", {"A": 0.759036}),
        ("utf16.txt", "--encoding utf-16", PUMP),
    ],
)
def test_the_answer_that_a_question_offers_is_right(command, answer, expected):
    name, *options = command.split()
    assert answer in refusal("fuse", INPUTS / name, *options)
    assert_has(*fused(INPUTS / name, *options, *shlex.split(answer)), expected)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("slash.csv", {"HIV/AIDS": 0.5}),
        ("rare_label.csv", {"sensor": 1}),
        ("wide_title.csv", {"0": 0.903226}),
        ("weights.csv --rule evidential_reasoning", {"high": 0.754216}),
        ("remainder.xlsx", {"A": 0.8, "B": 0.2}),
        ("merged_header.xlsx", PUMP),
        ("line_break.xlsx", {"pump failure": 0.6}),
        ("symptoms.csv --layout supports", WILTING),
        ("symptom_beliefs.csv --layout supports", WILTING),
        ("symptom_ids.csv --layout supports", {"1": 1}),
        ("symptoms.csv --layout supports --only spots", {"blight|rust": 0.3, "rot": 0}),
        ("summary_row.csv --only vibration,pressure,inspection", PUMP),
    ],
)
def test_what_needs_no_question(command, expected):
    name, *options = command.split()
    assert_has(*fused(INPUTS / name, *options), expected)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("intervals.csv --layout long", "looks like an interval"),
        ("overlaps.csv", "these hypotheses overlap"),
        ("overlaps.csv --frame A,B,C", "these hypotheses overlap"),
        ("symptoms.csv --sums rest", "--layout supports"),
        ("symptom_ids.csv --sums rest", "--layout supports"),
        ("symptom_beliefs.csv --layout wide", "a kind of number"),
        ("utf16.txt --encoding cp1252", "--encoding utf-16"),
        ("lost_omega.csv --ignorance rest", "may be Ω"),
        ("slash.csv --ignorance rest", "no set is spelled 'rest'"),
        ("slash.csv --only m2", "no source is called 'm2'"),
        ("slash.csv --ignore age", "no column is called 'age'"),
    ],
)
def test_what_stays_refused(command, message):
    name, *options = command.split()
    assert message in refusal("fuse", INPUTS / name, *options)


def test_times_of_one_day_are_different_groups():
    morning, afternoon = fused(INPUTS / "times.xlsx", "--by", "case")
    assert (morning["A"], afternoon["B"]) == (0.9, 0.9)


@pytest.mark.parametrize(
    ("labels", "whole"),
    [
        *(("pump,valve", x) for x in ["Î©", "Œ©", r"\Omega", r"$\Theta$", "all", "...", "O", "?"]),
        *(("pump,valve", x) for x in ["Weiß nicht", "m(tous)", "不确定", "Incertidumbre", "N/A"]),
        ("mass_a,mass_b", "mass_all"),
        ("mA,mB", "mTheta"),
        ("H1,H2", "Zbytek"),
        ("A,B", "X"),
        ("{pump},{valve}", "Zbytek"),
    ],
)
def test_a_spelling_of_ignorance_is_never_a_label(labels, whole):
    table = f"source,{labels},{whole}\nx,0.6,0.1,0.3\ny,0.5,0.2,0.3"
    assert "may be Ω" in refusal("fuse", "-", text=table)
    assert_has(*fused("-", "--ignorance", whole, text=table), {"K": 0.17})


@pytest.mark.parametrize(
    "table",
    [
        "source,pump,valve,seal,pump|seal,zbytek\nx,.5,.1,.1,.1,.2",
        "source,pump,valve,zbytek\nx,.6,,.4\ny,,.3,.7",
        "source,set,mass\nx,pump,.6\nx,zbytek,.4\ny,valve,.3\ny,zbytek,.7",
    ],
)
def test_its_place_gives_ignorance_away_in_any_language(table):
    assert "--ignorance zbytek" in refusal("fuse", "-", text=table)


@pytest.mark.parametrize(
    ("titles", "message"),
    [
        ("m_a,m_b,m_ab", "joins"),
        ("pump,valve,PumpOrValve", "joins"),
        ("A,B,A?B", "joins"),
        ("泵,阀,泵或阀", "joins"),
        ("A,B,emptyset", "empty set"),
        ("0-10,5-20,30-40", "overlaps"),
        (">5,>7,<2", "overlaps"),
        ("A,B,(A|B)&C", "overlap"),
        ('flu,"cold, asthma",rash', "may be one label or 2"),
        ("HIV,HIV/AIDS,flu", "may be one label or 2"),
        ("rot,rust,mass", "a kind of number"),
    ],
)
def test_a_title_that_may_be_no_label(titles, message):
    assert message in refusal("fuse", "-", text=f"source,{titles}\nx,.5,.25,.25")


@pytest.mark.parametrize(
    "titles",
    [
        *["A,B,C", "H1,H2,H12", "0,1,2", "θ1,θ2,θ3", "theta_1,theta_2,theta_3", "low,medium,high"],
        *["0-10,10-20,20-30", '"(0,5]","(5,9]","(9,20]"', "CPU,I/O,RAM", "+,-,0", "1-0,0-2,1-2"],
        *["cost,reliability,safety", "height,weight,age", "time,place,name", "Omega-3,iron,zinc"],
        *[
            "猫,狗,鸟",
            "A+,B+,O-",
            "flu,cold,COVID-19",
            "F1,F2,Normal",
            '"Cancer (lung, stage 2)",flu,cold',
            "I,II,IV",
            "A,AA,AAA",
            "Type (I),Type (II),Type (III)",
        ],
    ],
)
def test_ordinary_labels_need_no_flags(titles):
    (found,) = fused("-", text=f"source,{titles}\nx,.5,.3,.2\ny,.2,.4,.4")
    assert sorted(found.values()) == pytest.approx([8 / 30, 10 / 30, 12 / 30, 0.7])


@pytest.mark.parametrize("titles", ["Alpha,Theta,Ω", "wheel,frame,Ω"])
def test_a_name_of_ignorance_is_a_label_beside_its_sign(titles):
    assert_has(*fused("-", text=f"source,{titles}\nx,.5,.3,.2"), {titles.split(",")[1]: 0.3})


BODY = "x,.6,.1,.3\ny,.5,.2,.3\n"


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (f"source,A,B,Ω\n{BODY}Keskiarvo,.55,.15,.3", []),
        (f"source,A,B,Ω\nKeskiarvo,.55,.15,.3\n{BODY}", []),
        (f"source,A,B,Ω\n{BODY}Keskiarvo,1.1,.3,.6", ["--sums", "normalize", "--frame", "A,B"]),
        ("set,x,y,Keskiarvo\nA,.6,.5,.55\nB,.1,.2,.15\nΩ,.3,.3,.3", []),
    ],
)
def test_its_numbers_give_a_summary_away_in_any_language(table, options):
    assert "--ignore Keskiarvo" in refusal("fuse", "-", *options, text=table)
    assert_has(*fused("-", *options, "--ignore", "Keskiarvo", text=table), {"A": 0.759036})
    assert fused("-", *options, "--keep", "Keskiarvo", text=table)[0]["A"] > 0.8


def test_a_summary_in_each_group():
    rows = [f"{day},{row}" for day in "12" for row in f"{BODY}z,.55,.15,.3".split()]
    table = "\n".join(["day,source,A,B,Ω", *rows])
    assert "--ignore z" in refusal("fuse", "-", "--by", "day", text=table)
    for group in fused("-", "--by", "day", "--ignore", "z", text=table):
        assert_has(group, {"A": 0.759036})


def test_equal_sources_are_no_summary():
    assert fused("-", text="source,A,B,Ω\nx,.6,.1,.3\ny,.6,.1,.3\nz,.6,.1,.3")[0]["A"] > 0.8


@pytest.mark.parametrize(
    "table", ["source,A,B,Yhteensä\nx,6,4,10", "source,set,mass\nx,A,6\nx,B,4\nx,Yhteensä,10"]
)
def test_a_total_among_counts(table):
    options = ["--sums", "normalize", *["--frame", "A,B"] * ("set" not in table)]
    assert "--ignore 'Yhteensä'" in refusal("fuse", "-", *options, text=table)
    assert_has(*fused("-", *options, "--ignore", "Yhteensä", text=table), {"A": 0.6})


def test_a_header_of_numbers_in_any_language():
    table = "Lesestudie,März,Labor\nPrüfer,0,1\nAnn,0.8,0.2\nBob,0.7,0.3"
    assert "--header 2" in refusal("fuse", "-", text=table)
    assert_has(*fused("-", "--header", 2, text=table), {"0": 0.903226})
    assert_has(*fused("-", text="name,yes,no\nAnn,0,1\nBob,0.7,0.3"), {"no": 1})


def test_symptoms_in_any_language_and_order():
    table = "tauti,oire,paino\nrot,kuume,.4\nblight,kuume,.4\nblight,yskä,.3\nrust,yskä,.3"
    answer = "--layout supports --source oire --set tauti --mass paino"
    assert answer in refusal("fuse", "-", "--sums", "rest", text=table)
    assert_has(*fused("-", *answer.split(), text=table), WILTING)
    assert_has(*fused("-", "--layout", "supports", text=table), WILTING)
    uneven = table.replace("rust,yskä,.3", "rust,yskä,.2")
    assert "tell the sources from the sets" in refusal("fuse", "-", "--sums", "rest", text=uneven)
    assert "differs from this source's support" in refusal(
        "fuse", "-", *answer.split(), text=uneven
    )


@pytest.mark.parametrize("title", ["Gewicht", "Weight (%)", "tärkeys"])
def test_weights_under_another_title_are_not_dropped(title):
    table = f"source,{title},A,B,Ω\nx,.75,.6,.1,.3\ny,.25,.5,.2,.3"
    assert "may hold weights" in refusal("fuse", "-", text=table)


@pytest.mark.parametrize("format_", ["table", "csv", "json"])
@pytest.mark.parametrize("command", ["fuse", "compare"])
def test_the_reading_is_shown(command, format_):
    table = "source,age,A,B,rest\nx,31,.6,.1,.3\ny,40,.5,.2,.3\nz,52,.1,.1,.8"
    options = ["--ignorance", "rest", "--only", "x,y", "--format", format_]
    done = run(command, "-", *options, text=table)
    shown = done.stdout if format_ == "table" else done.stderr
    for part in "2 sources", "Labels: A, B", "Ω: 'rest'", "not used: 'age'", "the sources 'z'":
        assert part in shown


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("source,A,B,Ω\na,.6,.1,.3\nb,.2,.4,.4\nm12,.568,.27,.162", "Dempster's combination"),
        ("source,yes,no\na,.6,.4\nb,.8,.2\nAverage of experts,.7,.3", "named as a summary"),
        ("source,set,mass\na,A,.6\na,B,.4\nb,C,1\nc,A,.3\nc,B,.2\nc,C,.5", "sum or mean"),
        ("symptom,disease,weight\nfever,flu,.5\nfever,cold,.5", "--layout supports"),
        ("symptom,flu,cold,pox\nfever,.4,.4,\nrash,,,.8", "--layout supports"),
        ("tauti,oire,paino\nflu,fever,.6\nflu,ache,.6\npox,rash,.8", "swap the two titles"),
        ("expert,lower,upper,mass\na,.2,.8,.6\nb,.3,.7,.4", "look like intervals"),
        ('source,"Paris, TX","Paris, FR",Ω\na,.2,.6,.2', """'"Paris, TX","Paris, FR"' if"""),
    ],
)
def test_more_tables_with_two_readings(table, message):
    assert message in refusal("fuse", "-", text=table)


def test_supports_are_never_read_backwards_or_cut_in_two():
    table = "tauti,oire,paino\nflu,fever,.6\nflu,ache,.6\npox,rash,.8"
    assert "tell the sources" in refusal("fuse", "-", "--layout", "supports", text=table)
    table = "symptom,disease,weight\nfever.,flu,.6\nfever,cold,.6"
    assert "Spell them alike" in refusal("fuse", "-", "--layout", "supports", text=table)
