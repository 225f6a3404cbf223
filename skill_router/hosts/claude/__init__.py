"""Claude Code. Whatever only some events need is imported when they do."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.hosts import PROJECT_VARIABLE
from skill_router.hosts.host import (
    Event,
    Host,
    denial,
    nested_output,
    object_field,
    objects_field,
    session_start,
    text_field,
    utf16_units,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from typing import Any

    from skill_router.core.skills.model import Layout
    from skill_router.core.trace import Trace
    from skill_router.hosts.actions import AgentAction, PastMessage, Subagent


class ClaudeCode(Host):
    name = "claude"
    title = "Claude Code"
    cap = 10_000
    searching_agents = ("explore", "plan", "claude-code-guide")
    restores_skills = True
    answers_compaction = True
    has_nested_skills = True
    loads_plugins = True
    names_skills_by_folder = True
    skill_tool = "Skill"
    expands_skills = True
    reads_transcripts = True
    prompt_event = "UserPromptSubmit"
    personal_hook_files = (
        '"${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" '
        '"${CLAUDE_PROJECT_DIR:-.}/.claude/settings.local.json"'
    )
    after_setup = "It applies from your next Claude Code session."
    has_local_file = True
    passes_settings_env = True
    listing_budget_key = "skillListingBudgetFraction"

    def read_event(self, payload: dict[str, Any]) -> Event | None:
        # Copilot CLI runs a project's Claude Code hooks too, but would not read the answer.
        if "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ:
            return None
        cwd = text_field(payload, "cwd")
        event = Event(
            kind="prompt",
            # Other hosts that run these settings, such as VS Code, may use camel case.
            session=text_field(payload, "session_id") or text_field(payload, "sessionId"),
            # The payload's cwd follows the agent's `cd`; the variable stays where the host started.
            project=os.environ.get(PROJECT_VARIABLE) or cwd,
            text=text_field(payload, "prompt"),
            transcript_path=text_field(payload, "transcript_path"),
            agent=text_field(payload, "agent_id"),
            agent_type=text_field(payload, "agent_type"),
            cwd=cwd,
            payload=payload,
        )
        name = _event_name(payload)
        if name in ("PreToolUse", "PostToolUse", "PostToolBatch"):
            from skill_router.hosts.claude.tool_calls import read_tool_event

            return read_tool_event(name, event, payload)
        if name == "SessionStart":
            return session_start(event, payload.get("source"))
        if name == "UserPromptExpansion":
            return event.replace(kind="user_loaded", text=text_field(payload, "command_name"))
        return event if name == "UserPromptSubmit" else None

    def format_output(self, event: Event, context: str, message: str) -> list[dict[str, Any]]:
        payload = event.payload or {}
        fields: dict[str, Any] = {"additionalContext": context}
        if event.kind == "task" and context:
            # Context on this event would go to the parent. Only the task reaches the subagent.
            task = f"{event.text}\n\n{context}"
            fields = {"updatedInput": {**object_field(payload, "tool_input"), "prompt": task}}
        elif event.kind == "call":  # the user sees the reason, and not the context
            fields = denial(event.text) | (fields if context else {})
        return nested_output(fields, str(_event_name(payload)), message)

    def last_reply(self, event: Event) -> str:
        from skill_router.hosts.last_reply import last_reply, text_in

        def answer_in(row: dict[str, Any]) -> str:
            message = object_field(row, "message")
            is_the_clients = row.get("isApiErrorMessage") or message.get("model") == "<synthetic>"
            if row.get("type") != "assistant" or row.get("isSidechain") or is_the_clients:
                return ""
            return text_in(message.get("content"))

        return last_reply(event.transcript_path, ("type", "assistant"), answer_in)

    def history(self, event: Event) -> Iterator[PastMessage] | None:
        from skill_router.hosts.claude.history import read_history

        return read_history(event)

    def parent_session(self, event: Event) -> str:
        from skill_router.hosts.claude.history import parent_session

        return parent_session(event)

    def tool_results(self, event: Event) -> list[object]:
        calls = objects_field(event.payload or {}, "tool_calls")
        return [call.get("tool_response") for call in calls] or super().tool_results(event)

    def child_id(self, event: Event) -> str:
        """Return the id of the call that started this subagent. No event holds both ids."""
        folder = os.path.join(event.transcript_path.removesuffix(".jsonl"), "subagents")
        facts = files.read_json_object(os.path.join(folder, f"agent-{event.agent}.meta.json"))
        return text_field(facts, "toolUseId")

    def subagent(self, event: Event) -> Subagent:
        from skill_router.hosts.claude.agents import read_agent

        return read_agent(event.agent_type, event.project) or super().subagent(event)

    def is_same_round(self, event: Event, other_call: str) -> bool:
        from skill_router.hosts.claude.history import is_same_round

        return is_same_round(event, other_call)

    def measure(self, text: str) -> int:
        return utf16_units(text)

    def layout(self, project: str) -> Layout:
        from skill_router.hosts.claude.layout import read_layout

        return read_layout(project)

    def skill_folders(self, project: str) -> tuple[str, str]:
        from skill_router.hosts.claude.paths import project_skills_dir, user_skills_dir

        return user_skills_dir(), project_skills_dir(project)

    def nested_folders(self, event: Event, file: str, known: Collection[str]) -> list[str]:
        from skill_router.hosts.claude.paths import project_skills_dir

        # Most files have no such folder above them, which can be seen without the next import.
        for folder in places.paths_up_to(os.path.dirname(file), event.project):
            if folder not in known and os.path.isdir(project_skills_dir(folder)):
                from skill_router.hosts.claude.nested import folders_with_skills

                return folders_with_skills(event.project, file, known, event.cwd)
        return []

    def layout_with(self, project: str, nested_folders: Sequence[str]) -> Layout:
        if not nested_folders:
            return self.layout(project)
        from skill_router.hosts.claude.nested import with_nested_skills

        return with_nested_skills(self.layout(project), nested_folders)

    def in_this_session(self, layout: Layout) -> Layout:
        from skill_router.hosts.claude.layout import under_command_line

        return under_command_line(layout)

    def hook_files(self, project: str) -> list[str]:
        from skill_router.hosts.claude.configuration import settings_files

        return settings_files(project)

    def registration(self, command: str) -> dict[str, Any]:
        from skill_router.hosts.claude.client import registration

        return registration(command)

    def fit_to_client(self, settings: dict[str, Any], is_shared: bool) -> dict[str, Any]:
        from skill_router.hosts.claude.client import fit_to_client

        return fit_to_client(settings, is_shared)

    def unknown_events(self) -> dict[str, str]:
        from skill_router.hosts.claude.client import unknown_events

        return unknown_events()

    def plugin_hooks(self, project: str, name: str) -> list[tuple[str, dict[str, str]]]:
        from skill_router.hosts.claude.layout import project_plugins

        return [
            (
                os.path.join(plugin.root, "hooks", "hooks.json"),
                {"CLAUDE_PLUGIN_ROOT": plugin.root, "CLAUDE_PLUGIN_DATA": plugin.data_dir},
            )
            for plugin in project_plugins(project)
            if plugin.name == name
        ]

    def windows_bash(self) -> str:
        from skill_router.hosts.claude.client import git_bash

        return git_bash()

    def command_folder(self) -> str:
        from skill_router.hosts.claude.paths import claude_dir

        return os.path.join(claude_dir(), "commands", "skill-router")

    def read_actions(self, trace: Trace) -> list[AgentAction]:
        from skill_router.hosts.claude.transcript import read_actions

        return read_actions(trace)

    def count_unlearnt(self) -> int:
        from skill_router.hosts.claude.transcript_files import count_unlearnt

        return count_unlearnt()


def _event_name(payload: dict[str, Any]) -> object:
    return payload.get("hook_event_name", payload.get("hookEventName", "UserPromptSubmit"))


HOST = ClaudeCode()
