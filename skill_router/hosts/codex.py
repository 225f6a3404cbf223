"""OpenAI's Codex."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.hosts import host_dir
from skill_router.hosts.actions import PastMessage
from skill_router.hosts.conventions import hook_group, patch_edits, prompt_in, utf8_bytes
from skill_router.hosts.host import (
    TIMEOUT_S,
    Event,
    Host,
    ToolUse,
    denial,
    mcp_calls,
    nested_output,
    object_field,
    objects_field,
    session_start,
    text_field,
    with_uses,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from skill_router.core.skills.model import Layout


class Codex(Host):
    name = "codex"
    title = "Codex"
    cap = 10_000
    task_cap = cap
    answers_compaction = True
    searching_agents = ("explorer",)
    prompt_event = "UserPromptSubmit"
    personal_hook_files = '"${CODEX_HOME:-$HOME/.codex}/hooks.json"'
    after_setup = (
        "Codex silently skips a hook until you trust it: start codex, enter /hooks, and "
        "trust each of skill-router's."
    )

    def read_event(self, payload: dict[str, Any]) -> Event | None:
        agent = text_field(payload, "agent_id")
        event = prompt_in(payload)
        event = event.replace(text=_without_mentions(event.text))
        name = payload.get("hook_event_name", "UserPromptSubmit")
        if name in ("PreToolUse", "PostToolUse"):
            command = text_field(object_field(payload, "tool_input"), "command")
            tool = text_field(payload, "tool_name")
            uses = patch_edits(command) if tool == "apply_patch" else [ToolUse("command", command)]
            kind = "call" if name == "PreToolUse" else "tools"
            return with_uses(event.replace(agent=agent), mcp_calls(tool) or uses, kind)
        if name == "SessionStart":
            return session_start(event.replace(agent=agent), payload.get("source"))
        if name != "UserPromptSubmit":
            return None
        # A subagent's task arrives as its first prompt.
        return event.replace(kind="task", child=agent) if agent else event

    def format_output(self, event: Event, context: str, message: str) -> list[dict[str, Any]]:
        """Codex drops the whole answer if it holds one unknown key."""
        if event.kind == "call":
            fields = denial(event.text) | {"additionalContext": context}
            return nested_output(fields, "PreToolUse", message)
        name = text_field(event.payload or {}, "hook_event_name") or "UserPromptSubmit"
        return nested_output({"additionalContext": context}, name, message)

    def last_reply(self, event: Event) -> str:
        from skill_router.hosts.last_reply import last_reply, text_in

        def answer_in(row: dict[str, Any]) -> str:
            item = object_field(row, "payload")
            return text_in(item.get("content")) if item.get("role") == "assistant" else ""

        return last_reply(event.transcript_path, ("role", "assistant"), answer_in)

    def history(self, event: Event) -> Iterator[PastMessage] | None:
        has_transcript = event.kind != "start" and os.path.isfile(event.transcript_path)
        return _messages(event.transcript_path) if has_transcript else None

    def measure(self, text: str) -> int:
        return utf8_bytes(text)

    def layout(self, project: str) -> Layout:
        from skill_router.hosts.folders import (
            folder_layout,
            repository_folders,
            with_invocation_policy,
        )

        in_project = [
            os.path.join(folder, name)
            for folder in repository_folders(project)
            for name in (".agents", ".codex")
        ]
        of_user = [os.path.join(places.home(), ".agents"), _home()]
        config = os.path.join(_home(), "config.toml")
        stamp = files.stamp(config)
        disabled = (
            cache.remembered("codex", config, stamp, lambda: _disabled(config)) if stamp else []
        )
        return with_invocation_policy(folder_layout("tree", project, in_project, of_user, disabled))

    def skill_folders(self, project: str) -> tuple[str, str]:
        return os.path.join(places.home(), ".agents", "skills"), os.path.join(
            project, ".agents", "skills"
        )

    def hook_files(self, project: str) -> list[str]:
        return [
            os.path.join(root, "hooks.json") for root in (_home(), os.path.join(project, ".codex"))
        ]

    def registration(self, command: str) -> dict[str, Any]:
        """Codex has no tool for skills or for reading: its agent does both in the shell."""
        entry = {"type": "command", "command": command, "timeout": TIMEOUT_S}
        hooks = {
            "UserPromptSubmit": hook_group(entry),
            "SessionStart": hook_group(entry),
            "PreToolUse": hook_group(entry, "Bash|apply_patch"),
            "PostToolUse": hook_group(entry, "^(Bash|apply_patch|mcp__.*)$"),
        }
        return {"hooks": hooks}


def _messages(path: str) -> Iterator[PastMessage]:
    """Yield the items of a transcript, back to where its history was last rewritten."""
    from skill_router.hosts.last_reply import all_text, rows_from_the_end

    for row in rows_from_the_end(path):
        item = object_field(row, "payload")
        if row.get("type") == "compacted" or item.get("type") == "thread_rolled_back":
            return
        if row.get("type") == "response_item" and item.get("role") != "assistant":
            yield PastMessage(
                text_field(item, "id"), all_text([item.get("content"), item.get("output")])
            )


def _home() -> str:
    return host_dir("CODEX_HOME", ".codex")


def _without_mentions(prompt: str) -> str:
    """Codex itself loads a skill that is written as $name."""
    first, *rest = prompt.split("$")
    name_characters = "abcdefghijklmnopqrstuvwxyz0123456789-_"
    kept = [piece.lstrip(name_characters) if piece[:1].islower() else piece for piece in rest]
    return "$".join([first, *kept])


def _disabled(config: str) -> list[str]:
    import tomllib

    try:
        document = tomllib.loads(files.read_or_nothing(config).decode())
    except (ValueError, RecursionError):
        return []
    names = []
    for entry in objects_field(object_field(document, "skills"), "config"):
        if entry.get("enabled") is False:
            folder = text_field(entry, "path").removesuffix("SKILL.md").rstrip("/\\")
            names.append(text_field(entry, "name") or os.path.basename(folder))
    return names


HOST = Codex()
