"""The scale of each class: the mean distance between two of its points."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.metrics import DistanceMetric, pairwise_distances
from sklearn.neighbors import VALID_METRICS

from belieflib.sklearn.base import Array

# All pairs would take time quadratic in the rows.
MOST_POINTS = 1000


def class_spreads(X: Any, codes: Array, metric: Any, options: dict[str, Any]) -> Array:
    """A positive spread for each class code.

    A class of one point, or of copies of one, takes the mean of the others' spreads. If all are
    so, they take the spread of the whole data, and failing that 1.
    """
    groups = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    spreads = np.array([_spread(X, rows, metric, options) for rows in groups])
    if (is_known := spreads > 0).any():
        return np.where(is_known, spreads, spreads[is_known].mean())
    return np.full(len(spreads), _spread(X, np.arange(len(codes)), metric, options) or 1.0)


def _spread(X: Any, rows: Array, metric: Any, options: dict[str, Any]) -> float:
    if len(rows) > MOST_POINTS:
        rows = np.random.default_rng(0).choice(rows, MOST_POINTS, replace=False)
    if len(rows) < 2:
        return 0.0
    if metric != "precomputed":
        distances = _distances(X[rows], metric, options)
    elif issparse(X):
        distances = _fill_graph(X, rows)
    else:
        distances = X[np.ix_(rows, rows)]
    is_defined = np.isfinite(distances)
    np.fill_diagonal(is_defined, False)
    return float(distances.sum(where=is_defined, dtype=float) / max(is_defined.sum(), 1))


def _distances(given: Any, metric: Any, options: dict[str, Any]) -> Array:
    points = given.astype(float)
    # Distances through dot products leave rounding noise between copies of a point.
    if not (points.max(0) - points.min(0)).sum():
        return np.zeros((points.shape[0],) * 2)
    if not issparse(points):
        if metric == "euclidean":
            points -= points[0].copy()  # and lose their digits far from the origin
        elif _is_tree_metric(metric, options):
            return np.asarray(DistanceMetric.get_metric(metric, **options).pairwise(points))
        elif given.dtype == bool:
            points = given  # a boolean metric warns about floats
    return np.asarray(pairwise_distances(points, metric=metric, **options))


def _is_tree_metric(metric: Any, options: dict[str, Any]) -> bool:
    """The trees take names and options that `pairwise_distances` lacks, but few take weights."""
    takes_options = "w" not in options or metric in ("minkowski", "p")
    return metric in VALID_METRICS["ball_tree"] and takes_options


def _fill_graph(graph: Any, rows: Array) -> Array:
    """A graph of neighbours omits the far pairs. They take the longest distance in these rows."""
    edges = graph[rows]
    distances = np.full((len(rows), len(rows)), edges.data.max(initial=0), float)
    within = edges[:, rows].tocoo()
    distances[within.row, within.col] = within.data
    return distances
