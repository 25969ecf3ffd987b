"""The operations on several frames, and the rarer rules, transforms and tests, with floors."""

from functools import cache, reduce
from itertools import compress
from operator import and_

import numpy as np

import belieflib as bl
from benchmarks.inputs import labels
from benchmarks.survey import floors as f
from benchmarks.survey.handling import floats, from_rows, probabilities, shares
from benchmarks.survey.operations import (
    ASKED,
    ASKED_MASK,
    Operation,
    few_pairs,
    of_one,
    of_prepared,
    of_two,
    small_table,
)


def small_float_table(case):
    return small_table(case) and case.numbers == "floats"


def few_causes(case):
    return probabilities(case) and small_table(case)


def on_tables(formula):
    """A floor that works on full tables, and gives one."""
    return lambda *sources: dict(enumerate(formula(*map(f.table, sources))))


def decombined(fused, part):
    masses = f.zeta(f.zeta(fused, True) / f.zeta(part, True), True, np.subtract)
    masses[0] = 0
    return dict(enumerate(f.scaled(masses)))


def fused_table(a, b):
    table = np.zeros_like(f.table(a))
    for mask, value in f.normalized(f.conjunctive(a, b)).items():
        table[mask] = value
    return table


def bold(a, b):
    return {a.whole ^ mask: value for mask, value in f.cautious(a, b).items()}


def from_weights(logs):
    above = f.zeta(logs, True)
    return dict(enumerate(f.zeta(np.exp(above[0] - above), True, np.subtract)))


def fagin_halpern(table):
    bel, sets = f.zeta(table), np.arange(len(table))
    inside, rest = bel[sets & ASKED_MASK], 1 - bel[~(ASKED_MASK & ~sets)]
    return f.zeta(inside / (inside + rest), step=np.subtract)


def inner(a):
    """With room for two sets, the heaviest stays, and those that do not hold it are intersected."""
    heaviest, out = a.v.argmax(0), {}
    for row in np.unique(heaviest).tolist():
        kept, values = a.masks[row], a.v * (heaviest == row)
        holds = np.array([mask & kept == kept for mask in a.masks])
        rest = reduce(and_, compress(a.masks, ~holds), a.whole)
        for mask, rows in (kept, holds), (rest, ~holds):
            out[mask] = out.get(mask, 0) + values[rows].sum(0)
    return out


def inverse_pignistic(rows, a):
    order = np.argsort(-rows.T, 0)
    gaps = -np.diff(np.take_along_axis(rows.T, order, 0), axis=0, append=0)
    masks, index = np.unique((1 << order).cumsum(0), return_inverse=True)
    out = np.zeros((len(masks), len(rows)))
    out[index, np.arange(len(rows))] = gaps * np.arange(1, a.n + 1)[:, None]
    return dict(zip(masks.tolist(), out, strict=True))


def generalized_bayes(rows, a):
    table = np.ones((1, len(rows)))
    for likelihood in rows.T:
        table = np.concatenate([table * (1 - likelihood), table * likelihood])
    table[0] = 0
    return f.scaled(table)


def generalized_bayes_betp(rows, a):
    holds = np.arange(1, 1 << a.n) >> np.arange(a.n)[:, None] & 1
    return holds / holds.sum(0) @ generalized_bayes(rows, a)[1:]


@cache
def with_a_switch(n):
    return bl.ProductFrame({"switch": [0, 1], "x": labels(n)})


def extended(m):
    return bl.vacuous_extension(m, with_a_switch(m.frame.size), "x")


def forward(a, b):
    parts = (0.25, a.by_mask), (0.25, b.by_mask), (0.5, f.disjunctive(a, b))
    out = {}
    for weight, part in parts:
        for mask, value in part.items():
            out[mask] = out.get(mask, 0) + weight * value
    return out


def simulated(a, b):
    rng = np.random.default_rng(0)
    x, y = (rng.choice(np.array(s.masks, np.uint64), 10_000, p=s.v[:, 0]) for s in (a, b))
    return np.unique(x & y, return_counts=True)[1].sum()


def count(flags):
    return np.count_nonzero(flags, 0)


def pic_of(p):
    return 1 - f.entropy(p) / np.log2(len(p))


def scored(a):
    p, truth = f.betp(a), np.arange(a.case.batch) % 2
    own = p[truth, np.arange(len(truth))]
    ranked = truth[np.argsort(p[1])]
    return (own == p.max(0)).mean(), np.log(own).mean(), pic_of(p).mean(), ranked.cumsum()


SWITCH = bl.Mass({0: 0.25, 1: 0.25, ...: 0.5}, [0, 1])

