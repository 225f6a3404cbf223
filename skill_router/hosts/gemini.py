"""Google's Gemini CLI."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.hosts.actions import PastMessage
from skill_router.hosts.conventions import hook_group, plan_in_file, prompt_in
from skill_router.hosts.host import (
    TIMEOUT_S,
    Event,
    Host,
    ToolUse,
    nested_output,
    object_field,
    objects_field,
    text_field,
    texts_field,
    with_uses,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from skill_router.core.skills.model import Layout, Skill

_AGENT_TOOL = "invoke_agent"
_CHANGING_TOOLS = ("write_file", "replace", "run_shell_command")
_WATCHED_TOOLS = (
    "activate_skill",
    "read_file",
    *_CHANGING_TOOLS,
    "exit_plan_mode",
    _AGENT_TOOL,
    "mcp_.*",
)
_APPROVED = "Plan approved: "


class GeminiCli(Host):
    name = "gemini"
    title = "Gemini CLI"
    names_subagents = False
    searching_agents = ("codebase_investigator", "cli_help")
    skill_tool = "activate_skill"
    prompt_event = "BeforeAgent"
    personal_hook_files = '"${GEMINI_CLI_HOME:-$HOME}/.gemini/settings.json"'
    after_setup = "It applies from your next Gemini CLI session, in the folders that you trust."
    allows_comments = True

    def read_event(self, payload: dict[str, Any]) -> Event | None:
        event = prompt_in(payload)
        name = payload.get("hook_event_name", "BeforeAgent")
        is_handover = payload.get("tool_name") == _AGENT_TOOL
        if name == "AfterTool":
            return (
                event.replace(kind="task_done") if is_handover else with_uses(event, _uses(payload))
            )
        if name == "BeforeTool" and is_handover:
            given = object_field(payload, "tool_input")
            return event.replace(
                kind="task",
                text=text_field(given, "prompt"),
                child=os.urandom(6).hex(),  # it gives no id
                agent_type=text_field(given, "agent_name"),
            )
        if name == "BeforeTool":
            return with_uses(event, _uses(payload), "call")
        if name == "SessionStart":
            return event.replace(kind="reset" if payload.get("source") == "clear" else "start")
        # The automatic trigger fires on every turn, whether or not anything is compressed.
        if name == "PreCompress" and payload.get("trigger") == "manual":
            return event.replace(kind="reset")
        return event if name == "BeforeAgent" else None

    def format_output(self, event: Event, context: str, message: str) -> list[dict[str, Any]]:
        if event.kind == "call":  # only the reason reaches the agent
            return [{"decision": "deny", "reason": f"{event.text}\n\n{context}"}]
        if event.kind == "task":
            # Its manual says that this is merged into the call's input, but it replaces it.
            given = object_field(event.payload or {}, "tool_input")
            changed = {**given, "prompt": f"{event.text}\n\n{context}"} if context else {}
            return nested_output({"tool_input": changed}, "BeforeTool", message)
        # Gemini turns our tags' < into &lt;, as a tag forged in a body is already written.
        fields = {"additionalContext": context.replace("&lt;", "&amp;lt;")}
        return nested_output(
            fields, "AfterTool" if event.kind == "tools" else "BeforeAgent", message
        )

    def last_reply(self, event: Event) -> str:
        from skill_router.hosts.last_reply import last_reply, text_in

        def answer_in(row: dict[str, Any]) -> str:
            return text_in(row.get("content")) if row.get("type") == "gemini" else ""

        return last_reply(event.transcript_path, ("type", "gemini"), answer_in)

    def history(self, event: Event) -> Iterator[PastMessage] | None:
        return _messages(event.transcript_path) if os.path.isfile(event.transcript_path) else None

    def measure(self, text: str) -> int:
        return len(text) + len("amp;") * text.count("&lt;")

    def layout(self, project: str) -> Layout:
        from skill_router.hosts.folders import folder_layout

        in_project, of_user = (
            [os.path.join(base, name) for name in (".agents", ".gemini")]
            for base in (project, _home())
        )
        settings = [
            object_field(_read_settings(path), "skills") for path in self.hook_files(project)
        ]
        disabled = [name for skills in settings for name in texts_field(skills, "disabled")]
        return folder_layout("skills", project, in_project, of_user, disabled)

    def name_for_tool(self, skill: Skill) -> str:
        from skill_router.hosts.folders import listed_name

        return listed_name(skill, required=("name", "description"))

    def skill_folders(self, project: str) -> tuple[str, str]:
        return os.path.join(_home(), ".gemini", "skills"), os.path.join(
            project, ".gemini", "skills"
        )

    def hook_files(self, project: str) -> list[str]:
        return [os.path.join(base, ".gemini", "settings.json") for base in (_home(), project)]

    def registration(self, command: str) -> dict[str, Any]:
        entry = {"type": "command", "command": command, "timeout": TIMEOUT_S * 1000}
        entry["name"] = "skill-router"
        hooks = {
            "BeforeAgent": hook_group(entry),
            "SessionStart": hook_group(entry),
            "PreCompress": hook_group(entry, "manual"),
            "BeforeTool": hook_group(entry, f"^({'|'.join((_AGENT_TOOL, *_CHANGING_TOOLS))})$"),
            "AfterTool": hook_group(entry, f"^({'|'.join(_WATCHED_TOOLS)})$"),
        }
        return {"hooks": hooks}

    def obstacle(self, project: str) -> tuple[str, str] | None:
        """Gemini runs no hook in a folder that it does not trust, not even the user's own."""
        security = object_field(_read_settings(self.hook_files(project)[0]), "security")
        is_asking = object_field(security, "folderTrust").get("enabled") is not False
        if not is_asking or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return None
        usual = os.path.join(_home(), ".gemini", "trustedFolders.json")
        rules = _read_settings(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual)
        inside = os.path.join(os.path.realpath(project), "")
        # The rule with the longest path decides.
        for path, level in sorted(rules.items(), key=lambda rule: -len(rule[0])):
            folder = os.path.dirname(path) if level == "TRUST_PARENT" else path
            if inside.startswith(os.path.join(os.path.realpath(folder), "")):
                if level != "DO_NOT_TRUST":
                    return None
                break
        return (
            f"Gemini CLI does not trust {project}, so it runs no hook there",
            "gemini /permissions",
        )


