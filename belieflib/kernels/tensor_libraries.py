"""The few things that the array API standard leaves to each library."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels.errors import BeliefError

ON_FIRST_USE: list[Callable[[Library], None]] = []
"""Functions that are called with each library when its first array arrives."""


class Library:
    """Any library that follows the standard. `xp` is its namespace."""

    def __init__(self, xp: Any) -> None:
        self.xp, self.name = xp, xp.__name__.removeprefix("array_api_compat.").split(".")[0]
        self.precision = cache(xp.finfo)
        self._is_float = cache(lambda dtype: xp.isdtype(dtype, "real floating"))

    def is_float(self, array: Any) -> bool:
        """Whether the array holds real floats."""
        return bool(self._is_float(array.dtype))

    def as_floats(self, array: Any, like: Any = None) -> Any:
        """The array, with flags or integers made floats: of the dtype of `like`, if it has any."""
        if self._is_float(array.dtype):
            return array
        if self.xp.isdtype(array.dtype, "complex floating"):
            raise BeliefError("a tensor must hold real numbers, not complex ones")
        if like is not None and self.is_float(like):
            return self.xp.astype(array, like.dtype)
        return self.xp.astype(array, self.xp.asarray(0.0).dtype)

    def constant(self, values: NDArray[Any], like: Any, dtype: Any = None) -> Any:
        """An array from the host, on the device of `like`."""
        return self.xp.asarray(values, dtype=dtype, device=like.device)

    def full(self, shape: tuple[int, ...], number: float, like: Any) -> Any:
        """One number throughout, with the dtype and device of `like`."""
        return self.xp.broadcast_to(self.constant(np.array(number), like, like.dtype), shape)

    def sum(self, array: Any, axis: Any, keepdims: bool) -> Any:
        """Add up along an axis."""
        return self.xp.sum(array, axis=axis, keepdims=keepdims)

    def bounds(self, array: Any) -> tuple[float, float] | None:
        """The least and the greatest entry, or None while a compiler traces them."""
        least, most = (self.known(end(self.detach(array))) for end in (self.xp.min, self.xp.max))
        return None if least is None or most is None else (least, most)

    def shape(self, array: Any) -> tuple[int, ...]:
        """The array's shape, as a tuple that can be hashed."""
        return tuple(array.shape)

    def detach(self, array: Any) -> Any:
        """The array with no gradient."""
        return array

    def is_traced(self, array: Any) -> bool:
        """Whether a compiler is tracing the array, which then has no values."""
        return False

    def known(self, number: Any) -> float | None:
        """The value of a lone number or flag, or None while a compiler traces it."""
        return float(number)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        """A copy on the host."""
        return _widened(np.from_dlpack(array, device="cpu", copy=True))

    def take(self, array: Any, index: NDArray[Any], axis: int = 0) -> Any:
        """The entries at some positions, none of them negative, along an axis."""
        return self.xp.take(array, self.constant(index, array), axis=axis)

    def group_sum(self, array: Any, index: NDArray[Any], size: int) -> Any:
        """Add row i of a 2-D array into row ``index[i]`` of `size` rows."""
        return self._by_group(self.xp.sum, 0.0, array, index, size)

    def group_max(self, array: Any, index: NDArray[Any], size: int) -> Any:
        """The greatest of the rows that share an index, and −∞ where there are none."""
        return self._by_group(self.xp.max, -np.inf, array, index, size)

    def _by_group(
        self, reduce: Any, fill: float, array: Any, index: NDArray[Any], size: int
    ) -> Any:
        """The standard cannot scatter, so gather the groups of each length and reduce those."""
        xp, width = self.xp, array.shape[1]
        lengths, rows = np.bincount(index, minlength=size), np.argsort(index, kind="stable")
        starts, parts = lengths.cumsum() - lengths, []
        for length in np.unique(lengths).tolist():
            places = starts[lengths == length, None] + np.arange(length)
            if length:
                groups = xp.reshape(self.take(array, rows[places].ravel()), (*places.shape, width))
                parts.append(reduce(groups, axis=1))
            else:
                parts.append(self.constant(np.full((len(places), width), fill), array, array.dtype))
        return self.take(xp.concat(parts), np.argsort(np.argsort(lengths, kind="stable")))


