"""xlsx workbooks, as spreadsheet programs and libraries save them."""

import csv
import datetime
import io
import sys
import zipfile

import pytest
from click.testing import CliRunner

from belieflib import FileFormatError, read_masses
from belieflib.cli import main
from belieflib.core.errors import MissingExtraError
from belieflib.io import workbook
from tests.io.test_read import AB, CLEAN, COLUMNS, LONG, WIDE, assert_masses, read

openpyxl = pytest.importorskip("openpyxl")


def rows_of(table):
    rows = csv.reader(io.StringIO(table))
    return [[float(cell) if cell[0] == "0" else cell for cell in row] for row in rows]


def book(table=WIDE, **cells):
    """A workbook of the table, with these cells changed to a value or a (value, format)."""
    made = openpyxl.Workbook()
    for row in rows_of(table):
        made.active.append(row)
    for place, value in cells.items():
        made.active[place], style = value if isinstance(value, tuple) else (value, "General")
        made.active[place].number_format = style
    return made


def saved(made, *replacements):
    """The file, with its XML edited into what another program would have written."""
    made.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(edited := io.BytesIO(), "w") as new:
        parts = {name: old.read(name).decode().replace(" />", "/>") for name in old.namelist()}
        parts = {name: text.replace("<v></v>", "<v/>") for name, text in parts.items()}
        for before, after in replacements:
            assert any(before in text for text in parts.values()), before
            parts = {name: text.replace(before, after) for name, text in parts.items()}
        for name, text in parts.items():
            new.writestr(name, text)
    return io.BytesIO(edited.getvalue())


CALCULATED = (' fullCalcOnLoad="1"', "")


@pytest.mark.parametrize("table", [WIDE, LONG, COLUMNS], ids=["wide", "long", "columns"])
def test_every_layout_below_a_title(tmp_path, table):
    made = book(table)
    made.active.insert_rows(1, 2)
    made.active.insert_cols(1)
    made.active["A1"] = "Trial 2"
    made.save(tmp_path / "t.xlsx")
    assert_masses(read_masses(tmp_path / "t.xlsx"), CLEAN)


def test_percentages_numbers_as_text_and_a_wrong_size():
    made = book(B2=(0.6, "0%"), C2=" 10% ", D2="0,3", F3="a remark")
    assert_masses(read_masses(saved(made, ('ref="A1:F3"', 'ref="A1:B2"'))), CLEAN)


def test_a_formula_gives_its_stored_result():
    file = saved(
        book(D2="=1-B2-C2", B3='=""', D3="=1-C3"),
        ("C2</f><v/>", "C2</f><v>0.30000000000000004</v>"),
        ("C3</f><v/>", "C3</f><v>0.25</v>"),
        ('<c r="B3"', '<c r="B3" t="str"'),
    )
    assert_masses(read_masses(file), CLEAN)


@pytest.mark.parametrize("edits", [[], [("<v/>", "<v>0</v>")]], ids=["none", "placeholder"])
def test_a_formula_never_calculated_is_not_taken_for_zero(edits):
    with pytest.raises(FileFormatError, match=r"'Sheet', row 2, column 3: '=1/10' is a formula"):
        read_masses(saved(book(C2="=1/10"), *edits), sums="rest", frame=AB)


def test_a_calculated_zero_is_zero():
    file = saved(book(B3="=1-1"), ("<v/>", "<v>0</v>"), CALCULATED)
    assert_masses(read_masses(file), CLEAN)


def test_formulas_outside_the_masses_need_no_result():
    made = book(E1="Total", E2="=SUM(B2:D2)", E3="=SUM(B3:D3)", F1="odds", F2="=B2/C2")
    assert_masses(read_masses(saved(made), ignore="odds"), CLEAN)


JAN_4 = (datetime.datetime(2024, 1, 4), "d-mmm")


