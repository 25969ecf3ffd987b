"""The ways people spell an interval of the real line, or one of its ends, in a cell."""

from __future__ import annotations

import math
import re

from belieflib.io.cells import number
from belieflib.io.sets import parse_set

_INFINITY = re.compile(r"([+−-]?) ?(?:inf|infinity|∞)", re.I)
_SEPARATORS = ";", ", ", ","  # the surest first: [0,1; 0,5] has decimal commas


def end(text: str) -> float:
    """Read a number or an infinity. Anything else is NaN, and so is an empty cell."""
    if match := _INFINITY.fullmatch(text):
        return math.inf if match[1] in "+" else -math.inf
    return number(text) if text else math.nan


def is_whole_line(text: str) -> bool:
    """Tell whether text spells Ω."""
    return parse_set(text) is ...


def split_interval(text: str) -> tuple[str, str] | None:
    """Return the two ends of a closed interval. Only an infinite end may have a round bracket."""
    if len(text) < 2 or text[0] not in "[(" or text[-1] not in "])":
        return None
    separator = next((x for x in _SEPARATORS if x in text), ",")
    parts = [part.strip() for part in text[1:-1].split(separator)]
    if len(parts) != 2:
        return None
    for value, bracket in zip(map(end, parts), (text[0], text[-1]), strict=True):
        if math.isnan(value) or (bracket in "()" and math.isfinite(value)):
            return None
    return parts[0], parts[1]
