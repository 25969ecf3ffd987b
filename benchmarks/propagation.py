"""Time the proof of y = (a + b)^a on 3 × 4 intervals, each range to 1e-4 of the output's span.

Run ``python -m benchmarks.propagation``. The target is 50 times faster than the 1.6 s that
pyuncertainnumber 0.1.15 takes for an approximate answer. That figure is not measured here.
"""

import math
import sys
import time

import numpy as np

from belieflib import IntervalMass, propagate

A = [(0.8, 1), (0.5, 0.7), (0.1, 0.4)]
B = [*A, (0, 0.2)]
LEAST, GREATEST, MEAN = math.exp(-1 / math.e), 2, (0.95296, 1.25132)
TARGET_SECONDS = 1.6 / 50
REPEATS = 20


def by_belieflib():
    a = IntervalMass(dict.fromkeys(A, 1 / len(A)))
    b = IntervalMass(dict.fromkeys(B, 1 / len(B)))
    return propagate(lambda a, b: (a + b) ** a, {"a": a, "b": b})


def main() -> int:
    seconds = math.inf
    for _ in range(REPEATS):
        start = time.process_time()
        y = by_belieflib()
        seconds = min(seconds, time.process_time() - start)
    low, high = y.mass.lows.min(), y.mass.highs.max()
    assert y.guaranteed and low <= LEAST and high >= GREATEST
    np.testing.assert_allclose(
        [low, high, *y.mass.mean()], [LEAST, GREATEST, *MEAN], atol=1e-4 * (GREATEST - LEAST)
    )
    print(f"12 boxes proved in {seconds * 1e3:.1f} ms; the target is {TARGET_SECONDS * 1e3:.0f} ms")
    return int(seconds > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
