"""One prompt from start to end. The hook, the dry run and `eval` all come through here."""

from __future__ import annotations

import os
import time

from skill_router.base.errors import Problem
from skill_router.base.record import Record
from skill_router.base.redact import redact
from skill_router.base.terminal import shorten
from skill_router.catalog.model import Skill
from skill_router.delivery.context import LOADED_BY_HOST, Context, compose
from skill_router.delivery.status import status_line
from skill_router.library import Library
from skill_router.prompt import gate
from skill_router.prompt.reading import read_prompt
from skill_router.routing.decision import Decision, Recorder
from skill_router.routing.order import Selection, select_skills
from skill_router.routing.request import Circumstances, Request
from skill_router.routing.router import decide
from skill_router.state.conversation import Conversation, new_conversation
from skill_router.state.question import Question
from skill_router.trace import Route, Trace

TRACED_PROMPT_CHARACTERS = 300
_NOT_A_REPLY = (gate.EMPTY, gate.SLASH_COMMAND, gate.NOTIFICATION)


class Turn(Record):
    context: str  # for the agent
    status: str  # for the user: what was delivered, or the open question
    conversation: Conversation
    trace: Trace
    gated: str = ""
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()
    events: tuple[dict[str, object], ...] = ()


def take_turn(
    text: str,
    library: Library,
    conversation: Conversation | None = None,
    circumstances: Circumstances | None = None,
) -> Turn:
    """Writes no state: storing the new conversation and the trace is the caller's choice."""
    conversation = conversation or new_conversation()
    recorder, now = Recorder(), time.time()
    question = conversation.question
    question = question if question and question.is_open(now) else None
    prompt = read_prompt(text)
    gated = prompt.gated
    if gated in _NOT_A_REPLY or (gated and not question):
        recorder.step("gate", True, gated)
        if command := gate.slash_command(prompt.typed):
            conversation = note_host_load(command, "user", library, conversation, recorder)
        trace = _trace(prompt.typed, library, Route(), recorder)
        return Turn("", "", conversation, trace, gated, events=tuple(recorder.events))

    catalog = library.catalog
    recorder.lap("catalog")
    request = Request(
        prompt, catalog, library.settings, recorder, conversation, circumstances or Circumstances()
    )
    decision, question = _decide(request, question)
    if decision.options and question is None:
        refused, vetoed = tuple(decision.refused), tuple(decision.vetoed)
        question = Question(decision.options, now, refused=refused, vetoed=vetoed)
    still_refused = set(conversation.refused).difference(decision.asked).union(decision.refused)
    conversation = conversation.replace(question=question, refused=tuple(sorted(still_refused)))
    return deliver(decision, prompt.typed, library, conversation, recorder)


def deliver(
    decision: Decision, text: str, library: Library, conversation: Conversation, recorder: Recorder
) -> Turn:
    """The second half of a turn, which also serves a decision that no prompt led to.

    `text` is what the trace shows as the cause.
    """
    catalog = library.catalog
    selection = select_skills(decision, catalog)
    route = _route(decision, selection)
    context, status = _compose(route, decision, selection, library, conversation)
    recorder.lap("delivery")

    shown = [d.name for d in context.deliveries if d.delivery != "withheld" and d.role != "option"]
    conversation = conversation.replace(
        loaded=conversation.loaded | context.inlined,
        offered=tuple(dict.fromkeys([*conversation.offered, *shown])),
    )
    trace = _trace(text, library, route, recorder).replace(
        edges=selection.edges,
        deliveries=context.deliveries + selection.withheld,
        characters=len(context.text),
    )
    problems = catalog.manifest.problems + selection.problems
    told = tuple(recorder.notices), tuple(recorder.events)
    return Turn(context.text, status, conversation, trace, "", problems, *told)


def note_host_load(
    name: str, by: str, library: Library, conversation: Conversation, recorder: Recorder
) -> Conversation:
    """The "agent" or the "user" loaded a skill through the host."""
    skill = library.catalog.resolve(name)
    if skill is None or conversation.loaded.get(skill.name) == LOADED_BY_HOST:
        return conversation
    if by == "user" and not _answers_to_slash(skill, name, library):
        return conversation
    if not skill.hidden:
        recorder.event(
            "skill_loaded", name=skill.name, by=by, offered=skill.name in conversation.offered
        )
    if skill.needs_loader == "context: fork":  # its text went to a subagent
        return conversation
    return conversation.replace(loaded=conversation.loaded | {skill.name: LOADED_BY_HOST})


def _answers_to_slash(skill: Skill, name: str, library: Library) -> bool:
    """The host knows nothing of manifests, so neither of their aliases nor of their skills."""
    entry = library.catalog.manifest.skills.get(skill.name)
    is_alias = entry is not None and name != skill.name and name in entry.aliases
    return skill.user_invocable and skill.origin != "manifest" and not is_alias


def new_request(text: str, library: Library) -> Request:
    """For trying the tiers on a prompt that opens a conversation."""
    return Request(
        read_prompt(text),
        library.catalog,
        library.settings,
        Recorder(),
        new_conversation(),
        Circumstances(),
    )


def _decide(request: Request, question: Question | None) -> tuple[Decision, Question | None]:
    gated, recorder = request.prompt.gated, request.recorder
    if question:
        from skill_router.clarify.dialogue import hear_reply

        decision, question = hear_reply(request, question)
        if decision:
            return decision, question
    recorder.step("gate", bool(gated), gated or "a request")
    return Decision() if gated else decide(request), None


def _route(decision: Decision, selection: Selection) -> Route:
    if not (selection.primary or selection.suggested or decision.options):
        return Route(candidates=decision.candidates)
    return Route(
        route_type=decision.route_type,
        matched=decision.chosen[0].name if selection.primary else None,
        skills=tuple(skill.name for skill in selection.primary),
        execution_order=tuple(skill.name for skill in selection.order),
        suggested=tuple(skill.name for skill in selection.suggested),
        options=tuple(option.name for option in decision.options),
        candidates=decision.candidates,
    )


def _compose(
    route: Route,
    decision: Decision,
    selection: Selection,
    library: Library,
    conversation: Conversation,
) -> tuple[Context, str]:
    size_limit = library.host.size_limit
    if decision.options:
        from skill_router.delivery.options import compose_options, question_line

        context = compose_options(decision.options, library.catalog, size_limit)
        return context, question_line(decision.options, library.catalog)
    seen = conversation.loaded, conversation.offered
    context = compose(route, selection, size_limit, *seen, library.project)
    return context, status_line(context.deliveries)


def _trace(prompt: str, library: Library, route: Route, recorder: Recorder) -> Trace:
    now = time.time()
    # Redacted with some margin, or the cut could leave half a key unrecognised.
    kept = redact(prompt[: TRACED_PROMPT_CHARACTERS * 2])
    return Trace(
        id=f"{int(now * 1000):011x}{os.urandom(2).hex()}",  # sorts by time
        time=round(now, 3),
        host=library.host.name,
        prompt=shorten(kept, TRACED_PROMPT_CHARACTERS),
        route=route,
        milliseconds=recorder.milliseconds,
        steps=tuple(recorder.steps),
        llm_calls=tuple(recorder.llm_calls),
        project=library.project,
    )
