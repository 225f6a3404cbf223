"""What the agent really holds, and what it must get back after a compaction.

The record says what was sent. Esc, a rewind or another hook can drop that without any event, so a
skill counts as held only while its text is among the messages that the host still has.
"""

from __future__ import annotations

from skill_router.base import files, textfile
from skill_router.core.decision import Decision
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.delivery.context import host_mark
from skill_router.core.delivery.markup import attribute
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES, split_front_matter
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import (
    LOADED_BY_HOST,
    Conversation,
    load_conversation,
    new_conversation,
)
from skill_router.core.state.session_files import conversation_path
from skill_router.core.trace import Recorder
from skill_router.core.turn import Turn, deliver
from skill_router.hosts.last_reply import all_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from skill_router.core.skills.library import Library
    from skill_router.hosts.actions import PastMessage
    from skill_router.hosts.host import Event

_MOST_RESTORED = 6


def confirm(
    event: Event, library: Library, conversation: Conversation, unrecorded: Iterable[str] = ()
) -> Conversation:
    """Return the conversation less each body and pointer that the agent is not known to have.

    The `unrecorded` skills are added if it has them. With no transcript, the record stands.
    """
    history = library.host.history(event)
    if history is None:
        return conversation
    # What came in this turn may not be written yet, and a tool event proves that it arrived.
    trusted = conversation.given_in_turn if event.kind in ("call", "tools") else ()
    sought = {}
    for name in conversation.given:
        if name not in trusted:
            sought[name] = _signs_of(name, library, is_body=name in conversation.loaded)
    unrecorded = [name for name in unrecorded if name not in conversation.given]
    for name in unrecorded:
        sought[name] = _signs_of(name, library, is_body=True)
    newest, missing = _search(history, sought, conversation)

    doubted = missing.intersection(conversation.loaded).union(conversation.doubted)
    conversation = _without(conversation, missing).replace(doubted=tuple(sorted(doubted)))
    confirmed = {}
    for name in sought:
        if name in missing:
            continue
        skill = library.catalog.skill(name) if name in unrecorded else None
        if skill:
            mark = host_mark(body_or_nothing(skill, library.project))
            conversation = conversation.replace(loaded=conversation.loaded | {name: mark})
        confirmed[name] = conversation.loaded.get(name, "")
    return conversation.replace(confirmed=confirmed, confirmed_at=newest)


def _search(
    history: Iterator[PastMessage], sought: dict[str, list[str]], conversation: Conversation
) -> tuple[str, set[str]]:
    """Return the newest message's id, and the skills whose signs are in no message.

    What was found up to a message is still there if that message is, so each is read once.
    """
    missing = set(sought)
    newest = ""
    for message in history:
        newest = newest or message.id
        if message.id and message.id == conversation.confirmed_at:
            for name, mark in conversation.confirmed.items():
                if conversation.loaded.get(name, "") == mark:
                    missing.discard(name)
        if message.text:
            missing = {name for name in missing if not _has_all(message.text, sought[name])}
        if not missing:
            break
    return newest, missing


def _without(conversation: Conversation, lost: set[str]) -> Conversation:
    return conversation.replace(
        loaded={name: mark for name, mark in conversation.loaded.items() if name not in lost},
        passed={name: count for name, count in conversation.passed.items() if name not in lost},
        held={name: call for name, call in conversation.held.items() if name not in lost},
        offered=tuple(name for name in conversation.offered if name not in lost),
        touched=tuple(name for name in conversation.touched if name not in lost),
    )


def _signs_of(name: str, library: Library, *, is_body: bool) -> list[str]:
    """Return the pieces of text that a message has if it holds the skill's body, or its pointer."""
    if not is_body:
        return [f'skill name="{attribute(name)}"']
    skill = library.catalog.skill(name)
    lines = _plain_lines(skill.path) if skill else []
    return lines or [name]


