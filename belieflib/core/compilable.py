"""Marking the public functions that `torch.compile` must run, and not read.

PyTorch reads a function's bytecode, and would take our NumPy calls on bitmasks for work on
tensors. A mark is one attribute, so it imports nothing and costs an ordinary call nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, TypeVar

T = TypeVar("T")

MARKED: list[Callable[..., Any]] = []
"""The marked functions. A stand-in names its own by position, or PyTorch would read it again."""


def compilable(function: T) -> T:
    """Have `torch.compile` record what a function does to tensors. Other objects are left alone."""
    if type(function) is FunctionType and not hasattr(function, "_torchdynamo_inline"):
        _mark(function, _stand_in_for_function(len(MARKED)), function)
    return function


def compilable_class(cls: type[T]) -> type[T]:
    """Do the same for the constructor, public methods and operators of a class with slots."""
    for name, method in vars(cls).items():
        if name == "__init__":
            _mark(method, _stand_in_for_init(len(MARKED)), cls)
        elif name in _OPERATORS:
            _mark(method, _OPERATORS[name], method)
        elif not name.startswith("_"):
            compilable(getattr(method, "__func__", method))
    return cls


class _Attributes(dict[str, Any]):
    """Hides the mark from `functools.wraps`, or PyTorch would skip a user's wrapper."""

    def __iter__(self) -> Iterator[str]:
        return (name for name in super().__iter__() if name != "_torchdynamo_inline")

    def keys(self) -> Any:
        return list(self)


def _mark(function: Any, stand_in: Any, target: Any) -> None:
    MARKED.append(target)
    stand_in.original = target
    function.__dict__ = _Attributes(vars(function), _torchdynamo_inline=stand_in)


def _stand_in_for_function(position: int) -> Callable[..., Any]:
    def stand_in(*arguments: Any, **options: Any) -> Any:
        from belieflib.core.torch_graph import record_call

        return record_call(position, arguments, options)

    return stand_in


def _stand_in_for_init(position: int) -> Callable[..., None]:
    def stand_in(self: Any, *arguments: Any, **options: Any) -> None:
        from belieflib.core.torch_graph import record_call

        built = record_call(position, arguments, options)
        for name in type(built).__slots__:
            setattr(self, name, getattr(built, name))

    return stand_in


@compilable
def _operate(first: Any, name: str, second: Any) -> Any:
    return getattr(first, name)(second)


# PyTorch looks for the closure of an operator's stand-in on the operator, so these have none.
_OPERATORS = {
    "__getitem__": lambda first, second: _operate(first, "__getitem__", second),
    "__and__": lambda first, second: _operate(first, "__and__", second),
    "__or__": lambda first, second: _operate(first, "__or__", second),
}
