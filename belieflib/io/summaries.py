"""Rows that sum up other rows, and would count the same evidence twice."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from belieflib.core.errors import FileFormatError
from belieflib.io.cells import Indices, categories
from belieflib.io.options import ReadOptions
from belieflib.io.sheet import Sheet
from belieflib.io.sources import Sources
from belieflib.io.words import SUMMARIES, gist

_FEWEST_COLUMNS = 3  # in fewer, a row is too often the mean of the others by chance
_CHANCE = 1 / 20  # the share of groups in which that may still happen


def is_summary_name(name: str) -> bool:
    """Tell whether a name is that of a total, a mean or a fused result."""
    return "⊕" in name or (not any(map(str.isdigit, name)) and gist(name) in SUMMARIES)


def check_summaries(
    sheet: Sheet, sources: Sources, columns: Sequence[int], options: ReadOptions
) -> None:
    """Ask about a source that is named as a summary or, in the set `columns`, adds up as one."""
    if options.only:  # the user has named the sources
        return
    names, name_of = categories(sources.names)
    kept = np.isin(name_of, [i for i, name in enumerate(names) if name in options.keep])
    named = np.isin(name_of, [i for i, name in enumerate(names) if is_summary_name(name)])
    has_company = np.bincount(sources.group_of)[sources.group_of] > 1
    for source in np.flatnonzero(named & ~kept & has_company)[:1]:
        raise _question(sheet, sources, source, "is named as a summary", options)
    if len(columns) < _FEWEST_COLUMNS:
        return
    groupings = [np.zeros_like(sources.group_of), sources.group_of][: len(sources.groups)]
    for count, group_of in zip((1, len(sources.groups)), groupings, strict=False):
        rows = _summing_rows(sheet, columns, group_of)
        # Among many groups, a summary comes again and again under one name, and chance does not.
        hits, uses = (np.bincount(x, minlength=len(names)) for x in (name_of[rows], name_of))
        rows = rows[(2 * hits > uses)[name_of[rows]] & ~kept[rows]]
        if len(rows) >= max(1, _CHANCE * count):
            raise _question(sheet, sources, rows[0], "is the sum or mean of the others", options)


def _summing_rows(sheet: Sheet, columns: Sequence[int], group_of: Indices) -> Indices:
    """Return each group's first and last row, if it is the sum or mean of the differing rest."""
    sizes = np.bincount(group_of)
    order, ends = np.argsort(group_of, kind="stable"), sizes.cumsum()
    rows = np.concatenate([order[ends - 1][sizes > 2], order[ends - sizes][sizes > 2]])
    is_sum, is_mean, differ = np.ones(len(rows), bool), np.ones(len(rows), bool), False
    own = np.array([sheet.numbers(column)[rows] for column in columns])
    # A mean is printed with two decimals at least, and then each may be half a unit off.
    slack = np.select([(own.round(d) == own).all(0) for d in (2, 3)], [0.00501, 0.000501], 5.01e-5)
    groups = group_of[rows]
    others = sizes[groups] - 1
    for values, mine in zip(map(sheet.numbers, columns), own, strict=True):
        total = np.bincount(group_of, values)[groups] - mine
        squares = np.bincount(group_of, values**2)[groups] - mine**2
        is_sum &= np.abs(total - mine) <= slack
        is_mean &= np.abs(total / others - mine) <= slack
        differ |= squares * others - total**2 > 1e-9 * (1 + total**2)
    is_filled = np.count_nonzero(own, axis=0) >= _FEWEST_COLUMNS
    return np.compress((is_sum | is_mean) & differ & is_filled, rows)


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
