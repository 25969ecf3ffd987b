"""Masses to and from pandas."""

import io
import json
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

import belieflib as bl
from belieflib.io.pandas import from_pandas

pd = pytest.importorskip("pandas")

ABC = ["a", "b", "c"]
WORDS = st.text("abAΩ∅θ*m|/+=,{}()' ", max_size=3) | st.sampled_from(["frame", "<b>", "$x$"])
LABELS = WORDS | st.integers(0, 3) | st.tuples(st.integers(0, 1), st.just("x"))


def round_trip(mass):
    back = from_pandas(mass.to_pandas())
    assert back == mass
    assert back.frame.has_order_of(mass.frame)
    return back


@settings(max_examples=100)
@given(st.lists(LABELS, min_size=1, max_size=4, unique=True), st.sampled_from([(), (2,), (2, 1)]))
@example([1, "1"], ())
@example(["a", "b", "a|b", "frame"], (2,))
def test_any_labels_come_back(labels, shape):
    count = 2 ** len(labels)
    values = [Fraction(2 * (i + 1), count * (count + 1)) for i in range(count)]
    round_trip(bl.Mass.from_dense(np.broadcast_to(values, (*shape, count)), labels))


@pytest.mark.parametrize("shape", [(), (0,), (1,), (3,), (2, 3), (0, 2), (2, 1, 2)])
def test_any_shape_comes_back(shape):
    round_trip(bl.Mass.simple("b", np.random.default_rng(0).random(shape), ABC))


def test_every_number_type_and_frame_comes_back():
    assert round_trip(bl.Mass.simple("a", Fraction(1, 3), ABC))["a"] == Fraction(1, 3)
    round_trip(bl.Mass.simple("a", sympy.Symbol("x"), ABC))
    round_trip(bl.Mass.vacuous(ABC))
    round_trip(bl.Mass.simple(range(30), 0.5, range(100)))
    round_trip(bl.Mass.simple((0, "x"), 0.5, bl.ProductFrame({"p": [0, 1], "q": ["x", "y"]})))
    tiny = bl.dempster(*[bl.Mass.simple("a", 0.9, ABC)] * 400)
    for mass in tiny, bl.Mass.stack([tiny, bl.Mass.vacuous(ABC)]):
        assert np.all(round_trip(mass).condition("b")["b"] == 1)
        assert "e-40" in repr(mass.to_pandas())


def test_the_table_is_plain_and_is_a_copy():
    batch = bl.Mass({"a": [0.5, 0.25], ("b", "c"): [0.25, 0.5], ...: 0.25}, ABC)
    table = batch.to_pandas()
    assert table.to_dict("list") == {"{a}": [0.5, 0.25], "{b, c}": [0.25, 0.5], "Ω": [0.25, 0.25]}
    assert json.loads(json.dumps(table.attrs)) == table.attrs
    assert from_pandas(pd.read_csv(io.StringIO(table.to_csv(index=False)))) == batch
    assert from_pandas(table.iloc[1]) == batch.at[1]
    table.iloc[0, 0] = 9
    assert batch["a"][0] == 0.5


def test_rows_that_were_chosen_or_sorted_make_a_flat_batch():
    table = bl.Mass.simple("a", [[0.1, 0.2], [0.3, 0.4]], ABC).to_pandas()
    assert from_pandas(table.iloc[::-1])["a"].tolist() == [0.4, 0.3, 0.2, 0.1]
    assert from_pandas(table.iloc[:2])["a"].tolist() == [0.1, 0.2]


def test_a_table_as_people_make_it():
    table = pd.DataFrame({"a": [0.5, None], "m({a ∪ b})": [0.25, 1], "c": 0, "Theta": [0.25, None]})
    expected = bl.Mass({"a": [0.5, 0], ("a", "b"): [0.25, 1], ...: [0.25, 0]}, ABC)
    assert from_pandas(table) == from_pandas(table.convert_dtypes()) == expected
    classes = pd.DataFrame([[0.25, 0.25, 0.25, 0.25]], columns=[0, 1, "1|2", "Ω"])
    assert from_pandas(classes).frame.labels == (0, 1, "2")
    assert from_pandas(classes, range(3))[1, 2] == 0.25


def test_probabilities_go_by_label():
    p = bl.betp(bl.Mass.simple(1, [0.5, 0.0], [1, (2, 3)]))
    assert p.to_pandas().to_dict("list") == {1: [0.75, 0.5], (2, 3): [0.25, 0.5]}
    assert bl.Probabilities(p.at[0].to_pandas(), p.frame) == p.at[0]


@pytest.mark.parametrize(
    ("data", "frame", "message"),
    [
        ({"a": 1.0}, None, "not dict"),
        (pd.DataFrame(), None, "at least one set"),
        (pd.DataFrame({"source": ["x"], "a": [1.0]}), None, "'source' holds the text 'x'"),
        (pd.Series({"a": 0.5, "z": 0.5}), ABC, "the title 'z'"),
        (pd.Series({"a": 0.5, "{a}": 0.5}), ABC, "given twice"),
        (pd.Series({"A": 0.5, "B": 0.25, "AB": 0.25}), None, "looks like the set"),
        (pd.DataFrame({"a": [1, 0.5], "b": [0, None]}), None, r"sums to 0.5 at batch index \[1\]"),
    ],
)
def test_bad_input(data, frame, message):
    with pytest.raises(bl.BeliefError, match=message):
        from_pandas(data, frame)


@pytest.mark.parametrize("labels", [ABC, ["I/O", "Theta", "a|b"]])
def test_a_csv_file_keeps_the_index_and_every_label(labels):
    batch = bl.Mass.simple(labels[0], [0.5, 0.25], labels)
    text = batch.to_pandas(index=["Mon", "Tue"]).to_csv()
    assert from_pandas(pd.read_csv(io.StringIO(text), index_col=0)) == batch
    assert bl.read_masses(io.StringIO(text)) == {"Mon": batch.at[0], "Tue": batch.at[1]}
    assert list(bl.betp(batch).to_pandas(index=[7, 8]).index) == [7, 8]
    with pytest.raises(bl.UsageError, match="each of the 2 rows"):
        batch.to_pandas(index=["Mon"])


def test_a_title_that_may_be_ignorance_is_a_question():
    row = pd.Series({"a": 0.5, "b": 0.25, "rest": 0.25})
    with pytest.raises(bl.FileFormatError, match="ignorance='rest'"):
        from_pandas(row)
    assert from_pandas(row, ignorance="rest")[...] == 0.25
