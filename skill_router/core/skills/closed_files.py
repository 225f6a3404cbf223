"""Whether the host's settings forbid the agent to read a file."""

from __future__ import annotations

import os

from skill_router.base.globs import matching_glob
from skill_router.core.skills.model import ClosedFiles


def rule_against(path: str, closed: tuple[ClosedFiles, ...]) -> str:
    """Return the rule that closes the file or what it links to, in any letter case; "" if none."""
    for spelt in {os.path.abspath(path).lower(), os.path.realpath(path).lower()}:
        for folder, globs, rule in closed:
            start = os.path.join(folder.lower(), "")
            if not (spelt + os.sep).startswith(start):
                continue
            inner = spelt[len(start) :].replace(os.sep, "/")
            # A glob that fits a folder closes all that is in it.
            if globs == ("",) or matching_glob((globs[0] + "/", *globs), inner):
                return rule
    return ""
