"""Layers and losses for evidential neural networks. They need the ``torch`` extra."""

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
