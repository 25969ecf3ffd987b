"""Whether a table holds intervals of the real line, and in which columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from belieflib.core.text import listed
from belieflib.io import words
from belieflib.io.cells import sums_to_one
from belieflib.io.columns import is_numeric, row_totals, titled
from belieflib.io.interval_cells import end, is_whole_line, split_interval
from belieflib.io.options import ReadOptions
from belieflib.io.sets import names_a_set
from belieflib.io.sheet import HEADER, Sheet
from belieflib.io.sources import Roles
from belieflib.io.words import keyword

_UNIT = re.compile(r"[(\[]([^][()]*+)[)\]]$")
_NO_SOURCES = (words.RELIABILITY, words.WEIGHT, *words.NOTE_TITLES, *words.UNIT_TITLES, "")
_RESULTS = ("bel", "pl", "conflict")  # what `belieflib fuse` writes beside the masses


class IntervalColumns(NamedTuple):
    """Where a table has its sources, ends and masses. One column may hold both ends."""

    source: int | None
    low: int
    high: int
    mass: int


def find_interval_columns(
    sheet: Sheet, roles: Roles, options: ReadOptions
) -> IntervalColumns | None:
    """Return the columns of a table of intervals, or None for a table of labels."""
    is_stated = options.layout == "intervals" or (options.low, options.high) != (None, None)
    if not is_stated and (options.layout is not None or options.frame is not None):
        return None
    titles = options.low, options.high, options.set, options.mass
    named = [sheet.find(title) for title in titles if title is not None]
    if is_stated and len({*named} - {roles.source, roles.by}) < len(named):
        raise sheet.error("the source, each end, the mass and the group need a column each", HEADER)
    free = [i for i in roles.free if i not in named]

    def candidates(title: str | None, known: Sequence[str]) -> list[int]:
        if title is not None:
            return [sheet.find(title)]
        return [i for i in free if _gist(sheet.header[i]) in known]

    lows = candidates(options.low, words.LOW_TITLES)
    highs = candidates(options.high, words.HIGH_TITLES)
    masses = candidates(options.mass, words.INTERVAL_MASS_TITLES)
    sets = candidates(options.set, (*words.SET_TITLES, *words.INTERVAL_TITLES))
    if (options.low, options.high) != (None, None):
        sets = []
    elif is_stated and options.set is not None:
        lows = highs = sets
    elif bracketed := [i for i in sets if _holds_intervals(sheet, i)]:
        lows = highs = bracketed
        if not is_stated:
            _check_not_labels(sheet, bracketed[0], options)
    elif is_stated and not lows and not highs:
        lows = highs = sets
    elif not is_stated:
        has_labels = options.set is not None or titled(sheet, words.SET_TITLES, free) is not None
        if has_labels or not lows or not highs:
            return None
        if not _are_ends(sheet, roles, lows[0], highs[0], masses, options):
            return None

    def chosen(found: list[int], role: str, what: str) -> int:
        if len(found) != 1:
            among = listed(sheet.header[i] for i in found or roles.free)
            why = f"say which of {among} holds each {what}: {options.spell(role)}"
            raise sheet.error(why, HEADER)
        return found[0]

    if lows and lows == highs:
        low = high = chosen(lows, "set", "interval")
    else:
        low, high = chosen(lows, "low", "low end"), chosen(highs, "high", "high end")
    mass = chosen(masses, "mass", "interval's mass")
    _check_units(sheet, low, high)
    source = _source(sheet, roles, [i for i in free if i not in (low, high, mass)], options)
    return IntervalColumns(source, low, high, mass)


def _gist(title: str) -> str:
    """Reduce "Lower bound (mm)" to "lower"."""
    found = words.words_in(_UNIT.sub("", title))
    return "".join(word for word in found if word not in words.END_FILLERS) or "".join(found)


def _holds_intervals(sheet: Sheet, column: int) -> bool:
    texts = [text for text in sheet.categories(column)[0] if text and not is_whole_line(text)]
    return bool(texts) and all(map(split_interval, texts))


def _check_not_labels(sheet: Sheet, column: int, options: ReadOptions) -> None:
    """Ask about [1, 2] and [2, 3], whose ends count up as numbered labels do."""
    pairs = filter(None, map(split_interval, sheet.categories(column)[0]))
    texts = sorted({text for pair in pairs for text in pair}, key=end)
    if all(map(str.isdecimal, texts)) and (np.diff(list(map(end, texts))) == 1).all():
        raise sheet.error(
            "each of these looks like an interval, and like a set of two labels. Say "
            f"{options.spell('layout', 'intervals')} if they are intervals of real numbers, or "
            f"{options.spell_frame(texts)} if the numbers are labels",
            column=column,
        )


def _are_ends(
    sheet: Sheet, roles: Roles, low: int, high: int, masses: list[int], options: ReadOptions
) -> bool:
    """Tell the ends of intervals from the labels "low" and "high" of a wide table."""
    others = [i for i in roles.free if i not in (low, high, *masses)]
    others = [i for i in others if keyword(sheet.header[i]) not in _NO_SOURCES[:-1]]
    keys = [i for i in (roles.source, roles.by) if i is not None]
    numeric = [i for i in others if is_numeric(sheet, i)]
    keys += [i for i in others if i not in numeric or i == roles.free[0]]
    labels = [low, high, *(i for i in numeric if i not in keys)]
    totals = row_totals(sheet, labels)
    is_wide = any(sums_to_one(x).mean() > 0.5 for x in (totals, totals + row_totals(sheet, masses)))
    if options.sums != "strict" and all((sheet.numbers(i) >= 0).all() for i in labels):
        is_wide |= options.sums == "normalize" or bool((totals <= 1).all())
    if any(names_a_set(sheet.header[i]) for i in numeric) or not (masses or keys):
        return False
    # A wide table has one row for each source.
    rows = np.array([sheet.categories(i)[1] for i in keys]).reshape(len(keys), len(sheet))
    repeats = bool(keys) and np.unique(rows, axis=1).shape[1] < len(sheet)
    is_ordered = not (sheet.numbers(low) > sheet.numbers(high)).any()
    if not masses:
        return repeats and is_ordered and not is_wide and len(labels) == 3
    if repeats or not is_wide:
        return True
    if not is_ordered:
        return False
    raise sheet.error(
        "these rows look like intervals, and also like the masses of labels. Say "
        f"{options.spell('layout', 'intervals')} if {sheet.header[low]!r} and "
        f"{sheet.header[high]!r} are the ends of intervals, or {options.spell('layout', 'wide')} "
        "if they are labels",
        HEADER,
    )


def _check_units(sheet: Sheet, low: int, high: int) -> None:
    units = [match[1] for i in (low, high) if (match := _UNIT.search(sheet.header[i]))]
    if len(set(units)) > 1:
        raise sheet.error(f"the ends are titled with different units, {listed(units)}", HEADER)


def _source(sheet: Sheet, roles: Roles, free: list[int], options: ReadOptions) -> int | None:
    if roles.source is not None:
        return roles.source
    found = [i for i in free if keyword(sheet.header[i]) in words.SOURCE_TITLES]
    found = found or [i for i in free if keyword(sheet.header[i]) not in (*_NO_SOURCES, *_RESULTS)]
    if len(found) > 1:
        titles = listed(sheet.header[i] for i in found)
        raise sheet.error(f"say which of {titles} names the sources: {options.spell('source')}")
    return found[0] if found else None
