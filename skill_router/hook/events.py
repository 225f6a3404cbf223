"""Answer one host event that needs the router, and store what it changes."""

from __future__ import annotations

import os
import time

from skill_router.base import quickjson
from skill_router.core.decision import Recorder
from skill_router.core.request import Circumstances
from skill_router.core.skills.index.refresh import SMALL_LIBRARY, WaitLimits
from skill_router.core.skills.library import Library
from skill_router.core.state import journal, log
from skill_router.core.state.conversation import (
    Conversation,
    load_conversation,
    lock_conversation,
    new_conversation,
    prune_conversations,
    save_conversation,
)
from skill_router.core.state.session_files import conversation_path
from skill_router.core.text import gate
from skill_router.core.turn import Turn, note_host_load, take_turn
from skill_router.hook.memory import remember
from skill_router.hook.message import user_message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skill_router.base.errors import Problem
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


class Answerer:
    def __init__(
        self,
        host: Host,
        event: Event,
        settings: Settings,
        setting_problems: list[Problem],
        watchdog: Watchdog,
        write: Callable[[str], None],
    ) -> None:
        self._host = host
        self._parent_agent = event.agent
        # A task is answered for the subagent that it starts, out of that one's own record.
        self._event = event.replace(agent=event.child) if event.kind == "task" else event
        # No tool call waits for a model, and what an agent wrote is sent to none.
        self._settings = settings if event.kind == "prompt" else settings.replace(llm_mode="off")
        self._setting_problems = setting_problems
        self._watchdog = watchdog
        self._write = write
        self._loads = Recorder()

    def answer(self, folders: list[str], work: RoundWork | None, profile: Project | None) -> None:
        """`folders` hold nested skills, and `work` is that of a round of tool calls."""
        event, settings, watchdog = self._event, self._settings, self._watchdog
        if settings.llm_mode in ("assist", "strict"):
            watchdog.deadline += settings.timeout_s
            watchdog.deadline += settings.clarify_timeout_s if settings.clarify_llm else 0
        path = conversation_path(self._host.name, event.session, event.agent)
        # A task without an id must not be taken for the parent's own.
        has_record = bool(event.session and (event.agent or event.kind != "task"))
        with lock_conversation(path, watchdog.waiting_ends - time.monotonic()):
            before = self._load(path) if has_record else new_conversation()
            library = self._open_library(before, folders, profile)
            after, turn = self._take(library, before, work)
            if turn:
                self._speak(turn)
            after = remember(library, event, after)
            after = after.replace(checked=self._finish_index(library, after.checked))
            if has_record and after != before:
                save_conversation(path, after)
        self._record(turn, library)
        if not event.agent and (event.kind == "start" or not before.checked):
            self._prepare(library, folders)

    def _load(self, path: str) -> Conversation:
        """A subagent's first record is the one that its task left, under the id known then."""
        host, event = self._host, self._event
        is_first = event.agent and event.kind != "task" and not os.path.exists(path)
        if is_first and (child := host.child_id(event)):
            path = conversation_path(host.name, event.session, child)
        return load_conversation(path)

    def _open_library(
        self, conversation: Conversation, folders: list[str], profile: Project | None
    ) -> Library:
        host, event = self._host, self._event
        files_to_check = SMALL_LIBRARY
        if event.kind in ("start", "reset"):
            files_to_check = _FILES_ON_SESSION_START
        elif not conversation.checked and not event.agent:
            files_to_check = _FILES_ON_FIRST_PROMPT

        def read_layout(project: str) -> Layout:
            layout = host.layout_with(project, folders)
            if not event.late_project:
                return layout
            from skill_router.hook.project_rules import under_stored_rules

            return under_stored_rules(host.name, event.late_project, layout)

        return Library(
            host,
            self._settings,
            event.project,
            WaitLimits(files_to_check, self._watchdog.waiting_ends),
            read_layout=read_layout,
            event_kind=event.kind,
            profile=profile,
        )

    def _take(
        self, library: Library, conversation: Conversation, work: RoundWork | None
    ) -> tuple[Conversation, Turn | None]:
        """Return the conversation after the event, and the turn if the event was routed."""
        event = self._event
        turn = None
        if work:
            conversation, turn = self._take_round(work, library, conversation)
        elif event.kind == "prompt":
            turn = take_turn(event.text, library, conversation, self._circumstances())
        elif event.kind == "task":
            from skill_router.hook.agent_text import route_task

            parent_path = conversation_path(self._host.name, event.session, self._parent_agent)
            turn = route_task(event.text, library, conversation, load_conversation(parent_path))
        elif event.kind == "user_loaded":
            conversation = note_host_load(event.text, "user", library, conversation, self._loads)
        else:
            _ = library.catalog  # so that the first prompt finds the index ready
            if event.kind == "reset":
                # What the user has turned down outlives the history.
                conversation = new_conversation().replace(refused=conversation.refused)
        return turn.conversation if turn else conversation, turn

    def _take_round(
        self, work: RoundWork, library: Library, conversation: Conversation
    ) -> tuple[Conversation, Turn | None]:
        from skill_router.hook.tools import deliver_matches, note_loads

        conversation = note_loads(work, library, conversation, self._loads)
        if work.plan:
            from skill_router.hook.agent_text import route_plan

            until = self._watchdog.waiting_ends
            return conversation, route_plan(work.plan, library, conversation, until)
        return conversation, deliver_matches(work.matches, library, conversation)

    def _circumstances(self) -> Circumstances:
        text = self._event.text
        if gate.slash_command(text) or text.startswith("<task-notification"):
            return Circumstances()
        return Circumstances(last_reply=self._host.last_reply(self._event))

    def _speak(self, turn: Turn) -> None:
        is_news = any(item.delivery in ("inline", "reference") for item in turn.trace.deliveries)
        # In the middle of the work, a reminder of what the agent already holds is only noise.
        if self._event.kind != "prompt" and not is_news:
            return
        message = user_message(turn, self._settings, self._setting_problems)
        if lines := self._host.format_output(self._event, turn.context, message):
            self._write("".join([quickjson.dumps(line) + "\n" for line in lines]))

    def _finish_index(self, library: Library, was_checked: bool) -> bool:
        """Hand over what was not waited for. True once the conversation's edits are all in hand."""
        catalog = library.opened
        if catalog is None or self._event.late_project:
            return was_checked
        # For a subagent, the parent's conversation has seen to the edits.
        is_checked = was_checked or catalog.is_checked or bool(self._event.agent)
        if catalog.is_behind or not is_checked:
            from skill_router.hook import background

            started = background.start_indexing(library.host.name, library.project)
            return started or (is_checked and not catalog.is_behind)
        return True

    def _record(self, turn: Turn | None, library: Library) -> None:
        event = self._event
        where = {"session": event.session[:200], "project": event.project}
        if event.agent:
            where["agent"] = event.agent[:200]
        for fields in self._loads.events:
            log.log_event({**fields, **where})
        if project := event.late_project:
            log.missed_deadline(self._host.name, event.kind, event.session, project, (project,))
        elif library.opened and (late := tuple(library.opened.late)):
            log.missed_deadline(self._host.name, event.kind, event.session, event.project, late)
        if turn is None:
            return
        total = round((time.monotonic() - self._watchdog.started) * 1000, 2)
        trace = turn.trace.replace(
            **where,
            transcript_path=event.transcript_path[:2000],
            milliseconds={**turn.trace.milliseconds, "total": total},
        )
        for fields in turn.events:
            log.log_event({**fields, **where, "id": trace.id})
        is_typed = turn.gated not in (gate.NOTIFICATION, gate.EMPTY)
        journal.record_trace(trace, self._settings, keep=is_typed)
        if self._settings.llm_mode == "shadow" and any(s.tier == "names" for s in trace.steps):
            from skill_router.hook import background

            background.start_shadow(event.text, library, trace)

    def _prepare(self, library: Library, folders: list[str]) -> None:
        """Do the chores of a new conversation, so that its tool events have none."""
        prune_conversations(at_once=self._event.kind == "start")
        if self._event.kind == "start":
            from skill_router.hook import background

            background.start_pruning()
            background.start_packing()
        if library.opened is None or self._event.late_project:
            return
        from skill_router.hook.project_rules import store_rules

        store_rules(self._host.name, library.opened.layout)
        if library.opened.is_behind:
            return
        from skill_router.hook import watchlist

        host, project = self._host, library.project
        if watchlist.cached_rules(watchlist.cache_key(host, project, folders)) is None:
            from skill_router.hook.watchlist_build import build_rules

            build_rules(host, project, folders, self._watchdog.waiting_ends)
