"""Which of a file's first rows holds the column titles."""

from __future__ import annotations

import math
from collections.abc import Sequence

from belieflib.core.errors import FileFormatError
from belieflib.io.cells import number
from belieflib.io.options import ReadOptions
from belieflib.io.sets import names_a_set
from belieflib.io.words import METADATA_TITLES, SET_TITLES, SOURCE_TITLES, keyword

COMMENT = "# "  # starts a line of remarks
HEAD_ROWS = 100  # searched for the header

Row = Sequence[str]


def find_header(rows: Sequence[Row], name: str, options: ReadOptions, hint: str = "") -> int:
    """Find the header among a file's first rows, below any title and above the first mass."""
    if options.header is not None:
        if options.header > len(rows) or not any(rows[options.header - 1]):
            why = f"is empty, or is not among the first {HEAD_ROWS}"
            raise FileFormatError(f"{name}: row {options.header} {why}, so it is no header")
        return options.header - 1
    widths: dict[int, int] = {}
    wordy = set()
    for i, row in enumerate(rows):
        if _has_fraction(row):
            break
        # The corner cell does not count, since a header may leave it blank.
        if any(row[1:]) and not row[0].startswith(COMMENT):
            above = [rows[j] for j in widths]
            width = 1 + sum(map(bool, row[1:]))
            if _may_number_the_labels(row, above):
                rivals = [j for j in widths if widths[j] >= width]
                if _has_known_corner(row) and not any(map(_has_known_corner, above)):
                    return i
                if _is_header_of_numbers(rows, i, rivals, name, options):
                    return i
            # A second header must not win, or the sources above it would pass for a title.
            if _repeats_a_header(row, above):
                break
            widths[i] = width
            if _is_certain_source(row, above):
                break
            if all(math.isnan(number(cell)) for cell in row if cell):
                wordy.add(i)
    wide = [i for i in widths if 2 * widths[i] > max(widths.values())]
    if titles := [i for i in wide if i in wordy]:
        return max(titles, key=lambda i: (widths[i], _signs_of_a_header(rows[i])))
    if not wide:
        raise FileFormatError(
            f"{name}: no header found. A table needs a row of column titles above its numbers{hint}"
        )
    return wide[0]  # the labels are numbers


def _is_header_of_numbers(
    rows: Sequence[Row], row: int, rivals: Sequence[int], name: str, options: ReadOptions
) -> bool:
    """Tell whether "Reader,0,1" is the header or a source, or ask if a row above could be."""
    below = rows[row + 1 :]
    if not any(map(_has_fraction, below)) or any(_signs_of_a_header(x) for x in rows[:row] if x):
        return False
    if not rivals:
        return True
    if keyword(rows[rivals[-1]][0]) in METADATA_TITLES:
        return False
    raise FileFormatError(
        f"{name}: row {row + 1} may be a source, or the header of labels that are numbers. Say "
        f"{options.spell('header', row + 1)} if what stands above it is a title, or "
        f"{options.spell('header', rivals[-1] + 1)} if row {rivals[-1] + 1} names the labels"
    )


def _has_fraction(row: Row) -> bool:
    return any(0 < number(cell) < 1 for cell in row)


def _has_known_corner(row: Row) -> bool:
    return keyword(row[0]) in (*SOURCE_TITLES, *SET_TITLES)


def _signs_of_a_header(row: Row) -> int:
    return _has_known_corner(row) + sum(map(names_a_set, row[1:]))


def _numbers_in(row: Row) -> list[float]:
    return [value for value in map(number, filter(None, row[1:])) if not math.isnan(value)]


def _may_number_the_labels(row: Row, above: Sequence[Row]) -> bool:
    """Tell whether a row counts 0, 1, … or 1, 2, …, with no masses above it."""
    values = _numbers_in(row)
    if len(values) < 2 or any(len(_numbers_in(x)) > 1 or 1 in _numbers_in(x) for x in above):
        return False
    return values in (list(range(len(values))), list(range(1, len(values) + 1)))


def _repeats_a_header(row: Row, above: Sequence[Row]) -> bool:
    """Tell whether an earlier row has the same corner, and masses or counts below it."""
    corners, corner = [earlier[0].casefold() for earlier in above], row[0].casefold()
    if not corner or corner not in corners:
        return False
    between = map(_numbers_in, above[corners.index(corner) + 1 :])
    return any(len(values) > 1 or 1 in values for values in between)


def _is_certain_source(row: Row, above: Sequence[Row]) -> bool:
    """Tell whether a row of a table holds a 1 and zeros, unlike the title "Run,1"."""
    return sum(_numbers_in(row)) == 1 and any(row[2:]) and any(any(x[2:]) for x in above)