def _messages(path: str) -> Iterator[PastMessage]:
    """Yield the messages of a transcript that no later row has rewound, removed or replaced."""
    from skill_router.hosts.last_reply import all_text, rows_from_the_end

    outdated: set[str] = set()
    rewound_to = ""
    for row in rows_from_the_end(path):
        if rewound_to:
            if row.get("id") == rewound_to:
                outdated.add(rewound_to)
                rewound_to = ""
            continue
        rewound_to = text_field(row, "$rewindTo")
        patch = object_field(row, "$patch")
        outdated.update(texts_field(patch, "removeIds"))
        outdated.update(text_field(update, "id") for update in objects_field(patch, "updates"))
        if row.get("type") == "user" and text_field(row, "id") not in outdated:
            # No id, since a message can be removed while a later one stays.
            yield PastMessage("", all_text(row.get("content")))


def _uses(payload: dict[str, Any]) -> list[ToolUse]:
    tool = payload.get("tool_name")
    given = object_field(payload, "tool_input")
    response = object_field(payload, "tool_response")
    if tool == "run_shell_command":
        return [ToolUse("command", text_field(given, "command"), not response.get("error"))]
    if mcp := object_field(payload, "mcp_context"):
        return [ToolUse("mcp", f"{text_field(mcp, 'server_name')} {text_field(mcp, 'tool_name')}")]
    if response.get("error"):
        return []
    if tool == "activate_skill":
        return [ToolUse("skill", text_field(given, "name"))]
    if tool == "read_file":
        is_whole = given.get("start_line") in (None, 1) and given.get("end_line") is None
        return [ToolUse("read", text_field(given, "file_path"), is_whole)]
    if tool == "exit_plan_mode":
        return [ToolUse("plan", _approved_plan(text_field(response, "returnDisplay")))]
    is_edit = tool in ("write_file", "replace")
    return [ToolUse("edit", text_field(given, "file_path"))] if is_edit else []


def _approved_plan(result: str) -> str:
    """Only the result's text tells an approval from a rejection, and names the plan's file."""
    return plan_in_file(result.removeprefix(_APPROVED)) if result.startswith(_APPROVED) else ""


def _read_settings(path: str) -> dict[str, Any]:
    from skill_router.base import commented_json

    return commented_json.read_object(path)


def _home() -> str:
    return os.path.abspath(os.environ.get("GEMINI_CLI_HOME") or places.home())


HOST = GeminiCli()
