"""Put a staged file or folder in place, in one step wherever the system can."""

from __future__ import annotations

import ctypes
import errno
import os
import sys
from pathlib import Path

from skill_router.base import files


def put(staged: str | None, live: str) -> None:
    if staged is None:
        Path(live).unlink(missing_ok=True)
        return
    try:
        files.rename(staged, live)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        files.write_user_file(live, Path(staged).read_bytes())


def swap(staged: str, live: str) -> None:
    """Exchange two folders, either of which may be absent."""
    if not os.path.lexists(live):
        files.rename(staged, live)
    elif not os.path.lexists(staged):
        files.rename(live, staged)
    elif not _exchange(staged, live):
        files.rename(live, f"{staged}.old")
        files.rename(staged, live)
        files.rename(f"{staged}.old", staged)


def _exchange(one: str, other: str) -> bool:
    """Swap in one step, so that the skill is never missing. False where the system cannot."""
    if sys.platform == "win32":
        return False
    libc, exchange, current_folder = ctypes.CDLL(None), 2, -100
    first, second = os.fsencode(one), os.fsencode(other)
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(current_folder, first, current_folder, second, exchange)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(first, second, exchange)
