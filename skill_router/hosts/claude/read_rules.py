"""The files that Claude Code's `Read` deny rules keep from the agent.

The forms are those of https://code.claude.com/docs/en/permissions. Where that page leaves a doubt,
the reading that closes more is taken.
"""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.core.skills.model import ClosedFiles


def closed_by(rules: list[str], project: str, settings_base: str) -> list[ClosedFiles]:
    """Return what the deny rules of one settings file close. `/path` starts at `settings_base`."""
    here = {project, places.project_root(project)}
    of_settings = here if settings_base == project else {settings_base}
    closed: list[ClosedFiles] = []
    exceptions: tuple[tuple[str, str], ...] = ()
    for rule in reversed(rules):  # `Read(!path)` makes an exception to the rules before it
        reason = f"permissions.deny holds {rule}"
        if rule in ("Read", "Read(*)"):
            # The tool is gone, but the host still loads skills.
            closed.append(("", "*", (("", "skill.md"),), reason))
            continue
        if not (rule.startswith("Read(") and rule.endswith(")")) or "\0" in rule:
            continue
        pattern = rule[len("Read(") : -1].strip()
        if pattern.startswith("!"):
            glob = "/" + _from_current_folder(pattern[1:]).lower()
            exceptions += tuple((folder, glob) for folder in _with_real_paths(here))
            continue
        spared = () if pattern.startswith(("/", "~/")) else exceptions
        folders, glob = _place_of(pattern, here, of_settings)
        for folder in folders:
            closed.append((folder, glob, spared, reason))
            if glob:  # a folder that fits is closed whole, with no exception
                closed.append((folder, glob + "/", (), reason))
    return closed


def _place_of(pattern: str, here: set[str], of_settings: set[str]) -> tuple[list[str], str]:
    """Return the paths that a pattern starts with, and the glob below them."""
    is_absolute = pattern.startswith("//")
    if is_absolute and os.name == "nt" and pattern[2:3].isalpha() and pattern[3:4] == "/":
        bases = {pattern[2] + ":\\"}  # //c/Users is C:\Users
        pattern = pattern[3:]
        is_absolute = False
    elif is_absolute:
        bases = {os.sep}
    elif pattern.startswith("~/"):
        bases = {places.home()}
        pattern = pattern[1:]
    elif pattern.startswith("/"):
        bases = of_settings
    else:
        bases = here
        pattern = _from_current_folder(pattern)
    start, glob = _split_at_wildcard(pattern)
    if is_absolute and not start:
        return [""], glob.lower()  # on every drive
    written = {os.path.normpath(os.path.join(base, start)) for base in bases}
    return _with_real_paths(written), glob.lower()


def _from_current_folder(pattern: str) -> str:
    """Spell out that one name, such as `.env`, or one folder, such as `keys/**`, has any depth."""
    pattern = pattern.removeprefix("./")
    name = pattern.removesuffix("/**").rstrip("/")
    if name in ("", ".", "..") or "/" in name:
        return pattern
    return "**/" + pattern


def _with_real_paths(folders: set[str]) -> list[str]:
    return sorted(folders | {os.path.realpath(folder) for folder in folders})


def _split_at_wildcard(pattern: str) -> tuple[str, str]:
    """Return the plain path that a pattern starts with, which may be a link, and the glob after."""
    names = pattern.strip("/").split("/")
    for position, name in enumerate(names):
        if any(character in name for character in "*?[\\"):
            return "/".join(names[:position]), "/" + "/".join(names[position:])
    return "/".join(names), ""
