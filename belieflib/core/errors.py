"""Every error that belieflib raises. All but `MissingExtraError` are kinds of `ValueError`."""

from belieflib.kernels.errors import Advice, BeliefError, DomainError, SizeLimitError
from belieflib.kernels.tensor import NeedsNumPyError

__all__ = [
    "Advice",
    "BeliefError",
    "DomainError",
    "FileFormatError",
    "FrameError",
    "MassError",
    "MissingExtraError",
    "ModelError",
    "NeedsNumPyError",
    "RegistryError",
    "SimulationError",
    "SizeLimitError",
    "TotalConflictError",
    "UsageError",
]


class FrameError(BeliefError):
    """A label is unknown or unusable, or two frames differ."""


class MassError(BeliefError):
    """The numbers given are not a mass function, a probability or a proportion."""


class ModelError(BeliefError):
    """A fault tree is malformed, or a propagated function fails or gives NaN."""


class RegistryError(BeliefError):
    """The name of a rule or transform is unknown, or already taken."""


class FileFormatError(BeliefError):
    """A file is faulty or ambiguous."""


class SimulationError(BeliefError):
    """Too few trials survived the conflict to give an estimate."""


class UsageError(BeliefError, TypeError):
    """An argument is of the wrong kind, or does not go with the others."""


class MissingExtraError(ImportError):
    """An optional package is not installed."""


class TotalConflictError(BeliefError):
    """The evidence leaves no hypothesis possible.

    Attributes:
        sources: The positions, from 0, of some sources that already clash among themselves.
        index: Where in the batch this first happens; ``()`` for a single mass.
    """

    def __init__(
        self,
        message: str | tuple[str | Advice, ...],
        sources: tuple[int, ...] = (),
        index: tuple[int, ...] = (),
    ) -> None:
        super().__init__(*(message if isinstance(message, tuple) else [message]))
        self.sources, self.index = sources, index
