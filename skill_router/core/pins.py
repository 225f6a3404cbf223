"""Add the pinned skills that a conversation lacks to a turn, in the room that the turn leaves."""

from __future__ import annotations

from skill_router.core.decision import Decision
from skill_router.core.delivery.context import Context, compose
from skill_router.core.delivery.order import Selection, select_skills
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice
from skill_router.core.trace import Route, Step
from skill_router.core.turn import Turn

_REASON = "it is pinned to every conversation"


def with_pins(turn: Turn, library: Library) -> Turn:
    """Return the turn with the pins after its own skills, which keep all that they were given.

    A pin is pointed to only once. If room was all that it lacked, a later turn brings its body.
    """
    conversation = turn.conversation
    names = library.catalog.pinned()
    decision = Decision(
        route_type="skill",
        chosen=tuple(map(Choice, names)),
        refused=frozenset(conversation.refused),
        reasons=dict.fromkeys(names, _REASON),
    )
    selection = select_skills(decision, library.catalog)
    left_out = {item.name for item in turn.trace.deliveries if item.delivery != "withheld"}
    left_out.update(conversation.loaded)
    context = _compose(selection, left_out, turn, library)
    pointed = {item.name for item in context.deliveries if item.delivery == "reference"}
    if repeated := pointed.intersection(conversation.offered):
        context = _compose(selection, left_out | repeated, turn, library)
    if not context.text:
        return turn

    text = context.text
    if turn.context:  # one block: the turn's, without its last line, and ours, without its first
        text = turn.context.rpartition("\n")[0] + "\n" + text.partition("\n")[2]
    shown = [item.name for item in context.deliveries if item.delivery != "withheld"]
    return turn.replace(
        context=text,
        status="; ".join(filter(None, (turn.status, context.status))),
        conversation=conversation.replace(
            loaded=conversation.loaded | context.inlined,
            offered=tuple(dict.fromkeys([*conversation.offered, *shown])),
            given_in_turn=(*conversation.given_in_turn, *shown),
        ),
        trace=turn.trace.replace(
            steps=(*turn.trace.steps, Step("pins", False, f"adds {', '.join(shown)}")),
            edges=turn.trace.edges + selection.edges,
            deliveries=turn.trace.deliveries + context.deliveries,
            characters=len(text),
        ),
        problems=turn.problems + selection.problems,
    )


def _compose(selection: Selection, left_out: set[str], turn: Turn, library: Library) -> Context:
    """Return a block of the selected skills but those, in what the turn leaves of the cap."""
    order = tuple(skill for skill in selection.order if skill.name not in left_out)
    primary = [skill.name for skill in order if skill in selection.primary]
    route = Route("skill", matched=primary[0] if primary else None)
    if not turn.context:  # a block has one line that gives the order, and that is the turn's own
        route = route.replace(execution_order=tuple(skill.name for skill in order))
    size_limit = library.host.size_limit(library.event_kind)
    size_limit = size_limit.replace(cap=size_limit.cap - size_limit.measure(turn.context))
    return compose(route, selection.replace(order=order), size_limit, turn.conversation, library)
