"""Loops whose masses have passed 1e-300, beside the same loops before they did."""

from functools import partial
from typing import Any

import numpy as np

from belieflib import Mass
from benchmarks.jobs.job import Call, Job

STATES = ["free", "occupied"]


def grid_and_scan(share: float, scale: float) -> tuple[Mass, Mass, Mass]:
    """A grid with a tiny mass in this share of its cells, one with none, and a scan."""
    rng, shape = np.random.default_rng(0), (round(1000 * scale), 1000)
    hit = rng.random(shape) < 0.5
    scan = Mass.from_votes(np.where(hit, "occupied", "free"), 0.5, STATES)

    def agreeing(doubt: Any) -> Mass:
        occupied, free = np.where(hit, [1 - 2 * doubt, doubt], [doubt, 1 - 2 * doubt])
        return Mass({"free": free, "occupied": occupied, ...: doubt}, STATES)

    strong = agreeing(np.where(rng.random(shape) < share, 1e-200, 0.1))
    usual = agreeing(np.full(shape, 0.1))
    return strong & strong, usual, scan


def whole_step(share: float, scale: float) -> tuple[Call, Call]:
    tiny, usual, scan = grid_and_scan(share, scale)
    return (
        lambda: tiny.discount(reliability=0.8) & scan,
        lambda: usual.discount(reliability=0.8) & scan,
    )


def partial_step(share: float, scale: float) -> tuple[Call, Call]:
    tiny, usual, scan = grid_and_scan(share, scale)
    seen = np.nonzero(np.random.default_rng(1).random(scan.shape) < 0.02)
    scan = scan.at[seen]
    return (
        lambda: tiny.replace(seen, tiny.at[seen] & scan),
        lambda: usual.replace(seen, usual.at[seen] & scan),
    )


def single_loop(scale: float) -> tuple[Call, Call]:
    source = Mass({"a": 0.1, "b": 0.05, ...: 0.85}, ["a", "b", "c"])
    strong = Mass({"a": 1.0, "b": 1e-200, ...: 1e-200}, source.frame)

    def loop(m: Mass) -> Mass:
        for _ in range(1000):  # few enough that the ordinary loop stays in floats
            m = m & source
        return m

    return partial(loop, strong & strong), partial(loop, source)


JOBS = [
    Job("Tiny masses in 2% of a grid: a step", partial(whole_step, 0.02), 2, False),
    Job("Tiny masses in all of a grid: a step", partial(whole_step, 1), 6, False),
    Job("Tiny masses in 2% of a grid: a scan of 2%", partial(partial_step, 0.02), 2, False),
    Job("Tiny masses in all of a grid: a scan of 2%", partial(partial_step, 1), 6, False),
    Job("Tiny masses in a loop on single masses", single_loop, 6, False),
]
