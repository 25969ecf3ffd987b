"""A table of data on a fault tree's events: probabilities or failure rates, or bounds on them."""

from __future__ import annotations

import difflib
import math
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from belieflib import Exponential
from belieflib.core.text import listed
from belieflib.io.columns import titled
from belieflib.io.sheet import HEADER, Sheet
from belieflib.io.words import keyword

_TITLES = {
    "event": ("event", "events", "basicevent", "eventname", "eventid", "name", "id"),
    "probability": ("probability", "prob", "p"),
    "low": ("low", "lower", "lowerbound", "min", "bel"),
    "high": ("high", "upper", "upperbound", "max", "pl"),
    "rate": ("rate", "failurerate", "lambda"),
    "rate_low": ("ratelow", "lowrate", "ratemin", "minrate"),
    "rate_high": ("ratehigh", "highrate", "ratemax", "maxrate"),
}
_FORMS = (["probability"], ["low", "high"], ["rate"], ["rate_low", "rate_high"])
_TRUTHS = {"true": True, "false": False}


class EventTable(NamedTuple):
    """The value of each event in a table, and the titles of the columns that were not used."""

    values: dict[str, Any]
    ignored: list[str]


def event_table(sheet: Sheet, events: Mapping[str, Any]) -> EventTable:
    """Read new values for some of a tree's events."""
    columns = _columns(sheet)
    name_column = columns["event"]
    spellings = {unicodedata.normalize("NFC", name): name for name in events}
    rows: dict[str, int] = {}
    for row, text in enumerate(sheet.columns[name_column].tolist()):
        if not text:
            raise sheet.error("the cell is empty, but each row needs its event", row, name_column)
        name = text if text in events else spellings.get(text)
        if name is None:
            folded = {known.casefold(): known for known in spellings}
            close = difflib.get_close_matches(text.casefold(), folded, 1)
            hint = f". Did you mean {folded[close[0]]!r}?" if close else ""
            why = f"is not a basic or house event of the tree{hint}"
            raise sheet.cell_error(row, name_column, why)
        if rows.setdefault(name, row) != row:
            why = f"is already given in {sheet.place(rows[name])}"
            raise sheet.cell_error(row, name_column, why)
    values = {
        name: _value(sheet, row, columns, is_house=isinstance(events[name], bool))
        for name, row in rows.items()
    }
    return EventTable(values, [t for i, t in enumerate(sheet.header) if i not in columns.values()])


def _columns(sheet: Sheet) -> dict[str, int]:
    columns, everywhere = {}, range(len(sheet.header))
    for role, titles in _TITLES.items():
        if (column := titled(sheet, titles, everywhere)) is not None:
            columns[role] = column
            for other in everywhere[column + 1 :]:
                if keyword(sheet.header[other]) == keyword(sheet.header[column]):
                    raise sheet.cell_error(HEADER, other, "is given twice")
    is_paired = all((form[0] in columns) == (form[-1] in columns) for form in _FORMS)
    if "event" not in columns or len(columns) < 2 or not is_paired:
        raise sheet.error(
            "the columns must be event and probability, or event, low and high, "
            "or for failure rates event and rate, or event, rate_low and rate_high, "
            f"not {listed(sheet.header)}",
            HEADER,
        )
    return columns


def _value(sheet: Sheet, row: int, columns: dict[str, int], is_house: bool) -> Any:
    filled = {role: i for role, i in columns.items() if role != "event" and sheet.columns[i][row]}
    if list(filled) not in _FORMS:
        found = " and ".join(filled) or "no value"
        rates = ", or a rate, or rate_low and rate_high" * any("rate" in role for role in columns)
        raise sheet.error(
            f"give either a probability, or low and high{rates}. This row has {found}", row
        )
    first = next(iter(filled))
    read = _rate if first.startswith("rate") else _probability
    values = [read(sheet, row, column) for column in filled.values()]
    low, high = values[0], values[-1]
    if low > high:
        raise sheet.cell_error(row, filled[first], f"is above the high value, {high:g}")
    if read is _rate:
        return Exponential(low if low == high else (low, high))
    if low != high:
        return float(low), float(high)
    # A house event that is switched by 0 or 1 stays one, and so is never discounted.
    return bool(low) if is_house and low in (0, 1) else low


def _rate(sheet: Sheet, row: int, column: int) -> float:
    if not 0 <= (value := float(sheet.numbers(column)[row])) < math.inf:
        raise sheet.cell_error(row, column, "is not a failure rate. Write one per hour, as 2e-5")
    return value


def _probability(sheet: Sheet, row: int, column: int) -> float:
    if (text := sheet.columns[column][row].lower()) in _TRUTHS:
        return _TRUTHS[text]
    if not 0 <= (value := float(sheet.numbers(column)[row])) <= 1:
        why = "is not a probability. Write one between 0 and 1, as 0.001, 1e-3 or 0.1%"
        raise sheet.cell_error(row, column, why)
    return value
