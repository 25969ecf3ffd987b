"""Malformed input gives sound masses or one of belieflib's errors, and nothing else."""

import io
import json
import zipfile
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieflib import BeliefError, FileFormatError, Frame, Mass, from_json, read_masses, to_json
from belieflib.io.cells import number, numbers
from belieflib.io.labels import read_sets
from belieflib.io.options import ReadOptions
from tests.io.test_json import NETWORK_1, VERSION_1
from tests.io.test_network_file import places
from tests.io.test_read import COLUMNS, LONG, WIDE

more_examples = settings(max_examples=6 * settings.default.max_examples)

SET_PIECES = [*"ABab1 {}[]()'\",;|+/∪∅Ω*=", "m(", "Omega", " or ", "</", "\u0301", "\n"]
NUMBER_PIECES = [*"0159.,-+%/eE_ −٣", "inf", "nan", "e-400", "e308"]
SETS = st.lists(st.sampled_from(SET_PIECES), max_size=8).map("".join)
NUMBERS = st.lists(st.sampled_from(NUMBER_PIECES), max_size=5).map("".join)
WORDS = ["", "source", "set", "mass", "reliability", "case", "total", "A", "B", "Ω", "0", "1"]
WORDS += ["0.5", "1e308", "1e-320", "7", "4-Jan", "=A1", "# x", "\0", "\ud800", '"', "sep=;"]
CELLS = st.sampled_from(WORDS) | SETS | NUMBERS | st.text(max_size=3)
GROUPED = "case,source,A,B,reliability\n1,x,0.5,0.5,1\n1,y,1,0,0.5\n2,x,0.25,0.75,0"
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "sums": st.sampled_from(["rest", "normalize"]),
        "frame": st.sampled_from([["A", "B"], ["A"], ["A", "B", "", 1]]),
        "letters": st.booleans(),
    },
)
ROLES = st.sampled_from(
    [{}] * 6
    + [{"layout": layout} for layout in ("wide", "long", "columns")]
    + [{"by": "case"}, {"by": "source"}, {"source": "A"}, {"ignore": "source"}]
)


def assert_sound(found):
    if isinstance(found, dict):
        for part in found.values():
            assert_sound(part)
    elif isinstance(found, Mass):
        values = np.array([np.asarray(value, float) for _, value in found.items()])
        assert (values >= 0).all()
        assert np.allclose(values.sum(0), 1, rtol=0, atol=1e-9)


@more_examples
@given(st.lists(SETS | st.text(max_size=4), min_size=1, max_size=4), st.booleans(), st.booleans())
def test_the_set_parser(texts, letters, is_stated):
    options = ReadOptions(frame=Frame(["A", "B", "a/b"]) if is_stated else None, letters=letters)
    with suppress(FileFormatError):
        frame, masks = read_sets(texts, options, lambda i, why: FileFormatError(texts[i] + why))
        assert len(masks) == len(texts)
        assert all(0 <= mask <= frame.full_mask for mask in masks)


@more_examples
@given(st.lists(NUMBERS.map(str.strip) | st.floats().map(repr), min_size=1, max_size=3))
def test_a_column_is_read_as_its_cells_are(texts):
    column = numbers(np.array(texts, np.dtypes.StringDType()))
    np.testing.assert_array_equal(column, [number(text) for text in texts])


@st.composite
def damaged_tables(draw):
    table = draw(st.sampled_from([WIDE, LONG, COLUMNS, GROUPED]))
    rows = [line.split(",") for line in table.split()]
    for _ in range(draw(st.integers(1, 4))):
        row = draw(st.sampled_from(rows))
        i = draw(st.integers(0, len(row)))
        how = draw(st.sampled_from(["cell", "cell", "shift", "row", "column", "no column"]))
        if how == "cell":
            row[i : i + 1] = [draw(CELLS)]
        elif how == "shift":
            row[i : i + draw(st.integers(0, 2))] = draw(st.lists(CELLS, max_size=2))
        elif how == "row":
            rows.insert(draw(st.integers(0, len(rows))), row[:i] + row[i + 1 :] * (i % 2))
        else:
            for row in rows:
                row[i : i + (how == "no column")] = [draw(CELLS)] if how == "column" else []
    return draw(st.sampled_from(["\n", "\r\n", "\r"])).join(
        map(draw(st.sampled_from(",;\t")).join, rows)
    )


