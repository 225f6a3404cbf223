"""GitHub's Copilot CLI."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.hosts import host_dir
from skill_router.hosts.actions import PastMessage
from skill_router.hosts.conventions import patch_edits, plan_in_file, utf8_bytes
from skill_router.hosts.host import (
    TIMEOUT_S,
    Event,
    Host,
    SizeLimit,
    ToolUse,
    denial,
    object_field,
    text_field,
    texts_field,
    with_uses,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from skill_router.core.skills.model import Layout, Skill

_BYTES_AFTER_A_TOOL = 10_000
_LONGEST_DESCRIPTION = 1024  # it drops a skill with a longer one
_SHELLS = ("bash", "powershell")
_CHANGING_TOOLS = ("create", "edit", "apply_patch", *_SHELLS)
_MCP_TOOLS = ".+-.+"  # SERVER-TOOL; none of its own tools has a hyphen
_WATCHED_TOOLS = ("skill", "view", "exit_plan_mode", *_CHANGING_TOOLS, _MCP_TOOLS)


class CopilotCli(Host):
    name = "copilot"
    title = "Copilot CLI"
    searching_agents = ("explore",)
    skill_tool = "skill"
    takes_both_shells = True
    prompt_event = "userPromptSubmitted"
    personal_hook_files = '"${COPILOT_HOME:-$HOME/.copilot}/hooks/skill-router.json"'
    after_setup = "It applies from your next Copilot CLI session."

    def read_event(self, payload: dict[str, Any]) -> Event | None:
        """Copilot's own payloads do not name their event, so it is told by their fields."""
        session = text_field(payload, "sessionId") or text_field(payload, "session_id")
        # A subagent is a session of its own, with a parent.
        parent = text_field(payload, "parentAgentId")
        agent = session if parent else ""
        event = Event(
            kind="prompt",
            session=parent or session,
            project=text_field(payload, "cwd"),
            text=text_field(payload, "prompt"),
            agent_type=text_field(payload, "agentType"),
            payload=payload,
        )
        if "prompt" in payload:
            return event.replace(kind="task", child=agent) if agent else event
        event = event.replace(agent=agent)
        if "trigger" in payload:
            return event.replace(kind="reset", cause="compaction")
        if "source" in payload:
            return event.replace(kind="start")
        if "toolResult" not in payload and "error" not in payload:
            return with_uses(event, _uses(payload), "call")
        succeeded = object_field(payload, "toolResult").get("resultType") == "success"
        return with_uses(event, _uses(payload)) if succeeded else None

    def format_output(self, event: Event, context: str, message: str) -> list[dict[str, Any]]:
        """Copilot shows the user a line of progress that comes before the answer."""
        lines = [{"type": "progress", "message": message}] if message else []
        if event.kind == "call":  # it stores a refusal's reason, but no context beside it
            return [*lines, denial(f"{event.text}\n\n{context}".strip())]
        return [*lines, {"additionalContext": context}] if context else lines

    def last_reply(self, event: Event) -> str:
        from skill_router.hosts.last_reply import last_reply

        def answer_in(row: dict[str, Any]) -> str:
            data = object_field(row, "data")
            is_subagents = row.get("agentId") or data.get("parentToolCallId")
            is_answer = row.get("type") == "assistant.message" and not is_subagents
            return text_field(data, "content") if is_answer else ""

        path = _session_file(event.session, "events.jsonl")
        return last_reply(path, ("type", "assistant.message"), answer_in)

    def history(self, event: Event) -> Iterator[PastMessage] | None:
        path = _session_file(event.session, "events.jsonl")
        return _messages(path) if os.path.isfile(path) else None

    def tool_results(self, event: Event) -> list[object]:
        return [object_field(event.payload or {}, "toolResult").get("textResultForLlm")]

    def size_limit(self, event_kind: str) -> SizeLimit:
        limit = super().size_limit(event_kind)
        if event_kind == "tools":
            return limit.replace(cap=_BYTES_AFTER_A_TOOL, measure=utf8_bytes)
        return limit

    def layout(self, project: str) -> Layout:
        from skill_router.hosts.folders import (
            folder_layout,
            repository_folders,
            with_invocation_policy,
        )

        in_project = [
            os.path.join(folder, name)
            for folder in repository_folders(project)
            for name in (".github", ".agents", ".claude")
        ]
        of_user = [_home(), os.path.join(places.home(), ".agents")]
        settings = files.read_json_object(os.path.join(_home(), "settings.json"))
        disabled = texts_field(settings, "disabledSkills")
        return with_invocation_policy(folder_layout("tree", project, in_project, of_user, disabled))

    def name_for_tool(self, skill: Skill) -> str:
        from skill_router.hosts.folders import listed_name

        if len(skill.description) > _LONGEST_DESCRIPTION:
            return ""
        return listed_name(skill, required=())

    def skill_folders(self, project: str) -> tuple[str, str]:
        return os.path.join(_home(), "skills"), os.path.join(project, ".github", "skills")

    def hook_files(self, project: str) -> list[str]:
        roots = (_home(), os.path.join(project, ".github"))
        return [os.path.join(root, "hooks", "skill-router.json") for root in roots]

    def registration(self, command: str) -> dict[str, Any]:
        entry = {"type": "command", "bash": command, "timeoutSec": TIMEOUT_S}
        hooks = {
            "userPromptSubmitted": [entry],
            "sessionStart": [entry],
            "preCompact": [entry],
            "preToolUse": [{**entry, "matcher": "|".join(_CHANGING_TOOLS)}],
            "postToolUse": [{**entry, "matcher": "|".join(_WATCHED_TOOLS)}],
        }
        return {"version": 1, "hooks": hooks}


