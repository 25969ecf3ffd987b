"""How many boxes a budget of calls pays for."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from belieflib.core.errors import SimulationError
from belieflib.propagation.calls import FEW_POINTS, Model
from belieflib.propagation.evaluating import Job
from belieflib.propagation.inputs import Inputs
from belieflib.propagation.searching import CALLS_PER_SIDE

POINT_BUDGET = 50_000  # for a function that takes one point at a time
ARRAY_BUDGET = 1_000_000

# Calls for each side of a box, and for one more. The first allows samples and some refinement.
# The second allows a sweep for each end, which finds the corners of a monotone function.
_FAIR, _LEAN = 20, 4
_FEW_TRIALS = 100  # below which more boxes are worth more than a better search of each


def default_budget(job: Job, inputs: Inputs, wanted: int, insists: bool) -> tuple[int | None, int]:
    """The budget for a user who gave none, and the calls that it took to choose it."""
    boxes, drawn = min(wanted, inputs.count), wanted < inputs.count
    if boxes * _calls_a_box(job, inputs, CALLS_PER_SIDE, drawn) <= POINT_BUDGET:
        return None, 0
    if insists:
        return max(ARRAY_BUDGET, math.ceil(boxes * _calls_a_box(job, inputs, _FAIR, drawn))), 0
    levels = np.linspace(0.1, 0.9, FEW_POINTS + 1)
    some = inputs.at_levels(np.repeat(levels[:, None], len(job.names), axis=1))
    columns = [i for i, name in enumerate(job.names) if name not in job.sets]
    points = np.clip(0, some.lows, some.highs)
    bounded = np.isfinite(some.highs - some.lows)
    points[bounded] = some.lows[bounded] / 2 + some.highs[bounded] / 2
    points = points[np.arange(len(levels)) % len(points)][:, columns]
    labels = {name: sets[0][0] for name, sets in job.sets.items()}
    function = partial(job.function, **job.constants, **labels)
    model = Model(function, [job.names[i] for i in columns])
    model(points)
    return (ARRAY_BUDGET if model.takes_arrays else POINT_BUDGET) - model.calls, model.calls


def affordable_boxes(job: Job, inputs: Inputs, budget: int, wanted: int, insists: bool) -> int:
    """How many of the wanted boxes to take. If the user `insists` on them, that is all or none."""

    def affordable(drawn: bool) -> int:
        fair, lean = (int(budget / _calls_a_box(job, inputs, r, drawn)) for r in (_FAIR, _LEAN))
        return lean if insists else max(fair, min(lean, _FEW_TRIALS))

    if inputs.count <= min(wanted, affordable(drawn=False)):
        return wanted
    count, needed = int(min(wanted, affordable(drawn=True), inputs.count - 1)), 1
    if insists:
        needed = int(min(wanted, inputs.count))
    if count < needed:
        calls = _calls_a_box(job, inputs, _LEAN, drawn=needed < inputs.count)
        raise SimulationError(
            f"a budget of {budget:,} calls is too small: {needed:,} of these boxes would need "
            f"{math.ceil(needed * calls):,}; raise it, declare monotone=, or ask for fewer trials "
            "or less precision"
        )
    return count


def _calls_a_box(job: Job, inputs: Inputs, rate: int, drawn: bool) -> float:
    wide = [name for name, x in inputs.focal.items() if (x.lows < x.highs).any()]
    sides = sum(name not in job.monotone for name in wide)
    calls: float = rate * (sides + 1) if sides else 2 if wide else 1
    for name, sets in job.sets.items():
        weights = inputs.focal[name].masses if drawn else None
        calls *= float(np.average([len(labels) for labels in sets], weights=weights))
    uneven = any(len(set(map(len, sets))) > 1 for sets in job.sets.values())
    return 2 * calls if uneven and drawn else calls  # draws may happen on the larger sets
