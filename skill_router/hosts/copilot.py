"""GitHub's Copilot CLI."""

from __future__ import annotations

import os
import sys

from skill_router.base import files, places
from skill_router.catalog.model import Layout
from skill_router.hosts.folders import folder_layout, host_dir, repository_folders
from skill_router.hosts.host import (
    GENEROUS_CAP,
    Event,
    Host,
    object_field,
    text_field,
    texts_field,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SKILL_TOOL = "skill"


def read_event(payload: dict[str, Any]) -> Event | None:
    """Copilot's own payloads do not name their event, so it is told by their fields."""
    session = text_field(payload, "sessionId") or text_field(payload, "session_id")
    event = Event("prompt", session, text_field(payload, "cwd"), text_field(payload, "prompt"))
    if "prompt" in payload:
        return event
    if "trigger" in payload:
        return event.replace(kind="reset")
    if "source" in payload:
        return event.replace(kind="start")
    succeeded = object_field(payload, "toolResult").get("resultType") == "success"
    if payload.get("toolName") == _SKILL_TOOL and succeeded:
        skill = text_field(object_field(payload, "toolArgs"), "skill")
        return event.replace(kind="agent_loaded", text=skill)
    return None


def format_output(context: str, _message: str) -> dict[str, Any]:
    """Copilot has no place for a line to the user."""
    return {"additionalContext": context} if context else {}


def layout(project: str) -> Layout:
    in_project = [
        os.path.join(folder, name)
        for folder in repository_folders(project)
        for name in (".github", ".agents", ".claude")
    ]
    of_user = [_home(), os.path.join(places.home(), ".agents")]
    settings = files.read_json_object(os.path.join(_home(), "settings.json"))
    disabled = texts_field(settings, "disabledSkills")
    return folder_layout("tree", project, in_project, of_user, disabled)


def skill_folders(project: str) -> tuple[str, str]:
    return os.path.join(_home(), "skills"), os.path.join(project, ".github", "skills")


def hook_files(project: str) -> list[str]:
    roots = (_home(), os.path.join(project, ".github"))
    return [os.path.join(root, "hooks", "skill-router.json") for root in roots]


def adapt_template(template: dict[str, Any]) -> dict[str, Any]:
    shell = "powershell" if sys.platform == "win32" else "bash"

    def entries(event: str, **fields: str) -> list[dict[str, Any]]:
        return [
            {"type": "command", shell: entry["command"], "timeoutSec": entry["timeout"], **fields}
            for entry in template["hooks"][event][0]["hooks"]
        ]

    hooks = {
        "userPromptSubmitted": entries("UserPromptSubmit"),
        "sessionStart": entries("SessionStart"),
        "preCompact": entries("SessionStart"),
        "postToolUse": entries("PostToolUse", matcher=_SKILL_TOOL),
    }
    return {"version": 1, "hooks": hooks}


def _home() -> str:
    return host_dir("COPILOT_HOME", ".copilot")


HOST = Host(
    name="copilot",
    title="Copilot CLI",
    cap=GENEROUS_CAP,
    measure=len,
    read_event=read_event,
    format_output=format_output,
    layout=layout,
    skill_folders=skill_folders,
    hook_files=hook_files,
    adapt_template=adapt_template,
    after_setup="It applies from your next Copilot CLI session.",
)
