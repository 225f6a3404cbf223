"""Carry out a decision that offers something: the context, and what the conversation then has."""

from __future__ import annotations

from skill_router.core.decision import Decision
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.delivery.context import Context, compose
from skill_router.core.delivery.order import Selection, select_skills
from skill_router.core.evidence.habits.loads import with_last_skill
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice, Skill
from skill_router.core.state.conversation import LOADED_BY_HOST, Conversation
from skill_router.core.trace import Route


def hand_over(
    decision: Decision, library: Library, conversation: Conversation
) -> tuple[Selection, Route, Context]:
    """Return the skills that go to the agent, their route, and the text that carries them."""
    # A pinned skill is never merely suggested, since the agent may not skip it.
    pinned = library.catalog.pinned()
    chosen = list(decision.chosen)
    suggested = []
    for choice in decision.suggested:
        if choice.name in pinned:
            chosen.append(choice)
        else:
            suggested.append(choice)
    decision = decision.replace(chosen=tuple(chosen), suggested=tuple(suggested))
    selection = select_skills(decision, library.catalog)

    route = Route(candidates=decision.candidates)
    if selection.primary or selection.suggested or decision.options:
        route = route.replace(
            route_type=decision.route_type,
            matched=chosen[0].name if selection.primary else None,
            skills=_names(selection.primary),
            execution_order=_names(selection.order),
            suggested=_names(selection.suggested),
            options=_names(decision.options),
        )
    size_limit = library.host.size_limit(library.event_kind)
    if decision.options:
        from skill_router.core.delivery.options import compose_options

        context = compose_options(decision.options, library, size_limit)
    else:
        context = compose(route, selection, size_limit, conversation, library, decision.asked)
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
    shown = []
    for item in context.deliveries:
        if item.delivery != "withheld" and item.role != "option":
            shown.append(item.name)
    loaded = conversation.loaded | context.inlined
    in_use = dict(conversation.in_use)
    for name in _names(selection.suggested + selection.primary):
        is_ours = name in loaded and not loaded[name].startswith(LOADED_BY_HOST)
        if is_ours or name in in_use:
            in_use[name] = 0
    unmuted = set(filter(catalog.mute_causes, decision.asked)).union(conversation.unmuted)
    conversation = conversation.replace(
        loaded=loaded,
        in_use=in_use,
        unmuted=tuple(sorted(unmuted)),
        offered=tuple(dict.fromkeys([*conversation.offered, *shown])),
        given_in_turn=tuple(dict.fromkeys([*conversation.given_in_turn, *shown])),
    )
    if selection.primary and selection.primary[0].name in context.inlined:
        first = selection.primary[0]
        body = body_or_nothing(first, library.project)
        conversation = with_last_skill(conversation, first.name, body, catalog)
    return conversation


def _names(items: tuple[Skill | Choice, ...]) -> tuple[str, ...]:
    return tuple(item.name for item in items)
