"""The forms in which several masses may be given."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from belieflib.core.errors import UsageError
from belieflib.core.mass import Mass, check_masses

Sources = Mass | Iterable[Mass] | Mapping[Any, Mass]


class Frameless:
    """Evidence that has no finite frame, and applies rules to sources of its own kind."""

    __slots__ = ()

    @classmethod
    def _fuse(cls, rule: Any, sources: Sequence[Any], options: dict[str, Any]) -> Any:
        raise NotImplementedError


def fuse_frameless(rule: Any, sources: Sequence[Any], options: dict[str, Any]) -> Any:
    """Apply a rule to sources of which the first is `Frameless`."""
    kind = type(sources[0])
    for source in sources:
        if not isinstance(source, kind):
            raise UsageError(
                f"{kind.__name__} cannot be combined with {type(source).__name__}; "
                "make all the sources of one kind, as .to_mass does"
            )
    return kind._fuse(rule, sources, options)


def listed_sources(sources: Any, axis: int | None = None, frameless: bool = False) -> list[Mass]:
    """The sources as a list, from masses, a mapping to masses, or one batch and its axis.

    With `frameless`, sources of that kind are let through, for a rule to check.
    """
    if isinstance(sources, Mass):
        if axis is None:
            raise UsageError("give a list of masses, or a batch and the axis of its sources")
        masses = sources.unstack(axis)
    elif axis is not None:
        raise UsageError("axis goes with one batch, not with a list; Mass.stack makes a batch")
    elif not isinstance(sources, Iterable):
        raise UsageError(f"expected masses, not {type(sources).__name__}")
    else:
        masses = list(sources.values() if isinstance(sources, Mapping) else sources)
    if not (frameless and masses and isinstance(masses[0], Frameless)):
        check_masses(masses)
    return masses
