"""What the router needs to know of a host."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.model import Layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from skill_router.delivery.context import SizeLimit

# For a host with no cap of its own: room for the longest body that the Agent Skills
# specification advises, 5,000 tokens, and its dependencies.
GENEROUS_CAP = 30_000


class Event(Record):
    # "prompt", with the prompt as `text`; "start" of a conversation that keeps its history;
    # "reset", when the history was dropped; "agent_loaded" or "user_loaded" the skill `text`
    kind: str
    session: str
    project: str
    text: str = ""
    transcript_path: str = ""
    agent: str = ""  # the id of the subagent in which it happened


class Host(Record):
    name: str
    title: str
    cap: int  # on the context, as `measure` counts
    measure: Callable[[str], int]
    read_event: Callable[[dict[str, Any]], Event | None]
    # From the context for the agent and the line for the user, either of which may be empty.
    format_output: Callable[[str, str], dict[str, Any]]
    layout: Callable[[str], Layout]  # from the folder that the host was started in
    # From the project's root: where new skills go, the user's folder and then the project's.
    skill_folders: Callable[[str], tuple[str, str]]
    # The files that can register a hook: the user's, the project's, then any others.
    hook_files: Callable[[str], list[str]]
    # settings.template.json in this host's own form.
    adapt_template: Callable[[dict[str, Any]], dict[str, Any]]
    after_setup: str  # what the user must still do

    @property
    def size_limit(self) -> SizeLimit:
        # Imported late: the installer loads hosts before the ranker's dependencies are there.
        from skill_router.delivery.context import SizeLimit

        return SizeLimit(self.cap, self.measure)


def text_field(payload: dict[str, Any], name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def object_field(parent: dict[str, Any], name: str) -> dict[str, Any]:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}


def texts_field(parent: dict[str, Any], name: str) -> list[str]:
    value = parent.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def nested_output(event: str, context: str, message: str) -> dict[str, Any]:
    """Claude Code's form of answer, which Codex and Gemini CLI took over."""
    output: dict[str, Any] = {"systemMessage": message} if message else {}
    if context:
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
    return output


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
