"""Decide what a round of tool calls brings: what its files and commands are bound to, or else
the one skill that its actions call for. Like `take_turn`, this stores nothing."""

from __future__ import annotations

import time

from skill_router.core.decision import Decision
from skill_router.core.evidence.actions import steps
from skill_router.core.evidence.actions.match import Match
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Choice, Skill
from skill_router.core.state.conversation import Conversation
from skill_router.core.trace import Recorder
from skill_router.core.turn import Turn, deliver

_STEPS = {
    steps.COMMIT: "is making a commit",
    steps.PULL_REQUEST: "is opening a pull request",
    steps.REVIEW_COMMENTS: "is reading review comments",
    steps.FAILED_CHECKS: "is reading the log of a CI run",
}


def take_round(matches: list[Match], library: Library, conversation: Conversation) -> Turn | None:
    """Return the round's turn, or None if nothing is left to bring.

    Each skill gets this one chance in a conversation, whether or not it can be delivered.
    """
    # Another hook may have delivered some since they were found without the lock.
    settled = {match.subject for match in matches if match.skill in conversation.touched}
    bound = []
    called = []
    for match in matches:
        if match.rule not in ("text", "habit"):
            if match.skill not in conversation.touched:
                bound.append(match)
        elif match.subject not in settled:
            called.append(match)
    if bound:
        return _deliver_bound(bound, library, conversation)
    return _suggest_for_action(called, library, conversation) if called else None


def _deliver_bound(matches: list[Match], library: Library, conversation: Conversation) -> Turn:
    """Deliver what a manifest binds to a file or command, and suggest what binds itself to one."""
    recorder = Recorder()
    chosen: dict[Choice, None] = {}
    suggested: dict[Choice, None] = {}
    reasons = {}
    for match in matches:
        if match.rule == "front matter":
            suggested[Choice(match.skill)] = None
            detail = f"its front matter gives {match.skill} for {match.pattern}"
            recorder.step("paths", True, detail)
        else:
            chosen[Choice(match.skill)] = None
            recorder.step(match.rule, True, f"a manifest gives {match.skill} for {match.pattern}")
        if match.rule == "commands":
            reasons[match.skill] = "the agent ran a command that it covers"
        else:
            reasons[match.skill] = "the agent is working on a file that it covers"
    # The host has just seen the same file, so its Skill tool now takes these names.
    library.catalog.activate([choice.name for choice in suggested])
    decision = Decision(
        route_type="skill",
        chosen=tuple(chosen),
        suggested=tuple(choice for choice in suggested if choice not in chosen),
        refused=frozenset(conversation.refused),
        reasons=reasons,
    )
    cause = ", ".join(dict.fromkeys(match.subject for match in matches))
    conversation = _with_touched(conversation, [match.skill for match in matches])
    turn = deliver(decision, cause, library, conversation, recorder)
    source = "command" if matches[0].rule == "commands" else "file"
    return turn.replace(trace=turn.trace.replace(source=source))


def _suggest_for_action(matches: list[Match], library: Library, conversation: Conversation) -> Turn:
    """Suggest one skill for the first action. The most used wins, then the user's own."""
    catalog = library.catalog
    action = matches[0].subject
    rule = matches[0].rule
    rivals = [match for match in matches if match.subject == action and match.rule == rule]
    usable: list[Skill] = []
    for match in rivals:
        # A subagent's first round finds what its task brought only here.
        if match.skill in conversation.loaded or match.skill in conversation.given_in_turn:
            usable = []
            break
        skill = catalog.skill(match.skill)
        if skill and not skill.hidden and catalog.is_automatic(skill.name):
            usable.append(skill)
    habits = library.habits(time.time())
    uses = habits.uses if habits else {}

    doing = _action_in_words(action)
    recorder = Recorder()
    decision = Decision()
    touched = rivals[0].skill
    if usable:
        best = max(usable, key=lambda skill: (uses.get(skill.name, 0), not skill.plugin_root))
        touched = best.name
        reason = f"the agent {doing}"
        detail = f"its own text gives {best.name}"
        if rule == "habit":
            reason += ", which usually leads to it here"
            detail = f"a habit gives {best.name}"
        recorder.step("actions", True, f"{detail} when the agent {doing}")
        decision = Decision(
            route_type="ranked",
            suggested=(Choice(best.name),),
            refused=frozenset(conversation.refused),
            reasons={best.name: reason},
        )
    conversation = _with_touched(conversation, [touched])
    turn = deliver(decision, f"the agent {doing}", library, conversation, recorder)
    return turn.replace(trace=turn.trace.replace(source="action"))


def _action_in_words(action: str) -> str:
    """Return the action in words that can follow "the agent"."""
    kind, _, subject = action.partition(" ")
    if kind == "step":
        return _STEPS[action]
    if kind == "run":
        return f"is running `{subject}`"
    if kind == "mcp":
        return f"is using the {subject.partition(' ')[0]} MCP server"
    folder, _, name = subject.rpartition("/")
    if folder:
        return f"is editing {name} files in {folder}/"
    return f"is editing {name} files" if name.startswith(".") else f"is editing {name}"


def _with_touched(conversation: Conversation, names: list[str]) -> Conversation:
    return conversation.replace(touched=tuple(dict.fromkeys([*conversation.touched, *names])))
