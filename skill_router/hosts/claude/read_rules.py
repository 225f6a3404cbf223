"""The files that Claude Code's `Read` deny rules keep from the agent."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.core.skills.model import ClosedFiles


def closed_by(rule: str, project: str, settings_base: str) -> list[ClosedFiles]:
    """Return what one deny rule closes. `/path` in it starts at `settings_base`."""
    reason = f"permissions.deny holds {rule}"
    if rule in ("Read", "Read(*)"):
        # The tool is gone, but the host still loads skills.
        return [("", ("*", "!skill.md"), reason)]
    if not (rule.startswith("Read(") and rule.endswith(")")) or "\0" in rule:
        return []
    pattern = rule[len("Read(") : -1].strip()
    bases = {project, places.project_root(project)}
    if pattern.startswith("//"):
        bases = {os.sep}
        if os.name == "nt" and pattern[3:4] == "/":  # //c/Users is C:\Users
            bases = {pattern[2] + ":\\"}
            pattern = pattern[3:]
    elif pattern.startswith("~/"):
        bases = {places.home()}
        pattern = pattern[1:]
    elif pattern.startswith("/"):
        bases.add(settings_base)
    elif _matches_at_any_depth(pattern):
        pattern = "**/" + pattern.removeprefix("./")
    start, glob = _split_at_wildcard(pattern)
    written = {os.path.normpath(os.path.join(base, start)) for base in bases}
    folders = written | {os.path.realpath(folder) for folder in written}
    return [(folder, (glob.lower(),), reason) for folder in sorted(folders)]


def _matches_at_any_depth(pattern: str) -> bool:
    """Whether it is one name, as `.env` and `./.env` are, or one folder, as `secrets/**` is."""
    name = pattern.removesuffix("/**").rstrip("/")
    if pattern == f"./{name[2:]}":
        name = name[2:]
    return name not in ("", ".", "..") and "/" not in name


def _split_at_wildcard(pattern: str) -> tuple[str, str]:
    """Return the plain path that a pattern starts with, which may be a link, and the glob after."""
    names = pattern.strip("/").split("/")
    for position, name in enumerate(names):
        if any(character in name for character in "*?[\\"):
            return "/".join(names[:position]), "/" + "/".join(names[position:])
    return "/".join(names), ""
