"""The learned fusion, for probabilities that were saved and have no estimators behind them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from belieflib.core.alignment import in_same_rows
from belieflib.core.errors import UsageError
from belieflib.core.frame import Frame
from belieflib.core.labels import by_label
from belieflib.core.mass import Mass
from belieflib.core.named_arrays import Axis, NamedArray
from belieflib.core.text import listed
from belieflib.kernels.tensor import unwrapped
from belieflib.rules.registry import RuleLike
from belieflib.sklearn.base import Array, checked_labels
from belieflib.sklearn.calibration import HeldOut, class_prior
from belieflib.sklearn.learned import LearnedFusion, checked_weights
from belieflib.transforms.registry import TransformLike


class ProbabilityFusion(LearnedFusion, BaseEstimator):  # type: ignore[misc]
    """Learn to fuse saved probabilities, as `EvidentialFusionClassifier` learns to fuse members.

    Every method takes a list, or a dict by name, with a table of rows by classes for each member.
    A row that holds NaN, or only zeros, is no answer. Fit on rows that the members were not
    trained on.

    Args:
        classes: The classes of the columns, in order. By default those of `y`, sorted. Tables
            that name their columns are read by those names.
        rule, probability, rule_options: As in `EvidentialFusionClassifier`.

    Attributes:
        classes_: The classes. `frame_` is their frame.
        reliabilities_: As in `EvidentialFusionClassifier`. So are `class_reliabilities_`,
            `powers_` and `class_prior_`.

    >>> camera = [[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0.1, 0.9]]
    >>> sound = [[0.4, 0.6], [0.6, 0.4], [0.6, 0.4], [0.4, 0.6]]
    >>> fusion = ProbabilityFusion().fit([camera, sound], ["cat", "cat", "dog", "dog"])
    >>> fusion.predict([[[0.7, 0.3]], [[0.3, 0.7]]]).tolist()
    ['cat']
    """

    def __init__(
        self,
        classes: Any = None,
        *,
        rule: RuleLike = "dempster",
        probability: TransformLike = "PrNPl",
        rule_options: Mapping[str, Any] | None = None,
    ) -> None:
        self.classes = classes
        self.rule = rule
        self.probability = probability
        self.rule_options = rule_options

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn each member's reliabilities and power from its probabilities and the truth."""
        self._check_rule()
        self.classes_ = (
            np.unique(checked_labels(y)) if self.classes is None else np.array(self.classes)
        )
        self.frame_ = Frame(self.classes_)
        self._names = list(X) if isinstance(X, Mapping) else list(range(len(X)))
        chances, (y, sample_weight) = self._read(X, y, sample_weight)
        codes = np.array([self.frame_.index(label) for label in checked_labels(y).tolist()])
        if len(codes) != chances.shape[1]:
            raise UsageError(f"y has {len(codes)} rows, but each member has {chances.shape[1]}")
        weights = checked_weights(sample_weight, len(codes))
        self.class_prior_ = class_prior(codes, weights, self.frame_.size)
        self._learn(HeldOut(chances / self.class_prior_, codes, weights), self.probability)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "powers_")

    def _ratios(self, X: Any) -> Array:
        return np.asarray(self._read(X)[0] / self.class_prior_)

    def _read(self, X: Any, *columns: Any) -> tuple[Array, list[Any]]:
        """The probabilities by member, row and class, and further columns in their rows' order."""
        if hasattr(X, "columns") or getattr(X, "ndim", 3) != 3 or not len(X):
            raise UsageError("give a list or a dict, with a table of probabilities for each member")
        names = list(X) if isinstance(X, Mapping) else list(range(len(X)))
        if set(names) != set(self._names):
            raise UsageError(f"the members must be {listed(self._names)}, not {listed(names)}")
        tables = [by_label(X[name], self.frame_, f"member {name!r}") for name in self._names]
        if len({table.values.shape for table in tables}) > 1 or tables[0].values.ndim != 2:
            raise UsageError("each member needs a table of rows by classes, all of the same rows")
        named = [
            NamedArray(np.asarray(unwrapped(values)), (Axis(), *(batch_axes or [Axis()])))
            for values, _, batch_axes in tables
        ]
        ordered, _ = in_same_rows([*named, *columns], "the members and y")
        chances = np.array([values.T for values in ordered[: len(tables)]], float)
        chances[np.isnan(chances).any(2)] = 0
        for name, rows in zip(self._names, chances, strict=True):
            try:  # which refuses what is no probability, such as a logit
                Mass.from_probabilities(
                    np.where(rows.any(1)[:, None], rows, 1 / rows.shape[1]), self.frame_
                )
            except ValueError as error:
                error.add_note(f"This came from the member {name!r}.")
                raise
        return chances, ordered[len(tables) :]
