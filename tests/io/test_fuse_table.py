"""The groups of a table are fused in batches, and get the results they would get alone."""

import io
import pickle
import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import belieflib as bl
from belieflib.cli.deciding import ChosenTransform, make_report
from belieflib.io import batching
from belieflib.io.fusion import TableFusion
from belieflib.io.options import ReadOptions
from belieflib.io.read import read_evidence
from belieflib.kernels import limits


def random_groups(labels, count=24):
    rng = random.Random(len(labels))

    def source():
        small, large = (frozenset(rng.sample(labels, size)) for size in (1, 3))
        share = Fraction(rng.randint(1, 6), 16)
        return {small: share, large: Fraction(1, 4), frozenset(labels): Fraction(3, 4) - share}

    return [[source() for _ in range(2 + (group % 6 == 0))] for group in range(count)]


def as_file(groups):
    rows = [
        f"{g},{s},{'|'.join(sorted(subset))},{value}"
        for g, sources in enumerate(groups)
        for s, source in enumerate(sources)
        for subset, value in source.items()
    ]
    random.Random(0).shuffle(rows)
    return io.StringIO("\n".join(["case,source,set,mass", *rows]))


def as_evidence(groups, labels):
    return read_evidence(as_file(groups), ReadOptions(by="case", frame=bl.Frame(labels)))


def fuse_groups(table, rule="dempster"):
    fusion = TableFusion(table, bl.get_rule(rule), False, {}, "raise")
    return make_report(fusion, ChosenTransform(bl.get_transform("betp"), {}, "raise"), None)


def rows_of(report, group):
    span = slice(report.starts[group], report.starts[group + 1])
    return [report.sets[i] for i in report.set_of[span]], report.values[span]


@pytest.mark.parametrize(
    ("size", "waste", "many"),
    [(6, 0, 1000), (6, 8, 1000), (6, 8, 0), (9, 0, 6), (70, 0, 0), (70, 0, 1000)],
)
def test_against_brute_force(monkeypatch, size, waste, many):
    monkeypatch.setattr(limits, "SHARING_WASTE", waste)
    monkeypatch.setattr("belieflib.core.listed_totals.MANY_SETS", many)
    monkeypatch.setattr(limits, "SLAB_NUMBERS", 2000)
    labels = [f"h{i}" for i in range(size)]
    groups = random_groups(labels)
    table = as_evidence(groups, labels)
    report = fuse_groups(table)
    for number, name in enumerate(table.groups):
        m = {}
        for choice in product(*(source.items() for source in groups[int(name)])):
            sets, values = zip(*choice, strict=True)
            meet = frozenset.intersection(*sets)
            m[meet] = m.get(meet, 0) + prod(values)
        k = m.pop(frozenset(), 0)
        m = {a: value / (1 - k) for a, value in m.items()}
        p = {x: sum(value / len(a) for a, value in m.items() if x in a) for x in labels}
        listed = {*m, *(frozenset([x]) for x in labels)}
        sets, values = rows_of(report, number)
        assert sets == sorted(listed, key=lambda a: (len(a), sorted(map(labels.index, a))))
        for a, row in zip(map(frozenset, sets), values.tolist(), strict=True):
            bel, pl = sum(m[b] for b in m if b <= a), sum(m[b] for b in m if b & a)
            assert row == pytest.approx([m.get(a, 0), bel, pl, sum(p[x] for x in a)], rel=1e-12)
        assert report.conflict[number] == pytest.approx(k)
        best = max(p.values())
        assert report.decisions[report.decision_of[number]] == {x for x in p if p[x] == best}


LABELS = list("abcdefghi")


def test_a_users_rule_sees_the_true_labels():
    def not_a(*sources):
        return bl.dempster(*sources).condition(LABELS[1:])

    report = fuse_groups(as_evidence(random_groups(LABELS), LABELS), not_a)
    assert not report.values[report.starts[:-1]].any()


def test_an_error_names_the_group():
    groups = [*random_groups(LABELS), [{frozenset("g"): 1}, {frozenset("hi"): 1}]]
    with pytest.raises(bl.BeliefError, match="case '24': total conflict"):
        fuse_groups(as_evidence(groups, LABELS))


