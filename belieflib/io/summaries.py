"""Rows that sum up other rows, and would count the same evidence twice."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from belieflib.core.errors import FileFormatError
from belieflib.io.cells import Floats, Indices
from belieflib.io.evidence import is_wanted
from belieflib.io.options import ReadOptions
from belieflib.io.sheet import Sheet
from belieflib.io.sources import Sources
from belieflib.io.words import SUMMARIES, gist, words_in
from belieflib.kernels.numbers.kinds import Flags

_FEWEST_COLUMNS = 3  # in fewer, a row is too often the mean of the others by chance
_MOST_FUSED = 200  # sources and sets, in a table that may end with their combination
_PRINTING_ERRORS = 0.00501, 0.000501, 0.0000501  # of two, three and four decimals
_CHANCE = 1 / 20  # the share of groups in which that may still happen


def is_summary_name(name: str) -> bool:
    """Tell whether a name is that of a total, a mean or a fused result."""
    return "⊕" in name or (not any(map(str.isdigit, name)) and gist(name) in SUMMARIES)


def check_names(sheet: Sheet, sources: Sources, options: ReadOptions) -> None:
    """Ask about a source named as a summary. For the last, a word such as "mean" is enough."""
    names, name_of = sources.name_categories
    named = [i for i, name in enumerate(names) if is_summary_name(name)]
    worded = [i for i, x in enumerate(names) if not set(words_in(x)).isdisjoint(SUMMARIES)]
    named += worded * (worded == [name_of[-1]] and len(names) > 2)
    has_company = np.bincount(sources.group_of)[sources.group_of] > 1
    for source in np.flatnonzero(
        np.isin(name_of, named) & has_company & _doubted(sources, options)
    ):
        raise _question(sheet, sources, int(source), "is named as a summary", options)


def check_numbers(
    sheet: Sheet, sources: Sources, columns: dict[int, Floats], options: ReadOptions
) -> None:
    """Ask about a source that sums up the others. `columns` has their masses, by bitmask."""
    if len(columns) < _FEWEST_COLUMNS:
        return
    doubted, (names, name_of) = _doubted(sources, options), sources.name_categories
    groupings = {1: np.zeros_like(sources.group_of), len(sources.groups): sources.group_of}
    for count, group_of in groupings.items():
        rows = _summing_rows(list(columns.values()), group_of)
        # Among many groups, a summary comes again and again under one name, and chance does not.
        hits, uses = (np.bincount(x, minlength=len(names)) for x in (name_of[rows], name_of))
        rows = rows[(2 * hits > uses)[name_of[rows]] & doubted[rows]]
        if len(rows) >= max(1, _CHANCE * count):
            raise _question(sheet, sources, rows[0], "is the sum or mean of the others", options)
    if len(sources.groups) == 1 and doubted[-1] and _ends_with_fusion(columns):
        raise _question(sheet, sources, -1, "is Dempster's combination of the others", options)


def _doubted(sources: Sources, options: ReadOptions) -> Flags:
    """Tell which sources the user has not vouched for by naming them."""
    if options.only or not options.keep:
        return np.full(len(sources.names), not options.only)
    return ~is_wanted(sources.names, options.keep)


def _summing_rows(columns: Sequence[Floats], group_of: Indices) -> Indices:
    """Return each group's first and last row, if it is the sum or mean of the differing rest."""
    sizes = np.bincount(group_of)
    order, ends = np.argsort(group_of, kind="stable"), sizes.cumsum()
    rows: Indices = np.concatenate([order[ends - 1][sizes > 2], order[ends - sizes][sizes > 2]])
    for values in columns:  # most tables have no row that comes near in a column or two
        mine, groups = values[rows], group_of[rows]
        total = np.bincount(group_of, values)[groups] - mine
        misses = np.fmin(np.abs(total - mine), np.abs(total / (sizes[groups] - 1) - mine))
        rows = rows[misses <= _PRINTING_ERRORS[0]]
        if not len(rows):
            return rows
    is_sum, is_mean, differ = np.ones(len(rows), bool), np.ones(len(rows), bool), False
    own, groups = np.array([values[rows] for values in columns]), group_of[rows]
    slack, others = _printing_error(own), sizes[groups] - 1
    for values, mine in zip(columns, own, strict=True):
        total = np.bincount(group_of, values)[groups] - mine
        squares = np.bincount(group_of, values**2)[groups] - mine**2
        is_sum &= np.abs(total - mine) <= slack
        is_mean &= np.abs(total / others - mine) <= slack
        differ |= squares * others - total**2 > 1e-9 * (1 + total**2)
    is_filled = np.count_nonzero(own, axis=0) >= _FEWEST_COLUMNS
    return np.compress((is_sum | is_mean) & differ & is_filled, rows)


def _ends_with_fusion(columns: dict[int, Floats]) -> bool:
    """Tell whether the last source's commonalities are in proportion to the others' product."""
    if not 2 < len(next(iter(columns.values()))) <= _MOST_FUSED >= len(columns):
        return False
    masses = np.array(list(columns.values()))
    last, others = masses[:, -1:], masses[:, :-1]
    if np.count_nonzero(last) < _FEWEST_COLUMNS or (last == others).all(0).any():
        return False
    contains = np.array([[a & b == a for b in columns] for a in columns], float)
    own, product = contains @ last[:, 0], (contains @ others).prod(1)
    if not product.any():
        return False
    return bool(
        np.abs(own - product * own.sum() / product.sum()).max() <= 2 * _printing_error(last)[0]
    )


def _printing_error(masses: Floats) -> Floats:
    """Return half a unit of the last decimal of each source, taken to have two at least."""
    is_short = [(masses.round(decimals) == masses).all(0) for decimals in (2, 3)]
    return np.select(is_short, _PRINTING_ERRORS[:2], _PRINTING_ERRORS[2])


def _question(
    sheet: Sheet, sources: Sources, source: int, why: str, options: ReadOptions
) -> FileFormatError:
    name, row = sources.names[source], sources.first_rows[source]
    is_in_file = any(column[row] == name for column in sheet.columns)
    remove = f"Say {options.spell('ignore', name)}" if is_in_file else "Remove it"
    return sheet.error(
        f"{name!r} {why}. {remove} if it is a summary, or say {options.spell('keep', name)} "
        "if it is a source of its own",
        row,
    )
