"""Batches whose elements each have their own focal sets."""

import numpy as np

import belieflib as bl
from benchmarks.jobs.job import Job


def likelihoods(scale: float):
    values = np.random.default_rng(0).random((int(100_000 * scale), 26))

    def by_hand():
        order = np.argsort(-values, axis=1)
        ranked = np.take_along_axis(values, order, 1)
        drops = -np.diff(ranked / ranked[:, :1], axis=1, append=0) / np.arange(1, 27)
        out = np.empty_like(values)
        np.put_along_axis(out, order, drops[:, ::-1].cumsum(1)[:, ::-1], 1)
        return out

    return lambda: bl.betp(bl.Mass.from_likelihoods(values, range(26))).to_array(), by_hand


def many_likelihoods(scale: float):
    values = np.random.default_rng(0).random((int(8000 * scale), 16, 26))

    def ours():
        sources = bl.Mass.from_likelihoods(values, range(26)).discount(reliability=0.9)
        return bl.combine_contours(sources, axis=1).to_array()

    def by_hand():
        product = (0.1 + 0.9 * values / values.max(2, keepdims=True)).prod(1)
        return product / product.sum(1, keepdims=True)

    return ours, by_hand


def votes(scale: float):
    def fusing(classes: int):
        rng, shape = np.random.default_rng(0), (int(20_000 * scale), 3)
        labels, confidence = rng.integers(classes, size=shape), rng.uniform(0.5, 0.99, shape)
        frame = bl.Frame(range(classes))
        return lambda: bl.combine(bl.Mass.from_votes(labels, confidence, frame), axis=1)[...]

    return fusing(1000), fusing(10)


JOBS = [
    Job("`from_likelihoods` of 100,000 × 26, then BetP", likelihoods, 3, measures_memory=True),
    Job("8,000 × 16 such sources, discounted; `combine_contours`", many_likelihoods, 20),
    Job("Dempster of 20,000 × 3 votes on 1,000 classes, against 10", votes, 3, False, True),
]
