"""Many sets as an array of 64-bit integers, in which bit i stands for label i."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Flags

Bitmasks: TypeAlias = NDArray[np.uint64]
"""A column for each set, and a row for every 64 labels: a short first axis is quick to reduce."""


def bitmasks_from(masks: Sequence[int], n: int) -> Bitmasks:
    """Pack masks of `n` bits."""
    if n <= 64:
        return np.array([masks], dtype=np.uint64)
    width = -(-n // 64)
    limits.check_size(width * len(masks), limits.MAX_NUMBERS, "bitmasks of 64 labels")
    data = b"".join([mask.to_bytes(8 * width, "little") for mask in masks])
    return np.frombuffer(data, "<u8").reshape(-1, width).T.copy()


def bitmasks_from_flags(flags: Flags) -> Bitmasks:
    """Pack the rows of a (sets, labels) array of booleans."""
    count, n = flags.shape
    if n <= 16 and count >= limits.LARGE_BATCH:  # packbits is slow along a short axis
        masks = np.zeros(count, np.uint16)
        for label, column in enumerate(flags.T):
            masks += column * np.uint16(1 << label)
        return masks.astype(np.uint64)[None]
    octets = np.zeros((count, 8 * -(-n // 64)), np.uint8)
    octets[:, : -(-n // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return np.ascontiguousarray(octets.view("<u8").T)


def masks_from(bitmasks: Bitmasks) -> list[int]:
    """Unpack to Python integers."""
    if len(bitmasks) == 1:
        return bitmasks[0].tolist()  # type: ignore[no-any-return]
    return [int.from_bytes(row, "little") for row in np.ascontiguousarray(bitmasks.T, "<u8")]


def flags_from(bitmasks: Bitmasks, n: int) -> NDArray[np.uint8]:
    """Unpack to a (sets, labels) array of 0 and 1."""
    return np.unpackbits(_octets(bitmasks), axis=1, count=n, bitorder="little")


def _octets(bitmasks: Bitmasks) -> NDArray[np.uint8]:
    return np.ascontiguousarray(bitmasks.T, "<u8").view(np.uint8)
