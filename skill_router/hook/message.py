"""The line that the host shows to the user: the status, and each fault the first time it is met."""

from __future__ import annotations

from skill_router.base import told
from skill_router.base.errors import Problem
from skill_router.base.terminal import one_line
from skill_router.core.settings import Settings
from skill_router.core.trace import Trace
from skill_router.core.turn import Turn


def user_message(turn: Turn, settings: Settings, setting_problems: list[Problem]) -> str:
    """QUIET drops the status, but not a question or a fault: those need the user."""
    parts = []
    if turn.status and (turn.trace.route.options or not settings.quiet):
        parts.append(turn.status + _occasion(turn.trace))
    if turn.events and not settings.quiet:
        parts += _refusal_hint(turn)
    if not turn.gated:
        parts += _new_faults([*setting_problems, *turn.problems])
        parts += [one_line(notice) for notice in turn.notices if told.is_news(notice)]
        parts += _pause_notices(turn, settings)
    message = " | ".join(parts)
    if "skill-router " in message:
        from skill_router.base.program import with_program

        message = with_program(message)
    return f"skill-router: {message}" if message else ""


def _new_faults(problems: list[Problem]) -> list[str]:
    """Name the first fault that the user has not been told of, and count the others."""
    faults = [problem for problem in problems if problem.needs_telling]
    news = [fault for fault in faults[:50] if told.is_news(_identity(fault))]
    if not news:
        return []
    more = f" And {len(news) - 1} more." if len(news) > 1 else ""
    return [f"{one_line(str(news[0]), 400)}{more} See: skill-router validate"]


def _refusal_hint(turn: Turn) -> list[str]:
    """Say how to make a refusal last, once for each skill."""
    from skill_router.core.local import REFUSAL_EVENT

    refused = [str(event["name"]) for event in turn.events if event["event"] == REFUSAL_EVENT]
    names = [name for name in refused if told.is_news(f"{REFUSAL_EVENT} {name}")]
    if not names:
        return []
    from skill_router.base.program import typed

    command = one_line(typed("skill-router", "mute", *names), 400)
    listed = one_line(", ".join(names), 200)
    return [f"{listed} will stay out of this conversation; to make that last: {command}"]


def _occasion(trace: Trace) -> str:
    """What a status needs at its end where no prompt has just been typed."""
    if trace.source in ("file", "command"):
        return f" (for {one_line(trace.prompt, 80)})"
    return {"task": " (for a subagent)", "plan": " (for the plan)"}.get(trace.source, "")


def _identity(problem: Problem) -> str:
    """The same for a fault that has only moved to another line."""
    return f"{problem.path} {problem.message}"


def _pause_notices(turn: Turn, settings: Settings) -> list[str]:
    purposes = {call.purpose for call in turn.trace.llm_calls if call.error}
    purposes |= {str(event["purpose"]) for event in turn.events if event["event"] == "llm_paused"}
    if not purposes:
        return []
    from skill_router.remote.llm.endpoint import endpoint_for
    from skill_router.remote.llm.pause import take_notice

    notices = (take_notice(endpoint_for(settings, purpose)) for purpose in sorted(purposes))
    return [one_line(notice) for notice in notices if notice]
