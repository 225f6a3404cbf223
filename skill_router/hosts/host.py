"""What the router needs to know of a host. Every event imports this, so it imports little."""

from __future__ import annotations

from skill_router.base.errors import RouterError
from skill_router.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence
    from typing import Any

    from skill_router.core.skills.model import Layout, Skill
    from skill_router.core.trace import Trace
    from skill_router.hosts.actions import AgentAction, PastMessage, Subagent

# For a host with no cap of its own: room for the longest body that the Agent Skills
# specification advises, 5,000 tokens, and its dependencies.
GENEROUS_CAP = 30_000
TIMEOUT_S = 15  # after which a host gives up on the hook
_MAX_PATH_CHARACTERS = 4096


class SizeLimit(Record):
    cap: int
    measure: Callable[[str], int]


class ToolUse(Record):
    """One thing that the agent did with a tool."""

    # It loaded the "skill", "read" or did "edit" the file, ran the "command", or had the "plan"
    # approved, that is the subject. For "mcp", that is a server's name, a space and its tool's.
    kind: str
    subject: str
    is_complete: bool = True  # false if only part of the file was read, or the command failed


class Event(Record):
    # "prompt": the user sent `text`.
    # "start": a conversation begins, or is resumed with its history.
    # "reset": the history was dropped.
    # "user_loaded": the user invoked the skill `text`.
    # "call": the tool call `call`, with these `uses`, is about to run. Context holds it back,
    #   and `text` is then the reason.
    # "tools": the agent's `uses` have finished.
    # "task": `text` is about to be handed to the subagent `child`.
    # "task_done": a subagent has ended. Only a host that never gives `agent` needs to say so.
    kind: str
    session: str
    project: str  # the folder that the host was started in
    text: str = ""
    cause: str = ""  # of a start, "resume" or "fork"; of a reset, "compaction"; else ""
    transcript_path: str = ""
    agent: str = ""  # the id of the subagent in which it happened
    child: str = ""
    agent_type: str = ""  # of `child`, or else of `agent`
    call: str = ""  # its id, if the host gives one
    uses: tuple[ToolUse, ...] = ()
    cwd: str = ""  # where the agent's relative paths start
    payload: dict[str, Any] | None = None  # for the host's own functions
    late_project: str = ""  # the real project, if it hung and `project` stands in for it


class Host:
    """A coding agent's program. What only some hosts have is off here, and theirs to override."""

    name: str
    title: str
    cap = GENEROUS_CAP  # on the context, as `measure` counts
    task_cap = GENEROUS_CAP  # the same for a subagent's task
    names_subagents = True  # its events say in which subagent they happened
    searching_agents: tuple[str, ...] = ()  # its own types of subagent that change nothing
    restores_skills = False  # after a compaction, those that its own loader gave
    answers_compaction = False  # that event's answer can carry context
    has_nested_skills = False  # a subfolder's skills join once the agent touches a file there
    loads_plugins = False  # a plugin that lies in its skills folder
    names_skills_by_folder = False  # else by the `name` in the front matter
    skill_tool = ""  # the tool with which its agent loads a skill
    expands_skills = False  # its loader runs a body's commands, attaches its files, sets the effort
    reads_transcripts = False  # of past conversations, for `learn`

    prompt_event: str  # the name of a prompt's event in its hook files
    personal_hook_files: str  # those that are not the project's, as words for any user's shell
    after_setup: str  # what the user must still do
    has_local_file = False  # its third hook file is a project's that is not committed
    hook_file_is_code = False  # see `plugin_source`
    takes_both_shells = False  # an entry has a command for `bash` and one for `powershell`
    allows_comments = False  # in its hook files
    passes_settings_env = False  # hooks get the `env` table of its hook files
    listing_budget_key = ""  # the setting that bounds its own listing of skills

    # Events and answers.

    def read_event(self, payload: dict[str, Any]) -> Event | None:
        """Return the event that a payload stands for, or None if it does not concern us."""
        raise NotImplementedError

    def format_output(self, event: Event, context: str, message: str) -> list[dict[str, Any]]:
        """Return the lines of JSON that carry the agent's context and the user's message."""
        raise NotImplementedError

    def last_reply(self, event: Event) -> str:
        """Return the end of the agent's last answer, or ""."""
        raise NotImplementedError

    def history(self, event: Event) -> Iterator[PastMessage] | None:
        """Return the messages that the model is known to have, newest first.

        None means that there is no transcript to ask.
        """
        return None

    def parent_session(self, event: Event) -> str:
        """Return the conversation that a fork was made from, or "" if that is not known."""
        return ""

    def tool_results(self, event: Event) -> list[object]:
        """Return what each call of a round gave the model, or None where the event does not say."""
        return [(event.payload or {}).get("tool_response")]

    def child_id(self, event: Event) -> str:
        """Return the `child` of the task that began this subagent, if that is not its `agent`."""
        return ""

    def subagent(self, event: Event) -> Subagent:
        """Return what is known of the event's subagent from its type."""
        from skill_router.hosts.actions import Subagent

        return Subagent(only_searches=event.agent_type.lower() in self.searching_agents)

    def is_same_round(self, event: Event, other_call: str) -> bool:
        """Tell whether the model is known to have made the event's call together with another."""
        return False

    def measure(self, text: str) -> int:
        return len(text)

    def size_limit(self, event_kind: str) -> SizeLimit:
        """Return how much context the answer to such an event can hold."""
        return SizeLimit(self.task_cap if event_kind == "task" else self.cap, self.measure)

    # Skills. `project` is the folder that the host was started in.

    def layout(self, project: str) -> Layout:
        """Return where the host finds skills, and which of them it hides."""
        raise NotImplementedError

    def skill_folders(self, project: str) -> tuple[str, str]:
        """Return where new skills go: the user's folder, then that of the project's root."""
        raise NotImplementedError

    def name_for_tool(self, skill: Skill) -> str:
        """Return the name by which `skill_tool` loads a skill, or "" if it cannot."""
        return skill.name if skill.host_knows else ""

    def nested_folders(self, event: Event, file: str, known: Collection[str]) -> list[str]:
        """Return the folders whose skills join because the agent has touched `file`."""
        return []

    def layout_with(self, project: str, nested_folders: Sequence[str]) -> Layout:
        """Return the layout once the skills of those folders have joined."""
        return self.layout(project)

    def in_this_session(self, layout: Layout) -> Layout:
        """Return the layout, less what the running client denies beyond its settings files."""
        return layout

    # Registration.

    def hook_files(self, project: str) -> list[str]:
        """Return the files that can register a hook: the user's, the project's, then any others."""
        raise NotImplementedError

    def registration(self, command: str) -> dict[str, Any]:
        """Return what a hook file must hold, in the host's own JSON, to run a command line."""
        raise NotImplementedError

    def plugin_source(self, words: list[str]) -> str:
        """Return the whole hook file that runs a command's words, if `hook_file_is_code`."""
        raise NotImplementedError

    def fit_to_client(self, settings: dict[str, Any], is_shared: bool) -> dict[str, Any]:
        """Return a registration in a form that each client which reads its file can take."""
        return settings

    def unknown_events(self) -> dict[str, str]:
        """Return each event of ours that the installed version does not know, with the reason."""
        return {}

    def plugin_hooks(self, project: str, name: str) -> list[tuple[str, dict[str, str]]]:
        """Return the hook file and the variables of each enabled plugin with that name."""
        return []

    def obstacle(self, project: str) -> tuple[str, str] | None:
        """Return why the host would run no hook in a project, and the command that mends that."""
        return None

    def windows_bash(self) -> str:
        """Return the POSIX shell in which it runs hooks on Windows, or "" for PowerShell."""
        return ""

    def command_folder(self) -> str:
        """Return the folder for the files of our slash commands, or "" if it has none."""
        return ""

    # Transcripts.

    def read_actions(self, trace: Trace) -> list[AgentAction]:
        """Return each load, read and command between the traced prompt and the next one."""
        raise RouterError(f"only Claude Code's transcripts can be read, not those of {self.name}.")

    def count_unlearnt(self) -> int:
        """Return how many past conversations `learn` would read."""
        return 0


