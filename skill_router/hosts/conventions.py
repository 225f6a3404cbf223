"""What several of the hosts other than Claude Code have in common."""

from __future__ import annotations

from skill_router.base import files
from skill_router.hosts.host import Event, ToolUse, text_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_PLAN_BYTES = 1 << 20


def prompt_in(payload: dict[str, Any]) -> Event:
    """Return the prompt, by Claude Code's field names, which other hosts took over."""
    return Event(
        kind="prompt",
        session=text_field(payload, "session_id"),
        project=text_field(payload, "cwd"),
        text=text_field(payload, "prompt"),
        transcript_path=text_field(payload, "transcript_path"),
        agent_type=text_field(payload, "agent_type"),
        payload=payload,
    )


def patch_edits(patch: str) -> list[ToolUse]:
    """The files that a call of OpenAI's `apply_patch` tool writes. Several hosts have that tool."""
    headings = ("*** Add File: ", "*** Update File: ", "*** Move to: ")
    lines = [line for line in patch.splitlines() if line.startswith(headings)]
    return [ToolUse("edit", line.partition(": ")[2].strip()) for line in lines]


def plan_in_file(path: str) -> str:
    """The text of a plan that a host keeps in a file; "" if it cannot be read."""
    return files.read_or_nothing(path, _MAX_PLAN_BYTES).decode("utf-8", "replace")


def hook_group(entry: dict[str, Any], matcher: str = "") -> list[dict[str, Any]]:
    """Claude Code's form of one event's registration, which other hosts took over."""
    return [{"matcher": matcher, "hooks": [entry]}] if matcher else [{"hooks": [entry]}]


def utf8_bytes(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))
