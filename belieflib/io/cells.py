"""Arrays of cell text, read as numbers or as categories."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from belieflib.core.checks import EXPORTED_SLACK

Texts: TypeAlias = NDArray[Any]  # of StringDType
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Categories: TypeAlias = tuple[list[str], Indices]  # distinct texts, and which each row has
Key = TypeVar("Key", bound=Hashable)

# Printed digits may miss 1 by this much. The small term keeps 0.999 itself inside.
ROUNDING = EXPORTED_SLACK + 1e-12

_NUMBER = re.compile(
    r"([+-]?(?:\d++\.?\d*+|\.\d+))(?:[eE]([+-]?\d{1,5}))?\s*(%|/\s*[1-9]\d{0,30})?"
)
_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_SHORT_DATE = re.compile(rf"\d\d?(?:-|\. ?){_MONTH}|{_MONTH}-\d\d", re.I)
_FORMULA = re.compile(r"=.+|#[A-Z/0]{3,}[!?]?")
DATE_ADVICE = (
    "is a date, which a spreadsheet makes of 1/4 or 1-2. Format the cell as text and retype it"
)


def number(text: str) -> float:
    """Read 0.25, 0,25, 25% or 1/4. An empty cell is 0; what no float can hold is NaN."""
    if not text:
        return 0.0
    match = _NUMBER.fullmatch(text.replace(",", ".").replace("−", "-"))
    if not match:
        return math.nan
    digits, exponent, unit = match.groups()
    # Shifting the exponent, unlike dividing by 100, gives 7% the very float of 0.07.
    value = float(f"{digits}e{int(exponent or 0) - 2 * (unit == '%')}")
    if unit and unit != "%":
        value /= int(unit[1:])
    return value if math.isfinite(value) and (value or not float(digits)) else math.nan


def numbers(texts: Texts) -> Floats:
    """Apply `number` to a column, in one cast where the column allows it."""
    values = np.zeros(len(texts))
    filled = texts.astype(bool)
    cells = texts if filled.all() else texts[filled]
    try:
        try:
            values[filled] = _cast(cells)
        except ValueError:
            _cast(np.strings.replace(cells[:100], ",", "."))  # spares words the full pass
            values[filled] = _cast(np.strings.replace(cells, ",", "."))
    except ValueError:
        return _each_number(texts)
    # The cast is laxer than `number`: it takes "inf" and "0_1", and rounds 1e-400 to zero.
    doubtful = ~np.isfinite(values) | (np.strings.find(texts, "_") >= 0)
    doubtful |= (values == 0) & filled & (texts != "0") & (texts != "0.0")
    values[doubtful] = _each_number(texts[doubtful])
    return values


def _cast(texts: Texts) -> Floats:
    with np.errstate(all="ignore"):
        return texts.astype(float)


def _each_number(texts: Texts) -> Floats:
    distinct, codes = categories(texts)
    return np.array([number(text) for text in distinct], dtype=float)[codes]


def as_texts(distinct: list[str], codes: Indices) -> Texts:
    """Undo `categories`."""
    return np.array(distinct, np.dtypes.StringDType()).take(codes)


def is_short_date(text: str) -> bool:
    """Tell whether text is a date such as 4-Jan, the form in which Excel shows a typed 1/4."""
    return _SHORT_DATE.fullmatch(text) is not None


def is_spoiled_number(text: str) -> bool:
    """Tell whether a spreadsheet may have left this for a number: a date, formula or #DIV/0!."""
    return is_short_date(text) or _FORMULA.fullmatch(text) is not None


def sums_to_one(totals: Floats) -> NDArray[np.bool_]:
    """Tell which totals are 1 but for printed digits."""
    return np.abs(totals - 1) <= ROUNDING


def categories(items: Texts | list[Key]) -> tuple[list[Any], Indices]:
    """Return the distinct items in order of appearance, and each one's position among them."""
    seen: dict[Any, int] = {}
    codes = np.empty(len(items), np.intp)
    for start in range(0, len(items), 50_000):  # Python's strings take four times the room
        part = items[start : start + 50_000]
        part = part if isinstance(part, list) else part.tolist()
        for item in dict.fromkeys(part):
            seen.setdefault(item, len(seen))
        codes[start : start + len(part)] = np.fromiter(map(seen.__getitem__, part), np.intp)
    return list(seen), codes


def first_repeat(keys: Indices) -> tuple[int, int] | None:
    """Return the positions (earlier, later) of the first key to come twice."""
    if (np.diff(keys) > 0).all():
        return None
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    repeats = np.flatnonzero(first[inverse] != np.arange(len(keys)))
    return (int(first[inverse[repeats[0]]]), int(repeats[0])) if len(repeats) else None
