import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from belieflib import BeliefError, Frame, FrameError
from belieflib.testing import frames, subsets
from tests.helpers import ABC


class TestFrame:
    def test_keeps_its_labels_in_order(self):
        frame = Frame(["valve", 3, None, ("x", 1)])
        assert list(frame) == list(frame.labels) == ["valve", 3, None, ("x", 1)]
        assert (len(frame), frame.index(None), frame.full_mask) == (4, 2, 0b1111)
        assert 3 in frame
        assert "v" not in frame

    @pytest.mark.parametrize(
        "labels",
        [{"a", "b"}, frozenset("ab"), "ab", b"ab", ["a", "b", "a"], [1, 1.0], [], [["a"]], 3],
    )
    def test_refuses(self, labels):
        with pytest.raises(BeliefError):
            Frame(labels)

    @pytest.mark.parametrize("label", [..., (), float("nan")], ids=repr)
    def test_refuses_a_label_that_could_not_be_asked_for(self, label):
        with pytest.raises(FrameError):
            Frame(["a", label])

    @pytest.mark.parametrize(
        "labels", [range(3), np.arange(3), iter([0, 1, 2]), dict.fromkeys([0, 1, 2]).keys()]
    )
    def test_takes_any_ordered_collection(self, labels):
        assert list(Frame(labels)) == [0, 1, 2]

    def test_copies_its_input(self):
        labels = ["a", "b"]
        frame = Frame(labels)
        labels.append("c")
        assert list(frame) == ["a", "b"]

    def test_is_immutable(self):
        with pytest.raises(AttributeError):
            Frame(["a"]).labels = ("b",)

    def test_is_equal_in_any_order(self):
        other = Frame(["c", "a", "b"])
        assert other == ABC
        assert hash(other) == hash(ABC)
        assert Frame(["a", "b"]) != ABC != Frame(["a", "b", "d"])

    @given(frames())
    def test_survives_pickle_copy_and_repr(self, frame):
        for twin in [pickle.loads(pickle.dumps(frame)), copy.deepcopy(frame), eval(repr(frame))]:
            assert twin == frame
            assert list(twin) == list(frame)


class TestWritingASet:
    @pytest.mark.parametrize(
        ("written", "mask"),
        [
            ("b", 0b010),
            ({"a", "c"}, 0b101),
            (frozenset("ac"), 0b101),
            (["c", "a"], 0b101),
            (("a", "c"), 0b101),
            (["a", "a"], 0b001),
            (..., 0b111),
            ((), 0),
            (set(), 0),
            (ABC.subset("c"), 0b100),
            (Frame(["c", "b", "a"]).subset("c"), 0b100),
        ],
    )
    def test_every_form(self, written, mask):
        assert ABC.mask(written) == ABC.subset(written).mask == mask

    def test_a_string_is_never_its_letters(self):
        assert Frame(["a", "b", "ab"]).mask("ab") == 0b100
        with pytest.raises(FrameError, match="ab"):
            ABC.mask("ab")

    def test_an_integer_is_never_a_position_or_a_mask(self):
        assert Frame([2, 1, 0]).mask(0) == 0b100
        with pytest.raises(FrameError):
            ABC.mask(1)

    def test_a_tuple_that_is_a_label_is_that_label(self):
        frame = Frame(["a", "b", ("a", "b")])
        assert frame.mask(("a", "b")) == 0b100
        assert frame.mask(["a", "b"]) == frame.mask(("b", "a")) == 0b011

    def test_a_subset_is_never_taken_for_a_label_that_equals_it(self):
        frame = Frame(["a", "b", frozenset("ab")])
        assert frame.mask(frame.from_mask(0b011)) == 0b011

    @pytest.mark.parametrize("written", ["z", ["a", "z"], [["a"]], Frame(["z"]).subset("z")])
    def test_an_unknown_label_is_refused(self, written):
        with pytest.raises(FrameError):
            ABC.mask(written)

    @pytest.mark.parametrize("mask", [-1, 8])
    def test_a_mask_outside_the_frame_is_refused(self, mask):
        with pytest.raises(BeliefError):
            ABC.from_mask(mask)


class TestSubset:
    @pytest.mark.parametrize("size", [1, 5, 64, 65, 300])
    @given(data=st.data())
    def test_behaves_as_the_frozenset_of_its_labels(self, size, data):
        frame = Frame(range(size))
        x, y = data.draw(subsets(frame)), data.draw(subsets(frame))
        a, b = (frozenset(i for i in frame if s.mask >> i & 1) for s in (x, y))
        assert (list(x), len(x), bool(x), hash(x)) == (sorted(a), len(a), bool(a), hash(a))
        assert (x & y, x | y, x - y, x ^ y) == (a & b, a | b, a - b, a ^ b)
        assert ~x == frozenset(frame) - a
        assert (x <= y, x < y, x >= y, x > y, x == y) == (a <= b, a < b, a >= b, a > b, a == b)
        assert [label in x for label in [*frame, "z"]] == [label in a for label in [*frame, "z"]]
        assert pickle.loads(pickle.dumps(x)) == x

    def test_meets_a_subset_of_a_reordered_frame_by_label(self):
        here, there = ABC.subset({"a", "b"}), Frame(["c", "b", "a"]).subset("a")
        assert (here & there, here | there, here - there) == ({"a"}, {"a", "b"}, {"b"})
        assert there <= here
        assert there == ABC.subset("a")
        assert there != ABC.subset("c")

    def test_meets_a_plain_set(self):
        subset = ABC.subset({"a", "b"})
        assert subset & {"b", "c"} == {"b", "c"} & subset == {"b"}
        assert {"b", "c"} - subset == {"c"}
        assert subset <= {"a", "b", "z"}

    def test_prints_in_frame_order(self):
        assert [str(ABC.subset(s)) for s in [("b", "a"), (), ...]] == ["{a, b}", "∅", "Ω"]


@pytest.mark.parametrize("size", [64, 65])
@pytest.mark.parametrize("kind", [set, frozenset, tuple, list])
def test_every_collection_gives_the_same_mask(kind, size):
    frame = Frame(range(size))
    assert frame.mask(kind([0, size - 1])) == 1 + 2 ** (size - 1)
    assert frame.mask(kind()) == 0
    with pytest.raises(FrameError, match="is not a label"):
        frame.mask(kind([0, size]))


def test_a_frozenset_that_is_a_label_means_that_label():
    frame = Frame(["a", "b", frozenset("ab")])
    assert (frame.mask(frozenset("ab")), frame.mask(set("ab"))) == (0b100, 0b011)
