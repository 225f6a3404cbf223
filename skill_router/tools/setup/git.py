"""What git thinks of a file that setup writes."""

from __future__ import annotations

import os
import subprocess

from skill_router.base import places
from skill_router.base.program import locate

_TIMEOUT_S = 20
_IS_TRACKED = ("--literal-pathspecs", "ls-files", "--error-unmatch")


def is_tracked(path: str) -> bool:
    """True as well if the file is in a repository and git cannot be asked."""
    real = os.path.realpath(path)
    status = _status(real, *_IS_TRACKED)
    if status in (0, 1):
        return status == 0
    marker = os.path.join(places.project_root(os.path.dirname(real)), ".git")
    return os.path.isfile(marker) or os.path.exists(os.path.join(marker, "index"))


def is_behind_a_tracked_link(path: str, project: str) -> bool:
    """Return whether the path, or a folder of the project above it, is a link that git tracks."""
    while len(path) > len(project):
        if os.path.islink(path) and _status(path, *_IS_TRACKED) == 0:
            return True
        path = os.path.dirname(path)
    return False


def could_be_committed(path: str) -> bool:
    """Return whether the file is in a repository that does not ignore it."""
    return _status(path, "check-ignore", "--quiet") == 1


def _status(path: str, *command: str) -> int | None:
    folder, name = os.path.split(path)
    try:
        # A repository's own settings can name a program to run as its monitor.
        words = [locate("git", folder), "-c", "core.fsmonitor=false", *command, "--", name]
        done = subprocess.run(
            words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_S
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.returncode
