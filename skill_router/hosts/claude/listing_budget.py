"""An estimate of Claude Code's own skill listing, under the settings in force or under others.

The constants were measured in the requests of Claude Code 2.1.358. It lists every name and its own
skills' descriptions, and then whole descriptions while a budget lasts.
"""

from __future__ import annotations

import os
import time
from typing import Any

from skill_router.base import files
from skill_router.base.record import Record
from skill_router.base.textfile import truth_of
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Skill
from skill_router.core.skills.skill_file import MAX_DESCRIPTION_CHARACTERS, read_skill
from skill_router.hosts.claude.client import CUT, FRACTION, NAMES_ONLY, SHORT_DESCRIPTIONS
from skill_router.hosts.claude.configuration import account_file, read_configuration
from skill_router.hosts.host import object_field

BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"  # overrides FRACTION
DEFAULTS: dict[str, float] = {FRACTION: 0.01, CUT: MAX_DESCRIPTION_CHARACTERS}
# What the whole context would hold, in characters, by its size in tokens.
CONTEXTS = {"1M": 3_000_000, "200K": 800_000}

# The length of each description of the client's own skills.
_ALWAYS_BUNDLED = {"plugin-authoring": 255}
_BUNDLED = {
    **_ALWAYS_BUNDLED,
    "dataviz": 1436,
    "update-config": 690,
    "keybindings-help": 228,
    "code-review": 1060,
    "simplify": 176,
    "fewer-permission-prompts": 163,
    "loop": 336,
    "claude-api": 1172,
    "workflow-authoring": 230,
    "run": 361,
}
_COMMANDS = {"init": 59, "security-review": 71}  # its own too, but the last to get room
_USE_HALF_LIFE_S = 7 * 86_400
_NEARLY = 0.9


class ListingSize(Record):
    characters: int
    lines: dict[str, int]  # the characters that each skill takes
    undescribed: tuple[str, ...]  # the skills whose descriptions found no room


class HostListing:
    def __init__(self, catalog: Catalog) -> None:
        configuration = read_configuration(catalog.layout.project)
        variables = {**os.environ, **configuration.table("env")}
        self.settings = {}
        for key, default in DEFAULTS.items():
            self.settings[key] = _number(configuration.value(key), default)
        budget = str(variables.get(BUDGET_VARIABLE, ""))
        self.fixed_budget = int(budget) if budget.isdecimal() and len(budget) < 12 else 0
        is_disabled = truth_of(str(variables.get("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS", "")))
        if is_disabled or configuration.value("disableBundledSkills") is True:
            self._bundled = _ALWAYS_BUNDLED
            self._commands = {}
        else:
            self._bundled = _BUNDLED
            self._commands = _COMMANDS
        overrides = configuration.table("skillOverrides")
        # The length of each description, in the order in which they get room. 0 is name-only.
        self.descriptions = {}
        for skill in _in_order_of_room(catalog):
            is_name_only = overrides.get(skill.name) == "name-only" and not skill.plugin_root
            self.descriptions[skill.name] = 0 if is_name_only else _description_size(skill)
        self.describable = len([length for length in self.descriptions.values() if length])

    def size(self, changes: dict[str, float] | None = None, context: str = "1M") -> ListingSize:
        """Return the listing for a model of that `context`, with these settings changed."""
        settings = self.settings | (changes or {})
        cut = int(settings[CUT])
        budget = self.fixed_budget or CONTEXTS[context] * settings[FRACTION]
        descriptions = dict(self.descriptions)
        for name, length in self._commands.items():
            descriptions.setdefault(name, length)
        lines = {name: len(f"- {name}\n") for name in descriptions}
        characters = sum(lines.values()) - len("\n")
        for name, length in self._bundled.items():
            if name not in lines:
                characters += len(f"- {name}: \n") + min(length, cut)
        undescribed = []
        for name, length in descriptions.items():
            extra = len(": ") + min(length, cut) if length else 0
            if characters + extra <= budget:
                characters += extra
                lines[name] += extra
            elif length and name in self.descriptions:
                undescribed.append(name)
        return ListingSize(characters, lines, tuple(undescribed))

    def is_lean(self) -> bool:
        ways = NAMES_ONLY | SHORT_DESCRIPTIONS
        return any(self.settings[key] <= value for key, value in ways.items())

    def lean_settings(self) -> dict[str, float]:
        """Return short descriptions if they save nearly as much as names only, else that."""
        full = self.size(DEFAULTS).characters
        saved_by_names = full - self.size(DEFAULTS | NAMES_ONLY).characters
        saved_by_cut = full - self.size(DEFAULTS | SHORT_DESCRIPTIONS).characters
        return SHORT_DESCRIPTIONS if saved_by_cut >= _NEARLY * saved_by_names else NAMES_ONLY


def _in_order_of_room(catalog: Catalog) -> list[Skill]:
    """Return the listed skills: those used most and latest, then the rest as they are listed."""
    usage = object_field(files.read_json_object(account_file()), "skillUsage")

    def place(skill: Skill) -> tuple[float, bool, bool]:
        use = object_field(usage, skill.name)
        age = max(time.time() - _number(use.get("lastUsedAt"), 0) / 1000, 0)
        score = _number(use.get("usageCount"), 0) * max(0.5 ** (age / _USE_HALF_LIFE_S), 0.1)
        return -score, skill.origin == "plugin", skill.origin == "project"

    listed = [skill for skill in catalog.skills() if skill.host_knows and not skill.hidden]
    return sorted(listed, key=place)


def _description_size(skill: Skill) -> int:
    """Return the length of the file's own description: the host never sees a manifest's."""
    try:
        file = read_skill(skill.path)
    except files.UnreadableFile:
        return 0
    return len(" - ".join(filter(None, (file.description, file.when_to_use))))


def _number(value: Any, default: float) -> float:
    return value if type(value) in (int, float) and 0 < value < 1e15 else default