def _messages(path: str) -> Iterator[PastMessage]:
    """Yield what the agent was given, back to the last compaction. A rewind cuts the file."""
    from skill_router.hosts.last_reply import all_text, rows_from_the_end

    for row in rows_from_the_end(path):
        data = object_field(row, "data")
        if row.get("agentId") or data.get("parentToolCallId"):  # a subagent's
            continue
        if row.get("type") == "session.compaction_complete":
            return
        if row.get("type") in ("user.message", "tool.execution_complete", "skill.invoked"):
            yield PastMessage(text_field(row, "id"), all_text(data))


def _uses(payload: dict[str, Any]) -> list[ToolUse]:
    tool, given = payload.get("toolName"), object_field(payload, "toolArgs")
    if tool == "skill":
        return [ToolUse("skill", text_field(given, "skill"))]
    if tool == "exit_plan_mode":
        return [ToolUse("plan", _approved_plan(payload))]
    if tool in _SHELLS:
        return [ToolUse("command", text_field(given, "command"))]
    if isinstance(tool, str) and "-" in tool:
        server, _, name = tool.rpartition("-")
        return [ToolUse("mcp", f"{server} {name}")]
    if tool == "view":
        return [ToolUse("read", text_field(given, "path"), not given.get("view_range"))]
    if tool == "apply_patch":
        return patch_edits(text_field(payload, "toolArgs") or text_field(given, "input"))
    return [ToolUse("edit", text_field(given, "path"))] if tool in ("create", "edit") else []


def _approved_plan(payload: dict[str, Any]) -> str:
    """Only the result's text tells an approval from a request for changes."""
    result = text_field(object_field(payload, "toolResult"), "textResultForLlm")
    if not result.startswith("Plan approved"):
        return ""
    written = plan_in_file(_session_file(text_field(payload, "sessionId"), "plan.md"))
    return written or text_field(object_field(payload, "toolArgs"), "summary")


def _session_file(session: str, name: str) -> str:
    return os.path.join(_home(), "session-state", os.path.basename(session), name)


def _home() -> str:
    return host_dir("COPILOT_HOME", ".copilot")


HOST = CopilotCli()
