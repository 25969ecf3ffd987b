"""Input that carries names is read by them, or refused."""

from collections import namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

from belieflib import (
    Bel,
    FrameError,
    Mass,
    Probabilities,
    ProductFrame,
    UsageError,
    dsmp,
    generalized_bayes,
    generalized_bayes_betp,
    inverse_pignistic,
    reinforce,
    share,
)

PETS = ["cat", "dog"]


def xarray_of(columns):
    return xr.DataArray(list(columns.values()), {"pet": list(columns)}, ["pet", "row"])


TABLES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "polars records": lambda columns: pl.DataFrame(columns).to_struct(),
    "pyarrow": pa.table,
    "xarray": lambda columns: xarray_of(columns).T,
    "xarray, labels first": xarray_of,
    "dataset": lambda columns: xarray_of(columns).to_dataset("pet"),
    "records": lambda columns: pd.DataFrame(columns).to_records(index=False),
    "dicts": lambda columns: pd.DataFrame(columns).to_dict("records"),
    "named tuples": lambda columns: list(pd.DataFrame(columns).itertuples(index=False)),
    "series": lambda columns: [row for _, row in pd.DataFrame(columns).iterrows()],
}
READERS = {
    "probabilities": (Mass.from_probabilities, 0.125, 0.875),
    "counts": (Mass.from_counts, 1, 3),
    "dirichlet": (Mass.from_dirichlet, 2, 5),
    "possibility": (Mass.from_possibility, 0.25, 1.0),
    "likelihoods": (Mass.from_likelihoods, 0.25, 0.5),
    "arrays": (lambda values, frame: Mass.from_arrays(frame, values, frame), 0.125, 0.875),
    "Probabilities": (Probabilities, 0.125, 0.875),
    "inverse_pignistic": (inverse_pignistic, 0.125, 0.875),
    "share": (lambda weights, frame: share(Mass.vacuous(frame), weights), 1, 3),
    "bayes": (generalized_bayes, 0.25, 0.5),
    "bayes_betp": (generalized_bayes_betp, 0.25, 0.5),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(("read", "cat", "dog"), READERS.values(), ids=READERS)
def test_columns_are_read_by_name_and_unknown_names_are_refused(table, read, cat, dog):
    by_position = read([[cat, dog], [dog, cat], [cat, dog]], PETS)
    assert read(table({"dog": [dog, cat, dog], "cat": [cat, dog, cat]}), PETS) == by_position
    with pytest.raises(FrameError):
        read(table({"Dog": [dog, cat], "Cat": [cat, dog]}), PETS)


def test_counts_come_straight_from_value_counts():
    seen = pd.DataFrame({"pet": ["dog", "dog", "cat", "dog"]})
    assert Mass.from_counts(seen.value_counts(), PETS)["dog"] == 0.6
    assert Mass.from_counts(pl.Series([1, 1, 0, 1]).value_counts(), [0, 1])[1] == 0.6
    assert Mass.from_counts(pd.Series([0, 0, 1, 0]).value_counts(), [2, 1, 0])[0] == 0.6


def test_levels_are_matched_to_a_product_frame_s_variables():
    frame = ProductFrame({"a": [0, 1], "b": [0, 1]})
    seen = pd.DataFrame({"b": [1, 1, 1], "a": [0, 0, 0]})
    assert Mass.from_counts(seen.value_counts(), frame)[(0, 1)] == 0.75


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_title_may_be_the_text_of_a_label(table):
    assert Mass.from_probabilities(table({"1": [0.9], "0": [0.1]}), [0, 1])[1] == [0.9]


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, xr.DataArray])
def test_default_names_are_no_names(table):
    values = np.array([[0.75, 0.25], [0.5, 0.5], [0, 1]])
    for frame in PETS, [1, 2], [0, 1]:
        assert Probabilities(table(values), frame) == Probabilities(values, frame)


