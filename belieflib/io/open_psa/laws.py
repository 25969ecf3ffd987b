"""The failure laws. Each gives the chance of being failed at a time, or NaN for faulty operands."""

from __future__ import annotations

import math
from typing import Any

import numpy as np


def glm(on_demand: Any, rate: Any, repair: Any, time: Any) -> Any:
    """Failure on demand, and then failure and repair at constant rates."""
    total = np.add(rate, repair)
    settled = np.where(total > 0, rate / total, 0) * -np.expm1(-total * time)
    is_valid = (on_demand >= 0) & (on_demand <= 1) & (rate >= 0) & (repair >= 0) & (time >= 0)
    return np.where(is_valid, settled + on_demand * np.exp(-total * time), np.nan)


def weibull(scale: Any, shape: Any, shift: Any, time: Any) -> Any:
    """Failure with ageing, which starts at the time `shift`."""
    chance = -np.expm1(-((np.maximum(time - shift, 0) / scale) ** shape))
    return np.where((scale > 0) & (shape > 0) & (shift >= 0) & (time >= 0), chance, np.nan)


def tested(rate: Any, period: Any, first: Any, time: Any) -> Any:
    """Failure that a periodic test finds and mends at once."""
    since = np.mod(time - first, period)
    exposed = np.where(time <= first, time, np.where(since > 0, since, period))
    is_valid = (rate >= 0) & (period > 0) & (first >= 0) & (time >= 0)
    return np.where(is_valid, -np.expm1(-rate * exposed), np.nan)


def tested_and_repaired(rate: Any, repair: Any, period: Any, first: Any, time: Any) -> Any:
    """Failure that a periodic test finds at once, and that takes time to repair."""
    return imperfectly_tested(rate, 0, repair, period, first, 0, 0, 1, 1, 0, time)


def imperfectly_tested(*operands: Any) -> Any:
    """The periodic test with all its eleven operands."""
    return np.vectorize(_unavailability, otypes=[float])(*operands)


def _unavailability(*operands: float) -> float:
    """Follow a Markov chain on the states working, failed unnoticed, and under repair."""
    rate, test_rate, repair, period, first, harm, length, usable, found, botched, time = operands
    if not all(0 <= x < math.inf for x in operands) or max(harm, found, botched) > 1:
        return math.nan
    if not period or length > period or math.isinf(time / period):
        return math.nan

    def waiting(span: float) -> Any:
        gap = abs(repair - rate)
        overlap = -math.expm1(-gap * span) / gap if gap else span
        back = (1 - botched) * repair * overlap * math.exp(-min(rate, repair) * span)
        repaired = [back, max(-math.expm1(-repair * span) - back, 0), math.exp(-repair * span)]
        return np.array(
            [[math.exp(-rate * span), -math.expm1(-rate * span), 0], [0, 1, 0], repaired]
        )

    def testing(span: float) -> Any:
        hit = harm - (1 - harm) * math.expm1(-test_rate * span)
        working = [1 - hit, hit * (1 - found), hit * found]
        return np.array([working, [0, 1 - found, found], waiting(span)[2]])

    if time <= first:
        return -math.expm1(-rate * time)
    count, since = divmod(time - first, period)
    cycle = testing(length) @ waiting(period - length)
    state = waiting(first)[0] @ np.linalg.matrix_power(cycle, int(count))
    if since > length:
        return float(min((state @ testing(length) @ waiting(since - length))[1:].sum(), 1))
    test = testing(since)
    return float(min((state @ test)[1:].sum() + (0 if usable else state[0] * test[0, 0]), 1))