@more_examples
@given(damaged_tables() | damaged_tables() | st.binary(max_size=30), OPTIONS, ROLES)
def test_the_table_reader(table, options, roles):
    file = io.StringIO(table) if isinstance(table, str) else io.BytesIO(table)
    with suppress(BeliefError):
        assert_sound(read_masses(file, **options, **roles))


FIELDS = ["type", "set", "variables", "mass", "network", "mapping", "joint", "prior", "wide"]
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 2, 10**30, 2**62, -(2**63), "1/3", "1/0", "a", *FIELDS])
    | st.floats(),
    lambda x: st.lists(x, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), x, max_size=2),
    max_leaves=4,
)
DOCUMENTS = [VERSION_1, NETWORK_1, to_json(Mass.simple("a", 0.5, ["a", "b"]))]
DOCUMENTS += [to_json(Mass.simple("a", np.array([Fraction(1, 3)] * 2), ["a", "b"]))]


@more_examples
@given(st.sampled_from(DOCUMENTS), st.data())
def test_the_json_reader(text, data):
    document = json.loads(text)
    for _ in range(data.draw(st.integers(1, 2))):
        found = list(places(document))
        node, key = found[data.draw(st.integers(0, len(found) - 1))]
        if data.draw(st.integers(0, 4)) == 4:
            del node[key]
        else:
            node[key] = data.draw(VALUES)
    text = json.dumps(document)
    with suppress(BeliefError):
        assert_sound(from_json(text))
    with suppress(BeliefError):
        assert_sound(read_masses(io.StringIO(text[: data.draw(st.none() | st.integers(0, 99))])))


@pytest.fixture(scope="module")
def workbook_parts():
    made = pytest.importorskip("openpyxl").Workbook()
    for row in ["source", "A", "B", "total"], ["m", 0.5, 0.5, "=B2+C2"]:
        made.active.append(row)
    made.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@given(st.sampled_from(["sheet1", "sheet1", "workbook", "styles"]), st.data())
def test_the_workbook_reader(workbook_parts, part, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in workbook_parts.items():
            if name.endswith(f"/{part}.xml"):
                pieces = content.replace(b'"', b'\0"\0').replace(b">", b">\0").replace(b"<", b"\0<")
                pieces = pieces.split(b"\0")
                new = st.sampled_from([b"", b"-1", b"1e999", b"x", b"e", b"d", b"s", b"ZZ9", b"0"])
                pieces[data.draw(st.integers(0, len(pieces) - 1))] = data.draw(new)
                content = b"".join(pieces)
            archive.writestr(name, content)
    with suppress(BeliefError):
        assert_sound(read_masses(io.BytesIO(file.getvalue())))


LONG_CELLS = ["1" * 10**5 + "x", "m(" * 40_000 + ")" * 40_000, "{" + "'a'" * 30_000, "[" * 10**5]
LONG_CELLS += ["a" + " " * 10**5 + "b", "'" * 10**5, "m(" * 50_000, "1 " * 50_000]


@pytest.mark.parametrize("cell", LONG_CELLS, ids=lambda cell: cell[:4])
def test_long_cells_do_not_make_the_patterns_backtrack(cell):
    with pytest.raises(FileFormatError, match=r"row [12], column"):
        read_masses(io.StringIO(f'source,{cell},"Ω" ,{{A}}\nm,0,{cell},1'))


@pytest.mark.parametrize("text", ["[" * 10**5, '{"a":' * 10**5, "1" * 10**5], ids=lambda t: t[:4])
def test_deep_json_is_refused(text):
    with pytest.raises(FileFormatError):
        from_json(text)