def test_an_index_that_may_be_labels_or_positions_is_a_question():
    with pytest.raises(FrameError, match="positions or the labels"):
        Mass.from_probabilities(pd.Series([0.9, 0.1]), [1, 0])
    square = xr.DataArray([[0.9, 0.1], [0.1, 0.9]], {"row": [0, 1]}, ["row", "label"])
    with pytest.raises(FrameError, match="transpose"):
        Mass.from_probabilities(square, [0, 1])


def test_labels_down_the_rows_are_refused():
    with pytest.raises(FrameError, match="transpose"):
        Mass.from_counts(pd.DataFrame([[3, 1], [1, 5]], ["dog", "cat"]), PETS)


def test_each_item_of_a_list_has_its_own_order():
    rows = [
        pd.Series({"dog": 0.75, "cat": 0.25}),
        pd.Series({"cat": 0.25, "dog": 0.75}),
        Probabilities([0.75, 0.25], ["dog", "cat"]),
        [0.25, 0.75],
    ]
    assert Mass.from_probabilities([rows, rows], PETS)["dog"].tolist() == [[0.75] * 4] * 2


def test_a_list_of_tables_is_matched_on_both_axes():
    table = pd.DataFrame({"dog": [0.75, 0.5], "cat": [0.25, 0.5]}, ["x", "y"])
    m = Mass.from_probabilities([table, table.iloc[::-1, ::-1]], PETS)
    assert m["dog"].tolist() == [[0.75, 0.5]] * 2


def test_sets_are_read_by_name():
    m = Mass({"dog": 0.75, ...: 0.25}, PETS)
    for values in m.to_pandas().drop("{cat}"), pd.Series([0.75, 0.25], ["dog", frozenset(PETS)]):
        assert Mass.from_arrays([..., "dog"], values, PETS) == m
    with pytest.raises(FrameError, match="'m1'"):
        Mass.from_arrays([..., "dog"], pd.Series({"m1": 0.75, "m2": 0.25}), PETS)
    assert Mass.from_dense(pd.Series(m.to_dense()).sort_values(), PETS) == m
    assert Bel.from_dense(pd.Series(Bel(m).to_dense())[::-1], PETS).to_mass() == m


def test_fractions_stay_exact_in_a_series():
    thirds = pd.Series({"dog": Fraction(2, 3), "cat": Fraction(1, 3)})
    assert Mass.from_probabilities(thirds, [*PETS, "eel"])["dog"] == Fraction(2, 3)


@pytest.mark.parametrize("index", [None, ["x", "y", "z"], [7, 3, 5]])
def test_rows_are_matched_by_their_index(index):
    labels, trust = pd.Series(["cat", "dog", "cat"], index), pd.Series([0.5, 0.25, 1], index)
    shuffled, rest = trust.sort_values(), [0.5, 0.75, 0]
    table = pd.DataFrame({"cat": 0.5, "dog": 0.5}, labels.index)
    assert Mass.from_votes(labels, shuffled, PETS)[...].tolist() == rest
    assert Mass.from_probabilities(table, PETS, shuffled)[...].tolist() == rest
    assert Mass.from_probabilities(dict(table), PETS, shuffled)[...].tolist() == rest
    assert Mass({...: 1 - trust, "cat": shuffled}, PETS)[...].tolist() == rest
    assert Mass.from_counts(table, PETS, shuffled) == Mass.from_counts(table, PETS, list(trust))
    by_name, by_position = (
        Mass.from_confusion(np.eye(2), labels, PETS, prior) for prior in (shuffled, list(trust))
    )
    assert by_name == by_position
    assert Mass.from_votes([labels, labels.sort_values()], 1, PETS)["dog"][1].tolist() == [0, 1, 0]


@pytest.mark.parametrize(("index", "cause"), [("xz", "'y', 'z'"), ("yxx", "repeated")])
def test_rows_that_cannot_be_matched_are_refused(index, cause):
    with pytest.raises(UsageError, match=cause):
        Mass.from_votes(pd.Series(PETS, ["x", "y"]), pd.Series(0.5, list(index)), PETS)


def test_row_numbers_that_are_also_labels_are_still_rows():
    trust = pd.Series([0.5, 0.25, 1]).sort_values()
    assert Mass.from_votes(pd.Series([2, 2, 0]), trust, range(3))[...].tolist() == [0.5, 0.75, 0]