def text_field(payload: dict[str, Any], name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def object_field(parent: dict[str, Any], name: str) -> dict[str, Any]:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}


def texts_field(parent: dict[str, Any], name: str) -> list[str]:
    value = parent.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def objects_field(parent: dict[str, Any], name: str) -> list[dict[str, Any]]:
    value = parent.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def session_start(event: Event, source: object) -> Event:
    """Return the event for Claude Code's SessionStart, which other hosts took over."""
    if source == "compact":
        return event.replace(kind="reset", cause="compaction")
    if source in ("resume", "fork"):
        return event.replace(kind="start", cause=source)
    return event.replace(kind="reset" if source == "clear" else "start")


def with_uses(event: Event, uses: list[ToolUse], kind: str = "tools") -> Event | None:
    """The event as a round of tool calls or as one "call", or None if no use concerns us."""
    found = tuple([use for use in uses if use.subject and not _is_impossible_file(use)])
    return event.replace(kind=kind, uses=found) if found else None


def _is_impossible_file(use: ToolUse) -> bool:
    """Climbing from such a path to the project, a folder at a time, would delay the round."""
    return use.kind in ("read", "edit") and len(use.subject) > _MAX_PATH_CHARACTERS


def mcp_calls(tool: str) -> list[ToolUse]:
    """The call, if the tool is named as `mcp__SERVER__TOOL`. Several hosts name them so."""
    prefix, _, rest = tool.partition("__")
    server, _, name = rest.partition("__")
    if server.startswith(("plugin_", "claude_ai_")):  # `plugin_PLUGIN_SERVER`, or a connector
        server = server.split("_", 2)[-1]
    return [ToolUse("mcp", f"{server} {name}")] if prefix == "mcp" else []


def nested_output(fields: dict[str, Any], event_name: str, message: str) -> list[dict[str, Any]]:
    """Claude Code's form of answer, which other hosts took over. Empty `fields` are left out."""
    output: dict[str, Any] = {"systemMessage": message} if message else {}
    if any(fields.values()):
        output["hookSpecificOutput"] = {"hookEventName": event_name, **fields}
    return [output] if output else []


def denial(reason: str) -> dict[str, Any]:
    """Claude Code's fields that stop a tool call, which other hosts took over."""
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def utf16_units(text: str) -> int:
    # Less the byte-order mark. A codec that names the order would have to be imported.
    return len(text.encode("utf-16", "surrogatepass")) // 2 - 1
