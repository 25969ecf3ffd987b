"""One set as a Python integer: bit i stands for label i."""

from collections.abc import Iterable
from functools import lru_cache

from bitarray import bitarray
from bitarray.util import ba2int, int2ba


def positions_of(mask: int) -> tuple[int, ...]:
    """The positions of the set bits, in ascending order."""
    if mask < 256:
        return _LOW_BYTE[mask]
    if mask < 65536:
        return _LOW_BYTE[mask & 255] + _HIGH_BYTE[mask >> 8]
    return _remembered_positions(mask) if mask < 2**64 else _positions(mask)


def reading_order(mask: int) -> tuple[int, bytes]:
    """The key that sorts sets by size, and then in the order of the labels."""
    octets = mask.to_bytes(-(-mask.bit_length() // 8), "little")
    return mask.bit_count(), octets.translate(_LOWEST_LABEL_FIRST)


def mask_from(positions: Iterable[int], n: int) -> int:
    """The mask, of at most `n` bits, with these bits set."""
    bits = bitarray(n, endian="little")
    bits[list(positions)] = 1
    return ba2int(bits)


def _positions(mask: int) -> tuple[int, ...]:
    return tuple(int2ba(mask, endian="little").search(1))


def _byte_table(first: int) -> list[tuple[int, ...]]:
    table: list[tuple[int, ...]] = [()]
    for position in range(first, first + 8):
        table += [(*lower, position) for lower in table]
    return table


_LOW_BYTE, _HIGH_BYTE = _byte_table(0), _byte_table(8)
# Each byte with its bits reversed and flipped, so that having the lowest label sorts first.
_LOWEST_LABEL_FIRST = bytes(255 - sum(128 >> bit for bit in bits) for bits in _LOW_BYTE)
_remembered_positions = lru_cache(maxsize=4096)(_positions)