def _plain_lines(path: str) -> list[str]:
    """Return each line of a skill's body, up to where a host might fill in or escape something."""
    try:
        body = split_front_matter(textfile.read_text(path, MAX_SKILL_BYTES))[2]
    except files.UnreadableFile:
        return []
    lines = []
    is_run = False
    for line in body.splitlines():
        if line.lstrip().startswith("```"):
            is_run = line.lstrip().startswith("```!") or (is_run and line.strip() != "```")
            continue
        for mark in ("$", "!`", "<", ">", "&"):
            line = line.partition(mark)[0]
        if line.strip() and not is_run:
            lines.append(line.strip())
    return lines


def _has_all(text: str, pieces: list[str]) -> bool:
    """Tell whether the pieces stand in the text in their order."""
    position = 0
    for piece in pieces:
        position = text.find(piece, position)
        if position < 0:
            return False
    return True


def was_shown(path: str, event: Event, library: Library) -> bool:
    """Tell whether a skill file's text is in a tool's result. A refusal may have no other sign."""
    lines = _plain_lines(path)
    results = library.host.tool_results(event)
    if results.count(None) == len(results):  # the host reports none
        return True
    return any(_has_all(all_text(result), lines) for result in results)


def after_resuming(event: Event, library: Library, conversation: Conversation) -> Conversation:
    """Return what a conversation has at the point where it is resumed. A fork has its parent's."""
    if event.cause == "fork":
        parent = library.host.parent_session(event)
        if not parent:
            return conversation.replace(is_blind_fork=True)
        conversation = load_conversation(conversation_path(library.host.name, parent))
    if conversation.given:
        conversation = confirm(event, library, conversation)
    # Until a prompt is written, the transcript still ends in what the resuming may have dropped.
    return conversation.replace(doubted=(), is_blind_fork=False)


def after_reset(event: Event, library: Library, conversation: Conversation) -> Conversation:
    """Return what outlives the history. A host may keep its own loads and the last round."""
    kept = new_conversation().replace(
        refused=conversation.refused, only_searches=conversation.only_searches
    )
    if event.cause != "compaction":
        return kept
    kept = kept.replace(in_use=conversation.in_use, unmuted=conversation.unmuted)
    if not library.host.restores_skills:
        return kept
    marks = conversation.loaded
    by_host = [name for name in marks if marks[name].startswith(LOADED_BY_HOST)]
    restored = tuple(name for name in by_host if name not in conversation.in_use)
    recent = {name: _signs_of(name, library, is_body=True) for name in conversation.given_in_turn}
    _, missing = _search(library.host.history(event) or iter(()), recent, kept)
    spared = tuple(name for name in recent if name in marks and name not in missing)
    loaded = {name: marks[name] for name in restored + spared}
    return kept.replace(loaded=loaded, restored=restored, given_in_turn=spared)


def restore(library: Library, conversation: Conversation) -> Turn:
    """Return the turn that brings back the skills in use. The last used gets the room first."""
    names = []
    for name in sorted(conversation.in_use, key=conversation.in_use.__getitem__):
        is_muted = library.catalog.mute_causes(name) and name not in conversation.unmuted
        if name not in conversation.loaded and not is_muted:
            names.append(name)
    names = names[:_MOST_RESTORED]
    recorder = Recorder()
    recorder.step("compaction", True, f"in use: {', '.join(names) or 'none'}")
    decision = Decision(
        route_type="skill",
        chosen=tuple(map(Choice, names)),
        refused=frozenset(conversation.refused),
        reasons=dict.fromkeys(names, "it was in use before the compaction"),
    )
    turn = deliver(decision, "a compaction", library, conversation, recorder)
    # To be brought back is no new use, and no step that a habit could follow.
    after = turn.conversation.replace(
        in_use=conversation.in_use, last_skill=conversation.last_skill, related=conversation.related
    )
    return turn.replace(conversation=after, trace=turn.trace.replace(source="compaction"))
