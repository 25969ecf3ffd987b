"""Denœux's evidential k-nearest neighbours."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import exprel
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import check_is_fitted, validate_data

from belieflib.core.checks import at_least
from belieflib.core.errors import UsageError
from belieflib.core.frame import Frame
from belieflib.core.labels import by_label
from belieflib.core.mass import Mass
from belieflib.core.named_arrays import named_array
from belieflib.kernels.logs import exp2
from belieflib.kernels.numbers import zeros
from belieflib.kernels.wide import Wide
from belieflib.sklearn.base import Array, EvidentialClassifier, MassOf, checked_labels
from belieflib.sklearn.spreads import class_spreads
from belieflib.transforms.registry import TransformLike, as_transform

_FLOAT_BITS = 450  # a ratio of two odds within this many bits of 1 is still a float
_MOST_DECAY = 1e17  # keeps a wide number's exponent in range


class EvidentialKNN(EvidentialClassifier, BaseEstimator):  # type: ignore[misc]
    """Each neighbour is evidence for its class, and Dempster's rule pools them (Denœux 1995).

    A neighbour of class q at distance d puts α·exp(−γ_q·d^β) on q, and the rest on the frame.

    Args:
        n_neighbors: How many neighbours give evidence.
        alpha: The support from a neighbour at distance 0; above 0 and below 1.
        beta: The power of the distance.
        gamma: One number, or one for each of `classes_`, in order or by name. By default γ_q is
            1 / d_q^β, where d_q is the mean distance between two training points of class q.
        probability: The transform behind `predict_proba`.
        algorithm, leaf_size, metric, p, metric_params, n_jobs: As in `NearestNeighbors`.

    Attributes:
        classes_: The classes. `frame_` is their frame.
        gamma_: γ for each class.

    >>> knn = EvidentialKNN(n_neighbors=2).fit([[0], [1], [8], [9]], ["low", "low", "high", "high"])
    >>> knn.predict_mass([[0.5], [20]])[...].round(3)
    array([0.18, 1.  ])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        alpha: float = 0.95,
        beta: float = 1,
        gamma: Any = None,
        probability: TransformLike = "BetP",
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.alpha = alpha
        self.beta = beta
        self.gamma = gamma
        self.probability = probability
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Index the points, and set γ for each class."""
        for name, value, top in (("alpha", self.alpha, 1), ("beta", self.beta, math.inf)):
            if not (isinstance(value, Real) and 0 < float(value) < top):
                raise UsageError(f"{name} must be above 0 and below {top}, not {value!r}")
        as_transform(self.probability)
        X, y = validate_data(self, X, y, **self._accepted())
        classes, codes = np.unique(checked_labels(y), return_inverse=True)
        shared = NearestNeighbors().get_params().keys() & self.get_params(deep=False).keys()
        search = NearestNeighbors(**{name: getattr(self, name) for name in shared}).fit(X)
        if self.gamma is None:
            metric, options = search.effective_metric_, search.effective_metric_params_
            gamma = class_spreads(X, codes, metric, options) ** -float(self.beta)
        else:
            gamma = self.gamma
            if hasattr(gamma, "keys") or named_array(gamma) is not None:
                gamma = by_label(gamma, Frame(classes), "gamma", complete=True)[0]
            gamma = np.asarray(at_least(gamma, 0, "gamma"), float)
            if gamma.shape not in ((), classes.shape):
                raise UsageError(f"give one gamma, or {len(classes)}: one for each class")
        self._search, self._codes = search, codes
        self.classes_, self.frame_ = classes, Frame(classes)
        self.gamma_ = np.full(len(classes), gamma)
        return self

    def predict(self, X: Any) -> Array:
        """The class with the most belief, however little: far out, probabilities round to a tie."""
        check_is_fitted(self)
        distances, codes = self._neighbours(X)
        blocks = self._blocks(len(codes), self.n_neighbors)
        best = [self._odds(distances[rows], codes[rows]).best() for rows in blocks]
        return self.classes_.take(np.concatenate(best))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "gamma_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        is_precomputed = self.metric == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed
        tags.input_tags.sparse = not is_precomputed
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags

    def _accepted(self) -> dict[str, Any]:
        tags = self.__sklearn_tags__().input_tags
        return {
            "accept_sparse": tags.sparse and "csr",
            "ensure_all_finite": "allow-nan" if tags.allow_nan else True,
        }

    def _neighbours(self, X: Any) -> tuple[Array, Array]:
        X = validate_data(self, X, reset=False, **self._accepted())
        distances, points = self._search.kneighbors(X, self.n_neighbors)
        return distances, self._codes[points]

    def _evidence(self, X: Any) -> tuple[int, MassOf]:
        distances, codes = self._neighbours(X)
        return len(codes), lambda rows: self._odds(distances[rows], codes[rows]).mass(self.frame_)

    def _odds(self, distances: Array, codes: Array) -> _Odds:
        """Pool each class's neighbours, whose weights of evidence −log(1 − support) add up.

        `combine` on their votes gives the same, but costs neighbours × classes for each row.
        """
        order = codes.argsort(1, kind="stable")
        distances, codes = (np.take_along_axis(each, order, 1) for each in (distances, codes))
        is_first = np.diff(codes, prepend=-1) != 0
        starts, group = np.flatnonzero(is_first), is_first.cumsum() - 1
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            # A distance that is undefined, between rows with no column in common, is no evidence.
            decay = np.fmin(self.gamma_[codes] * distances.astype(float) ** self.beta, _MOST_DECAY)
            decay = decay.ravel()
            support = np.maximum(self.alpha * np.exp(-decay), 1e-20)  # only for the ratio below
            # Measured against the class's nearest neighbour, so that far ones do not underflow.
            least = np.minimum.reduceat(decay, starts)
            relative = np.exp(least[group] - decay) * -np.log1p(-support) / support
            log_weight = np.log(self.alpha * np.add.reduceat(relative, starts)) - least
            weight = np.exp(log_weight)
        log_odds = log_weight + weight + np.log(exprel(-weight))  # log(e^weight − 1)
        return _Odds(starts // codes.shape[1], codes.ravel()[starts], log_odds)


class _Odds(NamedTuple):
    """log(m(class) / m(frame)), for each row and each class among its neighbours, in order."""

    rows: Array
    codes: Array
    logs: Array

    def best(self) -> Array:
        top = np.maximum.reduceat(self.logs, np.flatnonzero(np.diff(self.rows, prepend=-1)))
        winners = np.flatnonzero(self.logs == top[self.rows])
        return np.asarray(self.codes[winners[np.diff(self.rows[winners], prepend=-1) != 0]])

    def mass(self, frame: Frame) -> Mass:
        bits = self.logs / math.log(2)
        odds = exp2(bits, like=bits if abs(bits).max() < _FLOAT_BITS else Wide(1.0))
        table = zeros((frame.size, self.rows[-1] + 1), odds)
        table[self.codes, self.rows] = odds
        return Mass.from_counts(table.T, frame, prior=1)
