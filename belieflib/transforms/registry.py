"""The registry of probability transforms, and of scores on their results."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, cast, overload

from belieflib.core.errors import RegistryError, UsageError
from belieflib.core.mass import Mass, check_masses, storage_of
from belieflib.core.probabilities import Probabilities
from belieflib.core.registry import (
    Domain,
    Entry,
    Law,
    Registry,
    check_domain,
    declared,
    is_entry,
    refuse_tensors,
)
from belieflib.kernels.storage import has_conflict

TransformLike: TypeAlias = str | Callable[..., Any]
EntryKind: TypeAlias = Literal["transform", "score"]
F = TypeVar("F", bound=Callable[..., Any])


class Transform(Entry, Protocol):
    """A registered transform or score, which can be called like the function it wraps."""

    kind: EntryKind


TRANSFORMS: Registry[Transform] = Registry("transform", lambda name: register_transform(name))


@overload
def register_transform(function: F, /) -> F: ...
@overload
def register_transform(
    name: str | None = None,
    *,
    laws: Iterable[Law] = (),
    reference: str | None = None,
    domain: Domain | None = None,
    kind: EntryKind = "transform",
    differentiable: bool | None = None,
) -> Callable[[F], F]: ...
def register_transform(
    name: Any = None,
    *,
    laws: Iterable[Law] = (),
    reference: str | None = None,
    domain: Domain | None = None,
    kind: EntryKind = "transform",
    differentiable: bool | None = None,
) -> Any:
    """Register a transform. Use it as a decorator, bare or with the arguments of `register_rule`.

    The function gets a mass with nothing on ∅. It returns `Probabilities`, or an array or a
    mapping that makes them. With ``kind="score"`` it takes probabilities and returns a number.

    For example::

        from belieflib import Law, register_transform, share

        @register_transform("PrPl2", laws={Law.WITHIN_BEL_PL})
        def squared_plausibility(m):
            return share(m, m.contour() ** 2)
    """
    _check_kind(kind)

    def register(function: Callable[..., Any], name: str | None = name) -> Transform:
        return TRANSFORMS.add(
            _as_entry(function, name, laws, reference, domain, kind, differentiable)
        )

    return register(name, None) if callable(name) else register


def get_transform(transform: TransformLike) -> Transform:
    """Return the transform or score of this name.

    The result is callable, and has the attributes `laws`, `reference`, `domain`, `options` and
    `differentiable`.

    Any function of a mass may stand for a name.

    >>> get_transform("dsmp").options
    ('epsilon',)
    """
    if not callable(transform):
        return TRANSFORMS.get(transform)
    if is_entry(transform):
        if not hasattr(transform, "kind"):
            raise UsageError(f"{transform.__name__} is a rule, not a transform")
        return cast(Transform, transform)
    return _as_entry(transform, None, (), None, None, "transform", None)


def as_transform(transform: TransformLike) -> Transform:
    """Look up a transform as `get_transform` does, but refuse a score."""
    entry = get_transform(transform)
    if entry.kind != "transform":
        raise RegistryError(
            f"{entry.name} scores probabilities and is not a transform; "
            f"use one of {', '.join(list_transforms())}"
        )
    return entry


def list_transforms(kind: EntryKind = "transform") -> list[str]:
    """The names of the registered transforms, or with ``kind="score"`` of the scores.

    >>> list_transforms(kind="score")
    ['PIC']
    """
    _check_kind(kind)
    return [entry.name for entry in TRANSFORMS.entries() if entry.kind == kind]


def _check_kind(kind: str) -> None:
    if kind not in ("transform", "score"):
        raise UsageError(f"kind must be 'transform' or 'score', not {kind!r}")


def _as_entry(
    function: Callable[..., Any],
    name: str | None,
    laws: Iterable[Law],
    reference: str | None,
    domain: Domain | None,
    kind: EntryKind,
    differentiable: bool | None,
) -> Transform:
    def transform(mass: Mass, *arguments: Any, **options: Any) -> Probabilities:
        if type(mass) is not Mass:
            check_masses([mass])
        if differentiable is False:
            refuse_tensors(entry, (mass, *arguments, *options.values()))
        if domain is not None:
            check_domain(entry, mass)
        if has_conflict(storage_of(mass)):
            mass = mass.normalize()
        result = function(mass, *arguments, **options) if arguments or options else function(mass)
        if type(result) is Probabilities and result._frame is mass._frame:
            return result
        return Probabilities(result, mass._frame)

    def score(probabilities: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(probabilities, Mass):
            raise UsageError(f"{entry.name} takes probabilities, such as betp(m), not a mass")
        if differentiable is False:
            refuse_tensors(entry, (probabilities, *arguments, *options.values()))
        return function(probabilities, *arguments, **options)

    wrapper = transform if kind == "transform" else score
    entry: Transform = declared(wrapper, function, name, laws, reference, domain, differentiable)
    entry.kind = kind
    return entry
