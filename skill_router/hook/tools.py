"""Note the skills that a round of tool calls loaded."""

from __future__ import annotations

import os

from skill_router.core.decision import Recorder
from skill_router.core.evidence.actions import learning
from skill_router.core.host_loads import note_host_load
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.front_matter import declared_name
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import Conversation
from skill_router.core.turn import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hook.tool_round import RoundWork
    from skill_router.hosts.host import Event


def note_loads(
    event: Event, work: RoundWork, library: Library, conversation: Conversation, recorder: Recorder
) -> Conversation:
    """Return the conversation with the skills that the agent loaded, or read as files."""
    for name in work.loaded:
        conversation = note_host_load(name, "agent", library, conversation, recorder)
    for path in work.skill_files:
        from skill_router.hook.holdings import was_shown

        name = _skill_in(path, library.catalog)
        if name and was_shown(path, event, library):
            conversation = note_host_load(
                name, "agent", library, conversation, recorder, as_file=True
            )
    return conversation


def learn_from_round(
    event: Event, library: Library, before: Conversation, loads: Recorder, turn: Turn | None
) -> None:
    """Add the round's loads to the project's trail. A pointer has its habit tried again too."""
    if event.agent or not library.settings.learn:
        return
    names = [str(fields["name"]) for fields in loads.events if fields["event"] == "skill_loaded"]
    if names or (turn and turn.trace.source == "action"):
        was_pointed_to = {name: name in before.touched for name in names}
        path = learning.trail_path(library.profile.key)
        learning.note_loads(path, event.session, before.last_prompt.trace_id, was_pointed_to)


def _skill_in(path: str, catalog: Catalog) -> str:
    """The name of the installed skill that this file is; "" for any other SKILL.md."""
    folder = os.path.basename(os.path.dirname(path))
    for guess in (folder, declared_name(path)):
        # A plugin's or a nested skill has a longer name than its folder.
        names = [guess, *catalog.spelt(spelling(guess))] if guess else []
        for skill in filter(None, map(catalog.skill, names)):
            if _is_same_file(skill.path, path):
                return skill.name
    return ""


def _is_same_file(first: str, second: str) -> bool:
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False
