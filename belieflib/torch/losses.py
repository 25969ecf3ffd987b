"""Losses that compare a batch of masses with the true labels."""

from __future__ import annotations

import math
from typing import Any, Literal

import torch

from belieflib.core.errors import UsageError
from belieflib.core.mass import Mass
from belieflib.core.queries import each
from belieflib.transforms.contours import prnpl

Reduction = Literal["mean", "sum", "none"]


def evidential_loss(
    m: Mass, labels: Any, *, kl_weight: float = 1.0, reduction: Reduction = "mean"
) -> torch.Tensor:
    """Return the loss of Sensoy et al. (2018), for masses on singletons and the frame.

    It is the expected squared error under the Dirichlet distribution of `m`, plus `kl_weight`
    times the divergence from the uniform one that the evidence for wrong labels causes.

    Args:
        m: A batch of masses on PyTorch's tensors.
        labels: The true label of each batch element, as `each` takes them.
        kl_weight: Raise it from 0 over the first epochs, or the network may learn to say nothing.
        reduction: ``"mean"``, ``"sum"``, or ``"none"`` for a loss for each batch element.

    >>> m = Mass.from_dirichlet(torch.tensor([[9.0, 1.0]]), ["cat", "dog"])
    >>> evidential_loss(m, ["cat"]), evidential_loss(m, ["dog"])
    (tensor(0.0364), tensor(2.9447))
    """
    if not kl_weight >= 0:
        raise UsageError(f"kl_weight must be at least 0, not {kl_weight}")
    ignorance = _on_torch(m[...])
    # A mass with nothing on the frame has infinite evidence, so a rounding error is moved there.
    doubt = max(torch.finfo(ignorance.dtype).eps, 2.0**-40)
    alpha = _on_torch(m.discount(reliability=1 - doubt).to_dirichlet())
    truth = _on_torch(Mass.from_votes(labels, torch.ones_like(ignorance), m.frame).singletons())
    if truth.shape != alpha.shape:
        raise UsageError(f"give one label for each batch element, in the shape {m.shape}")
    if alpha.device.type != "mps":  # which has no float64
        alpha = alpha.double()  # the divergence is a small difference of large terms
    strength = alpha.sum(-1, keepdim=True)
    mean = alpha / strength
    error = ((truth - mean).square() + mean * (1 - mean) / (strength + 1)).sum(-1)
    divergence = _divergence_from_uniform(torch.where(truth > 0, 1, alpha))
    return _reduce((error + kl_weight * divergence).to(ignorance.dtype), reduction)


def plausibility_loss(
    m: Mass, labels: Any, *, normalize: bool = True, reduction: Reduction = "mean"
) -> torch.Tensor:
    """Return minus the logarithm of the true label's plausibility, for any focal sets.

    Args:
        m: A batch of masses on PyTorch's tensors.
        labels: The true label of each batch element, as `each` takes them.
        normalize: Divide by the sum of the labels' plausibilities, as `prnpl` does. Without it
            the vacuous mass has no loss, so something else must reward commitment.
        reduction: ``"mean"``, ``"sum"``, or ``"none"`` for a loss for each batch element.

    >>> m = Mass.simple("cat", torch.tensor([0.5]), ["cat", "dog"])
    >>> plausibility_loss(m, ["dog"]), plausibility_loss(m, ["dog"], normalize=False)
    (tensor(1.0986), tensor(0.6931))
    """
    plausibility = _on_torch(prnpl(m)[each(labels)] if normalize else m.pl(each(labels)))
    if plausibility.shape != m.shape:
        raise UsageError(f"give one label for each batch element, in the shape {m.shape}")
    # Adding a floor keeps the gradient of a plausibility of 0, which clamping would lose.
    floor = torch.finfo(plausibility.dtype).smallest_normal ** 0.5
    return _reduce(-(plausibility + floor).log(), reduction)


def _divergence_from_uniform(alpha: torch.Tensor) -> torch.Tensor:
    """The Kullback-Leibler divergence of Dirichlet(α) from Dirichlet(1, …, 1)."""
    strength = alpha.sum(-1)
    log_scale = strength.lgamma() - alpha.lgamma().sum(-1) - math.lgamma(alpha.shape[-1])
    return log_scale + ((alpha - 1) * (alpha.digamma() - strength.digamma()[..., None])).sum(-1)


def _on_torch(values: object) -> torch.Tensor:
    if not isinstance(values, torch.Tensor):
        raise UsageError("a loss needs a mass that was built from PyTorch's tensors")
    return values


def _reduce(losses: torch.Tensor, reduction: Reduction) -> torch.Tensor:
    if reduction not in ("mean", "sum", "none"):
        raise UsageError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}")
    return losses if reduction == "none" else losses.mean() if reduction == "mean" else losses.sum()
