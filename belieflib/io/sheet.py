"""A header over a grid of text. Each file format makes one, and the layouts read it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from belieflib.core.errors import FileFormatError
from belieflib.core.text import listed
from belieflib.io.cells import Categories, Floats, Indices, Texts, as_texts, categories, numbers
from belieflib.io.plain_rows import PlainRows
from belieflib.io.words import keyword
from belieflib.kernels.numbers.kinds import Flags

HEADER = -1
"""The row index that stands for the header."""

MAX_CELLS = 200_000_000


class _LateColumns(Sequence[Texts]):
    """Columns whose text is made when it is first wanted."""

    def __init__(self, width: int, make: Callable[[int], Texts]) -> None:
        self._places, self._make = range(width), cache(make)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, column: int) -> Texts:  # type: ignore[override]
        return self._make(self._places[column])


@dataclass
class Sheet:
    """Stripped cell text, with the place each cell has in its file."""

    name: str
    header: list[str]
    columns: Sequence[Texts]  # slow for a large table: prefer `numbers`, `filled` and `categories`
    row_numbers: Indices  # counted from 1; the header's comes last, at index HEADER
    column_numbers: Indices
    transposed: bool = False
    typed: bool = False  # the file stores numbers as such, so 1.125 is surely a decimal
    left_out: tuple[str, ...] = ()  # parts of the file that are not here, in words
    hidden_columns: frozenset[int] = frozenset()
    _numbers: dict[int, Floats] = field(default_factory=dict)
    _filled: dict[int, Flags] = field(default_factory=dict)
    _categories: dict[int, Categories] = field(default_factory=dict)

    @classmethod
    def of(
        cls, name: str, head: Sequence[list[str]], blocks: Iterable[list[str]], most: int
    ) -> Sheet:
        """Gather at most `most` rows, from blocks that list the cells of whole rows.

        `head` holds the file's first rows, and ends with the header.
        """
        header, header_row = list(head[-1]), len(head)
        width, text = len(header), np.dtypes.StringDType()
        if most * width > MAX_CELLS:
            raise FileFormatError(
                f"{name}: {most:,} rows of {width:,} columns pass the limit of {MAX_CELLS:,} "
                "cells. Split the file, or use the long layout"
            )
        grid, row_numbers = np.empty((width, most), text), np.empty(most + 1, np.intp)
        used = np.array(list(map(bool, header)))
        count, start = 0, header_row + 1
        for cells in blocks:
            block = np.array(cells, text).reshape(-1, width)
            filled = block.astype(bool)
            used |= filled.any(axis=0)
            kept = np.flatnonzero(filled.any(axis=1))
            grid[:, count : count + len(kept)] = (
                block[kept] if len(kept) < len(block) else block
            ).T
            row_numbers[count : count + len(kept)] = start + kept
            count, start = count + len(kept), start + len(block)
        if not count:
            raise FileFormatError(f"{name}: no data below the header in row {header_row}")
        row_numbers[count] = header_row
        places = np.flatnonzero(used)
        columns: list[Texts] = [grid[i, :count] for i in places]
        return cls._below(name, head, columns, row_numbers[: count + 1], places)

    @classmethod
    def of_plain_rows(
        cls, name: str, head: Sequence[list[str]], rows: PlainRows, read_cells: Callable[[], Sheet]
    ) -> Sheet:
        """Take rows that are already parsed. `read_cells` gives the text of their numbers."""
        header, cells = head[-1], cache(read_cells)
        is_empty = {i: texts == [""] for i, (texts, _) in rows.texts.items()}
        places = [i for i, title in enumerate(header) if title or not is_empty.get(i)]
        known = {i: rows.texts[place] for i, place in enumerate(places) if place in rows.texts}
        columns = _LateColumns(
            len(places), lambda i: as_texts(*known[i]) if i in known else cells().columns[i]
        )
        row_numbers = np.append(rows.row_numbers, len(head))
        sheet = cls._below(name, head, columns, row_numbers, np.array(places))
        sheet._categories.update(known)
        for i, place in enumerate(places):
            if place in rows.numbers:
                sheet._numbers[i], sheet._filled[i] = rows.numbers[place], rows.filled[place]
        return sheet

    @classmethod
    def _below(
        cls,
        name: str,
        head: Sequence[list[str]],
        columns: Sequence[Texts],
        row_numbers: Indices,
        places: Indices,
    ) -> Sheet:
        """Title the columns, which stand at these places in the file."""
        # In a header of two rows, a title that spans both is saved in the upper one.
        header, upper = head[-1], head[-2] if len(head) > 1 else []
        titles = [header[i] or (upper[i] if 0 < i < len(upper) else "") for i in places]
        left_out = ("the rows above the header",) * any(map(any, head[:-1]))
        return cls(name, titles, columns, row_numbers, places + 1, left_out=left_out)

    def __len__(self) -> int:
        return len(self.row_numbers) - 1

    def numbers(self, column: int) -> Floats:
        """Return a column's values: 0 where empty, NaN where not a number."""
        if column not in self._numbers:
            if column in self._categories:
                texts, codes = self._categories[column]
                self._numbers[column] = numbers(np.array(texts, np.dtypes.StringDType()))[codes]
            else:
                self._numbers[column] = numbers(self.columns[column])
        return self._numbers[column]

    def filled(self, column: int) -> Flags:
        """Tell which cells of a column are not empty."""
        if column not in self._filled:
            if column in self._categories:
                texts, codes = self._categories[column]
                self._filled[column] = codes != (texts.index("") if "" in texts else -1)
            else:
                self._filled[column] = self.columns[column] != ""
        return self._filled[column]

    def categories(self, column: int) -> Categories:
        """Return a column's distinct texts in order of appearance, and which each row has."""
        if column not in self._categories:
            self._categories[column] = categories(self.columns[column])
        return self._categories[column]

    def called(self, title: str) -> list[int]:
        """Return the columns with this title or, if there are none, with one spelled like it."""
        found = [i for i, text in enumerate(self.header) if text == title]
        return found or [i for i, text in enumerate(self.header) if keyword(text) == keyword(title)]

    def find(self, title: str) -> int:
        """Return the one column that a user names."""
        found = self.called(title)
        if len(found) != 1:
            count = "more than one" if found else "no"
            raise self.error(
                f"{count} column is called {title!r} among {listed(self.header, most=30)}"
            )
        return found[0]

    def place(self, row: int | None = None, column: int | None = None) -> str:
        """Say where a row, column or cell is in the file."""
        words = ("column", "row") if self.transposed else ("row", "column")
        parts = [] if row is None else [f"{words[0]} {self.row_numbers[row]}"]
        if column is not None:
            title = f" ({self.header[column]})" if row != HEADER and self.header[column] else ""
            parts.append(f"{words[1]} {self.column_numbers[column]}{title}")
        return ", ".join(reversed(parts) if self.transposed else parts)

    def error(self, why: str, row: int | None = None, column: int | None = None) -> FileFormatError:
        """Make an error that names the file and the place."""
        return FileFormatError(
            f"{', '.join(filter(None, [self.name, self.place(row, column)]))}: {why}"
        )

    def cell_error(self, row: int, column: int, why: str) -> FileFormatError:
        """Make an error that also quotes the cell."""
        text = self.header[column] if row == HEADER else self.columns[column][row]
        return self.error(f"{text[:80]!r} {why}", row, column)

    def without_rows(self, dropped: Flags) -> Sheet:
        """Leave out the rows that are flagged."""
        if dropped.all():
            raise self.error("every row is left out")
        columns = [column[~dropped] for column in self.columns]
        row_numbers = self.row_numbers[np.append(~dropped, True)]
        return replace(
            self, columns=columns, row_numbers=row_numbers, _numbers={}, _filled={}, _categories={}
        )

    def transpose(self, columns: Sequence[int]) -> Sheet:
        """Turn these columns into rows; the first of them becomes the header."""
        first, *others = columns
        grid = np.stack([self.columns[i] for i in others], axis=1)
        return Sheet(
            self.name,
            [self.header[first], *self.columns[first].tolist()],
            [np.array([self.header[i] for i in others], dtype=grid.dtype), *grid],
            self.column_numbers[[*others, first]],
            np.roll(self.row_numbers, 1),
            transposed=True,
            typed=self.typed,
            left_out=self.left_out,
        )
