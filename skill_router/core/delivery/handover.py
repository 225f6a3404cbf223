"""Carry out a decision that offers something: the context, and what the conversation then has."""

from __future__ import annotations

from skill_router.core.decision import Decision
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.delivery.context import Context, compose
from skill_router.core.delivery.order import Selection, select_skills
from skill_router.core.evidence.habits.learning import with_last_skill
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import LOADED_BY_HOST, Conversation
from skill_router.core.trace import Route


def hand_over(
    decision: Decision, library: Library, conversation: Conversation
) -> tuple[Selection, Route, Context]:
    """Return the skills that go to the agent, their route, and the text that carries them."""
    catalog = library.catalog
    decision = _with_pins_chosen(decision, catalog.pinned())
    selection = select_skills(decision, catalog)
    route = _route(decision, selection)
    context = _compose(route, decision, selection, library, conversation)
    return selection, route, context


def conversation_after(
    conversation: Conversation,
    decision: Decision,
    selection: Selection,
    context: Context,
    library: Library,
) -> Conversation:
    """Return the conversation once it has been given the context."""
    catalog = library.catalog
    given = [item for item in context.deliveries if item.delivery != "withheld"]
    shown = [item.name for item in given if item.role != "option"]
    conversation = conversation.replace(
        loaded=conversation.loaded | context.inlined,
        unmuted=tuple(
            sorted({*conversation.unmuted, *filter(catalog.mute_causes, decision.asked)})
        ),
        offered=tuple(dict.fromkeys([*conversation.offered, *shown])),
        given_in_turn=tuple(dict.fromkeys([*conversation.given_in_turn, *shown])),
    )
    for skill in (*selection.suggested, *selection.primary):
        is_ours = not conversation.loaded.get(skill.name, LOADED_BY_HOST).startswith(LOADED_BY_HOST)
        if is_ours or skill.name in conversation.in_use:
            conversation = conversation.replace(in_use=conversation.in_use | {skill.name: 0})
    for skill in selection.primary[:1]:
        if skill.name in context.inlined:
            body = body_or_nothing(skill, library.project)
            conversation = with_last_skill(conversation, skill.name, body, catalog)
    return conversation


def _with_pins_chosen(decision: Decision, pinned: list[str]) -> Decision:
    """Return the decision without a doubt about any pinned skill: the agent may not skip one."""
    sure = tuple(choice for choice in decision.suggested if choice.name in pinned)
    likely = tuple(choice for choice in decision.suggested if choice not in sure)
    return decision.replace(chosen=decision.chosen + sure, suggested=likely)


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
) -> Context:
    size_limit = library.host.size_limit(library.event_kind)
    if decision.options:
        from skill_router.core.delivery.options import compose_options

        return compose_options(decision.options, library, size_limit)
    return compose(route, selection, size_limit, conversation, library, decision.asked)
