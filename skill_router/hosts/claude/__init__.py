"""Claude Code."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.hosts import PROJECT_VARIABLE
from skill_router.hosts.claude.layout import read_layout, settings_files
from skill_router.hosts.host import (
    Event,
    Host,
    nested_output,
    object_field,
    text_field,
    utf16_units,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_event(payload: dict[str, Any]) -> Event | None:
    # Copilot CLI runs a project's Claude Code hooks too, but would not read the answer.
    if "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ:
        return None
    # The payload's cwd follows the agent's `cd`; the variable stays where the host was started.
    project = os.environ.get(PROJECT_VARIABLE) or text_field(payload, "cwd")
    # Other hosts that run these settings, such as VS Code, may write their keys in camel case.
    session = text_field(payload, "session_id") or text_field(payload, "sessionId")
    transcript = text_field(payload, "transcript_path")
    event = Event("prompt", session, project, text_field(payload, "prompt"), transcript)
    name = payload.get("hook_event_name", payload.get("hookEventName", "UserPromptSubmit"))
    if name == "UserPromptSubmit":
        return event
    if name == "SessionStart":
        dropped_history = payload.get("source") in ("compact", "clear")
        return event.replace(kind="reset" if dropped_history else "start")
    if name == "UserPromptExpansion":
        return event.replace(kind="user_loaded", text=text_field(payload, "command_name"))
    if name == "PostToolUse" and (skill := _loaded_skill(payload)):
        return event.replace(kind="agent_loaded", text=skill)
    return None


def format_output(context: str, message: str) -> dict[str, Any]:
    return nested_output("UserPromptSubmit", context, message)


def skill_folders(project: str) -> tuple[str, str]:
    return places.user_skills_dir(), places.project_skills_dir(project)


def _loaded_skill(payload: dict[str, Any]) -> str:
    request, response = object_field(payload, "tool_input"), object_field(payload, "tool_response")
    # What a subagent loads, or a fork runs, never enters this conversation.
    elsewhere = payload.get("agent_id") or response.get("agentId")
    if payload.get("tool_name", "Skill") != "Skill" or elsewhere:
        return ""
    if response.get("success") is False:
        return ""
    return text_field(response, "commandName") or text_field(request, "skill").lstrip("/")


HOST = Host(
    name="claude",
    title="Claude Code",
    cap=10_000,
    measure=utf16_units,
    read_event=read_event,
    format_output=format_output,
    layout=read_layout,
    skill_folders=skill_folders,
    hook_files=settings_files,
    adapt_template=lambda template: template,
    after_setup="It applies from your next Claude Code session.",
)
