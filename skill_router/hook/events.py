"""Answer one host event that needs the router, and store what it changes."""

from __future__ import annotations

import os
import time

from skill_router.base import quickjson
from skill_router.base.record import Record
from skill_router.core.decision import Circumstances
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import SMALL_LIBRARY, WaitLimits
from skill_router.core.state.conversation import (
    Conversation,
    load_conversation,
    lock_conversation,
    new_conversation,
    save_conversation,
)
from skill_router.core.state.session_files import conversation_path
from skill_router.core.text import gate
from skill_router.core.trace import Recorder
from skill_router.core.turn import Turn, take_turn
from skill_router.hook import upkeep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skill_router.base.errors import Problem
    from skill_router.core.decision import Relay
    from skill_router.core.settings import Settings
    from skill_router.core.skills.model import Layout
    from skill_router.core.skills.project.profile import Project
    from skill_router.hook.tool_round import RoundWork
    from skill_router.hook.watchdog import Watchdog
    from skill_router.hosts.host import Event, Host

# How many files an event checks for edits. A new conversation that the host did not announce
# checks what it can afford, and leaves the rest to a detached process.
_FILES_ON_FIRST_PROMPT = 600
_FILES_ON_SESSION_START = 50_000


class Job(Record):
    """What the hook has found out by the time that it knows an event to need the router."""

    host: Host
    settings: Settings
    setting_problems: list[Problem]
    watchdog: Watchdog
    folders: list[str]  # that hold nested skills
    work: RoundWork | None  # of a round of tool calls
    profile: Project | None  # if it was at hand
    relay: Relay | None = None


def answer(event: Event, job: Job, write: Callable[[str], None]) -> None:
    """Route the event under its conversation's lock, write the answer, then do the upkeep."""
    parent_agent = event.agent
    if event.kind == "task":  # answered for the subagent that it starts, out of that one's record
        event = event.replace(agent=event.child)
    job = _with_models(event, job)
    watchdog = job.watchdog
    watchdog.deadline += _time_for_models(job.settings)

    path = conversation_path(job.host.name, event.session, event.agent)
    has_record = _has_record(event)
    loads = Recorder()
    with lock_conversation(path, watchdog.waiting_ends - time.monotonic()) as lock:
        before = _load(event, job.host, path) if has_record else new_conversation()
        library = open_library(event, job, before)
        after = _note(event, job, library, before, loads)
        turn = _route_on_what_is_held(event, job, library, after, parent_agent)
        if event.kind == "call":
            from skill_router.hook.tools import settle_call

            after, turn = settle_call(event, turn, after, path, lock)
        if turn:
            _speak(event, job, turn, write)
            _start_shadow(event, library, after, turn)
            after = turn.conversation
        after = upkeep.learn(event, library, after)
        after = after.replace(checked=upkeep.finish_index(event, library, after.checked))
        if has_record and after != before:
            save_conversation(path, after)

    if job.work:
        from skill_router.hook.tools import learn_from_round

        learn_from_round(event, library, before, loads, turn)
    upkeep.log_event(event, library, loads.events)
    if turn:
        upkeep.log_turn(event, library, turn, watchdog.started)
    if not event.agent and (event.kind == "start" or not before.checked):
        from skill_router.hook.chores import prepare_conversation

        prepare_conversation(event, library, job.folders, watchdog.waiting_ends)


def _has_record(event: Event) -> bool:
    """Tell whether the event names its conversation. A task without an id is not the parent's."""
    if event.kind == "task" and not event.agent:
        return False
    return bool(event.session)


def _with_models(event: Event, job: Job) -> Job:
    """Return the job with the models that its event may ask."""
    settings = job.settings
    if event.kind != "prompt":  # no tool call waits for a model, nor is an agent's text sent to one
        return job.replace(settings=settings.replace(llm_mode="off"))
    if settings.provider != "host" or settings.llm_mode == "off":
        return job
    from skill_router.hook.relay import relay_for

    return job.replace(relay=relay_for(job.host, event))


def _time_for_models(settings: Settings) -> float:
    """Return how long a prompt may wait for language models."""
    if not settings.waits_for_planner:
        return 0
    if settings.clarify_llm:
        return settings.timeout_s + settings.clarify_timeout_s
    return settings.timeout_s


