"""An estimate of how many descriptions Claude Code leaves out of its own skill listing.

The constants were measured in the requests of Claude Code 2.1.358. It always lists every name, and
then whole descriptions while a budget lasts.
"""

from __future__ import annotations

import os
from typing import Any

from skill_router.base import files
from skill_router.base.terminal import counted
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.model import Skill
from skill_router.catalog.skill_file import MAX_DESCRIPTION_CHARACTERS, read_skill
from skill_router.doctor.finding import Finding
from skill_router.hosts.claude.layout import settings_files
from skill_router.install.register import LEAN_KEY
from skill_router.install.status import is_lean

# What the whole context would hold, in characters, by its size in tokens.
_CONTEXTS = {"1M": 3_000_000, "200K": 800_000}
_DEFAULT_FRACTION = 0.01
_BUNDLED_CHARACTERS, _WITHOUT_BUNDLED_CHARACTERS = 6316, 116


def listing_finding(catalog: Catalog) -> Finding:
    if not catalog.layout.has_skill_tool:
        return Finding("listing", "ok", "the Skill tool is denied, so Claude Code lists no skills")
    if is_lean(catalog.layout.project):
        return Finding("listing", "ok", "lean: Claude Code lists names, and the router the rest")
    total, dropped = dropped_descriptions(catalog)
    described = counted(total, "description")
    if not any(dropped.values()):
        return Finding("listing", "ok", f"Claude Code's own listing drops 0 of {described}")
    large, small = (f"about {count:,}" if count else "0" for count in dropped.values())
    message = (
        f"Claude Code's own listing drops {large} of {described} with a 1M-token model, "
        f"and {small} with a 200K one. The router still sees them all"
    )
    if not dropped["1M"] and dropped["200K"] <= total / 2:
        return Finding("listing", "ok", message)
    # Either way the router has the descriptions; lean stops paying for an arbitrary few.
    return Finding("listing", "warning", message, "skill-router setup --lean")


def dropped_descriptions(catalog: Catalog) -> tuple[int, dict[str, int]]:
    """How many there are, and how many are dropped for each size of context."""
    documents = list(map(files.read_json_object, settings_files(catalog.layout.project)))
    settings = {key: value for document in documents for key, value in document.items()}
    tables = (document.get("skillOverrides") for document in documents)
    overrides = {k: v for table in tables if isinstance(table, dict) for k, v in table.items()}
    listed = [skill for skill in catalog.skills() if skill.host_knows and not skill.hidden]
    limit = _number(settings.get("skillListingMaxDescChars"), MAX_DESCRIPTION_CHARACTERS)
    sizes = [
        len(": ") + min(_description_size(skill), limit)
        for skill in listed
        if overrides.get(skill.name) != "name-only"
    ]
    has_bundled = settings.get("disableBundledSkills") is not True
    fixed = _BUNDLED_CHARACTERS if has_bundled else _WITHOUT_BUNDLED_CHARACTERS
    fixed += sum(len(f"- {skill.name}\n") for skill in listed)
    fraction = _number(settings.get(LEAN_KEY), _DEFAULT_FRACTION)
    budget = os.environ.get("SLASH_COMMAND_TOOL_CHAR_BUDGET", "")
    return len(sizes), {
        context: _left_out(
            sizes, (float(budget) if budget.isdecimal() else size * fraction) - fixed
        )
        for context, size in _CONTEXTS.items()
    }


def _left_out(sizes: list[float], room: float) -> int:
    dropped = 0
    for size in sizes:
        if size <= room:
            room -= size
        else:
            dropped += 1
    return dropped


def _description_size(skill: Skill) -> int:
    """The file's own: the host never sees a manifest's."""
    try:
        file = read_skill(skill.path)
    except files.UnreadableFile:
        return 0
    return len(" - ".join(filter(None, (file.description, file.when_to_use))))


def _number(value: Any, default: float) -> float:
    return value if type(value) in (int, float) and 0 < value < 1e9 else default
