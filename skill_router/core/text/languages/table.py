"""A sorted text file that is searched where it lies, so that opening it costs nothing."""

from __future__ import annotations

import mmap


class SortedTable:
    """After an opening comment, each line is a key and its cells, parted by spaces."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._lines: mmap.mmap | None = None

    def cells(self, key: str) -> list[str]:
        """The cells on the key's line, or none."""
        if self._lines is None:
            with open(self._path, "rb") as file:
                self._lines = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        lines, wanted = self._lines, key.encode() + b" "
        low, high = 0, len(lines)
        while high - low > 2048:
            middle = lines.find(b"\n", (low + high) // 2)
            if lines[middle + 1 : middle + 1 + len(wanted)] <= wanted:
                low = middle
            else:
                high = middle
        # The comment comes first, so every key follows a line feed.
        # A copy is searched several times faster than the map is.
        start = low + lines[low : high + len(wanted)].find(b"\n" + wanted)
        if start < low:
            return []
        return lines[start : lines.find(b"\n", start + 1)].decode().split()[1:]
