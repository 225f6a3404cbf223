"""Hold a tool call back once, so that the agent has the skill which a manifest requires for it.

This is a reminder and no security boundary: whenever anything is in doubt, the call goes on.
"""

from __future__ import annotations

from skill_router.base.terminal import one_line
from skill_router.core.decision import Decision, Recorder
from skill_router.core.skills.model import Choice
from skill_router.core.turn import Turn, deliver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.evidence.actions.match import Match
    from skill_router.core.skills.library import Library
    from skill_router.core.state.conversation import Conversation
    from skill_router.hosts.host import Event


def hold(event: Event, matches: list[Match], library: Library, conversation: Conversation) -> Turn:
    """Return the turn of a call that fits some rules. It has a `refusal` if the call must wait."""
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

    given = [
        item.name
        for item in turn.trace.deliveries
        if item.name in reasons and item.delivery in ("inline", "reference")
    ]
    if not given:  # a dependency alone is no reason to wait
        turn = Turn(conversation=conversation, trace=turn.trace.replace(deliveries=()))
    return turn.replace(
        conversation=turn.conversation.replace(
            held=held | dict.fromkeys(given, event.call),
            # The end of the round need not bring these again.
            touched=tuple(dict.fromkeys([*conversation.touched, *given])),
        ),
        trace=turn.trace.replace(source="command" if matches[0].rule == "commands" else "file"),
        refusal=_refusal(given + unread),
    )


def _refusal(names: list[str]) -> str:
    if not names:
        return ""
    return (
        f"skill-router held this call back once, and nothing was run. The user's setup requires "
        f"{one_line(', '.join(names), 400).replace('<', '&lt;')} for it, which comes with this "
        "round's results. Follow that, then make the call again: it will go through."
    )
