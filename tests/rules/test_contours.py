"""`combine_contours`, against Dempster's rule by brute force."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

from belieflib import (
    FrameError,
    Mass,
    TotalConflictError,
    UsageError,
    combine,
    combine_contours,
    prnpl,
)
from belieflib.kernels import limits
from tests import oracle
from tests.helpers import assert_probabilities, build, random_mass

ABC = ["a", "b", "c"]
COUNTS = [1, 2, 9, limits.LONG_AXIS, limits.LONG_AXIS + 1, 2 * limits.LONG_AXIS + 11]


def drawn(count, seed=0):
    rng = np.random.default_rng(seed)
    masses = [random_mass(rng, ABC, 3, allow_empty=True) for _ in range(count)]
    return [oracle.discount(mass, Fraction(9, 10), ABC) for mass in masses]


def expected(masses):
    return oracle.prnpl(oracle.dempster(masses), ABC)


@pytest.mark.parametrize("count", COUNTS)
def test_a_list_of_floats(count):
    masses = drawn(count)
    assert_probabilities(combine_contours(build(m, ABC) for m in masses), expected(masses))


@pytest.mark.parametrize("count", COUNTS)
def test_fractions_stay_exact(count):
    sources = [build(m, ABC, Fraction) for m in drawn(count)]
    for result in combine_contours(sources), combine_contours(Mass.stack(sources), axis=0):
        assert result == prnpl(combine(sources))
        assert type(result["a"]) is Fraction


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("axis", [0, -1])
def test_an_axis_of_a_batch(count, axis):
    rows = [drawn(count, seed) for seed in range(3)]
    nested = rows if axis else zip(*rows, strict=True)
    batch = Mass.stack([Mass.stack([build(m, ABC) for m in row]) for row in nested])
    result = combine_contours(batch, axis=axis)
    assert result.shape == (3,)
    for i, row in enumerate(rows):
        assert_probabilities(result.at[i], expected(row))


def test_named_sources_are_broadcast_and_aligned_by_label():
    sources = {
        "rows": Mass.simple("a", np.array([[0.2], [0.7]]), ABC),
        "columns": Mass.simple({"b", "c"}, np.array([0.1, 0.5, 0.9]), ABC[::-1]),
        "single": Mass.simple("c", 0.3, ABC),
    }
    np.testing.assert_allclose(combine_contours(sources), prnpl(combine(sources)), rtol=1e-13)


def test_a_certain_source_leaves_fractions_exact():
    sources = [Mass({("a", "b"): 1}, ABC), Mass.simple("a", Fraction(1, 2), ABC)]
    assert combine_contours(sources).items()[:2] == [("a", Fraction(2, 3)), ("b", Fraction(1, 3))]


def test_symbols():
    x, y = sympy.symbols("x y", positive=True)
    sources = [Mass.simple("a", x, ABC), Mass.simple({"a", "b"}, y, ABC), Mass.vacuous(ABC)]
    result, wanted = combine_contours(sources), prnpl(combine(sources))
    assert [sympy.simplify(result[label] - wanted[label]) for label in ABC] == [0, 0, 0]


def test_thousands_of_sources_do_not_underflow():
    votes = Mass.from_votes(["a"] * 2501 + ["b"] * 2500, 0.9, ["a", "b"])
    for result in combine_contours(votes, axis=0), combine_contours(votes.unstack(0)):
        np.testing.assert_allclose(result, [10 / 11, 1 / 11], rtol=1e-9)


def test_sources_whose_masses_are_wide_numbers():
    a, b = (combine([Mass.simple(x, 0.9, ABC)] * n) for x, n in (("a", 501), ("b", 500)))
    batch = Mass.stack([a, b] * limits.LONG_AXIS + [b, Mass.simple("b", 0.9, ABC), a])
    np.testing.assert_allclose(combine_contours([a, b]), [10 / 11, 1 / 11, 0], rtol=1e-9)
    odds = combine_contours(batch, axis=0)
    assert odds["b"] == pytest.approx(10.0**-limits.LONG_AXIS, rel=1e-9, abs=0)


def test_the_fused_mass_is_never_built():
    frame = range(200)
    doubts = [Mass.simple(set(frame) - {label}, 0.5, frame) for label in range(1, 200)]
    assert combine_contours(doubts)[0] == pytest.approx(2 / 201)


@pytest.mark.parametrize("count", [3, limits.LONG_AXIS + 3])
def test_total_conflict_is_reported_as_by_dempsters_rule(count):
    labels, confidence = np.full((2, 3, count), "a"), np.full((2, 3, count), 0.5)
    labels[1, 2, -1], confidence[1, 2, [1, -1]] = "b", 1
    votes = Mass.from_votes(labels, confidence, ABC)
    with pytest.raises(TotalConflictError) as wanted:
        combine(votes, axis=2)
    with pytest.raises(TotalConflictError) as caught:
        combine_contours(votes, axis=2)
    assert (caught.value.index, caught.value.sources) == ((1, 2), (1, count - 1))
    assert str(caught.value) == str(wanted.value)
    np.testing.assert_allclose(
        combine_contours(votes, axis=2, on_total_conflict="vacuous"),
        prnpl(combine(votes, axis=2, on_total_conflict="vacuous")),
    )


def test_total_conflict_of_exact_single_masses():
    sources = [Mass({label: Fraction(1)}, ABC) for label in "abb"]
    with pytest.raises(TotalConflictError, match=r"total conflict: sources 0.* 1 "):
        combine_contours(iter(sources))
    assert combine_contours(sources, on_total_conflict="vacuous")["c"] == Fraction(1, 3)


def test_an_empty_batch():
    assert combine_contours([Mass.simple("a", np.empty(0), ABC)] * 2).shape == (0,)


def test_bad_arguments():
    m, batch = Mass.vacuous(ABC), Mass.simple("a", np.array([0.1, 0.2]), ABC)
    for sources, options in [
        ([], {}),
        (batch, {}),
        (batch, {"axis": 1}),
        (batch.at[:0], {"axis": 0}),
        ([m, m], {"axis": 0}),
        ([m, m], {"on_total_conflict": "ignore"}),
    ]:
        with pytest.raises(UsageError):
            combine_contours(sources, **options)
    with pytest.raises(FrameError):
        combine_contours([m, Mass.vacuous(["x", "y"])])


@pytest.mark.parametrize("count", [3, limits.LONG_AXIS + 3])
def test_batch_elements_with_their_own_sets(count):
    likelihoods = np.random.default_rng(0).random((40, count, 26))
    likelihoods[7, 0, 1:] = likelihoods[7, 2, 0] = 0
    sources = Mass.from_likelihoods(likelihoods, range(26))
    relative = likelihoods / likelihoods.max(-1, keepdims=True)
    product = (0.9 * relative + 0.1).prod(1)
    np.testing.assert_allclose(
        combine_contours(sources.discount(reliability=0.9), axis=1),
        product / product.sum(-1, keepdims=True),
        rtol=1e-11,
    )
    with pytest.raises(TotalConflictError) as caught:
        combine_contours(sources, axis=1)
    assert (caught.value.index, caught.value.sources) == ((7,), (0, 2))
