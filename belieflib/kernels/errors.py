"""The errors that arithmetic can raise, and the root of all others."""

from __future__ import annotations

from typing import NamedTuple, Self


class Advice(NamedTuple):
    """The part of a message that names an argument, as it is typed in Python and in a shell."""

    python: str
    shell: str

    def __str__(self) -> str:
        return self.python


class BeliefError(ValueError):
    """The base of every error that belieflib raises.

    Attributes:
        parts: The pieces of the message. Those that name an argument are kept apart from the
            plain text, so that the command line can name its own option instead.
    """

    def __init__(self, *parts: str | Advice) -> None:
        super().__init__("".join(map(str, parts)))
        self.parts = parts

    def for_shell(self) -> str:
        """Return the message with command-line options in place of Python's arguments."""
        return "".join(part.shell if isinstance(part, Advice) else str(part) for part in self.parts)

    def within(self, place: str) -> Self:
        """Return a copy, with the same fields, whose message starts by naming this place."""
        located = type(self).__new__(type(self))  # A subclass may have other arguments.
        vars(located).update(vars(self))
        BeliefError.__init__(located, f"{place}: ", *self.parts)
        return located


class DomainError(BeliefError):
    """The operation is not defined for this mass.

    Attributes:
        reason: Why not, without the operation's name.
        operation: The name of the rule or transform that declared the restriction, or None.
    """

    def __init__(self, reason: str = "", operation: str | None = None) -> None:
        super().__init__(f"{operation} is not applicable: {reason}" if operation else reason)
        self.reason, self.operation = reason, operation


class SizeLimitError(BeliefError):
    """The work would pass a documented size limit. `reason` says which, without the remedy."""

    reason = "the work would pass a size limit"