def _load(event: Event, host: Host, path: str) -> Conversation:
    """Return the event's conversation. A subagent's first is the one that its task left."""
    is_first = event.agent and event.kind != "task" and not os.path.exists(path)
    if is_first and (child := host.child_id(event)):
        path = conversation_path(host.name, event.session, child)
    return load_conversation(path)


def open_library(event: Event, job: Job, conversation: Conversation) -> Library:
    files_to_check = SMALL_LIBRARY
    if event.kind in ("start", "reset"):
        files_to_check = _FILES_ON_SESSION_START
    elif not conversation.checked and not event.agent:
        files_to_check = _FILES_ON_FIRST_PROMPT

    def read_layout(project: str) -> Layout:
        layout = job.host.in_this_session(job.host.layout_with(project, job.folders))
        if not event.late_project:
            return layout
        from skill_router.hook.chores import under_stored_rules

        return under_stored_rules(job.host.name, event.late_project, layout)

    return Library(
        job.host,
        job.settings,
        event.project,
        WaitLimits(files_to_check, job.watchdog.waiting_ends),
        read_layout=read_layout,
        event_kind=event.kind,
        profile=job.profile,
    )


def _note(
    event: Event, job: Job, library: Library, conversation: Conversation, loads: Recorder
) -> Conversation:
    """Return the conversation with what the host has just loaded or dropped."""
    if event.agent and not conversation.checked:
        from skill_router.hook.agent_text import begin_subagent

        conversation = begin_subagent(event, library, conversation)
    if event.kind == "prompt":
        return conversation.replace(given_in_turn=())
    if work := job.work:
        from skill_router.hook.tools import note_loads

        return note_loads(event, work, library, conversation, loads)
    if event.kind == "user_loaded":
        from skill_router.core.host_loads import note_host_load

        return note_host_load(event.text, "user", library, conversation, loads)
    if event.kind in ("start", "reset"):
        _ = library.catalog  # so that the first prompt finds the index ready
    if event.kind == "reset":
        from skill_router.hook.holdings import after_reset

        return after_reset(event, library, conversation)
    if event.kind == "start" and event.cause:
        from skill_router.hook.holdings import after_resuming

        return after_resuming(event, library, conversation)
    return conversation


def _route_on_what_is_held(
    event: Event, job: Job, library: Library, conversation: Conversation, parent_agent: str
) -> Turn | None:
    """Return the event's turn. If it rests on a skill that the agent has lost, take it again.

    So the transcript is not searched for an event that concerns no skill which was given before.
    """
    if _time_for_models(job.settings) and conversation.given:  # no model is to be asked twice
        from skill_router.hook.holdings import confirm

        conversation = confirm(event, library, conversation)
    turn = _with_pins(event, job, library, _route(event, job, library, conversation, parent_agent))
    # A subagent's history is never cut, and a compaction has just left it empty.
    if turn is None or event.agent or event.kind == "task" or event.cause:
        return turn
    if turn.trace.llm_calls and job.relay is None:  # there is no time to ask again
        return turn
    unrecorded = _perhaps_held(event, conversation, turn)
    if not unrecorded and _skills_concerned(turn, job, library).isdisjoint(conversation.given):
        return turn
    from skill_router.hook.holdings import confirm

    held = confirm(event, library, conversation, unrecorded)
    if (held.loaded, held.offered) != (conversation.loaded, conversation.offered):
        return _with_pins(event, job, library, _route(event, job, library, held, parent_agent))
    after = turn.conversation.replace(confirmed=held.confirmed, confirmed_at=held.confirmed_at)
    return turn.replace(conversation=after)


def _perhaps_held(event: Event, conversation: Conversation, turn: Turn) -> list[str]:
    """Return the turn's skills that the agent may have, although its record lacks them."""
    shown = [item.name for item in turn.trace.deliveries if item.name not in conversation.loaded]
    has_lost_record = not conversation.checked and os.path.exists(event.transcript_path)
    if conversation.is_blind_fork or has_lost_record:
        return shown
    return [name for name in shown if name in conversation.doubted]


