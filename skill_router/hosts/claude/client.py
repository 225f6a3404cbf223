"""What can be told of the installed Claude Code without running it."""

from __future__ import annotations

import glob
import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from skill_router.base import files, places
from skill_router.base.program import locate
from skill_router.hosts.claude.configuration import account_file
from skill_router.hosts.claude.paths import claude_dir
from skill_router.hosts.host import text_field
from skill_router.hosts.last_reply import rows_from_the_end

FRACTION = "skillListingBudgetFraction"
CUT = "skillListingMaxDescChars"
# The two ways to a lean listing. That fraction is too small for any description.
NAMES_ONLY: dict[str, float] = {FRACTION: 0.0001}
SHORT_DESCRIPTIONS: dict[str, float] = {CUT: 100}

Version = tuple[int, ...]
_FIRST_WITH_EVENT: dict[str, Version] = {"PostToolBatch": (2, 1, 118)}
_ACTING_TOOLS = "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|mcp__.*"
_NEWEST_TRANSCRIPTS = 5
_LAST_ROWS = 200


def registration(command: str) -> dict[str, Any]:
    """Return settings.template.json with `command`."""
    template = files.read_json_object(places.bundled("settings.template.json"))
    for [group] in template["hooks"].values():
        group["hooks"][0]["command"] = command
        if command.startswith("& "):  # or installing Git Bash later would change the shell
            group["hooks"][0]["shell"] = "powershell"
    return template


def fit_to_client(settings: dict[str, Any], is_shared: bool) -> dict[str, Any]:
    """Return the registration with only old events, unless its reader is known to be recent.

    Before 2.1.101, one unknown event makes the client ignore the whole settings file, deny rules
    included. Nothing is known of the clients that will read a shared file.
    """
    if not is_shared and last_version() >= max(_FIRST_WITH_EVENT.values()):
        return settings
    hooks = {
        event: groups
        for event, groups in settings["hooks"].items()
        if event not in _FIRST_WITH_EVENT
    }
    # The hook then runs after each call, and not once for a round of them.
    [group] = hooks["PostToolUse"]
    hooks["PostToolUse"] = [{**group, "matcher": f"{group['matcher']}|{_ACTING_TOOLS}"}]
    return {**settings, "hooks": hooks}


def unknown_events() -> dict[str, str]:
    """Return each event of ours that the client last used here does not know, with the reason."""
    version = last_version()
    return {
        event: f"Claude Code {_dotted(version)}, the last one used here, does not know {event}, "
        f"which came in {_dotted(first)}"
        for event, first in _FIRST_WITH_EVENT.items()
        if version and version < first
    }


def last_version() -> Version:
    """Return the version that wrote the newest transcript, or else its own record; () if none."""
    pattern = os.path.join(glob.escape(claude_dir()), "projects", "*", "*.jsonl")
    for path in sorted(glob.glob(pattern), key=_modified, reverse=True)[:_NEWEST_TRANSCRIPTS]:
        for row in islice(rows_from_the_end(path, b'"version"'), _LAST_ROWS):
            if version := _parsed(text_field(row, "version")):
                return version
    account = files.read_json_object(account_file())
    keys = ("lastReleaseNotesSeen", "lastOnboardingVersion")
    return max(_parsed(text_field(account, key)) for key in keys)


def git_bash() -> str:
    """Return the shell in which the client runs hooks on Windows; "" if it takes PowerShell."""
    places_tried = [Path(os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""))]
    with suppress(FileNotFoundError):
        git = locate("git")
        places_tried += [folder / "bin" / "bash.exe" for folder in Path(git).parents[1:3]]
    for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)"):
        if folder := os.environ.get(variable):
            places_tried.append(Path(folder, "Git", "bin", "bash.exe"))
    return next((str(path) for path in places_tried if os.path.isfile(path)), "")


def _parsed(text: str) -> Version:
    found = re.match(r"(\d{1,6})\.(\d{1,6})\.(\d{1,6})", text)
    return tuple(map(int, found.groups())) if found else ()


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0.0
