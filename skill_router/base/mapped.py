"""Files of ours that are large, and of which a prompt needs little or needs no copy."""

from __future__ import annotations

import os
import sys

from skill_router.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap

_SMALLEST_MAPPED = 64 << 10


def map_bytes(path: str, limit: int) -> bytes | mmap:
    """Return the file as `files.read_bytes` does, but mapped if it is large.

    A copy needs fresh pages, which cost the hook more than the reading. Writing to the map leaves
    the file as it is. Only for files that are replaced or overwritten, and never cut short.
    """
    try:
        # Windows would not let a mapped file be replaced.
        if sys.platform != "win32" and _SMALLEST_MAPPED <= os.stat(path).st_size <= limit:
            from mmap import ACCESS_COPY, mmap

            with open(path, "rb", buffering=0) as file:
                return mmap(file.fileno(), 0, access=ACCESS_COPY)
    except (OSError, ValueError):
        pass  # reading it says why
    return files.read_bytes(path, limit)
