"""ROC curves and their areas, with the variance of DeLong, DeLong and Clarke-Pearson (1988)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from belieflib.core.checks import proportion
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Flags, Index, Values, is_object

Floats = NDArray[np.float64]

_Z = 1.959963984540054  # the normal quantile of a two-sided 95% interval
_TAIL = 0.025


class Roc(NamedTuple):
    """The rates of "say yes if the probability reaches the threshold", from (0, 0) to (1, 1)."""

    false_alarm_rates: Floats
    detection_rates: Floats
    thresholds: Floats
    auc: float

    def detection_rate(self, false_alarm_rate: Any) -> float | Any:
        """Return the detection rate at one false-alarm rate, or at an array of them.

        Between two points the curve is linear, as if one of their thresholds were chosen at random.
        """
        wanted = np.asarray(proportion(false_alarm_rate, "false_alarm_rate"), float)
        x, y = self.false_alarm_rates, self.detection_rates
        left = np.searchsorted(x, wanted, side="right") - 1
        right = np.minimum(left + 1, len(x) - 1)
        run = np.where(right > left, x[right] - x[left], 1)
        height = y[left] + (y[right] - y[left]) * (wanted - x[left]) / run
        return height if height.ndim else float(height)


class AucDifference(NamedTuple):
    """One AUC minus another on the same rows, its 95% interval, and the two-sided p-value."""

    difference: float
    interval: tuple[float, float]
    p_value: float


def roc_of(probabilities: Values, complements: Values, is_positive: Flags) -> tuple[Roc, Floats]:
    """Return the ROC curve, and each row's influence on its area. Ties count half.

    `complements` is 1 − `probabilities`, computed without subtraction to keep its precision.
    """
    scores, slack = probabilities, 0.0
    if not is_object(probabilities):
        with np.errstate(divide="ignore"):
            scores, slack = np.log(probabilities) - np.log(complements), limits.TIE_TOLERANCE
    order = np.argsort(scores)[::-1]
    ranked, hits = scores[order], is_positive[order]
    drops = ranked[1:] < (ranked[:-1] - slack if slack else ranked[:-1])
    ends = np.append(np.flatnonzero(drops) + 1, len(ranked))
    detected = np.append(0, hits.cumsum()[ends - 1])
    alarms = np.append(0, ends) - detected
    positives, negatives = int(detected[-1]), int(alarms[-1])
    x, y = alarms / negatives, detected / positives

    # A row's placement is the share of the other class that it is rightly ordered against.
    of_positive, of_negative = 1 - (x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2
    auc = int(np.diff(alarms) @ (detected[1:] + detected[:-1])) / (2 * positives * negatives)
    tie = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
    influence = np.empty(len(order))
    influence[order] = np.where(
        hits, ((of_positive - auc) / positives)[tie], ((of_negative - auc) / negatives)[tie]
    )
    return Roc(
        x, y, np.append(np.inf, probabilities[order[ends - 1]].astype(float)), auc
    ), influence


def standard_error(influence: Floats, classes: Index) -> float:
    """Return the standard error of a statistic from each row's influence, or 0 if unknown.

    The number of rows in each class is taken as fixed.
    """
    counts = np.bincount(classes)
    if counts.min() < 2:
        return 0.0
    centred = influence - (np.bincount(classes, influence) / counts)[classes]
    error = math.sqrt((np.bincount(classes, centred * centred) * counts / (counts - 1)).sum())
    # Influences are at most 1 / count, so anything far smaller is their rounding.
    return error if error * len(classes) > 1e-9 else 0.0


def auc_interval(auc: float, error: float, classes: Index) -> tuple[float, float]:
    """A 95% interval. It is symmetric in log odds, so it stays inside [0, 1]."""
    if not error:
        unseen = _bound_unseen_pairs(classes)
        return auc * (1 - unseen), auc + (1 - auc) * unseen
    shrink = math.exp(-_Z * error / (auc * (1 - auc)))
    return auc * shrink / (auc * shrink + 1 - auc), auc / (auc + (1 - auc) * shrink)


def difference_test(difference: float, error: float, classes: Index) -> AucDifference:
    """The normal test of a paired difference."""
    if error:
        margin, p_value = _Z * error, math.erfc(abs(difference) / error / math.sqrt(2))
    else:
        # Every pair of rows shows the same difference, so this is a sign test.
        margin = (1 + abs(difference)) * _bound_unseen_pairs(classes)
        p_value = min(1.0, 2 * 0.5 ** int(np.bincount(classes).min())) if difference else 1.0
    interval = max(difference - margin, -1.0), min(difference + margin, 1.0)
    return AucDifference(difference, interval, p_value)


def _bound_unseen_pairs(classes: Index) -> float:
    """How common a kind of pair could be, and yet be missing from the sample."""
    return float(1 - _TAIL ** (1 / np.bincount(classes).min()))
