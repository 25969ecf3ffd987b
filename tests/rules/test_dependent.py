"""The cautious and bold rules and decombination, against the oracle."""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
import sympy

from belieflib import (
    DomainError,
    Mass,
    SizeLimitError,
    bold,
    cautious,
    conjunctive,
    conjunctive_weights,
    decombine,
    dempster,
    from_conjunctive_weights,
    get_rule,
)
from belieflib.kernels import limits
from belieflib.representations import decomposition
from tests import oracle
from tests.helpers import (
    ABC,
    PROMISED,
    assert_mass,
    build,
    every_number,
    float_and_fraction,
    plain,
    random_mass,
    with_both_ends,
)

NOT_SEPARABLE = {("a", "b"): 0.4, ("b", "c"): 0.4, ...: 0.2}


@every_number
@pytest.mark.parametrize("name", ["cautious", "bold"])
@pytest.mark.parametrize(("size", "sets"), [(1, 1), (3, 2), (3, 7), (5, 3)])
def test_singles_and_batches_agree_with_the_oracle(name, size, sets, number):
    rule, frame, rel = get_rule(name), range(size), PROMISED if number is float else 0
    masses = [with_both_ends(seed, size, sets) for seed in range(3)]
    a, b, c = (build(mass, frame, number) for mass in masses)
    assert_mass(rule(a, b, c), getattr(oracle, name)(masses, frame), rel)
    for member, mass in zip(rule(a, Mass.stack([a, b, c])).unstack(), masses, strict=True):
        assert_mass(member, getattr(oracle, name)([masses[0], mass], frame), rel)


@pytest.mark.parametrize("few", [0, 1000], ids=["table", "pieces"])
def test_a_table_and_the_pieces_agree_with_the_oracle(few, monkeypatch):
    monkeypatch.setattr(limits, "FEW_PIECES", few)
    for seed, sets in enumerate([9, 12, 15]):
        masses = [with_both_ends(seed + shift, 4, sets) for shift in (0, 10)]
        a, b = (build(mass, range(4)) for mass in masses)
        result = cautious(a, Mass.stack([b, a]))
        assert_mass(result.at[0], oracle.cautious(masses, range(4)), PROMISED)
        assert_mass(result.at[1], masses[0])


@float_and_fraction
@pytest.mark.parametrize("size", [12, 100])
def test_a_large_frame_gives_what_its_coarsening_does(size, number):
    def refined(mass):
        return oracle.image(mass, lambda focal: [x for x in range(size) if x % 4 in focal])

    masses = [with_both_ends(seed, 4, 5) for seed in range(2)]
    sources = [build(refined(mass), range(size), number) for mass in masses]
    assert_mass(cautious(*sources), refined(oracle.cautious(masses, range(4))), PROMISED)
    assert_mass(bold(*sources), refined(oracle.bold(masses, range(4))), PROMISED)


def test_a_mass_with_itself_is_that_mass():
    mass = Mass(NOT_SEPARABLE, ABC)
    assert cautious(mass, mass) == mass


def test_shared_evidence_counts_once_and_leaves_no_phantom():
    shared = Mass(NOT_SEPARABLE, ABC)
    left, right = Mass.simple("a", 0.3, ABC), Mass.simple("c", 0.7, ABC)
    result = cautious(conjunctive(shared, left), conjunctive(right, shared))
    assert_mass(result, conjunctive(shared, left, right))


@pytest.mark.parametrize("power", [6, 12, 200, 400])
@pytest.mark.parametrize("size", [3, 100])
def test_tiny_supports_and_tiny_doubts_are_kept(size, power):
    tiny, frame = Fraction(1, 10**power), range(size)
    for support in (tiny, 1 - tiny):
        exact = [Mass.simple(set(frame) - {x}, support, frame) for x in range(3)]
        result = cautious(*(mass.discount(reliability=1.0) for mass in exact))
        assert_mass(result, oracle.conjunctive(list(map(plain, exact))), PROMISED)


def in_place(table, size, sign):
    """Add or subtract over supersets, one label at a time."""
    for bit in range(size):
        for mask in range(len(table)):
            if not mask >> bit & 1:
                table[mask] += sign * table[mask | 1 << bit]
    return table


@pytest.mark.parametrize("likeness", [0, 0.9999])
def test_dense_masses_on_10_labels_agree_with_long_decimals(likeness):
    first, second = np.random.default_rng(0).dirichlet(np.ones(2**10), 2)
    tables = [first, likeness * first + (1 - likeness) * second]
    with localcontext(prec=40):
        logs = [[q.ln() for q in in_place(list(map(Decimal, t)), 10, 1)] for t in tables]
        evidence = list(map(max, *(in_place(each, 10, -1) for each in logs)))
        above = in_place(evidence, 10, 1)
        expected = in_place([(each - above[0]).exp() for each in above], 10, -1)
    expected = dict(zip(oracle.powerset(range(10)), map(Fraction, expected), strict=True))
    assert_mass(cautious(*(Mass.from_dense(t, range(10)) for t in tables)), expected, PROMISED)


