"""Answer a round of tool calls that has something for us: loads, a plan, files or commands."""

from __future__ import annotations

import os

from skill_router.core.decision import Decision, Recorder
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.front_matter import declared_name
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import Conversation
from skill_router.core.turn import Turn, deliver, note_host_load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hook.tool_round import Match, RoundWork


def note_loads(
    work: RoundWork, library: Library, conversation: Conversation, recorder: Recorder
) -> Conversation:
    """Return the conversation with the skills that the agent loaded, or read as files."""
    for name in work.loaded:
        conversation = note_host_load(name, "agent", library, conversation, recorder)
    for path in work.skill_files:
        if name := _skill_in(path, library.catalog):
            conversation = note_host_load(
                name, "agent", library, conversation, recorder, as_file=True
            )
    return conversation


def deliver_matches(
    matches: list[Match], library: Library, conversation: Conversation
) -> Turn | None:
    """Deliver what a manifest binds to a file or command, and suggest what a skill binds itself to.

    Each skill gets this one chance in a conversation, whether or not it can be delivered.
    """
    # Another hook may have delivered some since they were found without the lock.
    matches = [match for match in matches if match.skill not in conversation.touched]
    if not matches:
        return None
    recorder = Recorder()
    chosen: dict[Choice, None] = {}
    suggested: dict[Choice, None] = {}
    for match in matches:
        is_own = match.rule == "front matter"
        (suggested if is_own else chosen)[Choice(match.skill)] = None
        tier = "commands" if match.rule == "commands" else "paths"
        owner = "its front matter" if is_own else "a manifest"
        recorder.step(tier, True, f"{owner} gives {match.skill} for {match.pattern}")
    # The host has just seen the same file, so its Skill tool now takes these names.
    library.catalog.activate([choice.name for choice in suggested])
    decision = Decision(
        route_type="skill",
        chosen=tuple(chosen),
        suggested=tuple(choice for choice in suggested if choice not in chosen),
        refused=frozenset(conversation.refused),
    )
    touched = dict.fromkeys([*conversation.touched, *(match.skill for match in matches)])
    cause = ", ".join(dict.fromkeys(match.subject for match in matches))
    turn = deliver(decision, cause, library, conversation.replace(touched=tuple(touched)), recorder)
    source = "command" if matches[0].rule == "commands" else "file"
    return turn.replace(trace=turn.trace.replace(source=source))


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
