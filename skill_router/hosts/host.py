"""What the router needs to know of a host. Every event imports this, so it imports little."""

from __future__ import annotations

from skill_router.base import files
from skill_router.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from typing import Any

    from skill_router.core.delivery.context import SizeLimit
    from skill_router.core.skills.model import Layout
    from skill_router.core.trace import Trace
    from skill_router.hosts.actions import AgentAction

# For a host with no cap of its own: room for the longest body that the Agent Skills
# specification advises, 5,000 tokens, and its dependencies.
GENEROUS_CAP = 30_000
TIMEOUT_S = 15  # after which a host gives up on the hook
_MAX_PLAN_BYTES = 1 << 20
_MAX_PATH_CHARACTERS = 4096


class ToolUse(Record):
    """One thing that the agent did with a tool."""

    # It loaded the "skill", "read" or did "edit" the file, ran the "command", or had the "plan"
    # approved, that is the subject.
    kind: str
    subject: str
    is_complete: bool = True  # false if only part of the file was read, or the command failed


class Event(Record):
    # "prompt": the user sent `text`.
    # "start": a conversation begins, or is resumed with its history.
    # "reset": the history was dropped.
    # "user_loaded": the user invoked the skill `text`.
    # "tools": the agent's `uses` have finished.
    # "task": `text` is about to be handed to the subagent `child`.
    # "task_done": a subagent has ended. Only a host that never gives `agent` needs to say so.
    kind: str
    session: str
    project: str  # the folder that the host was started in
    text: str = ""
    transcript_path: str = ""
    agent: str = ""  # the id of the subagent in which it happened
    child: str = ""
    uses: tuple[ToolUse, ...] = ()
    cwd: str = ""  # where the agent's relative paths start
    payload: dict[str, Any] | None = None  # for the host's own functions
    late_project: str = ""  # the real project, if it hung and `project` stands in for it


class Host(Record):
    name: str
    title: str

    # Events and answers.
    read_event: Callable[[dict[str, Any]], Event | None]
    # The lines of JSON to print, from the context for the agent and the line for the user. Either
    # of those may be empty.
    format_output: Callable[[Event, str, str], list[dict[str, Any]]]
    last_reply: Callable[[Event], str]  # the end of the agent's last answer, or ""
    cap: int  # on the context, as `measure` counts
    measure: Callable[[str], int]
    task_cap: int  # the same for a subagent's task

    # Skills.
    layout: Callable[[str], Layout]  # from the folder that the host was started in
    # From the project's root: where new skills go, the user's folder and then the project's.
    skill_folders: Callable[[str], tuple[str, str]]

    # Registration.
    # The files that can register a hook: the user's, the project's, then any others.
    hook_files: Callable[[str], list[str]]
    personal_hook_files: str  # those that are not the project's, as words for any user's shell
    # What those files must hold, in the host's own JSON, to run a command line.
    registration: Callable[[str], dict[str, Any]]
    prompt_event: str  # its name there
    after_setup: str  # what the user must still do

    # The rest is for what only some hosts have.
    tool_cap: int = 0  # in UTF-8 bytes, where a tool's event has a lower cap than `cap`
    names_subagents: bool = True  # its events say in which subagent they happened
    # From an event in a subagent: the `child` of its task, where that is not `agent` itself.
    child_id: Callable[[Event], str] | None = None
    # From the start folder, a touched file, those known and `cwd`: folders whose skills now join.
    nested_folders: Callable[[str, str, Collection[str], str], list[str]] | None = None
    widen_layout: Callable[[Layout, Sequence[str]], Layout] | None = None
    read_actions: Callable[[Trace], list[AgentAction]] | None = None  # from its transcript
    # For a host that loads code and not JSON: the whole hook file, from the command's words.
    plugin_source: Callable[[list[str]], str] | None = None
    # In a project: the hook file and the variables of each plugin of a given name.
    plugin_hooks: Callable[[str, str], list[tuple[str, dict[str, str]]]] | None = None
    # Why it would run no hook in a project, and the command that mends that; else None.
    obstacle: Callable[[str], tuple[str, str] | None] | None = None
    loads_plugins: bool = False  # a plugin that lies in its skills folder
    names_skills_by_folder: bool = False  # else by the `name` in the front matter
    # On Windows: whether it runs hooks in a POSIX shell. Without this, it uses PowerShell.
    finds_bash: Callable[[], bool] | None = None
    # The events of ours that the installed version does not know, each with the reason.
    unknown_events: Callable[[], dict[str, str]] | None = None
    # A registration, and whether its file is shared, to one that each of its readers can take.
    fit_to_client: Callable[[dict[str, Any], bool], dict[str, Any]] | None = None
    command_folder: Callable[[], str] | None = None  # for the files of our slash commands
    count_unlearnt: Callable[[], int] | None = None  # conversations that `learn` has not read
    has_local_file: bool = False  # its third hook file is a project's that is not committed
    allows_comments: bool = False  # in its hook files
    passes_settings_env: bool = False  # hooks get the `env` table of its hook files
    listing_budget_key: str = ""  # the setting that bounds its own listing of skills

    @property
    def size_limit(self) -> SizeLimit:
        # Imported late: the installer loads hosts before the ranker's dependencies are there.
        from skill_router.core.delivery.context import SizeLimit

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


def objects_field(parent: dict[str, Any], name: str) -> list[dict[str, Any]]:
    value = parent.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def with_uses(event: Event, uses: list[ToolUse]) -> Event | None:
    """The event as a round of tool calls, or None if none of them concerns us."""
    found = tuple([use for use in uses if use.subject and not _is_impossible_file(use)])
    return event.replace(kind="tools", uses=found) if found else None


def _is_impossible_file(use: ToolUse) -> bool:
    """Climbing from such a path to the project, a folder at a time, would delay the round."""
    return use.kind in ("read", "edit") and len(use.subject) > _MAX_PATH_CHARACTERS


def patch_edits(patch: str) -> list[ToolUse]:
    """The files that a call of OpenAI's `apply_patch` tool writes. Several hosts have that tool."""
    headings = ("*** Add File: ", "*** Update File: ", "*** Move to: ")
    lines = [line for line in patch.splitlines() if line.startswith(headings)]
    return [ToolUse("edit", line.partition(": ")[2].strip()) for line in lines]


def plan_in_file(path: str) -> str:
    """The text of a plan that a host keeps in a file; "" if it cannot be read."""
    try:
        return files.read_bytes(path, _MAX_PLAN_BYTES).decode("utf-8", "replace")
    except files.UnreadableFile:
        return ""


def nested_output(fields: dict[str, Any], event_name: str, message: str) -> list[dict[str, Any]]:
    """Claude Code's form of answer, which other hosts took over. Empty `fields` are left out."""
    output: dict[str, Any] = {"systemMessage": message} if message else {}
    if any(fields.values()):
        output["hookSpecificOutput"] = {"hookEventName": event_name, **fields}
    return [output] if output else []


def hook_group(entry: dict[str, Any], matcher: str = "") -> list[dict[str, Any]]:
    """Claude Code's form of one event's registration, which other hosts took over."""
    return [{"matcher": matcher, "hooks": [entry]}] if matcher else [{"hooks": [entry]}]


def utf8_bytes(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))


def utf16_units(text: str) -> int:
    # Less the byte-order mark. A codec that names the order would have to be imported.
    return len(text.encode("utf-16", "surrogatepass")) // 2 - 1
