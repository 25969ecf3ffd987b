"""The generalised Bayesian theorem (Smets 1993): belief in causes, from one observation.

Each function takes `likelihoods`, the plausibility of the observation under each cause, as a
mapping, a table or an array whose last axis follows the frame. If they are all 0 the conflict is
total, and ``on_total_conflict="vacuous"`` gives total ignorance in place of an error.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from belieflib.core.checks import first_index, proportion
from belieflib.core.errors import TotalConflictError
from belieflib.core.frame import Frame, FrameLike, as_frame
from belieflib.core.labels import by_label
from belieflib.core.mass import Mass, make_mass
from belieflib.core.normalizing import OnTotalConflict, vacuous_where_zero
from belieflib.core.probabilities import Probabilities, labelled
from belieflib.core.text import at_index
from belieflib.core.types import LabelArray
from belieflib.core.views import as_array
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Values, is_object, nonzero, zeros
from belieflib.kernels.ops import product
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.lists import Sets, singletons
from belieflib.kernels.storage import Packed, compact, pack_alike, pack_batch


def generalized_bayes(
    likelihoods: Any,
    frame: FrameLike,
    *,
    normalize: bool = True,
    on_total_conflict: OnTotalConflict = "raise",
) -> Mass:
    """Compute the mass on the causes: m(A) ∝ Π over A of L, times Π over the rest of (1 − L).

    Args:
        likelihoods: L, the plausibility of the observation under each cause. It is a mapping, a
            table, or an array whose last axis follows the frame and whose other axes make a batch.
        frame: The n possible causes.
        normalize: If false, the mass on ∅ stays there.
        on_total_conflict: If every likelihood is 0, raise an error or give total ignorance.

    Returns:
        A mass on `frame`, with up to 2^n focal sets.

    >>> generalized_bayes({"flu": 1.0, "cold": 0.25}, ["flu", "cold"])
    Mass({'flu': 0.75, ...: 0.25}, ['flu', 'cold'])
    """
    frame = as_frame(frame)
    n, whole = frame.size, frame.full_mask
    _, values, shape = _read_likelihoods(likelihoods, frame, normalize, on_total_conflict)
    doubtful = (nonzero(values).any(1) & nonzero(1 - values).any(1)).sum()
    limits.check_size(max(values.shape[1], 1) << int(doubtful), 2**limits.DENSE_LABELS, "masses")
    pieces = [
        compact(Packed(Sets.of([whole, whole ^ 1 << i], n), np.stack([row, 1 - row]), shape))
        for i, row in enumerate(values[i] for i in range(n))
    ]
    return make_mass(product(pieces, n, normalize=normalize), frame)


def generalized_bayes_pl(
    likelihoods: Any, frame: FrameLike, *, on_total_conflict: OnTotalConflict = "raise"
) -> LabelArray:
    """Compute each cause's plausibility under `generalized_bayes`, in time proportional to n.

    The arguments are those of `generalized_bayes`. The result's last axis follows the frame.

    >>> generalized_bayes_pl({"flu": 1.0, "cold": 0.25}, ["flu", "cold"])
    array([1.  , 0.25])
    """

    def formula(likelihood: Values) -> Values:
        # 1 − Π(1 − L), as a sum that keeps its digits when every L is small.
        survives = likelihood
        with np.errstate(under="ignore"):
            while half := len(survives) // 2:
                first, second = survives[:half], survives[half : 2 * half]
                either = second + first * (1 - second)
                odd_one = survives[2 * half :]
                survives = np.concatenate([either, odd_one]) if len(odd_one) else either
        return likelihood / survives

    given = _read_likelihoods(likelihoods, as_frame(frame), True, on_total_conflict)
    plausibilities: LabelArray = as_array(_closed_form(formula, given, 1))
    return plausibilities


def generalized_bayes_betp(
    likelihoods: Any, frame: FrameLike, *, on_total_conflict: OnTotalConflict = "raise"
) -> Probabilities:
    """Compute the pignistic probabilities of `generalized_bayes`, in time proportional to n².

    The arguments are those of `generalized_bayes`, and the mass itself is never built.

    >>> generalized_bayes_betp({"flu": 1.0, "cold": 0.25}, ["flu", "cold"])["flu"]
    0.875
    """

    def formula(likelihood: Values) -> Values:
        # A cause that stays possible gets 1 / (1 + the number of others that do).
        n, width = likelihood.shape
        counts = np.arange(1, n + 1).astype(object if is_object(likelihood) else float)
        share_by_count = [(zeros((n, width), likelihood) + 1) / counts[:, None]]
        expected_share = zeros((n, width), likelihood)
        chance_of_count = zeros((n + 1, width), likelihood)
        chance_of_count[0] += 1
        with np.errstate(under="ignore"):
            for i in range(n - 1, 0, -1):
                later = share_by_count[-1]
                share_by_count.append(later[:-1] * (1 - likelihood[i]) + later[1:] * likelihood[i])
            for i in range(n):
                so_far = chance_of_count[: i + 1]
                expected_share[i] = (so_far * share_by_count.pop()).sum(0)
                joined = so_far * likelihood[i]
                chance_of_count[: i + 1] = so_far * (1 - likelihood[i])
                chance_of_count[1 : i + 2] += joined
        weights = likelihood * expected_share
        return weights / weights.sum(0)

    frame = as_frame(frame)
    limits.check_size(frame.size**2, limits.MAX_NUMBERS // 2, "numbers")
    given = _read_likelihoods(likelihoods, frame, True, on_total_conflict)
    return labelled(_closed_form(formula, given, frame.size), frame)


def _closed_form(formula: Callable[[Values], Values], given: Packed, height: int) -> Packed:
    return evaluate(lambda m: m._replace(values=formula(m.values)), [given], given.sets.n, height)


def _read_likelihoods(
    likelihoods: Any, frame: Frame, must_survive: bool, on_total_conflict: OnTotalConflict
) -> Packed:
    # Every cause must be given, since a missing likelihood does not mean 0.
    rows = by_label(likelihoods, frame, "likelihoods", complete=True).values
    rows = vacuous_where_zero(proportion(rows, "a likelihood"), on_total_conflict)
    (given,) = pack_alike([pack_batch(singletons(frame.size), rows)], frame.size)
    if must_survive and (lost := ~nonzero(rows).any(0)).any():
        index = first_index(np.asarray(lost))
        raise TotalConflictError(
            f"no cause allows the observation{at_index(index)}; "
            "pass on_total_conflict='vacuous' to take that for ignorance",
            (),
            index,
        )
    return given