def test_rasters_are_matched_by_dimension_and_coordinate():
    labels = xr.DataArray([[1, 2], [2, 1]], {"y": [10, 20], "x": [5, 6]}, ["y", "x"])
    trust = labels.copy(data=[[0.5, 0.25], [0.125, 1]])
    turned = trust.T.sortby("y", ascending=False)
    assert Mass.from_votes(labels, turned, [1, 2])[...].tolist() == [[0.5, 0.75], [0.875, 0]]
    assert Mass.from_votes(labels, trust[:, 0], [1, 2])[...].tolist() == [[0.5] * 2, [0.875] * 2]
    with pytest.raises(UsageError, match="dimensions"):
        Mass.from_votes(labels, trust.rename(x="lon"), [1, 2])


def test_a_named_tuple_may_still_be_a_label():
    Cell = namedtuple("Cell", "x y")
    cells = [Cell(0, 1), Cell(1, 0)]
    assert Mass.from_votes(cells, 0.5, cells)[cells[0]].tolist() == [0.5, 0]


def test_a_confusion_matrix_is_read_by_its_names():
    truth, said = ["dog", "dog", "dog", "cat"], ["dog"] * 4
    crosstab = pd.crosstab(pd.Series(truth), pd.Series(said))  # it has no column for "cat"
    full = xr.DataArray([[3, 0], [1, 0]], {"true": PETS[::-1], "said": PETS[::-1]})
    for matrix in crosstab, full, pl.DataFrame({"cat": [0, 0], "dog": [1, 3]}):
        assert Mass.from_confusion(matrix, PETS, PETS)["dog"].tolist() == [0, 0.6]
    with pytest.raises(FrameError, match="name both"):
        Mass.from_confusion(pl.DataFrame({"dog": [3, 1], "cat": [0, 0]}), "dog", PETS)


@pytest.mark.parametrize("support", [0.5, [0.5, 0.25]])
def test_reliabilities_by_label_are_contexts(support):
    m, given = Mass.simple("cat", support, PETS), pd.Series({"dog": 0.5, "cat": 0.75})
    for reliability in given, given.to_xarray():
        assert m.discount(reliability=reliability) == m.discount(reliability=dict(given))
    with pytest.raises(FrameError, match="'Dog'"):
        m.discount(reliability=given.rename(str.title))


def test_integer_labels_are_contexts_too():
    m, given = Mass.simple(0, 0.5, [0, 1, 2]), {2: 0.5, 0: 0.25, 1: 0.75}
    assert m.discount(reliability=pd.Series(given)) == m.discount(reliability=given)
    with pytest.raises(FrameError, match="must cover"):
        m.discount(reliability=pd.Series({2: 0.5, 1: 0.75}))


def test_reliabilities_by_row_are_for_the_members():
    for frame, index in (PETS, ["x", "y"]), (PETS, [7, 3]), ([0, 1], None):
        m = Mass.simple(frame[0], [1, 1], frame)
        assert m.discount(reliability=pd.Series([0.5, 0.25], index))[...].tolist() == [0.5, 0.75]
    with pytest.raises(UsageError, match="labels or elements"):
        Mass.simple(1, [1, 1], [1, 2]).discount(reliability=pd.Series({2: 0.5, 1: 0.25}))


@pytest.mark.parametrize(
    "call",
    [
        lambda option: Mass.from_probabilities([[0.5, 0.5]] * 2, PETS, option),
        lambda option: Mass.from_counts([1, 2], PETS, option),
        lambda option: Mass.from_votes(PETS, option, PETS),
        lambda option: Mass.from_confusion(np.eye(2), PETS, PETS, option),
        lambda option: Mass.simple("cat", option, PETS),
        lambda option: reinforce(Mass.vacuous(PETS), degree=option),
        lambda option: dsmp(Mass.vacuous(PETS), option),
    ],
)
def test_an_option_for_each_element_is_not_taken_by_label(call):
    with pytest.raises(UsageError, match="not one for each label"):
        call(pd.Series({"dog": 0.5, "cat": 0.75}))
