"""One prompt from start to end. The hook, the dry run and `eval` all come through here.

What only routing needs is imported when a prompt gets past the gate, so a bare "ok" goes without.
"""

from __future__ import annotations

import os
import time

from skill_router.base.errors import Problem
from skill_router.base.record import Record
from skill_router.base.redact import redact
from skill_router.base.terminal import shorten
from skill_router.core.decision import Circumstances, Decision, Request
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import (
    Conversation,
    LastPrompt,
    Question,
    new_conversation,
)
from skill_router.core.text import gate
from skill_router.core.text.reading import Prompt, read_prompt, without_secrets
from skill_router.core.trace import Recorder, Route, Trace

TRACED_PROMPT_CHARACTERS = 300
_REQUESTS_IN_USE = 10  # for which a skill that is not chosen again counts as in use
_NOT_A_REPLY = (gate.EMPTY, gate.SLASH_COMMAND, gate.NOTIFICATION)


class Turn(Record):
    conversation: Conversation
    trace: Trace
    context: str = ""  # for the agent
    status: str = ""  # for the user: what was delivered, or the open question
    refusal: str = ""  # why a tool call is held back, if it is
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
    """Route one prompt. Storing the new conversation and the trace is left to the caller."""
    conversation = conversation or new_conversation()
    circumstances = circumstances or Circumstances()
    recorder = Recorder()
    now = circumstances.time or time.time()
    question = conversation.question
    if question and not question.is_open(now):
        question = None
    prompt = read_prompt(text)
    accepts = prompt.gated and prompt.accepted_proposal(circumstances.last_reply)
    if prompt.gated in _NOT_A_REPLY or (prompt.gated and not question and not accepts):
        turn = _pass_by(prompt, library, conversation, recorder, now)
        return _with_named_skills(turn, prompt, library, circumstances)
    from skill_router.core.evidence.habits.learning import after_prompt

    request = _request(prompt, library, conversation, circumstances, recorder)
    recorder.lap("catalog")
    decision, question = _decide(request, question, accepts=bool(accepts))
    conversation = _after_decision(conversation, decision, question, now)
    turn = deliver(decision, prompt.typed, library, conversation, recorder)
    if request.public is not prompt:
        turn = turn.replace(trace=_with_words_of(request.public.typed.lower(), turn.trace))
    if circumstances.source != "prompt":
        return turn
    trace = turn.trace.replace(time=round(now, 3))
    conversation = after_prompt(turn.conversation, request, decision, trace)
    return turn.replace(conversation=_one_request_older(conversation))


def _after_decision(
    conversation: Conversation, decision: Decision, question: Question | None, now: float
) -> Conversation:
    """Return the conversation with its open question, and with what the user has turned down."""
    if decision.options and question is None:
        question = Question(
            options=decision.options,
            asked_at=now,
            refused=tuple(decision.refused),
            vetoed=tuple(decision.vetoed),
        )
    refused = set(conversation.refused).difference(decision.asked).union(decision.refused)
    return conversation.replace(question=question, refused=tuple(sorted(refused)))


def _one_request_older(conversation: Conversation) -> Conversation:
    ages = conversation.in_use.items()
    in_use = {name: age + 1 for name, age in ages if age <= _REQUESTS_IN_USE}
    return conversation.replace(in_use=in_use)


def _pass_by(
    prompt: Prompt, library: Library, conversation: Conversation, recorder: Recorder, now: float
) -> Turn:
    """Return the turn of a prompt that is no request. No earlier words explain a load after it."""
    recorder.step("gate", True, gate.describe(prompt.gated))
    trace = _trace(prompt.typed, library, Route(), recorder)
    last = LastPrompt(trace.id, subject=conversation.last_prompt.subject)
    conversation = conversation.replace(last_prompt=last)
    if command := gate.slash_command(prompt.typed):
        from skill_router.core.evidence.situation import phrases_of
        from skill_router.core.host_loads import note_host_load

        cues = tuple(phrases_of(gate.slash_arguments(prompt.typed)))
        before = conversation.replace(last_prompt=last.replace(cues=cues))
        after = note_host_load(command, "user", library, before, recorder, now)
        conversation = after.replace(last_prompt=last)
    return Turn(
        conversation=conversation, trace=trace, gated=prompt.gated, events=tuple(recorder.events)
    )


