"""Numbers filed under labels, in bytes that can be searched without being unpacked.

Each entry is 64 bits, the checksum of a label and then the number, and the entries are sorted.
"""

from __future__ import annotations

from _bisect import bisect_left
from zlib import crc32

_NUMBER_MASK = (1 << 32) - 1


def lookup_key(label: str) -> int:
    """Add a number to it to make an entry."""
    return crc32(label.encode("utf-8", "surrogatepass")) << 32


def labels_among(entries: memoryview, labels: list[str], prefix: str = "") -> list[str]:
    """Return those under which a number is filed, after `prefix`, and rarely another."""
    found, count = [], len(entries)
    for label in labels if count else ():
        key = lookup_key(prefix + label)
        position = bisect_left(entries, key)
        if position < count and entries[position] - key <= _NUMBER_MASK:
            found.append(label)
    return found


def numbers_under(entries: memoryview, key: int) -> list[int]:
    """Checksums collide, so this may include a number that was filed under another label."""
    numbers = []
    position = bisect_left(entries, key)
    while position < len(entries) and entries[position] - key <= _NUMBER_MASK:
        numbers.append(entries[position] & _NUMBER_MASK)
        position += 1
    return numbers
