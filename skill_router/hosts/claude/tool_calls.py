"""Read Claude Code's events about calls of tools."""

from __future__ import annotations

from skill_router.hosts.host import (
    Event,
    ToolUse,
    mcp_calls,
    object_field,
    objects_field,
    text_field,
    with_uses,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_AGENT_TOOLS = ("Agent", "Task")
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# A round of calls tells a failure only by the text that the model got.
_REFUSALS = (
    *("<tool_use_error>", "Claude requested permission", "Permission ", "The user doesn't want"),
    *("PreToolUse:", "File does not exist", "File content (", "Error", "EACCES", "EISDIR"),
)
_LINES_OF_A_WHOLE_READ = 200


def read_tool_event(name: str, event: Event, payload: dict[str, Any]) -> Event | None:
    """Return the event as a call, a task or a round, or None if it does not concern us."""
    if name == "PreToolUse":
        return _before_call(event, payload)
    if name == "PostToolUse":
        return with_uses(event, _skill_or_plan(payload) or _file_or_command(payload))
    uses = []
    for call in objects_field(payload, "tool_calls"):
        uses += _file_or_command(call)
    return with_uses(event, uses)


def _before_call(event: Event, payload: dict[str, Any]) -> Event | None:
    call = text_field(payload, "tool_use_id")
    if payload.get("tool_name") not in _AGENT_TOOLS:
        return with_uses(event.replace(call=call), _file_or_command(payload), "call")
    given = object_field(payload, "tool_input")
    return event.replace(
        kind="task",
        text=text_field(given, "prompt"),
        child=call,
        agent_type=text_field(given, "subagent_type") or "general-purpose",
    )


def _skill_or_plan(call: dict[str, Any]) -> list[ToolUse]:
    """These have an event of their own, since a round of calls gives only a result's text."""
    given = object_field(call, "tool_input")
    response = object_field(call, "tool_response")
    tool = call.get("tool_name", "Skill")
    if tool == "ExitPlanMode":
        # The response has the plan as approved, with the user's edits.
        is_pending = response.get("awaitingLeaderApproval")
        plan = text_field(response, "plan") or text_field(given, "plan")
        return [] if is_pending else [ToolUse("plan", plan)]
    # The text of a skill that runs as a fork never enters this conversation.
    if tool != "Skill" or response.get("agentId") or response.get("success") is False:
        return []
    name = text_field(response, "commandName") or text_field(given, "skill").lstrip("/")
    return [ToolUse("skill", name)]


def _file_or_command(call: dict[str, Any]) -> list[ToolUse]:
    tool = call.get("tool_name")
    given = object_field(call, "tool_input")
    response = text_field(call, "tool_response")
    is_refused = response.startswith(_REFUSALS)
    if tool in ("Bash", "PowerShell"):
        failed = is_refused or response.startswith("Exit code ")
        return [ToolUse("command", text_field(given, "command"), is_complete=not failed)]
    path = text_field(given, "file_path") or text_field(given, "notebook_path")
    if tool == "Read" and not is_refused:
        limit = given.get("limit")
        is_cut = isinstance(limit, int) and limit < _LINES_OF_A_WHOLE_READ
        is_whole = given.get("offset") in (None, 0, 1) and not is_cut
        return [ToolUse("read", path, is_complete=is_whole)]
    if tool in _EDITING_TOOLS:
        return [] if is_refused else [ToolUse("edit", path)]
    return mcp_calls(text_field(call, "tool_name"))