@pytest.mark.parametrize("rule", ["dempster", "conjunctive", "pcr6"])
@pytest.mark.parametrize(("size", "rare"), [(4, 0), (6, 0), (6, 3), (6, 99), (9, 0), (70, 0)])
@pytest.mark.parametrize("waste", [0, 8])
def test_the_result_holds_each_group_in_order(monkeypatch, rule, size, rare, waste):
    monkeypatch.setattr(batching, "RARE_GROUPS", rare)
    monkeypatch.setattr(limits, "SHARING_WASTE", waste)
    labels = [f"h{i}" for i in range(size)]
    groups = random_groups(labels)
    fused = bl.fuse_table(as_file(groups), by="case", rule=rule, frame=labels)
    read = bl.read_masses(as_file(groups), by="case", frame=labels)
    assert fused.groups == list(read)
    assert fused.mass.shape == (24,)
    pairs = [pair for where, m in fused.batches for pair in zip(where, m.unstack(), strict=True)]
    assert sorted(position for position, _ in pairs) == list(range(24))
    for position, mass in pairs:
        sources = read[fused.groups[position]]
        for subset, value in bl.combine(sources, rule).items():
            assert [mass[subset], fused.mass[subset][position]] == pytest.approx([value] * 2)
        assert fused.conflict[position] == pytest.approx(bl.conflict(*sources.values()))


def test_a_mass_too_small_for_a_float_is_kept():
    rows = [f"x,s{i},1,0,1e-200" for i in range(2)] + ["y,s0,0,1,0"]
    fused = bl.fuse_table(io.StringIO("\n".join(["case,source,a,b,Ω", *rows])), by="case")
    assert (fused.mass.at[0] & fused.mass.at[1])["b"] == 1


CLASH = "day,source,a,b,Ω\nMon,eye,1,0,0\nTue,ear,0,0,1\nTue,eye,1,0,0\nTue,nose,0,1,0"


def test_total_conflict_carries_its_fields_through_a_pickle():
    with pytest.raises(bl.TotalConflictError, match=r"day 'Tue'.*'eye', 'nose' leave") as caught:
        bl.fuse_table(io.StringIO(CLASH), by="day")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.index, error.sources) == ((1,), (1, 2))
    assert str(error).endswith("on_total_conflict='vacuous'")
    assert error.for_shell().endswith("--on-total-conflict vacuous")
    fused = bl.fuse_table(io.StringIO(CLASH), by="day", on_total_conflict="vacuous")
    assert (fused.mass[...].tolist(), fused.conflict.tolist()) == ([0, 1], [0, 1])


def test_files_are_pooled_into_one_group(tmp_path):
    for name in "xy":
        (tmp_path / name).write_text(f"source,a,b,Ω\n{name},0.5,0,0.5", encoding="utf-8")
    fused = bl.fuse_table((tmp_path / "x", tmp_path / "y"))
    assert (fused.groups, fused.mass["a"].tolist()) == ([None], [0.75])
    with pytest.raises(bl.UsageError, match="given twice"):
        bl.fuse_table([tmp_path / "x", str(tmp_path / "x")])
    with pytest.raises(bl.UsageError, match="at least one file"):
        bl.fuse_table([])


@pytest.mark.parametrize("name", ["rule_options", "on_total_conflict", "command_line"])
def test_bad_arguments_are_refused(name):
    with pytest.raises(bl.UsageError, match=r"nonsense|command_line"):
        bl.fuse_table(io.StringIO(CLASH), by="day", **{name: {"nonsense": 1}})


def test_an_error_keeps_its_kind_and_reason_under_the_name_of_its_group():
    with pytest.raises(bl.DomainError, match="day 'Mon': cautious is not applicable") as caught:
        bl.fuse_table(io.StringIO(CLASH + "\nMon,ear,1,0,0"), by="day", rule="cautious")
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.operation == "cautious"
    assert str(error) == f"<input>, day 'Mon': cautious is not applicable: {error.reason}"


def test_a_batch_keeps_a_mass_that_is_written_below_the_normal_floats():
    rows = [f"{case},{source}" for case in "xy" for source in ["s0,1,0,1e-310", "s1,0,1,0"]]
    fused = bl.fuse_table(io.StringIO("\n".join(["case,source,a,b,Ω", *rows])), by="case")
    assert fused.mass["b"].tolist() == [1, 1]
