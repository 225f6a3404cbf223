"""Whether the host's settings forbid the agent to read a file."""

from __future__ import annotations

import os

from skill_router.base.globs import fits, matching_glob
from skill_router.core.skills.model import ClosedFiles


def rule_against(path: str, closed: tuple[ClosedFiles, ...]) -> str:
    """Return the rule that closes the file or what it links to, in any letter case; "" if none."""
    for spelt in {os.path.abspath(path).lower(), os.path.realpath(path).lower()}:
        for folder, glob, exceptions, rule in closed:
            if _covers(folder, glob, spelt) and not _is_excepted(spelt, exceptions):
                return rule
    return ""


def _covers(folder: str, glob: str, path: str) -> bool:
    start = os.path.join(folder.lower(), "")
    if not (path + os.sep).startswith(start):
        return False
    return not glob or bool(matching_glob([glob], path[len(start) :].replace(os.sep, "/")))


def _is_excepted(path: str, exceptions: tuple[tuple[str, str], ...]) -> bool:
    """Whether an exception fits the file itself. One that fits its folder opens nothing."""
    name = os.path.basename(path)
    return any(
        fits(glob.rpartition("/")[2], name) and _covers(folder, glob, path)
        for folder, glob in exceptions
    )
