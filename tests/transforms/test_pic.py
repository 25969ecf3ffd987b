"""The probabilistic information content."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from belieflib import BeliefError, Mass, MassError, Probabilities, betp, pic, testing
from tests import oracle
from tests.helpers import ABC, every_number, exact


@every_number
@given(data=st.data())
def test_pic_lies_in_the_unit_interval_and_agrees_with_the_oracle(number, data):
    probabilities = betp(data.draw(testing.masses(number=number, decades=5)))
    expected = oracle.pic([exact(value) for value in np.asarray(probabilities)])
    assert 0 <= pic(probabilities) <= 1
    assert float(pic(probabilities)) == pytest.approx(expected, abs=1e-12)


@given(testing.batches())
def test_a_batch_equals_its_elements(batch):
    scores = pic(betp(batch))
    assert scores.shape == batch.shape
    for index in np.ndindex(batch.shape):
        assert scores[index] == pytest.approx(pic(betp(batch.at[index])), abs=1e-12)


def test_rounding_never_takes_a_uniform_distribution_below_zero():
    for n in range(2, 70):
        assert 0 <= pic(Probabilities(np.full(n, 1 / n), range(n))) < 1e-14


def test_certainty_scores_one_and_labels_without_probability_still_count():
    assert pic(betp(Mass({"a": 1.0}, ABC))) == pic(betp(Mass.vacuous(["a"]))) == 1
    assert pic(Probabilities([0.5, 0.5, 0, 0], range(4))) == pytest.approx(0.5)


def test_a_mass_is_refused():
    with pytest.raises(BeliefError, match=r"(?i)probabilit"):
        pic(Mass.vacuous(ABC))


@pytest.mark.parametrize("values", [1.0, [], np.zeros((2, 0))])
def test_an_array_with_no_labels_is_refused(values):
    with pytest.raises(MassError, match="one entry for each label"):
        pic(values)


def test_a_batch_of_fractions_gives_floats():
    scores = pic([[Fraction(1, 2), Fraction(1, 2)], [Fraction(1), Fraction(0)]])
    assert (scores.dtype, scores.tolist()) == (float, [0, 1])


def test_a_probability_too_small_for_a_float_counts_for_nothing():
    tiny = Fraction(1, 10**400)
    assert pic([tiny, 1 - tiny]) == 1
