"""An estimator whose named members are parameters too, as in `VotingClassifier`."""

from __future__ import annotations

from typing import Any, Self

from sklearn.base import BaseEstimator

from belieflib.core.errors import UsageError


class Composite(BaseEstimator):  # type: ignore[misc]
    """Its `estimators` are (name, estimator) pairs, and "drop" leaves one out."""

    estimators: list[tuple[str, Any]]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; if `deep`, also each member by name, and its own as ``name__key``."""
        params: dict[str, Any] = super().get_params(deep=deep)
        for name, member in self.estimators if deep and self._has_pairs() else ():
            own = member.get_params() if hasattr(member, "get_params") else {}
            params |= {name: member} | {f"{name}__{key}": value for key, value in own.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set any of the parameters that `get_params` lists."""
        self.estimators = params.pop("estimators", self.estimators)
        if self._has_pairs() and any(name in params for name, _ in self.estimators):
            self.estimators = [(name, params.pop(name, old)) for name, old in self.estimators]
        super().set_params(**params)
        return self

    def _has_pairs(self) -> bool:
        return isinstance(self.estimators, list | tuple) and all(
            isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str)
            for pair in self.estimators
        )

    def _kept(self) -> dict[str, Any]:
        return {name: member for name, member in self.estimators if member != "drop"}

    def _checked_names(self) -> list[str]:
        if not self._has_pairs():
            raise UsageError("estimators must be a list of (name, classifier) pairs")
        names = [name for name, _ in self.estimators]
        for name in names:
            if names.count(name) > 1 or "__" in name or name in self.get_params(deep=False):
                why = "must be unique, hold no '__', and be no parameter's"
                raise UsageError(f"a member's name {why}, unlike {name!r}")
        return names
