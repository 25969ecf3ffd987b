"""Groups that each name their own sets share batches, and get the results they would get alone."""

import io
import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import belieflib as bl
from belieflib.cli.fusion import Method, fuse_groups
from belieflib.io import evidence, patterns
from belieflib.io.options import ReadOptions
from belieflib.io.read import read_evidence


def random_groups(labels, count=24):
    rng = random.Random(len(labels))

    def source():
        small, large = (frozenset(rng.sample(labels, size)) for size in (1, 3))
        share = Fraction(rng.randint(1, 6), 16)
        return {small: share, large: Fraction(1, 4), frozenset(labels): Fraction(3, 4) - share}

    return [[source() for _ in range(2 + (group % 6 == 0))] for group in range(count)]


def as_evidence(groups, labels):
    rows = [
        f"{g},{s},{'|'.join(sorted(subset))},{value}"
        for g, sources in enumerate(groups)
        for s, source in enumerate(sources)
        for subset, value in source.items()
    ]
    random.Random(0).shuffle(rows)
    table = io.StringIO("\n".join(["case,source,set,mass", *rows]))
    return read_evidence(table, ReadOptions(by="case", frame=bl.Frame(labels)))


def method(rule="dempster", transform="betp", **options):
    return Method(bl.get_rule(rule), options, bl.get_transform(transform), {}, False, "raise")


def rows_of(report, group):
    span = slice(report.starts[group], report.starts[group + 1])
    return [report.sets[i] for i in report.set_of[span]], report.values[span]


@pytest.mark.parametrize(
    ("size", "rare", "many"), [(6, 0, 1000), (6, 3, 1000), (6, 99, 0), (9, 0, 1000), (70, 0, 0)]
)
def test_against_brute_force(monkeypatch, size, rare, many):
    monkeypatch.setattr(evidence, "RARE_GROUPS", rare)
    monkeypatch.setattr("belieflib.cli.outcomes.MANY_SETS", many)
    monkeypatch.setattr(patterns, "_BLOCK_CELLS", 500)
    labels = [f"h{i}" for i in range(size)]
    groups = random_groups(labels)
    table = as_evidence(groups, labels)
    assert table.has_many_sets
    report = fuse_groups(table, method())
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
RULES = [rule for rule in bl.list_rules() if not bl.get_rule(rule).required_options]
METHODS = [(rule, "betp") for rule in RULES if rule != "bold"]
METHODS += [("dempster", transform) for transform in bl.list_transforms()]


@pytest.mark.parametrize(("rule", "transform"), METHODS)
def test_no_rule_or_transform_of_ours_minds_the_order_of_labels(monkeypatch, rule, transform):
    table, how = as_evidence(random_groups(LABELS, 10), LABELS), method(rule, transform)
    assert table.has_many_sets and how.ignores_names
    shared = fuse_groups(table, how)
    monkeypatch.setattr(Method, "ignores_names", False)
    alone = fuse_groups(table, how)
    assert [shared.sets[i] for i in shared.set_of] == [alone.sets[i] for i in alone.set_of]
    assert shared.values == pytest.approx(alone.values)


def test_a_users_rule_sees_the_true_labels():
    def not_a(*sources):
        return bl.dempster(*sources).condition(LABELS[1:])

    report = fuse_groups(as_evidence(random_groups(LABELS), LABELS), method(not_a))
    assert not report.values[report.starts[:-1]].any()


def test_few_patterns_make_few_batches():
    labels = [f"h{i}" for i in range(60)]
    table = as_evidence([sources[:2] for sources in random_groups(labels, 200)], labels)
    assert len(list(table.batches(by_sets=True))) == 200
    assert len(list(patterns.in_common_order(table)[0].batches(by_sets=True))) < 30


def test_an_error_names_the_group():
    groups = [*random_groups(LABELS), [{frozenset("g"): 1}, {frozenset("hi"): 1}]]
    with pytest.raises(bl.BeliefError, match="case '24': total conflict"):
        fuse_groups(as_evidence(groups, LABELS), method())
