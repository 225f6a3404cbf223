"""An estimate of how many descriptions Claude Code leaves out of its own skill listing.

The constants were measured in the requests of Claude Code 2.1.358. It always lists every name, and
then whole descriptions while a budget lasts.
"""

from __future__ import annotations

import os
from typing import Any

from skill_router.base import files
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Skill
from skill_router.core.skills.skill_file import MAX_DESCRIPTION_CHARACTERS, read_skill
from skill_router.hosts.claude import HOST
from skill_router.hosts.claude.configuration import Configuration, read_configuration

# What the whole context would hold, in characters, by its size in tokens.
_CONTEXTS = {"1M": 3_000_000, "200K": 800_000}
_DEFAULT_FRACTION = 0.01
_BUNDLED_CHARACTERS, _WITHOUT_BUNDLED_CHARACTERS = 6316, 116


def dropped_descriptions(catalog: Catalog) -> tuple[int, dict[str, int]]:
    """How many descriptions there are, and how many are dropped for each size of context."""
    configuration = read_configuration(catalog.layout.project)
    overrides = configuration.table("skillOverrides")
    listed = [skill for skill in catalog.skills() if skill.host_knows and not skill.hidden]
    limit = _number(configuration.value("skillListingMaxDescChars"), MAX_DESCRIPTION_CHARACTERS)
    sizes = [
        len(": ") + min(_description_size(skill), limit)
        for skill in listed
        if overrides.get(skill.name) != "name-only"
    ]
    has_bundled = configuration.value("disableBundledSkills") is not True
    fixed = _BUNDLED_CHARACTERS if has_bundled else _WITHOUT_BUNDLED_CHARACTERS
    fixed += sum(len(f"- {skill.name}\n") for skill in listed)
    dropped = {
        context: _left_out(sizes, _budget(characters, configuration) - fixed)
        for context, characters in _CONTEXTS.items()
    }
    return len(sizes), dropped


def _budget(context_characters: int, configuration: Configuration) -> float:
    fixed = os.environ.get("SLASH_COMMAND_TOOL_CHAR_BUDGET", "")
    if fixed.isdecimal():
        return float(fixed)
    fraction = _number(configuration.value(HOST.listing_budget_key), _DEFAULT_FRACTION)
    return context_characters * fraction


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
