"""What it changes in a conversation that the agent or the user loaded a skill without us."""

from __future__ import annotations

import time

from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.delivery.context import host_mark
from skill_router.core.evidence.habits.loads import after_load, with_last_skill
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Skill
from skill_router.core.state.conversation import LOADED_BY_HOST, Conversation
from skill_router.core.trace import Recorder


def note_host_load(
    name: str,
    by: str,
    library: Library,
    conversation: Conversation,
    recorder: Recorder,
    now: float = 0.0,
    *,
    as_file: bool = False,
) -> Conversation:
    """Return the conversation after the "agent" or the "user" loaded a skill through the host."""
    skill = library.catalog.resolve(name)
    if skill is None or (by == "user" and not _answers_to_slash(skill, name, library)):
        return conversation
    body = body_or_nothing(skill, library.project)
    if skill.name in conversation.restored:  # after a compaction, a load is a first one again
        loaded = dict(conversation.loaded)
        loaded.pop(skill.name, None)
        restored = _without(conversation.restored, skill.name)
        conversation = conversation.replace(loaded=loaded, restored=restored)
    if conversation.loaded.get(skill.name) in (LOADED_BY_HOST, host_mark(body)):
        return conversation
    if not skill.hidden:
        offered = skill.name in conversation.offered
        trace_id = conversation.last_prompt.trace_id
        recorder.event("skill_loaded", name=skill.name, by=by, offered=offered, id=trace_id)
        # A pinned skill is loaded after any words, which say nothing of it.
        is_news = skill.name not in (*conversation.loaded, *library.catalog.pinned())
        if library.settings.learn and is_news:
            conversation = after_load(conversation, skill.name, now or time.time())
    conversation = with_last_skill(conversation, skill.name, body, library.catalog)
    if by == "user":
        conversation = conversation.replace(refused=_without(conversation.refused, skill.name))
    if skill.needs_loader == "context: fork":  # its text went to a subagent
        return conversation
    in_use = conversation.in_use | {skill.name: 0}
    if library.host.restores_skills and not as_file:
        del in_use[skill.name]
    return conversation.replace(
        loaded=conversation.loaded | {skill.name: host_mark(body)},
        in_use=in_use,
        given_in_turn=(*conversation.given_in_turn, skill.name),
    )


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


def _answers_to_slash(skill: Skill, name: str, library: Library) -> bool:
    """Tell whether typing /`name` loads the skill. The host knows nothing of manifests."""
    entry = library.catalog.manifest.skills.get(skill.name)
    is_alias = entry is not None and name != skill.name and name in entry.aliases
    return skill.user_invocable and skill.origin != "manifest" and not is_alias
