"""The fields that hold an `IntervalMass` in JSON. docs/json.md defines them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from belieflib.intervals.mass import IntervalMass
from belieflib.kernels.wide import Wide


def encode_intervals(mass: IntervalMass) -> dict[str, Any]:
    """Return the fields of a mass."""
    values = {ends: _encode_mass(value) for ends, value in mass.items()}
    conflict = values.pop((), 0.0)
    return {
        "lows": [encode_end(low) for low, _ in values],
        "highs": [encode_end(high) for _, high in values],
        "masses": list(values.values()),
        "conflict": conflict,
        "tail": mass.tail,
    }


def decode_intervals(document: dict[str, Any]) -> IntervalMass:
    """Return the mass that has these fields."""
    if not all(isinstance(document[field], list) for field in ("lows", "highs", "masses")):
        raise ValueError("lows, highs and masses must be lists")
    lows, highs = (
        [float(x) if x in ("inf", "-inf") else _number(x) for x in document[field]]
        for field in ("lows", "highs")
    )
    if len(set(zip(lows, highs, strict=False))) < min(len(lows), len(highs)):
        raise ValueError("an interval is given twice")
    pairs = [
        x if isinstance(x, list) else [x, 0] for x in (*document["masses"], document["conflict"])
    ]
    exponents = np.array([exponent for _, exponent in pairs]).astype(np.int64, casting="safe")
    if (exponents > 0).any():
        raise ValueError("an exponent must be at most 0")
    values = Wide(np.array([_number(value) for value, _ in pairs]), exponents)
    tail = _number(document["tail"])
    return IntervalMass.from_arrays(lows, highs, values[:-1], tail, conflict=values[-1])


def encode_end(end: float) -> float | str:
    """Spell an infinite end as text, since JSON has no such number."""
    return end if math.isfinite(end) else str(end)


def _encode_mass(value: float | Wide) -> Any:
    return [float(value.mantissa), int(value.exponent)] if isinstance(value, Wide) else value


def _number(value: Any) -> float:
    if type(value) not in (int, float):
        raise ValueError(f"expected a number, not {value!r:.60}")
    return float(value)
