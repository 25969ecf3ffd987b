"""The questions that a network answers by simulation, under either conditioning."""

from __future__ import annotations

from functools import partial
from typing import Unpack

import numpy as np

from belieflib.core.frame import Frame
from belieflib.kernels.storage import Packed
from belieflib.networks.answers import Conditioning, Question, needs_envelope, with_indicators
from belieflib.networks.frames import Scope
from belieflib.networks.planning import Plan
from belieflib.networks.trials import NetworkTrials
from belieflib.networks.weighted_trials import WeightedTrials
from belieflib.simulation.bounds import BoundsEstimate, mark_doubt
from belieflib.simulation.estimate import Estimate
from belieflib.simulation.runner import Options, simulated
from belieflib.simulation.weights import Tally


def estimate_marginal(
    question: Question,
    targets: Scope,
    frame: Frame,
    conditioning: Conditioning,
    /,
    **options: Unpack[Options],
) -> Estimate:
    """Estimate the conditioned mass on the targets."""
    if needs_envelope(question, targets, conditioning):
        extended, holds = with_indicators(question, targets)
        plan = extended.plan((holds, *targets))
        weigh = partial(_MarkedWeightedTrials, plan, frame.size)
        estimate = simulated(_MarkedTrials(plan), frame, weigh, BoundsEstimate, **options)
    else:
        estimate = _simulate(question.plan(targets), frame, **options)
    if question.findings:
        # The seed comes from the result, so it is as repeatable as that and takes nothing from rng.
        seed = abs(hash(estimate._log_survival))
        model = question._replace(findings=())
        estimate._simulate_model = partial(_simulate_survival, model, seed)
    return estimate


def _simulate(plan: Plan, frame: Frame, /, **options: Unpack[Options]) -> Estimate:
    return simulated(NetworkTrials(plan), frame, partial(WeightedTrials, plan), **options)


def _simulate_survival(model: Question, seed: int) -> float:
    """Estimate the logarithm of 1 − K. Nothing of a Bayesian network, however weakened, is run."""
    plan = model.plan(())
    return _simulate(plan, Frame(["any"]), rng=seed)._log_survival if plan.factors else 0.0


class _MarkedTrials(NetworkTrials):
    def counts(self, trials: int, rng: np.random.Generator) -> Packed:
        return mark_doubt(super().counts(trials, rng))


class _MarkedWeightedTrials(WeightedTrials):
    def tally(self, trials: int, rng: np.random.Generator) -> Tally:
        sums, log_unit = super().tally(trials, rng)
        return Tally(mark_doubt(sums), log_unit)
