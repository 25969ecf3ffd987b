"""Layers and losses for evidential neural networks. They need the ``torch`` extra."""

# Functions are marked for `torch.compile` when they are first read from the top of the package.
from belieflib import combine, each  # noqa: F401
from belieflib.core.extras import needs_extra

with needs_extra("torch"):
    from belieflib.torch.layers import LearnedDiscount, MassHead, PrototypeLayer
    from belieflib.torch.losses import evidential_loss, plausibility_loss

__all__ = [
    "LearnedDiscount",
    "MassHead",
    "PrototypeLayer",
    "evidential_loss",
    "plausibility_loss",
]
