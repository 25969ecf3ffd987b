"""Choosing several transforms, and keeping a result for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias, TypeVar

from belieflib.transforms.registry import Transform, TransformLike, as_transform, list_transforms

Transforms: TypeAlias = Iterable[TransformLike] | Mapping[str, TransformLike] | TransformLike | None
T = TypeVar("T")


class ByName(Mapping[str, T]):
    """Results by name, without regard to case."""

    def __init__(self, results: dict[str, T]) -> None:
        self._results = results

    def __getitem__(self, name: str) -> T:
        same = (key for key in self._results if key.casefold() == str(name).casefold())
        return self._results[name if name in self._results else next(same, name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)


def named(transforms: Transforms) -> dict[str, Transform]:
    """Return the given transforms, or all registered ones, each under a unique name."""
    if isinstance(transforms, Mapping):
        return {name: as_transform(transform) for name, transform in transforms.items()}
    if isinstance(transforms, str) or callable(transforms):
        transforms = [transforms]
    entries: dict[str, Transform] = {}
    for entry in map(as_transform, list_transforms() if transforms is None else transforms):
        name = entry.name if entry.name not in entries else f"{entry.name} ({len(entries) + 1})"
        entries[name] = entry
    return entries