def test_a_dense_mass_on_16_labels_absorbs_its_own_part():
    table = np.random.default_rng(0).uniform(0.5, 1, 2**16)
    part = Mass.from_dense(table / table.sum(), range(16))
    whole = conjunctive(part, Mass.simple(range(9), 0.3, range(16)))
    assert cautious(part, whole).isclose(whole)
    assert cautious(whole, part).isclose(whole)


def test_symbols_give_a_minimum():
    x = sympy.Symbol("x", positive=True)
    result = cautious(Mass.simple("a", x, ABC), Mass.simple("a", Fraction(1, 2), ABC))
    quarter = sympy.Rational(1, 4)
    assert [result["a"].subs(x, at) for at in (quarter, 3 * quarter)] == [2 * quarter, 3 * quarter]


def test_sources_outside_the_domain_or_past_the_limit_are_refused():
    doubtful = Mass.simple("a", 0.5, ABC)
    with pytest.raises(DomainError, match=r"m\(Ω\) is 0.*1"):
        cautious(doubtful, Mass.simple("a", np.array([0.5, 1]), ABC))
    with pytest.raises(DomainError, match=r"m\(∅\) is 0"):
        bold(doubtful, doubtful)
    frame = range(100)
    mass = Mass({**{frozenset(frame) - {x}: 0.02 for x in range(40)}, ...: 0.2}, frame)
    with pytest.raises(SizeLimitError, match="intersections"):
        cautious(mass, mass)


@every_number
@pytest.mark.parametrize(("size", "sets"), [(1, 1), (3, 2), (4, 12), (100, 3)])
def test_decombine_undoes_a_combination(size, sets, number):
    rel = PROMISED if number is float else 0
    kept = random_mass(np.random.default_rng(5), range(size), sets)
    a, b = (
        build(kept, range(size), number),
        build(with_both_ends(1, size, sets), range(size), number),
    )
    assert_mass(decombine(a & b, b), kept, rel)
    assert_mass(decombine(conjunctive(b, b), b, normalize=False), b, rel)
    assert_mass(decombine(Mass.stack([a, b]) & b, b), Mass.stack([a, b.normalize()]), rel)
    assert decombine(Mass.stack([a]).at[:0], b).shape == (0,)


def test_decombine_on_a_full_table_leaves_no_phantom():
    kept = random_mass(np.random.default_rng(5), range(10), 200)
    a, b = build(kept, range(10)), build(with_both_ends(1, 10, 300), range(10))
    assert_mass(decombine(a & b, b), kept, 100 * PROMISED)


def test_decombine_past_the_float_range():
    a, b = (Mass.simple(label, 0.9, ABC) for label in "ab")
    strong = dempster(*[a] * 500)
    assert_mass(decombine(strong & b, b), strong, PROMISED)
    assert_mass(decombine(strong & a, a), strong, PROMISED)


def test_decombine_refuses_what_was_never_combined():
    a, b = (Mass.simple(label, 0.5, ABC) for label in "ab")
    with pytest.raises(DomainError, match="not part of"):
        decombine(a, b)
    with pytest.raises(DomainError, match=r"m\(Ω\) is 0"):
        decombine(a, Mass({"a": 1}, ABC))


@pytest.mark.parametrize("weight", [1e-20, 1 - 2**-50])
def test_weights_below_one_give_every_mass_in_full(weight):
    weights = {frozenset("ab"): weight, frozenset("bc"): 0.5, frozenset("a"): weight}
    exactly = {subset: Fraction(value) for subset, value in weights.items()}
    expected = oracle.from_conjunctive_weights(exactly, frozenset(ABC))
    assert_mass(from_conjunctive_weights(weights, ABC), expected)


@pytest.mark.parametrize("seed", range(10))
def test_weights_above_one_give_back_no_phantom_sets(seed):
    rng, frame = np.random.default_rng(seed), range(5)
    values = {s: v * (1 - Fraction(1, 10**30)) for s, v in random_mass(rng, frame, 5).items()}
    values[frozenset(frame)] = values.get(frozenset(frame), 0) + Fraction(1, 10**30)
    mass = build(values, frame)
    back = from_conjunctive_weights(conjunctive_weights(mass), frame)
    assert back.focal_sets == mass.focal_sets


@pytest.mark.parametrize("most", [0, 256], ids=["all subsets", "closure"])
@pytest.mark.parametrize("ignorance", [1, Fraction(1, 10**30), Fraction(1, 10**120)])
@pytest.mark.parametrize("seed", range(3))
def test_many_pieces_agree_with_the_oracle(seed, ignorance, most, monkeypatch, spy):
    multiply = decomposition._multiply_on_closure
    calls = spy(decomposition, "intersections")

    def within_limit(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(limits, "SMALL_CLOSURE", most)
            return multiply(*arguments)

    monkeypatch.setattr(decomposition, "_multiply_on_closure", within_limit)
    masses = [with_both_ends(seed + shift, 7, 7) for shift in (0, 10)]
    masses[1][frozenset(range(7))] *= ignorance
    masses[1] = {focal: value / sum(masses[1].values()) for focal, value in masses[1].items()}
    result = cautious(*(build(mass, range(7)) for mass in masses))
    assert_mass(result, oracle.cautious(masses, range(7)), PROMISED)
    assert bool(calls) == bool(most)
