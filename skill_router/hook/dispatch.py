"""Read the event, and import only what it needs. Most rounds of tool calls end here."""

from __future__ import annotations

import os
import time

from skill_router.base import files, quickjson
from skill_router.core.state import session_files
from skill_router.core.state.session_files import COMPACTED, NESTED_FOLDERS, RUNNING_SUBAGENTS
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES, load_host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skill_router.core.skills.project.profile import Project
    from skill_router.hook.watchdog import Watchdog
    from skill_router.hosts.host import Event, Host

# Reading the layout takes about three times as many calls as the look at the settings does.
_PROJECT_WAIT_S = 0.3
_TOOL_EVENTS = ("call", "tools")


def dispatch(data: bytes, host_name: str, watchdog: Watchdog, write: Callable[[str], None]) -> None:
    if host_name and host_name not in HOST_NAMES:
        return
    host = load_host(host_name or DEFAULT_HOST)
    payload = quickjson.object_in(data)
    if payload and (event := host.read_event(payload)):
        event, profile = in_project(host, event)
        _handle(host, event, profile, watchdog, write)


def _handle(
    host: Host,
    event: Event,
    profile: Project | None,
    watchdog: Watchdog,
    write: Callable[[str], None],
) -> None:
    watchdog.on_expiry = lambda: _miss_deadline(host, event)
    if event.kind == "prompt" and event.text.lstrip().startswith("/skill-router:"):
        from skill_router.hook import slash_commands

        write(slash_commands.answer(host, event, watchdog))
        return
    if not host.names_subagents:
        event = _follow_subagents(host, event)
    if event.kind == "task_done":
        return
    folders = _nested_folders(host, event)
    work = None
    if event.kind in _TOOL_EVENTS:
        from skill_router.hook import tool_round

        find = tool_round.find_requirements if event.kind == "call" else tool_round.find_work
        work = find(host, event, folders, watchdog.waiting_ends)
        if work is None:
            if not _take_compaction(host, event):
                return
            event = event.replace(cause="compaction")
    elif not host.answers_compaction:
        _note_compaction(host, event)

    from skill_router.core.settings import read_settings

    settings, problems = read_settings()
    is_for_subagent = event.kind == "task" or event.agent
    if settings.disable or (is_for_subagent and not settings.subagents):
        return

    from skill_router.hook.events import Job, answer

    answer(event, Job(host, settings, problems, watchdog, folders, work, profile), write)


def in_project(host: Host, event: Event) -> tuple[Event, Project | None]:
    """Return the event with its project's folder, and that project's profile if it is at hand."""
    project = ""
    profile = None

    def look() -> None:
        """Find the project and read its profile. A second thread would cost a prompt time."""
        nonlocal project, profile
        project = _answering_project(host, event)
        profile = cached_project(project)

    if event.kind in _TOOL_EVENTS:
        project = _project_folder(event)
    else:
        from skill_router.base.attempt import attempt
        from skill_router.core.skills.project.profile import cached_project

        attempt(look, time.monotonic() + _PROJECT_WAIT_S)
    if not project:  # the user's own skills still apply
        root = os.path.abspath(os.sep)
        late = os.path.normpath(event.project)
        return event.replace(project=root, cwd=root, late_project=late), None
    return event.replace(project=project, cwd=os.path.join(project, event.cwd)), profile


def _project_folder(event: Event) -> str:
    try:
        return os.path.abspath(event.project if os.path.isdir(event.project) else os.getcwd())
    except OSError:  # the working directory was deleted; the user's own skills still apply
        return os.path.abspath(os.sep)


def _answering_project(host: Host, event: Event) -> str:
    """Return the project's folder once its settings have answered. A dead drive never does."""
    project = _project_folder(event)
    for path in host.hook_files(project)[1:]:
        try:
            if os.path.basename(path) in os.listdir(os.path.dirname(path)):
                files.read_or_nothing(path)
        except OSError:
            continue
    return project


def _follow_subagents(host: Host, event: Event) -> Event:
    """Return the event, put down to the newest subagent if one is running.

    Otherwise the parent would be said to hold what only a subagent was given.
    """
    running = session_files.read_list(host.name, event.session, RUNNING_SUBAGENTS)
    if event.kind in _TOOL_EVENTS:
        return event.replace(agent=running[-1]) if running else event
    if event.kind == "task":
        running.append(event.child)
    elif event.kind == "task_done":
        running = running[:-1]
    else:
        running = []
    session_files.write_list(host.name, event.session, RUNNING_SUBAGENTS, running)
    return event


def _note_compaction(host: Host, event: Event) -> None:
    """Leave a compaction for the next round of tool calls to answer. A prompt ends that task."""
    if event.cause == "compaction" or event.kind == "prompt":
        owed = [event.agent] if event.cause else []
        session_files.write_list(host.name, event.session, COMPACTED, owed)


def _take_compaction(host: Host, event: Event) -> bool:
    """Tell whether this round is to answer a compaction, which no later one then does."""
    if host.answers_compaction or event.kind == "call":
        return False
    is_owed = event.agent in session_files.read_list(host.name, event.session, COMPACTED)
    if is_owed:
        session_files.write_list(host.name, event.session, COMPACTED, [])
    return is_owed


def _nested_folders(host: Host, event: Event) -> list[str]:
    """Return the folders whose skills the host has added, and store those that this event adds."""
    if not host.has_nested_skills or event.late_project:
        return []
    known = session_files.read_list(host.name, event.session, NESTED_FOLDERS)
    if event.kind == "call":  # it has touched nothing yet
        return known
    folders = [] if event.kind == "start" else list(known)  # a new process has forgotten them
    for use in event.uses:
        if use.kind in ("read", "edit"):
            file = os.path.normpath(os.path.join(event.cwd, use.subject))
            folders += host.nested_folders(event, file, folders)
    if folders != known:
        session_files.write_list(host.name, event.session, NESTED_FOLDERS, folders)
    return folders


def _miss_deadline(host: Host, event: Event) -> None:
    from skill_router.core.state import log

    log.missed_deadline(host.name, event.kind, event.session, event.project)

    from skill_router.hook import background

    # Whatever made this event too slow, a process without a deadline may get past it.
    background.start_indexing(host.name, event.project)
