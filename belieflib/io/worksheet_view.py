"""Hidden and merged cells, through which a person sees another table than a worksheet stores."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from belieflib.core.errors import FileFormatError
from belieflib.io.cells import number
from belieflib.io.options import ReadOptions

_TAG = re.compile(
    rb'<(?:\w+:)?(row|col|mergeCell) ([^>]*(?:hidden="(?:1|true)"|\bht="0"|ref=)[^>]*)>'
)
_MAX_COLUMNS = 2**14  # Excel's own limit


class View(NamedTuple):
    """Rows and columns count from 0."""

    hidden_rows: list[int]
    hidden_columns: set[int]
    merged: list[tuple[range, range]]  # the rows and the columns of each block

    @classmethod
    def of(cls, xml: bytes) -> View:
        """Read a worksheet's XML."""
        from openpyxl.utils import range_boundaries

        view = cls([], set(), [])
        for tag, attributes in _TAG.findall(xml):
            values = dict(re.findall(r'(\w+)="([^"]*)"', attributes.decode()))
            if tag == b"row":
                view.hidden_rows.append(int(values["r"]) - 1)
            elif tag == b"col":
                last = min(int(values["max"]), _MAX_COLUMNS)
                view.hidden_columns.update(range(max(int(values["min"]) - 1, 0), last))
            else:
                left, top, right, bottom = range_boundaries(values["ref"])
                view.merged.append((range(top - 1, bottom), range(left - 1, right)))
        return view

    def fill_merged(self, rows: list[list[str]]) -> None:
        """Give each row that a merged cell spans that cell's text."""
        for down, across in self.merged:
            if text := _cell(rows, down.start, across.start):
                for row in filter(any, rows[down.start + 1 : down.stop]):
                    row.extend([""] * (across.start + 1 - len(row)))
                    row[across.start] = text

    def skip_hidden(self, rows: list[list[str]]) -> tuple[str, ...]:
        """Empty the hidden cells, and say what that left out."""
        before = sum(map(len, map("".join, rows)))
        for i in self.hidden_rows:
            if 0 <= i < len(rows):
                rows[i] = []
        for row in rows if self.hidden_columns else ():
            row[:] = ["" if i in self.hidden_columns else text for i, text in enumerate(row)]
        return ("the hidden cells",) * (sum(map(len, map("".join, rows))) < before)

    def check(self, rows: list[list[str]], header: int, name: str, options: ReadOptions) -> None:
        """Refuse hidden rows that the user has not spoken of, and numbers that span columns."""
        for i in self.hidden_rows if options.hidden is None else ():
            if header < i < len(rows) and any(rows[i]):
                raise FileFormatError(f"{name}, row {i + 1}: {hidden_question('row', options)}")
        for down, across in self.merged:
            text = _cell(rows, down.start, across.start)
            spans_titles = any(rows[header][across.start + 1 : across.stop])
            if down.start > header and spans_titles and text and not math.isnan(number(text)):
                raise FileFormatError(
                    f"{name}, row {down.start + 1}, column {across.start + 1}: {text} is merged "
                    "across columns. If it is the mass of their union, give that set a column"
                )


def hidden_question(part: str, options: ReadOptions) -> str:
    """Ask what to do with a hidden row or column."""
    return (
        f"this {part} is hidden or filtered out. Say {options.spell('hidden', 'skip')} to read "
        f"only the visible cells, or {options.spell('hidden', 'read')} to read them all"
    )


def _cell(rows: list[list[str]], row: int, column: int) -> str:
    return rows[row][column] if 0 <= row < len(rows) and column < len(rows[row]) else ""
