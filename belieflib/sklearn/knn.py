"""Denœux's evidential k-nearest neighbours."""

from __future__ import annotations

import math
from functools import cached_property
from numbers import Real
from typing import Any, Literal, NamedTuple, Self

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
from belieflib.kernels.numbers.kinds import zeros
from belieflib.kernels.numbers.logs import exp2
from belieflib.kernels.tensor import unwrapped
from belieflib.kernels.wide import Wide
from belieflib.sklearn.base import Array, EvidentialClassifier, MassOf, checked_labels
from belieflib.sklearn.knn_fit import START_ALPHA, PenalisedLogLoss, decays
from belieflib.sklearn.neighbours import Neighbours, leave_one_out
from belieflib.sklearn.spreads import class_spreads
from belieflib.transforms.registry import TransformLike, as_transform

_FLOAT_BITS = 450  # a ratio of two odds within this many bits of 1 is still a float


class EvidentialKNN(EvidentialClassifier, BaseEstimator):  # type: ignore[misc]
    """Each neighbour is evidence for its class, and Dempster's rule pools them (Denœux 1995).

    A neighbour of class q at distance d puts α·exp(−γ_q·d^β) on q, and the rest on the frame.

    Args:
        n_neighbors: How many neighbours give evidence.
        alpha: The support from a neighbour at distance 0; above 0 and below 1. By default it is
            fitted, by the log loss of training rows that are each left out in turn.
        beta: The power of the distance.
        gamma: One number, or one for each of `classes_`, in order or by name. With "spread", γ_q
            is 1 / d_q^β, where d_q is the mean distance between two training points of class q.
            By default it is fitted like α, and is at least that.
        probability: The transform behind `predict_proba`.
        algorithm, leaf_size, metric, p, metric_params, n_jobs: As in `NearestNeighbors`.

    Attributes:
        classes_: The classes. `frame_` is their frame.
        alpha_: α, fitted or given.
        gamma_: γ for each class.

    >>> knn = EvidentialKNN(n_neighbors=2).fit([[0], [1], [8], [9]], ["low", "low", "high", "high"])
    >>> knn.predict_mass([[0.5], [20]])[...].round(2)
    array([0.18, 1.  ])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        alpha: float | None = None,
        beta: float = 1,
        gamma: Any = None,
        probability: TransformLike = "BetP",
        algorithm: Literal["auto", "ball_tree", "kd_tree", "brute"] = "auto",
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
        """Index the points, and fit whichever of α and γ is not given."""
        if self.alpha is not None:
            _check_range("alpha", self.alpha, 1)
        _check_range("beta", self.beta, math.inf)
        as_transform(self.probability)
        X, y = validate_data(self, X, y, **self._accepted())
        classes, codes = np.unique(checked_labels(y), return_inverse=True)
        shared = NearestNeighbors().get_params().keys() & self.get_params(deep=False).keys()
        search = NearestNeighbors(**{name: getattr(self, name) for name in shared}).fit(X)
        if self.gamma is None or (isinstance(self.gamma, str) and self.gamma == "spread"):
            metric, options = search.effective_metric_, search.effective_metric_params_
            gamma = class_spreads(X, codes, metric, options) ** -float(self.beta)
        else:
            gamma = _given_gamma(self.gamma, classes)
        alpha = START_ALPHA if self.alpha is None else float(self.alpha)
        if (self.alpha is None or self.gamma is None) and len(classes) > 1:
            neighbours, truth = leave_one_out(search, X, codes)
            # The only row of a class cannot be recognised once it is left out.
            if (rows := np.flatnonzero(np.bincount(codes)[truth] > 1)).size:
                share = self._frame_share(len(classes))
                loss = PenalisedLogLoss(neighbours.take(rows), truth[rows], gamma, self.beta, share)
                alpha, gamma = loss.minimise(self.alpha, fit_gamma=self.gamma is None)
        self.__dict__.pop("_held_out_chances", None)
        self._search, self._points, self._codes = search, X, codes
        self.classes_, self.frame_ = classes, Frame(classes)
        self.alpha_, self.gamma_ = alpha, gamma
        return self

    def predict(self, X: Any) -> Array:
        """The class with the most belief, however little: far out, probabilities round to a tie."""
        check_is_fitted(self)
        neighbours = self._neighbours(X)
        blocks = self._blocks(len(neighbours.codes), self.n_neighbors)
        best = [self._odds(neighbours.take(rows)).best() for rows in blocks]
        return self.classes_.take(np.concatenate(best))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A model that was stored without a fitted α used the one it was given.
        super().__setstate__(({"alpha_": state["alpha"]} if "gamma_" in state else {}) | state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "gamma_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        is_precomputed = self.metric == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags

    def _accepted(self) -> dict[str, Any]:
        tags = self.__sklearn_tags__().input_tags
        return {
            "accept_sparse": "csr",
            "ensure_all_finite": "allow-nan" if tags.allow_nan else True,
        }

    def _frame_share(self, class_count: int) -> float:
        """The part of m(Ω) that the fit adds to each class: all under PrNPl, or else as BetP."""
        return 1.0 if as_transform(self.probability).name == "PrNPl" else 1 / class_count

    @cached_property
    def _held_out_chances(self) -> Array:
        """The leave-one-out probability of the true class, for a sample of the training rows.

        Only sets need it, and it costs rows × classes, so `fit` leaves it until it is asked for.
        """
        neighbours, truth = leave_one_out(self._search, self._points, self._codes)
        transform, chances = as_transform(self.probability), np.empty(len(truth))
        for rows in self._blocks(len(truth)) if len(truth) else ():
            table = transform(self._mass(neighbours.take(rows))).to_array(self.frame_)
            chances[rows] = table[np.arange(len(table)), truth[rows]]
        return chances

    def _neighbours(self, X: Any) -> Neighbours:
        X = validate_data(self, X, reset=False, **self._accepted())
        distances, points = self._search.kneighbors(X, self.n_neighbors)
        return Neighbours(distances, self._codes[points])

    def _evidence(self, X: Any) -> tuple[int, MassOf]:
        neighbours = self._neighbours(X)
        return len(neighbours.codes), lambda rows: self._mass(neighbours.take(rows))

    def _mass(self, neighbours: Neighbours) -> Mass:
        return self._odds(neighbours).mass(self.frame_)

    def _odds(self, neighbours: Neighbours) -> _Odds:
        """Pool each class's neighbours, whose weights of evidence −log(1 − support) add up.

        `combine` on their votes gives the same, but costs neighbours × classes for each row.
        """
        groups = neighbours.group_by_class()
        starts, group = groups.starts, groups.group
        decay = decays(groups, self.gamma_, self.beta)
        with np.errstate(under="ignore"):
            support = np.maximum(self.alpha_ * np.exp(-decay), 1e-20)  # only for the ratio below
            # Measured against the class's nearest neighbour, so that far ones do not underflow.
            least = np.minimum.reduceat(decay, starts)
            relative = np.exp(least[group] - decay) * -np.log1p(-support) / support
            log_weight = np.log(self.alpha_ * np.add.reduceat(relative, starts)) - least
            weight = np.exp(log_weight)
        log_odds = log_weight + weight + np.log(exprel(-weight))  # log(e^weight − 1)
        return _Odds(groups.rows, groups.codes, log_odds)


def _check_range(name: str, value: Any, top: float) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < top):
        raise UsageError(f"{name} must be above 0 and below {top}, not {value!r}")


def _given_gamma(gamma: Any, classes: Array) -> Array:
    if isinstance(gamma, str):
        raise UsageError(f'gamma must be None, "spread" or numbers, not {gamma!r}')
    if hasattr(gamma, "keys") or named_array(gamma) is not None:
        gamma = by_label(gamma, Frame(classes), "gamma", complete=True)[0]
    gamma = np.asarray(unwrapped(at_least(gamma, 0, "gamma")), float)
    if gamma.shape not in ((), classes.shape):
        raise UsageError(f"give one gamma, or {len(classes)}: one for each class")
    return np.full(len(classes), gamma)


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