class _Torch(Library):
    """PyTorch's own methods also spare the overhead of the standard's wrappers."""

    def full(self, shape: tuple[int, ...], number: float, like: Any) -> Any:
        return like.new_full(shape, number)

    def sum(self, array: Any, axis: Any, keepdims: bool) -> Any:
        return array.sum(axis, keepdims)

    def bounds(self, array: Any) -> tuple[float, float] | None:
        if self.is_traced(array):
            return None
        array = array.detach()
        try:
            return array.amin().item(), array.amax().item()
        except RuntimeError:  # under torch.vmap
            return None

    def constant(self, values: NDArray[Any], like: Any, dtype: Any = None) -> Any:
        return self.xp.as_tensor(values, dtype=dtype, device=like.device)

    def shape(self, array: Any) -> tuple[int, ...]:
        if not _is_fake(array):
            return tuple(array.shape)
        return tuple(x if type(x) is int else _varying_side()(x.node) for x in array.shape)

    def detach(self, array: Any) -> Any:
        return array.detach()

    def is_traced(self, array: Any) -> bool:
        import torch

        return torch.compiler.is_compiling() or array.is_meta or _is_fake(array)

    def known(self, number: Any) -> float | None:
        if self.is_traced(number):
            return None
        try:
            return float(number.detach())
        except RuntimeError:  # under torch.vmap
            return None

    def to_numpy(self, array: Any) -> NDArray[Any]:
        array = array.detach().cpu()
        return np.array((array.double() if array.is_floating_point() else array).numpy())

    def take(self, array: Any, index: NDArray[Any], axis: int = 0) -> Any:
        return array.index_select(axis, self.constant(index, array))

    def group_sum(self, array: Any, index: NDArray[Any], size: int) -> Any:
        return array.new_zeros((size, array.shape[1])).index_add_(
            0, self.constant(index, array), array
        )

    def group_max(self, array: Any, index: NDArray[Any], size: int) -> Any:
        places = self.constant(index, array)[:, None].expand(array.shape)
        lowest = array.new_full((size, array.shape[1]), -np.inf)
        return lowest.scatter_reduce(0, places, array, "amax")


class _Jax(Library):
    def constant(self, values: NDArray[Any], like: Any, dtype: Any = None) -> Any:
        return self.xp.asarray(values, dtype=dtype)  # JAX moves it to where it is needed

    def detach(self, array: Any) -> Any:
        import jax

        return jax.lax.stop_gradient(array)

    def is_traced(self, array: Any) -> bool:
        import jax

        return isinstance(self.detach(array), jax.core.Tracer)

    def known(self, number: Any) -> float | None:
        try:
            return float(self.detach(number))
        except TypeError:  # the base of JAX's errors for a traced value
            return None

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return _widened(np.array(self.detach(array)))

    def group_sum(self, array: Any, index: NDArray[Any], size: int) -> Any:
        return self.xp.zeros((size, array.shape[1]), array.dtype).at[index].add(array)

    def group_max(self, array: Any, index: NDArray[Any], size: int) -> Any:
        return self.xp.full((size, array.shape[1]), -np.inf, array.dtype).at[index].max(array)


@cache
def _varying_side() -> Any:
    """The type of a side that `torch.compile` lets vary between calls. Its own has no hash."""
    import torch

    return type("VaryingSide", (torch.SymInt,), {"__hash__": lambda _: 0})


def _is_fake(array: Any) -> bool:
    return type(array).__name__ in ("FakeTensor", "FunctionalTensor")


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.dtype.kind in "biu" else array.astype(float)


_BY_TYPE: dict[type, Library] = {}
TYPES_IN_USE = _BY_TYPE.keys()
"""The types of array seen so far. While there are none, no mass can hold tensors."""


def library_of(array: Any) -> Library:
    """The library that an array belongs to."""
    if (library := _BY_TYPE.get(type(array))) is None:
        from array_api_compat import array_namespace

        library = _BY_TYPE[type(array)] = _library(array_namespace(array))
    return library


@cache
def _library(xp: Any) -> Library:
    kinds = {"array_api_compat.torch": _Torch, "jax.numpy": _Jax}
    library = kinds.get(xp.__name__, Library)(xp)
    for hook in ON_FIRST_USE:
        hook(library)
    return library
