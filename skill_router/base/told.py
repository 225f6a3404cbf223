"""Empty files as marks, which need no lock: what the user was told, and when we last swept."""

from __future__ import annotations

import os
import time

from skill_router.base import cache, files, places

_TELL_AGAIN_AFTER_S = 30 * 24 * 3600


def folder() -> str:
    """hooks/plugin.sh keeps its marks here too, since it may have no Python to call."""
    return os.path.join(places.state_dir(), "told")


def is_news(subject: str) -> bool:
    """True for the one caller who should tell the user. False if that cannot be remembered."""
    try:
        files.make_private_dir(folder())
        os.close(os.open(_mark(subject), os.O_CREAT | os.O_EXCL, 0o600))
        now = begin_sweep(f"{folder()}.pruned")
        for entry in os.scandir(folder()):
            if now - entry.stat().st_mtime > _TELL_AGAIN_AFTER_S:
                files.remove_quietly(entry.path)
    except OSError:
        return False
    return True


def forget(subject: str) -> None:
    """The trouble is over, so it is news if it comes back."""
    files.remove_quietly(_mark(subject))


def _mark(subject: str) -> str:
    return os.path.join(folder(), cache.digest(subject))


def begin_sweep(marker: str) -> float:
    """Return the earlier of now and the last sweep, and note this one in the file `marker`.

    Old files are judged from that time, so that a wrong clock does not sweep them all away.
    """
    now = time.time()
    try:
        if os.path.exists(marker):
            now = min(now, os.stat(marker).st_mtime)
        files.write_private(marker, b"")
    except OSError:
        pass  # a full disk is when sweeping matters most
    return now