@pytest.mark.parametrize(
    ("table", "cells", "options", "message"),
    [
        (WIDE, {"D3": JAN_4}, {}, r"row 3, column 4 \(Ω\): '4-Jan' is a date"),
        (WIDE, {"D3": (datetime.date(1950, 1, 1), "mmm-yy")}, {}, "'Jan-50' is a date"),
        (WIDE, {"D3": (datetime.date(2024, 1, 4), "dd/mm/yyyy")}, {}, "'2024-01-04' is a date"),
        (WIDE, {"C2": JAN_4, "C3": JAN_4}, {"sums": "rest"}, "'4-Jan' is a date"),
        (WIDE, {"C2": JAN_4, "C3": JAN_4}, {"sums": "rest", "frame": ["A"]}, "'4-Jan' is a date"),
        (WIDE, {"C1": JAN_4}, {}, "row 1, column 3: '4-Jan' is a date"),
        (LONG, {"B3": JAN_4}, {}, r"row 3, column 2 \(set\): '4-Jan' is a date"),
        (WIDE, {"D3": "#DIV/0!"}, {}, "'#DIV/0!' cannot be read"),
        (WIDE, {"D3": True}, {}, "'True' cannot be read"),
    ],
)
def test_a_cell_that_excel_spoiled_is_named(table, cells, options, message):
    with pytest.raises(FileFormatError, match=message):
        read_masses(saved(book(table, **cells)), **options)


def test_real_dates_and_whole_numbers_name_groups_and_sources():
    day = (datetime.datetime(2024, 3, 1), "yyyy-mm-dd")
    file = saved(book(A2=1, A3=2.0, E1="day", E2=day, E3=day))
    assert_masses(read_masses(file, by="day")["2024-03-01"], {"1": CLEAN["m1"], "2": CLEAN["m2"]})


def test_a_stored_decimal_is_never_thousands():
    file = saved(book("source,A,B", A2="m", B2=1.125, C2=3.375))
    assert read_masses(file, sums="normalize", frame=AB)["m"]["A"] == 0.25


def test_choosing_a_sheet():
    made = book()
    made.create_sheet("About", 0)["A1"] = "Masses of the trial"
    other = made.create_sheet("Old")
    other.append(["source", "A", "B"])
    other.append(["x", 0.5, 0.5])
    with pytest.raises(FileFormatError, match=r"'Sheet', 'Old' all hold numbers.*sheet='Sheet'"):
        read_masses(saved(made))
    assert list(read_masses(saved(made), sheet="old")) == ["x"]
    with pytest.raises(FileFormatError, match="no sheet is called 'New' among 'About'"):
        read_masses(saved(made), sheet="New")
    done = CliRunner().invoke(main, ["fuse", "-", "--sheet", "Old"], saved(made).read())
    assert "tie between {A, B}" in done.stdout
    other.sheet_state = "hidden"
    assert_masses(read_masses(saved(made)), CLEAN)
    with pytest.raises(FileFormatError, match="is for xlsx"):
        read(WIDE, sheet="Old")


def test_what_is_no_workbook_is_refused(monkeypatch):
    with pytest.raises(FileFormatError, match="not a readable xlsx"):
        read_masses(io.BytesIO(saved(book()).read()[:900]))
    with pytest.raises(FileFormatError, match="an xls file"):
        read_masses(io.BytesIO(b"\xd0\xcf\x11\xe0\xa1\xb1"))
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(FileFormatError, match="unpacks to more than 1,000 bytes"):
        read_masses(saved(book()))


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    file = saved(book())
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(MissingExtraError, match=r"belieflib\[excel\]"):
        read_masses(file)


def test_hidden_rows_and_sources_are_read_only_as_the_user_says():
    by_row, by_column = book(), book(COLUMNS)
    by_row.active.row_dimensions[3].hidden = True
    by_column.active.column_dimensions["C"].hidden = True
    for made in by_row, by_column:
        with pytest.raises(FileFormatError, match="is hidden"):
            read_masses(saved(made))
        assert_masses(read_masses(saved(made), hidden="read"), CLEAN)
        assert_masses(read_masses(saved(made), hidden="skip"), {"m1": CLEAN["m1"]})


def test_a_merged_cell_stands_in_each_of_its_rows_but_never_across_masses():
    made = book(LONG)
    made.active.merge_cells("A2:A4")
    assert_masses(read_masses(saved(made)), CLEAN)
    made = book(B2=0.7)
    made.active.merge_cells("B2:C2")
    with pytest.raises(FileFormatError, match="merged across columns"):
        read_masses(saved(made))


def test_dates_that_look_alike_stay_different_groups():
    made = book(E1="day", E2=JAN_4, E3=(datetime.datetime(2025, 1, 4), "d-mmm"))
    assert list(read_masses(saved(made), by="day")) == ["4-Jan", "2025-01-04"]
