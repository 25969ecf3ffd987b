"""`read_masses` gives the clean file's result, or says what is wrong and where."""

import io

import pytest

from belieflib import FileFormatError, Mass, UsageError, read_masses
from belieflib.io import delimited

AB = ["A", "B"]
CLEAN = {"m1": {"A": 0.6, "B": 0.1, ...: 0.3}, "m2": {"B": 0.75, ...: 0.25}}
WIDE = "source,A,B,Ω\nm1,0.6,0.1,0.3\nm2,0,0.75,0.25\n"
LONG = "source,set,mass\nm1,A,0.6\nm1,B,0.1\nm1,Ω,0.3\nm2,B,0.75\nm2,Ω,0.25\n"
COLUMNS = "set,m1,m2\nA,0.6,0\nB,0.1,0.75\nΩ,0.3,0.25\n"


def read(text, **options):
    return read_masses(io.BytesIO(text.encode()), **options)


def assert_masses(found, expected, labels=AB):
    assert list(found) == list(expected)
    for name, values in expected.items():
        assert found[name].isclose(Mass(values, labels)), name


SAVED_AS = {
    "clean": lambda t: t,
    "byte-order mark": lambda t: "\ufeff" + t,
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "cr": lambda t: t.replace("\n", "\r"),
    "tabs": lambda t: t.replace(",", "\t"),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "percentages": lambda t: t.replace("0.75", "75%").replace("0.6", "60 %"),
    "ratios": lambda t: t.replace("0.75", "3/4"),
    "declared separator": lambda t: "sep=;\n" + t.replace(",", ";"),
    "title": lambda t: "Trial 2, May\n\n" + t,
    "empty rows": lambda t: t.replace("\n", "\n\n,,\n"),
    "empty cells": lambda t: t.replace(",0,", ",,").replace(",0\n", ",\n"),
    "empty columns": lambda t: t.replace("\n", ",,\n"),
    "spaces": lambda t: t.replace(",", " , "),
    "header case": lambda t: t.replace("source", "SOURCE").replace("set", "Set"),
    "quotes": lambda t: '"' + t.strip().replace(",", '","').replace("\n", '"\n"') + '"',
}


