"""The likeliest label, as classifiers' metrics want it."""

import numpy as np
import pytest

from belieflib import Mass, Probabilities, UsageError, betp, decide


@pytest.mark.parametrize("labels", [["a", "b"], [7, 3], [(0, 1), (1, 0)], ["a", 1]])
def test_labels_come_back_as_they_are_and_the_first_wins_a_tie(labels):
    batch = Probabilities([[0.5, 0.5], [0.25, 0.75]], labels)
    assert batch.best_label().tolist() == labels
    assert batch.at[1].best_label() is labels[1]


def test_whole_numbers_give_an_array_of_integers():
    assert Probabilities(np.eye(2), [7, 3]).best_label().dtype.kind == "i"


def test_an_index_out_of_range_names_the_batch_s_own_axis():
    with pytest.raises(IndexError, match="axis 0 with size 2"):
        Probabilities(np.eye(2), [7, 3]).at[5]


def test_ties_can_be_marked():
    batch = Probabilities([[0.5, 0.5], [0.25, 0.75]], [7, 3])
    marked = batch.best_label(undecided=-1)
    assert (marked.tolist(), marked.dtype.kind) == ([-1, 3], "i")
    assert batch.best_label(undecided=None).tolist() == [None, 3]
    assert batch.at[0].best_label(undecided="?") == "?"


def test_rejecting_agrees_with_decide_and_gives_a_plain_array():
    m = Mass.from_probabilities([[0.6, 0.4], [0.1, 0.9], [0.75, 0.25]], ["a", "b"])
    best = betp(m).best_label(reject=0.75)
    assert (best.tolist(), best.dtype.kind) == (["reject", "b", "a"], "U")
    assert all(label in acts for label, acts in zip(best, decide(m, reject=0.75), strict=True))
    assert betp(m).best_label(reject=0.8, undecided="unsure").tolist() == ["unsure", "b", "unsure"]
    assert betp(m.at[0]).best_label(reject=0.75) == "reject"


def test_a_label_called_reject_needs_another_mark():
    with pytest.raises(UsageError, match="undecided="):
        Probabilities([0.5, 0.5], ["accept", "reject"]).best_label(reject=0.9)