def _skills_concerned(turn: Turn, job: Job, library: Library) -> set[str]:
    """Return the skills that might come in this turn if the agent did not have them."""
    if library.opened is None:  # a bare "ok"
        return set()
    names = {item.name for item in turn.trace.deliveries}
    best = [candidate.name for candidate in turn.trace.route.candidates[:1]]
    names.update(name for name in best if name in turn.conversation.passed)
    names.update(library.catalog.pinned())
    if job.work:
        names.update(match.skill for match in job.work.matches)
    else:  # a tool round takes the record's word for what a manifest's rule has brought
        entries = library.catalog.manifest.skills
        names.update(name for name in turn.conversation.touched if name in entries)
    return names


def _route(
    event: Event, job: Job, library: Library, conversation: Conversation, parent_agent: str
) -> Turn | None:
    """Return the event's turn, or None if it gives nothing to route."""
    if event.kind == "prompt":
        circumstances = circumstances_of(event, job.host).replace(relay=job.relay)
        return take_turn(event.text, library, conversation, circumstances)
    if event.kind == "task":
        from skill_router.hook.agent_text import route_task

        parent = load_conversation(conversation_path(job.host.name, event.session, parent_agent))
        return route_task(event.text, library, conversation, parent)
    if job.work and event.kind == "call":
        from skill_router.hook.tools import hold

        return hold(event, job.work.matches, library, conversation)
    if event.cause == "compaction" and (event.kind == "tools" or job.host.answers_compaction):
        from skill_router.hook.holdings import restore

        return restore(library, conversation)
    if job.work and job.work.plan:
        from skill_router.hook.agent_text import route_plan

        return route_plan(job.work.plan, library, conversation, job.watchdog.waiting_ends)
    if job.work:
        from skill_router.core.tool_round import take_round

        return take_round(job.work.matches, library, conversation)
    return None


def _start_shadow(event: Event, library: Library, before: Conversation, turn: Turn) -> None:
    """In `shadow`, have a request put to the planner. For the provider `host` the mod does that."""
    if library.settings.llm_mode != "shadow" or library.settings.provider == "host":
        return
    if any(step.tier == "names" for step in turn.trace.steps):
        from skill_router.hook import background

        circumstances = circumstances_of(event, library.host)
        shadow = background.shadow_job(event.text, library, before, circumstances)
        background.start_shadow(shadow, turn.trace.id)


def _with_pins(event: Event, job: Job, library: Library, turn: Turn | None) -> Turn | None:
    """Return the turn with the pinned skills, if it is one that brings them."""
    brings_pins = event.kind in ("prompt", "task") or event.cause == "compaction"
    if turn is None or not brings_pins or turn.conversation.only_searches:
        return turn
    if library.opened is None:  # a bare "ok" opens no catalogue only to learn that it has none
        from skill_router.hook import watchlist

        key = watchlist.firm_key(watchlist.cache_key(job.host, event.project, job.folders))
        firm = watchlist.read_watchlist(key)
        rules = firm[0] if firm else None
        if rules is not None and not any(rule[1] == "always" for rule in rules):
            return turn
    if not library.catalog.pinned():
        return turn
    from skill_router.core.pins import with_pins

    return with_pins(turn, library)


def circumstances_of(event: Event, host: Host) -> Circumstances:
    if gate.slash_command(event.text) or event.text.startswith("<task-notification"):
        return Circumstances()
    return Circumstances(last_reply=host.last_reply(event))


def _speak(event: Event, job: Job, turn: Turn, write: Callable[[str], None]) -> None:
    """Give the host the agent's context and the user's message."""
    is_news = any(item.delivery in ("inline", "reference") for item in turn.trace.deliveries)
    # In the middle of the work, a reminder of what the agent already holds is only noise.
    if turn.refusal:
        event = event.replace(text=turn.refusal)
    elif event.kind != "prompt" and not is_news:
        return
    message = ""
    has_faults = turn.problems or turn.notices or turn.trace.llm_calls or job.setting_problems
    if turn.status or turn.events or has_faults:
        from skill_router.hook.message import user_message

        message = user_message(turn, job.settings, job.setting_problems)
    if lines := job.host.format_output(event, turn.context, message):
        write("".join([quickjson.dumps(line) + "\n" for line in lines]))