@pytest.mark.parametrize("table", [WIDE, LONG, COLUMNS], ids=["wide", "long", "columns"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(table, form):
    assert_masses(read(SAVED_AS[form](table)), CLEAN)


@pytest.mark.parametrize(
    "pair", ['"{A,B}"', "{A,B}", "{A ∪ B}", "m({A ∪ B})", "A|B", "A + B", "B/A", "{A} ∪ {B}"]
)
@pytest.mark.parametrize("whole", ["Ω", "Θ", "Omega", "theta", "*", "A|B|C"])
def test_spellings_of_sets(pair, whole):
    found = read(f"source,A,B,C,{pair},{whole},∅\nm,0.1,0,0.2,0.3,0.25,0.15")
    expected = {"A": 0.1, "C": 0.2, ("A", "B"): 0.3, ...: 0.25, (): 0.15}
    assert_masses(found, {"m": expected}, ["A", "B", "C"])


def test_a_stated_label_wins_over_any_reading():
    labels = ["I/O", "Omega", "café au lait"]
    found = read("source,I/O,Omega,*\nm,0.5,0.25,0.25", frame=labels)
    assert_masses(found, {"m": {"I/O": 0.5, "Omega": 0.25, ...: 0.25}}, labels)


@pytest.mark.parametrize(
    ("header", "labels"),
    [("[A],[B],Ω", ["[A]", "[B]"]), ('[A],[B],"[A,B]"', AB), ("[A],[B],A|B", AB)],
)
def test_square_brackets_mark_sets_only_where_the_table_shows_it(header, labels):
    assert list(read(f"source,{header}\nm,0.5,0.25,0.25")["m"].frame) == labels


def test_names_and_labels_stay_whole():
    found = read("source,set,mass\ncaf\u00e9,<b>x</b>,0.5\ncafe\u0301,=1+1,0.5")
    labels = ["<b>x</b>", "=1+1"]
    assert_masses(found, {"café": dict.fromkeys(labels, 0.5)}, labels)


def test_letters_split_only_on_request():
    table = WIDE.replace("Ω", "AB")
    assert_masses(read(table, letters=True), CLEAN)
    with pytest.raises(FileFormatError, match="letters=True"):
        read(table)


def test_sums():
    assert read("source,A,B\nm,0.333,0.666")["m"]["A"] == pytest.approx(1 / 3)
    short = "source,A,B\nm,0.5,0.25"
    with pytest.raises(FileFormatError, match=r"'m' sum to 0.75.*'rest'.*'normalize'"):
        read(short)
    rest = read(short, sums="rest", frame=AB)
    assert_masses(rest, {"m": {"A": 0.5, "B": 0.25, ...: 0.25}})
    counts = read("source,A,B,Ω\nm,6,1,3", sums="normalize", frame=AB)
    assert_masses(counts, {"m": CLEAN["m1"]})


def test_metadata_and_reliability():
    found = read("id,source,age,A,B,Ω,reliability,note\n7,m,31,0.6,0.1,0.3,0.5,ok")
    assert_masses(found, {"m": {"A": 0.3, "B": 0.05, ...: 0.65}})


def test_groups_keep_the_order_of_the_file():
    found = read("day,source,A,B\n2,x,1,0\n1,x,0.5,0.5\n2,y,0,1", by="day")
    assert list(found) == ["2", "1"]
    assert_masses(found["2"], {"x": {"A": 1}, "y": {"B": 1}})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (WIDE.replace("0.75", "1 - alpha"), r"row 3, column 3 \(B\): '1 - alpha'"),
        (WIDE.replace("0.1", "0.1000.0.0000"), r"row 2, column 3 \(B\): '0.1000.0.0000'"),
        (WIDE.replace("0.3", "nan"), r"row 2, column 4 \(Ω\): 'nan'"),
        (LONG.replace("0.1", "-0.1"), r"row 3, column 3 \(mass\): '-0.1' is negative"),
        (COLUMNS.replace("0.75", "x"), r"row 3.*column 3: 'x'"),
        (LONG + "m2,{B},0", r"row 7, column 2 \(set\): '\{B\}' is given twice"),
        ("source,A,B,A|B,B|A\nm,0.1,0.2,0.3,0.4", r"row 1, column 5: 'B\|A' is the same set"),
        (LONG.replace("m1,B", "M1,B"), r"row 3.*'M1' differs from 'm1' only in case"),
        (WIDE.replace("B", "a"), "only in case"),
        (WIDE.replace("m2", "m1"), "already names the source in row 2"),
        (WIDE + "m3,0.5,0.5,0,0.1", "row 4, column 5"),
        (WIDE + '"m3,1,0,0', "quotes"),
        ("source,A,B,Ω\n", "no data"),
        ("", "no header"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, table, message):
    path = tmp_path / "faulty.csv"
    path.write_bytes(table.encode())
    with pytest.raises(FileFormatError, match=f"faulty.csv.*{message}"):
        read_masses(path)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_read_only_on_request(encoding):
    data = "source,é,B\nm,0.75,0.25".encode(encoding)
    with pytest.raises(FileFormatError, match=r"line 1: not UTF-8.*encoding="):
        read_masses(io.BytesIO(data))
    assert read_masses(io.BytesIO(data), encoding=encoding)["m"]["é"] == 0.75
    with pytest.raises(UsageError, match="no text encoding"):
        read_masses(io.BytesIO(data), encoding="base64")


def test_an_open_file_in_the_wrong_encoding_is_refused():
    for errors in "strict", "surrogateescape":
        file = io.TextIOWrapper(io.BytesIO(COLUMNS.encode() + b"\xe9"), "utf-8", errors)
        with pytest.raises(FileFormatError, match=r"(?i)utf-8"):
            read_masses(file)


@pytest.mark.parametrize(
    ("table", "sums"),
    [
        ("source,A,B,C\nm,0.5,0.25,0.25", "rest"),
        ("source,A,B,C\nm,0.5,0.5,0\nn,0.1,0.1,0.8", "rest"),
        ("source,{A},{B},C\nm,0.5,0.25,0.25", "rest"),
        ("source,A,B,C\nm,0.5,0.25,0.25", "normalize"),
        ("source,A,B,C\nm,5,2,3", "normalize"),
        ("source,A,B,C\nm,1,0,5\nn,0,1,7", "normalize"),
        ("source,A,B,C\nm,0.5,0.4999,0.0001", "strict"),
        ("set,m1\nA,0.5\nB,0.25\nC,0.25", "rest"),
    ],
)
def test_a_label_left_out_of_the_frame_is_not_dropped(table, sums):
    with pytest.raises(FileFormatError, match=r"'C' is not in the frame.*\['A', 'B', 'C'\]"):
        read(table, frame=AB, sums=sums)
    assert read(table, frame=[*AB, "C"], sums=sums).popitem()[1]["C"] > 0


def test_what_cannot_be_a_mass_is_metadata_beside_a_stated_frame():
    expected = {"m": {"A": 0.5, "B": 0.25, ...: 0.25}}
    assert_masses(read("source,age,A,B,C\nm,31,0.5,0.25,0", frame=AB, sums="rest"), expected)
    assert_masses(
        read("source,age,A,B,Ω\nm,31,0.5,0.25,0.25", frame=AB, sums="normalize"), expected
    )
    counts = "source,age,A,B,Ω\nm,31,2,1,1"
    assert_masses(read(counts, frame=AB, sums="normalize", ignore="age"), expected)


@pytest.mark.parametrize(
    ("table", "sums", "message"),
    [
        ("source,A,B,C\nm,1,0,5\nn,0,1,7", "normalize", "may be a label"),
        ("source,{A},{B}\nm,0.5,0.25\nTaken from the May trial", "rest", "row 3.*has no masses"),
        ("source,{A},{B},C\nm,0.5,0.25,4-Jan", "rest", "'4-Jan' is a date"),
    ],
)
def test_completing_sums_hides_nothing(table, sums, message):
    with pytest.raises(FileFormatError, match=message):
        read(table, sums=sums)


def test_a_source_a_column_with_reliabilities_and_the_sets_last():
    found = read("set,m1,m2\nA,0.6,0\nB,0.1,0.75\nΩ,0.3,0.25\nReliability,50%,1")
    assert_masses(found, CLEAN | {"m1": {"A": 0.3, "B": 0.05, ...: 0.65}})
    assert_masses(read("m1,m2,set\n0.6,0,A\n0.1,0.75,B\n0.3,0.25,Ω"), CLEAN)


def test_sets_as_python_prints_them():
    table = "set;mass\nfrozenset({'I/O'});0.5\n('I/O', 'AB');0.25\n['A'];0.125\nset();0.125"
    expected = {"I/O": 0.5, ("I/O", "AB"): 0.25, "A": 0.125, (): 0.125}
    assert_masses(read(table), {"mass": expected}, ["I/O", "AB", "A"])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_chunks_do_not_show(monkeypatch, ending):
    monkeypatch.setattr(delimited, "_CHUNK_CELLS", 7)
    monkeypatch.setattr(delimited, "_CHUNK_CHARACTERS", 5)
    rows = ["source,A,B", *(f'"m{ending}{i}",{i}/1500,{1500 - i}/1500' for i in range(1100))]
    found = read(ending.join(rows))
    assert [m["A"] for m in found.values()] == [i / 1500 for i in range(1100)]
    with pytest.raises(FileFormatError, match="row 1103, column 2"):
        read(ending.join([*rows, "", "last,x,1"]))


def test_too_many_cells_are_refused_at_once():
    with pytest.raises(FileFormatError, match="limit of 200,000,000 cells"):
        read("source,A,B" + "," * 20_000 + "\nm,0.5,0.5" * 20_000)


def test_a_researchers_tables(shared):
    folder = shared / "data" / "tables"
    assert read_masses(folder / "Example_3_3.csv")["m3"][{"A", "B"}] == 0.12
    assert read_masses(folder / "Example_3_6.csv")["m2"][...] == 0.1
    assert read_masses(folder / "Example_3_7.csv")["m1"][{"B", "C"}] == 0.06
    with pytest.raises(FileFormatError, match=r"row 2, column 2.*'alpha'"):
        read_masses(folder / "Example_1_4.csv")
    iris = read_masses(folder / "iris.csv", by="sample_index")
    assert (len(iris), list(iris["1"])) == (150, ["SL", "SW", "PL", "PW"])
    for sums in "rest", "normalize":
        options = {"by": "sample_index", "frame": ["Vi", "Ve", "Se"], "sums": sums}
        assert read_masses(folder / "iris.csv", **options) == iris


def test_unknown_options_are_refused():
    with pytest.raises(UsageError, match="sums"):
        read(WIDE, sums="whatever")
    with pytest.raises(FileFormatError, match="no column is called 'day'"):
        read(WIDE, by="day")


@pytest.mark.parametrize(
    "text",
    [
        "source,A,B\nx,1,0\nsource,A,B,Ω\ny,0.5,0.25,0.25",
        "source,A,B\nx,1\nSource,A,B,Ω\ny,0.5,0.25,0.25",
        "source,1,2\nx,1,0\nname,A,B\ny,0.5,0.5",
        "source,{A},{B}\nx,3,4\nsource,{A},{B},Ω\ny,5,5,5",
        "source,set,mass\nx,A,1\nsensor,set,mass,note\ny,B,1",
    ],
)
@pytest.mark.parametrize("sums", ["strict", "normalize"])
def test_sources_above_a_second_header_are_never_taken_for_a_title(text, sums):
    with pytest.raises(FileFormatError, match="row 3"):
        read_masses(io.StringIO(text), sums=sums)


@pytest.mark.parametrize(
    "title",
    [
        "Run,1",
        "Plant,North,B\nRun,1",
        "Name,Year,Run\nP-7,2024,3",
        "Source,Lab\nYear,2024",
        "Plant,North,B\nYear,2024,1",
    ],
)
def test_a_title_may_hold_numbers(title):
    masses = read_masses(io.StringIO(f"{title}\nsource,A,B,Ω\nx,0.5,0.25,0.25"))
    assert masses == {"x": Mass({"A": 0.5, "B": 0.25, ...: 0.25}, ["A", "B"])}


def test_a_title_is_no_header_for_labels_that_are_numbers():
    masses = read_masses(io.StringIO("Pump test,March,Lab\nsource,0,1\nx,0.25,0.75"))
    assert masses == {"x": Mass({"0": 0.25, "1": 0.75}, ["0", "1"])}


def test_a_row_of_masses_is_never_a_comment_by_its_length():
    masses = read_masses(io.StringIO("source,A,B\n# 1,1\n# checked, twice\n# 2,0.5,0.5"))
    assert {name: mass["A"] for name, mass in masses.items()} == {"# 1": 1, "# 2": 0.5}
    for row in "# old,1", "# old,0.5,0.5":
        with pytest.raises(FileFormatError, match=r"row 3.*may be a comment"):
            read_masses(io.StringIO(f"source,A,B\nx,0.5,0.5\n{row}"))


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Reliability (%)", "source,A,B,{}\nx,0.25,0.75,50\ny,0.5,0.5,90"),
        ("sensor reliability", "source,set,mass,{}\nx,A,0.25,0.5\nx,B,0.75,0.5"),
    ],
)
def test_reliabilities_under_a_near_title_are_not_dropped(title, text):
    with pytest.raises(FileFormatError, match="may hold reliabilities"):
        read_masses(io.StringIO(text.format(title)))
    assert read_masses(io.StringIO(text.format(title)), ignore=title)["x"]["A"] == 0.25


def test_a_table_that_reads_both_ways_needs_its_layout():
    text = "name,p,q\nr,0.25,0.75\ns,0.75,0.25"
    with pytest.raises(FileFormatError, match="both the rows and the columns sum to 1"):
        read_masses(io.StringIO(text))
    assert read_masses(io.StringIO(text), layout="wide")["r"]["q"] == 0.75
    assert read_masses(io.StringIO(text), layout="columns")["q"]["r"] == 0.75


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [("90", "90", "is not a reliability"), ("", "", "is missing"), ("0.5", "0.9", "differs")],
)
def test_a_faulty_reliability_is_refused(first, second, why):
    with pytest.raises(FileFormatError, match=why):
        read_masses(io.StringIO(f"source,set,mass,reliability\nx,A,0.5,{first}\nx,B,0.5,{second}"))
