"""Which layout a table of masses has. Each is read into the same `Evidence`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from belieflib.io import long, wide, words
from belieflib.io.cells import sums_to_one
from belieflib.io.columns import has_fractions, is_numeric, row_totals, sure_sets, titled
from belieflib.io.evidence import Evidence
from belieflib.io.flat import GROUP
from belieflib.io.interval_columns import find_interval_columns
from belieflib.io.interval_table import read_intervals
from belieflib.io.options import ReadOptions
from belieflib.io.sheet import HEADER, Sheet
from belieflib.io.sources import Roles
from belieflib.io.words import keyword

_READERS = {
    "wide": wide.read_wide,
    "columns": wide.read_columns,
    "long": long.read_long,
    "supports": long.read_supports,
}


@np.errstate(over="ignore", invalid="ignore")  # a sum that overflows is refused by name
def read_sheet(sheet: Sheet, options: ReadOptions) -> Evidence:
    """Read a sheet in the stated layout, or in the one it shows."""
    sheet, ignored = _without_ignored_rows(sheet, options.ignore)
    if options.by is None and not ignored and _has_written_groups(sheet):
        options = replace(options, by=GROUP)
    roles = Roles.of(sheet, options)
    if not roles.free:
        raise sheet.error("no column is left to hold masses", HEADER)
    if columns := find_interval_columns(sheet, roles, options):
        return replace(read_intervals(sheet, roles, columns, options), ignored=ignored)
    evidence = _READERS[options.layout or _layout(sheet, roles, options)](sheet, roles, options)
    return replace(evidence, ignored=ignored)


def _without_ignored_rows(sheet: Sheet, names: Sequence[str]) -> tuple[Sheet, list[str]]:
    """Drop the rows with these names, unless a column has one. Returns the names that were met."""
    met = []
    for name in names:
        if not sheet.called(name):
            rows = next((rows for cells in sheet.columns if (rows := cells == name).any()), None)
            if rows is None:
                continue
            sheet = sheet.without_rows(rows)
        met.append(name)
    return sheet, met


def _has_written_groups(sheet: Sheet) -> bool:
    has_titles = sheet.header == [GROUP, "source", "set", "mass"]
    return has_titles and long.is_written_so(sheet, long.Columns(1, 2, 3))


def _check_for_intervals(sheet: Sheet, free: Sequence[int], options: ReadOptions) -> None:
    kinds = words.LOW_TITLES, words.HIGH_TITLES, words.MASS_TITLES
    low, high, mass = (titled(sheet, titles, free) for titles in kinds)
    if low is None or high is None or mass is None or not has_fractions(sheet, mass):
        return
    if (sheet.numbers(low) <= sheet.numbers(high)).all():
        why = f"these rows look like intervals. Drop {options.spell('frame')} if they are, or say"
        raise sheet.error(
            f"{why} {options.spell('layout', 'wide')} if the titles are labels", HEADER
        )


def _layout(sheet: Sheet, roles: Roles, options: ReadOptions) -> str:
    free = [i for i in roles.free if keyword(sheet.header[i]) != words.RELIABILITY] or roles.free
    sets, masses = (titled(sheet, t, free) for t in (words.SET_TITLES, words.MASS_TITLES))
    if sets is None and options.set is None and options.frame is not None:
        _check_for_intervals(sheet, free, options)
    if None not in (sets, masses) or (options.set, options.mass) != (None, None):
        return "long"
    has_set_titles = any(sure_sets([sheet.header[i] for i in free[1:]], options))
    numeric = [i for i in free[1:] if is_numeric(sheet, i) and sheet.filled(i).any()]
    if not has_set_titles:
        if sets not in (None, free[0]) and _sums_down(sheet, [i for i in free if i != sets]):
            return "columns"
        has_three = len(free) + (roles.source is not None) == 3
        if has_three and numeric == free[-1:] and not is_numeric(sheet, free[-2]):
            return "long"
    long.check_for_supports(sheet, roles, long.supports_candidates(sheet, roles), options, True)
    corner = keyword(sheet.header[free[0]])
    # The corners "BBA" and "BPA" stand over sets as often as over sources.
    if has_set_titles or corner in words.SOURCE_TITLES[:-2] or roles.by is not None or not numeric:
        return "wide"
    if any(sure_sets(sheet.columns[free[0]][:100].tolist(), options)):
        return "columns"
    down = sums_to_one(np.array([sheet.numbers(i).sum() for i in numeric])).mean()
    across = sums_to_one(row_totals(sheet, numeric)).mean()
    if sets == free[0] and down >= across:
        return "columns"
    if down == across == 1 and not is_numeric(sheet, free[0]):
        raise sheet.error(
            "both the rows and the columns sum to 1. Say "
            f"{options.spell('layout', 'wide')} if each row is a source, "
            f"or {options.spell('layout', 'columns')} if each column is"
        )
    return "columns" if down > max(across, 0.5) else "wide"


def _sums_down(sheet: Sheet, among: Sequence[int]) -> bool:
    numeric = [i for i in among if is_numeric(sheet, i)]
    return len(numeric) == len(among) and all(sums_to_one(sheet.numbers(i).sum()) for i in numeric)