def _with_named_skills(
    turn: Turn, prompt: Prompt, library: Library, circumstances: Circumstances
) -> Turn:
    """Return a slash command's turn with the skills that its arguments ask for by name.

    The host loads only the command. Nothing else is routed, since the user has chosen already.
    """
    command = gate.slash_command(prompt.typed)
    arguments = gate.slash_arguments(prompt.typed)
    # One plain word, as in "/git commit", is the command's own business.
    is_one_word = arguments.isascii() and arguments.isalnum()
    if not (command and arguments) or is_one_word or command.startswith("skill-router"):
        return turn
    from skill_router.core.local import route_locally
    from skill_router.core.rules.names import find_mentions

    recorder = Recorder()
    request = _request(read_prompt(arguments), library, turn.conversation, circumstances, recorder)
    if not find_mentions(list(request.prompt.tokens), library.catalog):
        return turn
    recorder.step("gate", False, "a slash command that names a skill")
    decision = route_locally(request).decision
    conversation = turn.conversation.replace(refused=tuple(sorted(decision.refused)))
    invoked = library.catalog.resolve(command)
    wanted = decision.asked - {invoked.name} if invoked else decision.asked
    chosen = tuple(choice for choice in decision.chosen if choice.name in wanted)
    if not chosen:
        return turn.replace(conversation=conversation)
    decision = decision.replace(chosen=chosen, suggested=())
    named = deliver(decision, prompt.typed, library, conversation, recorder)
    return named.replace(
        trace=named.trace.replace(id=turn.trace.id),
        gated=turn.gated,
        events=turn.events + named.events,
    )


def deliver(
    decision: Decision, text: str, library: Library, conversation: Conversation, recorder: Recorder
) -> Turn:
    """Return the turn that carries out a decision, whether or not a prompt led to it.

    `text` is what the trace shows as the cause.
    """
    catalog = library.catalog
    if not (decision.chosen or decision.suggested or decision.options):  # as for most prompts
        recorder.lap("delivery")
        return Turn(
            conversation=conversation,
            trace=_trace(text, library, Route(candidates=decision.candidates), recorder),
            problems=catalog.problems,
            notices=tuple(recorder.notices),
            events=tuple(recorder.events),
        )
    from skill_router.core.delivery.handover import conversation_after, hand_over

    selection, route, context = hand_over(decision, library, conversation)
    recorder.lap("delivery")
    conversation = conversation_after(conversation, decision, selection, context, library)
    trace = _trace(text, library, route, recorder).replace(
        edges=selection.edges,
        deliveries=context.deliveries + selection.withheld,
        characters=len(context.text),
    )
    return Turn(
        conversation=conversation,
        trace=trace,
        context=context.text,
        status=context.status,
        problems=catalog.problems + selection.problems,
        notices=tuple(recorder.notices),
        events=tuple(recorder.events),
    )


def new_request(
    text: str,
    library: Library,
    conversation: Conversation | None = None,
    circumstances: Circumstances | None = None,
) -> Request:
    """Return a request for trying the tiers on a prompt, outside any turn."""
    conversation = conversation or new_conversation()
    circumstances = circumstances or Circumstances()
    return _request(read_prompt(text), library, conversation, circumstances, Recorder())


def _request(
    prompt: Prompt,
    library: Library,
    conversation: Conversation,
    circumstances: Circumstances,
    recorder: Recorder,
) -> Request:
    return Request(
        prompt=prompt,
        public=without_secrets(prompt),
        catalog=library.catalog,
        settings=library.settings,
        recorder=recorder,
        conversation=conversation,
        circumstances=circumstances,
        project=library.profile,
        habits=library.habits(circumstances.time or time.time()),
    )


def _decide(
    request: Request, question: Question | None, *, accepts: bool
) -> tuple[Decision, Question | None]:
    """Return the decision, and the question if the prompt leaves it open."""
    gated = request.prompt.gated
    recorder = request.recorder
    if question:
        from skill_router.core.clarify.dialogue import hear_reply

        decision, question = hear_reply(request, question)
        if decision:
            return decision, question
    if gated and not accepts:
        recorder.step("gate", True, gate.describe(gated))
        return Decision(), None
    recorder.step("gate", False, "accepts the agent's proposal" if gated else "a request")
    if request.settings.waits_for_planner:
        from skill_router.core.planner.routing import route_with_planner

        return route_with_planner(request), None
    from skill_router.core.local import route_locally

    return route_locally(request).decision, None


def _with_words_of(said: str, trace: Trace) -> Trace:
    """Return the trace without the matched words that `said` lacks, which came from a secret."""

    def kept(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(word for word in words if word in said)

    steps = tuple(step.replace(words=kept(step.words)) for step in trace.steps)
    candidates = tuple(found.replace(words=kept(found.words)) for found in trace.route.candidates)
    return trace.replace(steps=steps, route=trace.route.replace(candidates=candidates))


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
