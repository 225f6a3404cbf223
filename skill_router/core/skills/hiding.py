"""What the host's settings keep from the agent: skills by their names, and files by their paths."""

from __future__ import annotations

import os

from skill_router.base.globs import fits, matching_glob
from skill_router.core.skills.model import ClosedFiles, Layout, Skill, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def setting_against(skill: Skill, layout: Layout) -> str:
    """Return the setting that hides a skill under any name that its file and place give it."""
    if skill.name in layout.hidden:
        return layout.hidden[skill.name]
    names = [skill.name, *skill.aliases]
    if skill.plugin_root:
        names.append(skill.name.partition(":")[2])
    for pattern, rule in layout.denied:
        if any(matches(pattern, name) for name in names):
            return rule
    return ""


def hidden_among(names: Iterable[str], layout: Layout) -> set[str]:
    """Return the names that the settings hide outright, found without reading any skill."""
    hidden = set(layout.hidden)
    starts = tuple(pattern.partition("*")[0] for pattern, _ in layout.denied)
    for name in names:
        if name.startswith(starts) and any(matches(pattern, name) for pattern, _ in layout.denied):
            hidden.add(name)
    return hidden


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
