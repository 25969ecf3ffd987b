"""Fusing three land-cover maps, each of which gives one class to every pixel."""

from functools import partial

import numpy as np

from belieflib import Frame, Mass, betp, combine, combine_contours
from benchmarks.jobs.job import Call, Job

MAPS = 3


def drawn(classes: int, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """A confusion matrix and a map of 10^6 pixels for each source."""
    rng = np.random.default_rng(0)
    matrices = rng.integers(1, 200, (MAPS, classes, classes)) + 2000 * np.eye(classes, dtype=int)
    return matrices, rng.integers(classes, size=(MAPS, round(1000 * scale), 1000))


def from_confusion(scale: float, classes: int = 8, prior: int = 20) -> tuple[Call, Call]:
    matrices, maps = drawn(classes, scale)
    frame = Frame(range(classes))

    def ours() -> np.ndarray:
        sources = [
            Mass.from_confusion(matrix, labels, frame, prior=prior)
            for matrix, labels in zip(matrices, maps, strict=True)
        ]
        return betp(combine(sources)).best_label()

    def by_hand() -> np.ndarray:
        # With mass on labels and Ω alone, m(x) + m(Ω) and m(Ω) each multiply across the sources.
        plausibility, ignorance = 1.0, 1.0
        for matrix, labels in zip(matrices, maps, strict=True):
            totals = matrix.sum(0) + prior
            plausibility = plausibility * ((matrix + prior) / totals).T[labels]
            ignorance = ignorance * (prior / totals)[labels]
        shares = plausibility - (ignorance * (1 - 1 / classes))[..., None]
        return (shares / shares.sum(-1, keepdims=True)).argmax(-1)

    return ours, by_hand


def with_complements(scale: float, classes: int = 17, per_pixel: bool = False) -> tuple[Call, Call]:
    """A map that says x puts mass on x, on the other classes together, and on Ω."""
    matrices, maps = drawn(classes, scale)
    frame = Frame(range(classes))
    precision = matrices.diagonal(axis1=1, axis2=2) / matrices.sum(1)
    masses = np.stack([0.9 * precision, 0.9 * (1 - precision), np.full_like(precision, 0.1)], -1)
    sets = [[x, set(frame) - {x}, ...] for x in frame]

    def source(by_class: np.ndarray, labels: np.ndarray) -> Mass:
        if not per_pixel:
            stacked = Mass.stack(list(map(partial(Mass.from_arrays, frame=frame), sets, by_class)))
            return stacked.at[labels]
        table = np.hstack([np.diag(by_class[:, 0]), np.diag(by_class[:, 1]), by_class[:, 2:]])
        columns = [*frame, *(others for _, others, _ in sets), ...]
        return Mass.from_arrays(columns, table[labels], frame)

    def ours() -> np.ndarray:
        return combine_contours(list(map(source, masses, maps))).to_array()

    def by_hand() -> np.ndarray:
        product = 1.0
        for by_class, labels in zip(masses, maps, strict=True):
            table = np.where(np.eye(classes), by_class[:, :1], by_class[:, 1:2]) + by_class[:, 2:]
            product = product * table[labels]
        return product / product.sum(-1, keepdims=True)

    return ours, by_hand


JOBS = [
    Job("Three land-cover maps of 10^6 pixels, 8 classes, to the best label", from_confusion, 2.5),
    Job(
        "The land-cover maps with 17 classes and complements, picked by `at`",
        with_complements,
        5,
        measures_memory=True,
    ),
    Job(
        "The land-cover maps with 17 classes and complements, from 35 columns",
        partial(with_complements, per_pixel=True),
        5,
        measures_memory=True,
    ),
]
