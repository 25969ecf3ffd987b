"""Corrections to one source, against the oracle."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

from belieflib import (
    DomainError,
    FrameError,
    Mass,
    MassError,
    SizeLimitError,
    decondition,
    fagin_halpern,
    negation,
    reinforce,
)
from belieflib.kernels import limits
from tests import oracle
from tests.helpers import ABC, PROMISED, assert_mass, build, every_number, random_mass, tolerance

THIRD = Fraction(1, 3)


def contexts(frame):
    return {frozenset(frame[i::3]): Fraction(i + 1, 3) for i in range(min(3, len(frame)))}


# Each correction, and its definition; `given` is the first four labels.
CORRECTIONS = {
    "negation": (
        lambda m, frame, given: negation(m),
        lambda m, frame, given: oracle.image(m, frozenset(frame).difference),
    ),
    "reinforce": (
        lambda m, frame, given: reinforce(m, degree=THIRD),
        lambda m, frame, given: oracle.reinforce(m, THIRD, frame),
    ),
    "decondition": (
        lambda m, frame, given: decondition(m, given),
        lambda m, frame, given: oracle.image(m, (frozenset(frame) - given).union),
    ),
    "fagin_halpern": (
        lambda m, frame, given: fagin_halpern(m, given),
        lambda m, frame, given: oracle.fagin_halpern(m, given),
    ),
    "contextual": (
        lambda m, frame, given: m.discount(reliability=contexts(frame)),
        lambda m, frame, given: oracle.discount_by_context(m, contexts(frame)),
    ),
}


def drawn(seed, size, decades):
    """A mass with some on ∅, on the first label and on Ω."""
    rng = np.random.default_rng(seed)
    mass = random_mass(rng, range(size), min(size, 5), decades=decades)
    ends = oracle.gather((frozenset(range(end)), THIRD) for end in (0, 1, size))
    return oracle.average([mass, ends], weights=[Fraction(10 ** (seed * decades)), Fraction(1)])


@every_number
@pytest.mark.parametrize("name", CORRECTIONS)
@pytest.mark.parametrize(("size", "decades"), [(1, 0), (4, 0), (6, 20), (6, 200), (100, 0)])
def test_singles_and_batches_agree_with_the_oracle(name, size, decades, number):
    (correct, define), frame = CORRECTIONS[name], range(size)
    given, masses = frozenset(frame[:4]), [drawn(seed, size, decades) for seed in range(2)]
    singles = [build(mass, frame, number) for mass in masses]
    batch = correct(Mass.stack(singles), frame, given)
    for mass, single, member in zip(masses, singles, batch.unstack(), strict=True):
        expected = define(mass, frame, given)
        assert_mass(correct(single, frame, given), expected, tolerance(number))
        assert_mass(member, expected, tolerance(number))
    assert correct(Mass.stack(singles).at[:0], frame, given).shape == (0,)


@pytest.mark.parametrize("name", CORRECTIONS)
def test_masses_past_the_float_range(name):
    (correct, define), frame, given = CORRECTIONS[name], range(5), frozenset(range(3))
    mass = drawn(1, 5, 400)
    wide = build(mass, frame, Fraction).discount(reliability=1.0)
    assert_mass(correct(wide, frame, given), define(mass, frame, given))


@pytest.mark.parametrize("name", CORRECTIONS)
def test_symbols_stay_symbols(name):
    x, fifth, frame = sympy.Symbol("x", positive=True), sympy.Rational(1, 5), range(3)

    def corrected(value):
        mass = Mass({0: value, (1, 2): value, ...: 1 - 2 * value}, frame)
        return dict(CORRECTIONS[name][0](mass, frame, {0, 1}).items())

    assert {subset: v.subs(x, fifth) for subset, v in corrected(x).items()} == corrected(fifth)


@pytest.mark.parametrize("few", [1, 2**20], ids=["table", "growing"])
def test_fagin_halpern_on_many_focal_sets(few, monkeypatch):
    monkeypatch.setattr(limits, "SLAB_NUMBERS", few)
    given = frozenset(range(5))
    for sets in (20, 63):
        mass = random_mass(np.random.default_rng(0), range(6), sets)
        expected = oracle.fagin_halpern(mass, given)
        assert_mass(fagin_halpern(build(mass, range(6)), given), expected, PROMISED)


def test_fagin_halpern_of_100_probabilities_is_bayes_rule():
    mass = Mass.from_probabilities(np.arange(1, 101) / 5050, range(100))
    assert_mass(fagin_halpern(mass, range(50)), mass.condition(range(50)))
    assert len(fagin_halpern(mass.discount(reliability=0.9), range(50)).focal_sets) == 51


def test_reinforcing_undoes_discounting_and_leaves_ignorance_alone():
    mass = Mass({"a": 0.25, ("b", "c"): 0.75}, ABC)
    weakened = mass.discount(reliability=0.3)
    assert_mass(reinforce(weakened, degree=np.array([0, 1])), Mass.stack([weakened, mass]))
    assert reinforce(Mass.vacuous(ABC), degree=1) == Mass.vacuous(ABC)


def test_conditioning_undoes_deconditioning_onto_a_wider_frame():
    wider = decondition(Mass({"a": 0.25, ...: 0.75}, ["b", "a"]), frame=ABC)
    assert wider == Mass({("a", "c"): 0.25, ...: 0.75}, ABC)
    assert wider.condition({"a", "b"}) == Mass({"a": 0.25, ("a", "b"): 0.75}, ABC)


def test_one_context_is_plain_discounting():
    mass, kept = Mass({"a": 0.25, "b": 0.75}, ABC), np.array([0, 0.5, 1])
    assert mass.discount(reliability={...: kept}) == mass.discount(reliability=kept)


@pytest.mark.parametrize(
    ("correct", "error", "words"),
    [
        (lambda m: m.discount(reliability={"a": 0.5}), FrameError, "cover"),
        (lambda m: m.discount(reliability={"a": 0.5, ...: 1}), FrameError, "overlap"),
        (lambda m: m.discount(reliability={...: 1.5}), MassError, "from 0 to 1"),
        (lambda m: reinforce(m, degree=2), MassError, "from 0 to 1"),
        (lambda m: decondition(m, frame=["a", "b", "d"]), FrameError, "c"),
        (lambda m: fagin_halpern(m, "b"), DomainError, "is 0"),
        (lambda m: fagin_halpern(m, ()), DomainError, "is 0"),
    ],
)
def test_bad_input_is_refused(correct, error, words):
    with pytest.raises(error, match=words):
        correct(Mass.simple("a", 0.5, ABC))


def test_results_with_too_many_focal_sets_are_refused():
    frame = range(100)
    with pytest.raises(SizeLimitError):
        Mass({0: 1}, frame).discount(reliability=dict.fromkeys(frame, 0.9))
    with pytest.raises(SizeLimitError):
        fagin_halpern(Mass({0: 0.01, **{(x, 99): 0.01 for x in range(99)}}, frame), range(99))