OPERATIONS = {
    "deng": of_two(bl.deng, f.murphy, few_pairs),
    "bold": Operation(
        bl.bold, bold, small_table, ours_given=lambda a, b, _: map(bl.negation, (a, b))
    ),
    "decombine": Operation(
        bl.decombine,
        decombined,
        small_float_table,
        ours_given=lambda a, b, _: (a & b, b),
        floor_given=lambda a, b: (fused_table(a, b), f.table(b)),
    ),
    "combine along an axis": Operation(
        lambda both: bl.combine(both, axis=0),
        lambda a, b: f.normalized(f.conjunctive(a, b)),
        floats,
        ours_given=lambda a, b, _: (bl.Mass.stack([a, b]),),
    ),
    "combine_contours": of_two(
        lambda a, b: bl.combine_contours([a, b]),
        lambda a, b: f.scaled(f.contour(a) * f.contour(b)),
    ),
    "bracketed_dempster": of_two(
        lambda a, b: bl.bracketed_dempster([a, b], 10_000).pl(ASKED)[0],
        lambda a, b: sum(v for x, v in f.normalized(f.conjunctive(a, b)).items() if x & ASKED_MASK),
        few_pairs,
    ),
    "simulate_combination": of_two(
        lambda a, b: bl.simulate_combination([a, b], trials=10_000, rng=0).trials,
        simulated,
        lambda case: case.numbers == "floats" and not case.batch and case.n <= 64,
    ),
    "inner_approximation": of_one(lambda m: bl.inner_approximation(m, 2), inner, few_pairs),
    "fagin_halpern": of_one(
        lambda m: bl.fagin_halpern(m, ASKED), on_tables(fagin_halpern), small_float_table
    ),
    "disjunctive_weights": of_prepared(
        lambda m: (bl.negation(m),),
        lambda m: {(~x).mask: np.log(v) for x, v in bl.disjunctive_weights(m).items()},
        lambda a: dict(enumerate(f.log_weights(a))),
        small_float_table,
    ),
    "from_conjunctive_weights": of_prepared(
        lambda m: (bl.conjunctive_weights(m), m.frame),
        bl.from_conjunctive_weights,
        from_weights,
        small_float_table,
        floor_given=lambda a: (f.log_weights(a),),
    ),
    "from_disjunctive_weights": of_prepared(
        lambda m: (bl.disjunctive_weights(bl.negation(m)), m.frame),
        lambda weights, frame: bl.negation(bl.from_disjunctive_weights(weights, frame)),
        from_weights,
        small_float_table,
        floor_given=lambda a: (f.log_weights(a),),
    ),
    "is_categorical": of_one(bl.is_categorical, lambda a: count(a.v) == 1),
    "is_simple": of_one(bl.is_simple, lambda a: count(a.v[:-1]) <= 1),
    "is_vacuous": of_one(bl.is_vacuous, lambda a: ~a.v[:-1].any(0)),
    "is_dogmatic": of_one(bl.is_dogmatic, lambda a: a.v[-1] == 0),
    "is_normal": of_one(bl.is_normal, lambda a: ~a.v[a.sizes[:, 0] == 0].any(0)),
    "is_consistent": of_one(
        bl.is_consistent, lambda a: (a.holds.T @ (a.v > 0) == count(a.v)).any(0)
    ),
    "share": of_one(
        lambda m: bl.share(m, m.contour() ** 2), lambda a: f.share(a, f.contour(a) ** 2)
    ),
    "inverse_pignistic": from_rows(
        shares,
        bl.inverse_pignistic,
        inverse_pignistic,
        lambda case: probabilities(case) and case.n <= 10,
    ),
    "compare_transforms": of_one(
        lambda m: bl.compare_transforms(m, ["BetP"])["BetP"].pic,
        lambda a: pic_of(f.betp(a)),
        lambda case: not case.batch,
    ),
    "evaluate_transforms": Operation(
        lambda m, truth: bl.evaluate_transforms(m, truth, ["BetP"], positive="x1")["BetP"].accuracy,
        lambda a, b: scored(a)[0],
        lambda case: case.batch > 1 and case.kind != "nested",
        ours_given=lambda a, b, data: (a, np.array(labels(2))[np.arange(data.case.batch) % 2]),
    ),
    "distance_matrix": of_two(lambda a, b: bl.distance_matrix([a, b])[..., 0, 1], f.jousselme),
    "coarsen": of_one(
        lambda m: bl.coarsen(m, {"pair": ASKED}),
        lambda a: f.image(a, lambda x: x >> 1 | x & 1),
    ),
    "refine": of_one(
        lambda m: bl.refine(m, {"x0": ["y", "z"]}),
        lambda a: f.image(a, lambda x: x << 1 | x & 1),
    ),
    "vacuous_extension": of_one(extended, lambda a: f.image(a, lambda x: x << a.n | x)),
    "marginal": of_prepared(
        lambda m: (extended(m),),
        lambda m: bl.marginal(m, "x"),
        lambda a: f.image(a, lambda x: (x >> a.n | x) & a.whole),
    ),
    "forward": of_two(lambda a, b: bl.forward(SWITCH, {0: a, 1: b}), forward, few_pairs),
    "ballooning": of_two(
        lambda a, b: bl.ballooning({0: a, 1: b}, with_a_switch(a.frame.size)),
        lambda a, b: f.product(a.by_mask, b.by_mask, lambda x, y: y << a.n | x),
        lambda case: few_pairs(case) and case.n <= 65,
    ),
    "generalized_bayes": from_rows(
        shares, bl.generalized_bayes, lambda *x: dict(enumerate(generalized_bayes(*x))), few_causes
    ),
    "generalized_bayes_betp": from_rows(
        shares, bl.generalized_bayes_betp, generalized_bayes_betp, few_causes
    ),
    "generalized_bayes_pl": from_rows(
        shares,
        bl.generalized_bayes_pl,
        lambda rows, a: rows.T / (1 - (1 - rows).prod(1)),
        probabilities,
    ),
}
