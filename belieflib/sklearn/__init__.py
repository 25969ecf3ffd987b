"""Evidential classifiers for scikit-learn. They need the ``sklearn`` extra."""

from belieflib.core.extras import needs_extra

with needs_extra("sklearn"):
    from belieflib.sklearn.fusion import EvidentialFusionClassifier
    from belieflib.sklearn.knn import EvidentialKNN
    from belieflib.sklearn.saved import ProbabilityFusion
    from belieflib.sklearn.sets import u65_score, u80_score

__all__ = [
    "EvidentialFusionClassifier",
    "EvidentialKNN",
    "ProbabilityFusion",
    "u65_score",
    "u80_score",
]
