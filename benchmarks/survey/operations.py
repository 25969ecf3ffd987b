"""Each operation: belieflib's call, the floor's, and the inputs that it suits.

belieflib's takes two masses and the first as plain data. The floor's takes both as plain data.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import belieflib as bl
from benchmarks.inputs import members
from benchmarks.survey import floors as f
from benchmarks.survey.cases import Case, utilities

ASKED, ASKED_MASK = ("x0", "x1"), 0b11


class Operation(NamedTuple):
    """The two `given` functions turn the usual arguments into others, outside the timing."""

    ours: Callable
    floor: Callable
    suits: Callable[[Case], bool] = lambda case: True
    ours_given: Callable = lambda *arguments: arguments
    floor_given: Callable = lambda *arguments: arguments


def few_pairs(case):
    return (case.count or case.n) <= 64


def small_table(case):
    return case.n <= 10 and max(case.batch, 1) << case.n <= 2**22


def singletons(case):
    return case.kind == "singletons"


def has_singleton(case):
    return case.kind != "nested" and case.numbers != "wide"


def of_two(function, floor, *suits):
    return Operation(lambda a, b, _: function(a, b), floor, *suits)


def of_one(function, floor, *suits):
    return Operation(lambda a, b, _: function(a), lambda a, b: floor(a), *suits)


def of_prepared(ours_given, function, floor, *suits, floor_given=lambda a: (a,)):
    return Operation(
        function,
        floor,
        *suits,
        ours_given=lambda a, b, _: ours_given(a),
        floor_given=lambda a, b: floor_given(a),
    )


def constructor(function, floor, *suits):
    def ours(a, b, data):
        return function(data.rows if data.case.batch else data.rows[0], a.frame, data)

    return Operation(ours, lambda a, b: floor(a), *suits)


def total(a, chosen):
    return np.array([chosen(mask) for mask in a.masks], a.v.dtype) @ a.v


def best(scores):
    return scores == scores.max(0)


def weights(a):
    return dict(enumerate(f.log_weights(a)))


def logs(weights):
    return {subset.mask: np.log(np.asarray(w, float)) for subset, w in weights.items()}


def expected(a):
    lower, upper = f.expectation(a, np.min, np.inf), f.expectation(a, np.max, -np.inf)
    return lower, utilities(a.n) @ f.betp(a), upper


def interval_dominance(a):
    return f.expectation(a, np.max, -np.inf) >= f.expectation(a, np.min, np.inf).max(0)


def interval_overlap(shared, united):
    return (1 + (shared > 0)) * 2 / 3 * 0.5**united


def decision(criterion, floor):
    return of_one(lambda m: bl.decide(m, utilities(m.frame.size), criterion), floor)


def explained(a, b):
    """The least that explaining takes: the conflict, and BetP of each source and of the result."""
    joint = f.conjunctive(a, b)
    shares = dict.fromkeys(members(a.whole), 0)
    for mask, value in f.normalized(dict(joint)).items():
        for label in members(mask):
            shares[label] += value / mask.bit_count()
    return joint.get(0, 0), f.betp(a), f.betp(b)


OPERATIONS = {
    "dempster": of_two(bl.dempster, lambda a, b: f.normalized(f.conjunctive(a, b))),
    "conjunctive": of_two(bl.conjunctive, f.conjunctive),
    "disjunctive": of_two(bl.disjunctive, f.disjunctive, few_pairs),
    "yager": of_two(bl.yager, f.yager),
    "conflict": of_two(bl.conflict, lambda a, b: f.conjunctive(a, b).get(0, 0 * a.v[0])),
    "dubois_prade": of_two(
        bl.dubois_prade,
        lambda a, b: f.product(a.by_mask, b.by_mask, lambda x, y: x & y or x | y),
        few_pairs,
    ),
    "pcr5": of_two(bl.pcr5, f.pcr6, few_pairs),
    "pcr6": of_two(bl.pcr6, f.pcr6, few_pairs),
    "inagaki": of_two(lambda a, b: bl.inagaki(a, b, k=1), f.inagaki),
    "average": of_two(bl.average, f.average),
    "murphy": of_two(bl.murphy, f.murphy, few_pairs),
    "evidential_reasoning": of_two(
        lambda a, b: bl.evidential_reasoning(a, b, weights=0.5), f.evidential_reasoning
    ),
    "cautious": of_two(bl.cautious, f.cautious, small_table),
    "betp": of_one(bl.betp, f.betp),
    "prpl": of_one(bl.prpl, lambda a: f.share(a, f.contour(a))),
    "prnpl": of_one(bl.prnpl, lambda a: f.scaled(f.contour(a))),
    "prapl": of_one(bl.prapl, f.prapl),
    "prhyb": of_one(bl.prhyb, lambda a: f.share(a, f.prapl(a))),
    "prbel": of_one(bl.prbel, lambda a: f.share(a, f.own(a)), singletons),
    "dsmp": of_one(bl.dsmp, lambda a: f.share(a, f.own(a) + 0.001)),
    "cuzzp": of_one(bl.cuzzp, f.cuzzp),
    "relative_belief": of_one(bl.relative_belief, lambda a: f.scaled(f.own(a)), has_singleton),
    "pic": of_one(lambda m: bl.pic(bl.betp(m)), lambda a: 1 - f.entropy(f.betp(a)) / np.log2(a.n)),
    "nonspecificity": of_one(bl.nonspecificity, f.nonspecificity),
    "deng_entropy": of_one(
        bl.deng_entropy, lambda a: f.entropy(a.v) + f.log2(2.0 ** a.sizes[:, 0] - 1) @ a.v
    ),
    "discord": of_one(bl.discord, lambda a: -(a.v * f.log2(a.holds @ f.betp(a))).sum(0)),
    "jirousek_shenoy_entropy": of_one(
        bl.jirousek_shenoy_entropy,
        lambda a: f.entropy(f.scaled(f.contour(a))) + f.nonspecificity(a),
    ),
    "aggregate_uncertainty": of_one(bl.aggregate_uncertainty, f.aggregate_uncertainty, small_table),
    "weight_of_conflict": of_two(
        bl.weight_of_conflict,
        lambda a, b: -f.log2(sum(v for mask, v in f.conjunctive(a, b).items() if mask)),
    ),
    "jousselme": of_two(bl.jousselme, f.jousselme),
    "tessem": of_two(bl.tessem, lambda a, b: abs(f.betp(a) - f.betp(b)).sum(0) / 2),
    "belief_interval_distance": of_two(
        bl.belief_interval_distance, lambda a, b: f.distance(a, b, interval_overlap)
    ),
    "decide": of_one(bl.decide, lambda a: best(f.betp(a)), has_singleton),
    "Probabilities.decide": of_one(
        lambda m: bl.betp(m).decide(), lambda a: best(f.betp(a)), has_singleton
    ),
    "decide, pignistic": decision("pignistic", lambda a: best(utilities(a.n) @ f.betp(a))),
    "decide, maximin": decision("maximin", lambda a: best(f.expectation(a, np.min, np.inf))),
    "decide, interval dominance": decision("interval_dominance", interval_dominance),
    "expected_utilities": of_one(
        lambda m: bl.expected_utilities(m, utilities(m.frame.size))[1:], expected
    ),
    "explain": of_two(
        lambda a, b: bl.explain([a, b]).conflicts[0, 1],
        lambda a, b: explained(a, b)[0],
        lambda case: not case.batch and case.n <= 65,
    ),
    "discount": of_one(lambda m: m.discount(reliability=0.9), f.discount),
    "condition": of_one(
        lambda m: m.condition(ASKED), lambda a: f.normalized(f.image(a, ASKED_MASK.__and__))
    ),
    "reinforce": of_one(lambda m: bl.reinforce(m, degree=0.5), f.reinforce),
    "negation": of_one(bl.negation, lambda a: f.image(a, a.whole.__xor__)),
    "decondition": of_one(
        lambda m: bl.decondition(m, ASKED), lambda a: f.image(a, (a.whole ^ ASKED_MASK).__or__)
    ),
    "conjunctive_weights": of_one(lambda m: logs(bl.conjunctive_weights(m)), weights, small_table),
    "outer_approximation": of_one(lambda m: bl.outer_approximation(m, 2), f.outer, few_pairs),
    "is_consonant": of_one(bl.is_consonant, f.is_consonant, few_pairs),
    "is_bayesian": of_one(bl.is_bayesian, lambda a: ~(a.v[a.sizes[:, 0] != 1] > 0).any(0)),
    "bel": of_one(lambda m: m.bel(ASKED), lambda a: total(a, lambda x: x <= ASKED_MASK)),
    "pl": of_one(lambda m: m.pl(ASKED), lambda a: total(a, lambda x: x & ASKED_MASK > 0)),
    "commonality": of_one(
        lambda m: m.commonality(ASKED), lambda a: total(a, lambda x: not ASKED_MASK & ~x)
    ),
    "contour": of_one(bl.Mass.contour, f.contour),
    "singletons": of_one(bl.Mass.singletons, f.own),
    "to_dense": of_one(bl.Mass.to_dense, f.table, small_table),
    "Pl table": of_one(
        lambda m: bl.Pl(m).to_dense(), lambda a: 1 - f.zeta(f.table(a))[::-1], small_table
    ),
    "Commonality table": of_one(
        lambda m: bl.Commonality(m).to_dense(), lambda a: f.zeta(f.table(a), True), small_table
    ),
    "from_arrays": constructor(
        lambda rows, frame, a: bl.Mass.from_arrays(map(frame.from_mask, a.masks), rows, frame),
        lambda a: dict(zip(a.masks, f.checked(a.rows), strict=True)),
    ),
    "from_counts": constructor(
        lambda rows, frame, _: bl.Mass.from_counts(rows[..., :-1], frame),
        f.from_evidence,
        singletons,
    ),
    "from_likelihoods": constructor(
        lambda rows, frame, _: bl.Mass.from_likelihoods(rows[..., :-1], frame),
        f.from_likelihoods,
        lambda case: singletons(case) and case.n <= 10,
    ),
}
