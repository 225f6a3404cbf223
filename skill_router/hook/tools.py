"""Tool calls that need the router: the skills that they load, and those that they require."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.base.terminal import one_line
from skill_router.core.decision import Decision
from skill_router.core.evidence.actions import learning
from skill_router.core.host_loads import note_host_load
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.front_matter import declared_name
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import Conversation, save_conversation
from skill_router.core.trace import Recorder
from skill_router.core.turn import Turn, deliver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.base.locks import Lock
    from skill_router.core.evidence.actions.match import Match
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
    """Return the name of the installed skill that this file is; "" for any other SKILL.md."""
    folder = os.path.basename(os.path.dirname(path))
    for guess in filter(None, (folder, declared_name(path))):
        # A plugin's or a nested skill has a longer name than its folder.
        for name in (guess, *catalog.spelt(spelling(guess))):
            skill = catalog.skill(name)
            if skill and places.is_same(skill.path, path):
                return skill.name
    return ""


def hold(event: Event, matches: list[Match], library: Library, conversation: Conversation) -> Turn:
    """Return the turn of a call that fits some rules. It has a `refusal` if the call must wait.

    This is a reminder and no security boundary: whenever anything is in doubt, the call goes on.
    """
    held = dict(conversation.held)
    # What came with another call of this round, the agent cannot have read yet.
    earlier_calls = {held.get(match.skill, "") for match in matches} - {""}
    of_this_round = [call for call in earlier_calls if library.host.is_same_round(event, call)]
    unread = []
    recorder = Recorder()
    reasons = {}
    for name, match in {match.skill: match for match in matches}.items():
        if held.get(name) in of_this_round:
            unread.append(name)
        elif name in held:
            held[name] = ""
        elif name not in conversation.loaded:
            recorder.step(match.rule, True, f"{name} is required for {match.pattern}")
            reasons[name] = "this step requires it"
    decision = Decision(
        route_type="skill",
        chosen=tuple(map(Choice, reasons)),
        refused=frozenset(conversation.refused),
        reasons=reasons,
    )
    cause = ", ".join(dict.fromkeys(match.subject for match in matches))
    turn = deliver(decision, cause, library, conversation, recorder)

    given = []
    for item in turn.trace.deliveries:
        if item.name in reasons and item.delivery in ("inline", "reference"):
            given.append(item.name)
    if not given:  # a dependency alone is no reason to wait
        turn = Turn(conversation=conversation, trace=turn.trace.replace(deliveries=()))
    source = "command" if matches[0].rule == "commands" else "file"
    return turn.replace(
        conversation=turn.conversation.replace(
            held=held | dict.fromkeys(given, event.call),
            # The end of the round need not bring these again.
            touched=tuple(dict.fromkeys([*conversation.touched, *given])),
        ),
        trace=turn.trace.replace(source=source),
        refusal=_refusal(given + unread),
    )


def _refusal(names: list[str]) -> str:
    if not names:
        return ""
    listed = one_line(", ".join(names), 400).replace("<", "&lt;")
    return (
        "skill-router held this call back once, and nothing was run. A skill manifest requires "
        f"{listed} for it, which comes with this round's results. Follow that, then make the call "
        "again: it will go through."
    )


def settle_call(
    event: Event, turn: Turn | None, unchanged: Conversation, path: str, lock: Lock
) -> tuple[Conversation, Turn | None]:
    """Return the conversation after a call, and the turn only if the call is to be held back."""
    if turn is None or lock.busy or not event.session:
        return unchanged, None
    if not turn.refusal:
        return turn.conversation, None
    # Unless the refusal is on record first, the retry would be held back too.
    if save_conversation(path, turn.conversation):
        return turn.conversation, turn
    return unchanged, None
