"""The neighbours of some rows, and those of training rows that are each left out in turn."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn.neighbors import NearestNeighbors

from belieflib.sklearn.base import Array

# Searching for every row can take time quadratic in the rows.
MOST_ROWS = 3000


class Neighbours(NamedTuple):
    """Distances and class codes: a row for each query, and a column for each of its neighbours."""

    distances: Array
    codes: Array

    def take(self, rows: Array | slice) -> Neighbours:
        """The neighbours of some of the queries."""
        return Neighbours(self.distances[rows], self.codes[rows])

    def group_by_class(self) -> Groups:
        """Gather each query's neighbours of one class, at a cost that ignores the other classes."""
        order = self.codes.argsort(1, kind="stable")
        distances, codes = (np.take_along_axis(each, order, 1) for each in self)
        is_first = np.diff(codes, prepend=-1) != 0
        starts = np.flatnonzero(is_first)
        rows, group = starts // codes.shape[1], is_first.cumsum() - 1
        return Groups(distances.astype(float).ravel(), group, starts, rows, codes.ravel()[starts])


class Groups(NamedTuple):
    """Neighbours in runs that share a query and a class.

    Attributes:
        distances, group: For each neighbour, its distance and the number of its run.
        starts, rows, codes: For each run, its first neighbour, its query and its class.
    """

    distances: Array
    group: Array
    starts: Array
    rows: Array
    codes: Array


def leave_one_out(search: NearestNeighbors, X: Any, codes: Array) -> tuple[Neighbours, Array]:
    """For a fixed sample of training rows, their neighbours among the others, and their classes."""
    count = len(codes)
    k = min(search.n_neighbors, count - 1)
    if not k:
        return Neighbours(np.empty((0, 1)), np.empty((0, 1), int)), codes[:0]
    rows = np.arange(count)
    if count > MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(count, MOST_ROWS, replace=False))
    if search.metric == "precomputed" and issparse(X):
        distances, points = _read_graph(X, rows, k)
    else:
        distances, points = search.kneighbors(X[rows], k + 1)
        is_other = points != rows[:, None]
        is_other[is_other.all(1), -1] = False  # copies of a row can crowd it out of its own list
        distances, points = (each[is_other].reshape(-1, k) for each in (distances, points))
    return Neighbours(distances, codes[points]), codes[rows]


def _read_graph(graph: Any, rows: Array, k: int) -> tuple[Array, Array]:
    """A row may store fewer than k others. The rest are infinitely far, and so give no evidence."""
    edges = graph[rows].tocoo()
    others = np.flatnonzero(edges.col != rows[edges.row])
    others = others[np.lexsort((edges.data[others], edges.row[others]))]
    row = edges.row[others]
    rank = np.arange(len(row)) - np.searchsorted(row, row)
    nearest, places = others[rank < k], (row[rank < k], rank[rank < k])
    distances, points = np.full((len(rows), k), np.inf), np.zeros((len(rows), k), int)
    distances[places], points[places] = edges.data[nearest], edges.col[nearest]
    return distances, points
