"""Google's Gemini CLI."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.catalog.model import Layout
from skill_router.hosts.folders import folder_layout
from skill_router.hosts.host import (
    GENEROUS_CAP,
    Event,
    Host,
    nested_output,
    object_field,
    text_field,
    texts_field,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SKILL_TOOL = "activate_skill"


def read_event(payload: dict[str, Any]) -> Event | None:
    session, transcript = text_field(payload, "session_id"), text_field(payload, "transcript_path")
    prompt = text_field(payload, "prompt")
    event = Event("prompt", session, text_field(payload, "cwd"), prompt, transcript)
    name = payload.get("hook_event_name", "BeforeAgent")
    if name == "BeforeAgent":
        return event
    if name == "SessionStart":
        return event.replace(kind="reset" if payload.get("source") == "clear" else "start")
    # The automatic trigger fires on every turn, whether or not anything is compressed.
    if name == "PreCompress" and payload.get("trigger") == "manual":
        return event.replace(kind="reset")
    failed = object_field(payload, "tool_response").get("error")
    if name == "AfterTool" and payload.get("tool_name") == _SKILL_TOOL and not failed:
        skill = text_field(object_field(payload, "tool_input"), "name")
        return event.replace(kind="agent_loaded", text=skill)
    return None


def format_output(context: str, message: str) -> dict[str, Any]:
    # Gemini turns our tags' < into &lt;, which is how a tag forged in a body is already written.
    return nested_output("BeforeAgent", context.replace("&lt;", "&amp;lt;"), message)


def layout(project: str) -> Layout:
    in_project, of_user = (
        [os.path.join(base, name) for name in (".agents", ".gemini")] for base in (project, _home())
    )
    settings = [object_field(files.read_json_object(p), "skills") for p in hook_files(project)]
    disabled = [name for skills in settings for name in texts_field(skills, "disabled")]
    return folder_layout("skills", project, in_project, of_user, disabled)


def skill_folders(project: str) -> tuple[str, str]:
    return os.path.join(_home(), ".gemini", "skills"), os.path.join(project, ".gemini", "skills")


def hook_files(project: str) -> list[str]:
    return [os.path.join(base, ".gemini", "settings.json") for base in (_home(), project)]


def adapt_template(template: dict[str, Any]) -> dict[str, Any]:
    def group(event: str, **fields: str) -> list[dict[str, Any]]:
        entries = template["hooks"][event][0]["hooks"]
        in_ms = [{**e, "name": "skill-router", "timeout": e["timeout"] * 1000} for e in entries]
        return [{**fields, "hooks": in_ms}]

    hooks = {
        "BeforeAgent": group("UserPromptSubmit"),
        "SessionStart": group("SessionStart"),
        "PreCompress": group("SessionStart", matcher="manual"),
        "AfterTool": group("PostToolUse", matcher=_SKILL_TOOL),
    }
    return {"hooks": hooks}


def _home() -> str:
    return os.path.abspath(os.environ.get("GEMINI_CLI_HOME") or places.home())


HOST = Host(
    name="gemini",
    title="Gemini CLI",
    cap=GENEROUS_CAP,
    measure=lambda text: len(text) + len("amp;") * text.count("&lt;"),
    read_event=read_event,
    format_output=format_output,
    layout=layout,
    skill_folders=skill_folders,
    hook_files=hook_files,
    adapt_template=adapt_template,
    after_setup="It applies from your next Gemini CLI session.",
)
