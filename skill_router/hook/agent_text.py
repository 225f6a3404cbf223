"""Route what an agent wrote: a subagent's task, or an approved plan. Nobody is there to ask."""

from __future__ import annotations

import time

from skill_router.core.decision import Circumstances, Decision
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import LOADED_BY_HOST, Conversation, load_conversation
from skill_router.core.state.session_files import conversation_path
from skill_router.core.trace import Candidate, Recorder
from skill_router.core.turn import Turn, deliver, take_turn
from skill_router.hosts.host import Event

MAX_STEPS = 40
_MAX_PLAN_CHARACTERS = 200_000
_MAX_CANDIDATES = 10


def begin_subagent(event: Event, library: Library, own: Conversation) -> Conversation:
    """Return a subagent's record with what its type says: the skills it has, and if it works."""
    subagent = library.host.subagent(event)
    loaded = dict(own.loaded)
    catalog = library.catalog
    for name in subagent.preloads:
        # Unlike a dependency's, a bare name means the user's skill before the plugin's own.
        skill = catalog.skill(name) or catalog.resolve(name, near=event.agent_type)
        if skill and skill.origin != "manifest" and f":{skill.name}".endswith(f":{name}"):
            loaded[catalog.original(skill.name)] = LOADED_BY_HOST
    # One that a forked skill starts has had no task to bring the user's refusals.
    parent = load_conversation(conversation_path(library.host.name, event.session))
    return own.replace(
        loaded=loaded,
        refused=own.refused or parent.refused,
        only_searches=own.only_searches or subagent.only_searches,
    )


def route_task(task: str, library: Library, own: Conversation, parent: Conversation) -> Turn:
    """Route a subagent's task. A body that only the parent holds is delivered again."""
    circumstances = Circumstances(source="task", inherited=tuple(parent.loaded))
    own = own.replace(refused=parent.refused)
    # The host runs no slash command in a task, so one must not pass for the user's load.
    turn = take_turn(task.lstrip().lstrip("/"), library, own, circumstances)
    if turn.conversation.question:
        turn = _deliver_together([turn], task, "it matches the task", library, own)
    return turn.replace(trace=turn.trace.replace(source="task"))


def route_plan(plan: str, library: Library, conversation: Conversation, until: float) -> Turn:
    """Route each step alone, for as many as there is time for, and deliver all that they need."""
    unasked = conversation.replace(question=None)
    turns = []
    for step in plan_steps(plan):
        turn = take_turn(step.lstrip("/"), library, unasked, Circumstances(source="plan"))
        unasked = unasked.replace(refused=turn.conversation.refused)
        turns.append(turn)
        if time.monotonic() > until:
            break
    turn = _deliver_together(turns, plan, "the plan calls for it", library, unasked)
    return turn.replace(
        trace=turn.trace.replace(source="plan"),
        conversation=turn.conversation.replace(question=conversation.question),
    )


def plan_steps(plan: str) -> list[str]:
    """Cut Markdown at its headings and at the items of its outermost lists, never in code.

    Bullets are steps only where nothing is numbered: otherwise they are a step's details.
    """
    lines = plan[:_MAX_PLAN_CHARACTERS].splitlines()
    kinds = []
    is_code = False
    for line in lines:
        if line.lstrip().startswith(("```", "~~~")):
            is_code = not is_code
        kinds.append("" if is_code else _line_kind(line))
    is_numbered = "number" in kinds or "numbered heading" in kinds
    item = "number" if is_numbered else "bullet"
    steps: list[list[str]] = [[]]
    for line, kind in zip(lines, kinds, strict=True):
        if kind.endswith("heading"):
            steps.append([line.lstrip("# ")])
        elif kind == item:
            steps.append([line.split(maxsplit=1)[1]])
        else:
            steps[-1].append(line)
    texts = []
    for step in steps:
        if text := "\n".join(step).strip():
            texts.append(text)
    # A plan with more steps is read in groups, so that its end counts too.
    size = max((len(texts) + MAX_STEPS - 1) // MAX_STEPS, 1)
    return ["\n".join(texts[at : at + size]) for at in range(0, len(texts), size)]


def _line_kind(line: str) -> str:
    words = line.split(maxsplit=3)
    if len(words) < 2 or line.startswith(("  ", "\t")):
        return ""
    marker = words[0].removeprefix("**")
    if words[0] in ("-", "*", "+"):
        return "bullet"
    if marker[:-1].isdigit() and marker[-1] in ".)":
        return "number"
    is_step = marker.lower() in ("step", "phase", "task") and words[1][0].isdigit()
    if is_step or words[0].strip("#") == "":
        has_number = any(word[0].isdigit() for word in words[1:3])
        return "numbered heading" if has_number else "heading"
    return ""


def _deliver_together(
    turns: list[Turn], text: str, why: str, library: Library, conversation: Conversation
) -> Turn:
    """Deliver at once what these trial turns chose. A question's options become suggestions."""
    recorder = Recorder()
    chosen: list[Choice] = []
    suggested: list[Choice] = []
    candidates: dict[str, Candidate] = {}
    route_type = "ranked"
    for number, turn in enumerate(turns, 1):
        route = turn.trace.route
        if route.skills and not chosen:
            route_type = route.route_type
        chosen += map(Choice, route.skills)
        passed_over = {item.name for item in turn.trace.deliveries if item.delivery == "withheld"}
        suggested += [Choice(name) for name in route.suggested if name not in passed_over]
        if turn.conversation.question:
            suggested += turn.conversation.question.options
        if route.candidates:
            candidates.setdefault(route.candidates[0].name, route.candidates[0])
        for step in turn.trace.steps:
            if step.decided and route.route_type != "none":
                recorder.step(step.tier, True, f"part {number}: {step.detail}", step.words)
    decision = Decision(
        route_type=route_type,
        chosen=tuple(dict.fromkeys(chosen)),
        # Those that more steps want come first, since only a few are shown.
        suggested=tuple(sorted(dict.fromkeys(suggested), key=suggested.count, reverse=True)),
        candidates=tuple(candidates.values())[:_MAX_CANDIDATES],
        refused=frozenset(conversation.refused),
        reasons={choice.name: why for choice in chosen + suggested},
    )
    return deliver(decision, text, library, conversation, recorder)
