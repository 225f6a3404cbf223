"""OpenCode. It has plugins and no hooks, so hooks/opencode.js sends the payloads read here."""

from __future__ import annotations

import os

from skill_router.base import files, places, quickjson
from skill_router.hosts.conventions import hook_group, patch_edits, plan_in_file, prompt_in
from skill_router.hosts.host import (
    Event,
    Host,
    ToolUse,
    nested_output,
    object_field,
    text_field,
    with_uses,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skill_router.core.skills.model import Layout, Skill

_PROMPT_EVENT = "chat.message"
_CALL_EVENT = "tool.execute.before"
_TOOL_EVENT = "tool.execute.after"
_RESET_EVENT = "session.compacted"


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    searching_agents = ("explore",)
    skill_tool = "skill"
    prompt_event = _PROMPT_EVENT
    personal_hook_files = '"${XDG_CONFIG_HOME:-$HOME/.config}/opencode/plugins/skill-router.js"'
    after_setup = "It applies from the next time that you start OpenCode."
    hook_file_is_code = True

    def read_event(self, payload: dict[str, Any]) -> Event | None:
        agent = text_field(payload, "agent_id")
        event = prompt_in(payload)
        name = payload.get("hook_event_name")
        if name == _TOOL_EVENT:
            return with_uses(event.replace(agent=agent), _uses(payload))
        if name == _CALL_EVENT:
            return with_uses(event.replace(agent=agent), _uses(payload), "call")
        if name == _RESET_EVENT:
            return event.replace(kind="reset", cause="compaction", agent=agent)
        if name == "message.removed":  # by /undo
            return event.replace(kind="reset", agent=agent)
        if "prompt" not in payload:
            return None
        return event.replace(kind="task", child=agent) if agent else event

    def format_output(self, event: Event, context: str, message: str) -> list[dict[str, Any]]:
        if event.kind == "call":  # the plugin throws it as the call's error
            fields = {"additionalContext": f"{event.text}\n\n{context}"}
            return nested_output(fields, _CALL_EVENT, message)
        name = _TOOL_EVENT if event.kind == "tools" else _PROMPT_EVENT
        return nested_output({"additionalContext": context}, name, message)

    def last_reply(self, event: Event) -> str:
        return text_field(event.payload or {}, "last_reply")

    def layout(self, project: str) -> Layout:
        from skill_router.hosts.opencode.layout import read_layout

        return read_layout(project, _config_dir())

    def name_for_tool(self, skill: Skill) -> str:
        return skill.name if skill.origin in ("user", "project") else ""

    def skill_folders(self, project: str) -> tuple[str, str]:
        return _in_own_folders(project, "skills")

    def hook_files(self, project: str) -> list[str]:
        return list(_in_own_folders(project, "plugins", "skill-router.js"))

    def registration(self, command: str) -> dict[str, Any]:
        """What the plugin file amounts to, in the form that `doctor` knows from other hosts."""
        events = (_PROMPT_EVENT, _CALL_EVENT, _TOOL_EVENT, _RESET_EVENT)
        return {"hooks": {event: hook_group({"command": command}) for event in events}}

    def plugin_source(self, words: list[str]) -> str:
        template = files.read_bytes(places.bundled("hooks", "opencode.js"), files.MAX_JSON_BYTES)
        return template.decode().replace(
            "const COMMAND = []", f"const COMMAND = {quickjson.dumps(words)}"
        )


def _uses(payload: dict[str, Any]) -> list[ToolUse]:
    tool = payload.get("tool_name")
    given = object_field(payload, "tool_input")
    if tool == "skill":
        return [ToolUse("skill", text_field(given, "name"))]
    if tool == "plan_exit":
        return [ToolUse("plan", plan_in_file(text_field(payload, "plan_file")))]
    if tool == "bash":
        return [ToolUse("command", text_field(given, "command"), not payload.get("exit_code"))]
    if payload.get("is_mcp"):  # named as SERVER_TOOL
        return [ToolUse("mcp", text_field(payload, "tool_name").replace("_", " ", 1))]
    if tool == "read":
        return [ToolUse("read", text_field(given, "filePath"), not payload.get("is_partial"))]
    if tool in ("edit", "write"):
        return [ToolUse("edit", text_field(given, "filePath"))]
    return patch_edits(text_field(given, "patchText"))


def _in_own_folders(project: str, *parts: str) -> tuple[str, str]:
    return os.path.join(_config_dir(), *parts), os.path.join(project, ".opencode", *parts)


HOST = OpenCode()


def _config_dir() -> str:
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.join(places.home(), ".config")
    return os.path.join(os.path.abspath(base), "opencode")
