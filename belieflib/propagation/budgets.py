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

DEFAULT_BUDGET = 50_000  # for a function that takes one point at a time

# Calls for each side of a box, and for one more. The first allows samples and some refinement.
# The second allows a sweep for each end, which finds the corners of a monotone function.
_FAIR, _LEAN = 20, 4
_FEW_TRIALS = 100  # below which more boxes are worth more than a better search of each


def default_budget(job: Job, inputs: Inputs, boxes: float) -> tuple[int | None, int]:
    """The budget for a user who set no limit, and the calls that it took to choose it."""
    if boxes * _calls_a_box(job, inputs, CALLS_PER_SIDE) <= DEFAULT_BUDGET:
        return None, 0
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
    return None if model.takes_arrays else DEFAULT_BUDGET - model.calls, model.calls


def affordable_boxes(job: Job, inputs: Inputs, budget: int, wanted: int, insists: bool) -> int:
    """How many of the wanted boxes to take. If the user `insists` on them, that is all or none."""
    fair, lean = (int(budget / _calls_a_box(job, inputs, rate)) for rate in (_FAIR, _LEAN))
    if lean < (min(wanted, inputs.count) if insists else 1):
        needed = min(wanted, inputs.count) if insists else 1
        raise SimulationError(
            f"a budget of {budget:,} calls is too small: {needed:,} of these boxes would need "
            f"{math.ceil(needed * _calls_a_box(job, inputs, _LEAN)):,}; raise it, declare "
            "monotone=, or ask for fewer trials or less precision"
        )
    affordable = max(fair, min(lean, _FEW_TRIALS))
    return wanted if insists or inputs.count <= affordable else min(wanted, affordable)


def _calls_a_box(job: Job, inputs: Inputs, rate: int) -> float:
    wide = [name for name, x in inputs.focal.items() if (x.lows < x.highs).any()]
    sides = sum(name not in job.monotone for name in wide)
    calls: float = rate * (sides + 1) if sides else 2 if wide else 1
    for name, sets in job.sets.items():
        sizes = [len(labels) for labels in sets]
        # Enumerating weighs the focal sets equally, and drawing by their masses.
        calls *= max(float(np.mean(sizes)), float(inputs.focal[name].masses @ sizes))
    uneven = any(len(set(map(len, sets))) > 1 for sets in job.sets.values())
    return 2 * calls if uneven else calls  # the draws may happen on larger sets than usual
