"""The time from which old files are judged, so that a wrong clock does not sweep them all away."""

from __future__ import annotations

import os
import time

from skill_router.base import files


def begin_sweep(marker: str) -> float:
    """Return the earlier of now and the last sweep, and note this one in the file `marker`."""
    now = time.time()
    try:
        if os.path.exists(marker):
            now = min(now, os.stat(marker).st_mtime)
        files.write_private(marker, b"")
    except OSError:
        pass  # a full disk is when sweeping matters most
    return now
