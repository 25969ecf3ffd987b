"""NumPy's parser and the reading of cells give the same masses, questions and errors."""

import io
import random

import pytest

import belieflib as bl
from belieflib.io import delimited
from belieflib.io.header import HEAD_ROWS
from belieflib.io.options import ReadOptions
from belieflib.io.sheet import Sheet

TAKEN = ["0", "-0", "+0.0", "0e5", ".0", "0.", "", " 0 ", '"0"', "\xa00", "1e-99", "-1e-13"]
TAKEN += ["-0.5", "0.5", "7"]
DECLINED = ["1e-400", "1E-400", "1e-300", "0e999999", "0." + "0" * 400 + "1", "1e400", "inf", "nan"]
DECLINED += ["0_1", "0x0", '"0,0"', "0%", "0/4", "−0", "٠", " ", "'-0", "4-Jan", "=A1", ' "0"']
DECLINED += ['""', '"0"0', '"0', '"0\n"', "0,0", "0\r0", "0" * 140_000]


def wide_rows(count=HEAD_ROWS + 50):
    rng, rows = random.Random(0), [["case", "source", "{A}", "{B}", "Ω"]]
    for i in range(count):
        share = rng.randint(1, 99)
        rows.append([str(i // 2), f"s{i % 2}", f"{share / 100}", "0", f"{(100 - share) / 100}"])
    return rows


def as_text(rows, delimiter=",", ending="\n"):
    return "".join(delimiter.join(row) + ending for row in rows)


def outcome(text, **options):
    try:
        groups = bl.read_masses(io.StringIO(text, newline=""), **{"by": "case", **options})
    except bl.BeliefError as error:
        return type(error), str(error)
    return [(name, repr(group), getattr(group, "weights", None)) for name, group in groups.items()]


@pytest.fixture(params=[2**16, 50], ids=["one piece", "many pieces"])
def is_parsed(request, monkeypatch):
    """Check that the two routes agree on a text, and tell whether the parser took it."""
    monkeypatch.setattr(delimited, "_CHUNK_CHARACTERS", request.param)
    read_plain_rows = delimited.read_plain_rows

    def compare(text, **options):
        taken = []

        def watched(*arguments):
            taken.append(read_plain_rows(*arguments))
            return taken[-1]

        monkeypatch.setattr(delimited, "read_plain_rows", watched)
        found = outcome(text, **options)
        monkeypatch.setattr(delimited, "read_plain_rows", lambda *_: None)
        assert found == outcome(text, **options)
        return any(taken)

    return compare


@pytest.mark.parametrize("cell", TAKEN + DECLINED, ids=lambda cell: ascii(cell[:12]))
def test_a_number(is_parsed, cell):
    rows = wide_rows()
    rows[-9][3] = cell
    assert is_parsed(as_text(rows)) == (cell in TAKEN)


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize(
    "cell", ["", " s0 ", '"a,,b"', '"a ""b"""', "'=x", "Total", "# note", "sample-001", "a\fb", "é"]
)
def test_a_name(is_parsed, cell, column):
    rows = wide_rows()
    rows[-9][column], rows[-20][3] = cell, ""
    assert is_parsed(as_text(rows))


@pytest.mark.parametrize("row", [[], [" "], [""] * 5, ["# remark"], ["x", "y", "1"], [*"xy1000"]])
@pytest.mark.parametrize("place", [0, 1, -9, 999])
def test_an_odd_row_leaves_the_rows_below_their_numbers(is_parsed, row, place):
    rows = wide_rows()
    rows[-2][2] = "0.999"
    rows.insert(place, row)
    assert is_parsed(as_text(rows)) == (not row or place == 0)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_delimiters_and_line_ends(is_parsed, delimiter, ending):
    rows = [[*row, ""] for row in wide_rows()]
    assert is_parsed(as_text(rows, delimiter, ending).rstrip("\r\n")) == (ending != "\r")


def test_decimal_commas(is_parsed):
    assert is_parsed(as_text(wide_rows(), ";").replace(".", ","))


@pytest.mark.parametrize("count", [HEAD_ROWS - 2, HEAD_ROWS - 1])
def test_a_short_file_is_read_with_its_header(is_parsed, count):
    assert is_parsed(as_text(wide_rows(count))) == (count + 1 >= HEAD_ROWS)


@pytest.mark.parametrize(
    "options",
    [{"ignore": "s1"}, {"ignore": "0.5"}, {"only": "s1"}, {"sums": "normalize"}, {"by": None}],
)
@pytest.mark.parametrize("title", ["reliability", "weight", "age"])
def test_options_and_other_columns(is_parsed, options, title):
    rows = [[*row, f"0.{i}" if i else title] for i, row in enumerate(wide_rows())]
    assert is_parsed(as_text(rows), **options)


def test_tables_with_random_faults(is_parsed):
    rng, cells = random.Random(0), [*TAKEN, *DECLINED[:-1], "Mean", '"{A,B}"', "{A,B}"]
    long = [["case", "source", "set", "mass"]]
    for case, source, a, _, rest in wide_rows(60)[1:]:
        long += [[case, source, '"{A,B}"', a], [case, source, "Ω", rest]]
    taken = []
    for table in [long, wide_rows()] * 50:
        rows = [list(row) for row in table]
        for row in rng.sample(rows, rng.randint(0, 2)):
            row[rng.randrange(len(row))] = rng.choice(cells)
        taken.append(is_parsed(as_text(rows), frame=["A", "B", "C"]))
    assert 20 < sum(taken) < 100


def test_a_sound_table_makes_no_text_of_its_numbers(monkeypatch):
    calls = []
    monkeypatch.setattr(Sheet, "of", lambda *arguments: calls.append(arguments))
    assert len(bl.fuse_table(io.StringIO(as_text(wide_rows())), by="case").groups) == 75
    assert not calls


def test_the_text_of_a_number_is_as_written():
    rows = wide_rows()
    rows[-1][3] = "0.000"
    sheet = delimited.read_delimited(as_text(rows), "table", ReadOptions())
    assert [column.tolist() for column in sheet.columns] == [
        *map(list, zip(*rows[1:], strict=True))
    ]
