"""One reply to an open question: what it decides, and what becomes of the question."""

from __future__ import annotations

from skill_router.catalog.catalog import Catalog
from skill_router.catalog.model import Choice
from skill_router.clarify.ladder import climb
from skill_router.clarify.phrases import has_cue, points_at_an_option
from skill_router.language.words import split_words
from skill_router.routing.decision import Decision, Recorder
from skill_router.routing.local import route_locally
from skill_router.routing.request import Request
from skill_router.routing.rules import is_available
from skill_router.state.question import MAX_ATTEMPTS, Question, Verdict


def hear_reply(request: Request, question: Question) -> tuple[Decision | None, Question | None]:
    """No decision means that the reply is to be routed as usual."""
    catalog, recorder = request.catalog, request.recorder
    alone = route_locally(request.replace(recorder=Recorder())).decision
    # What the reply would get with no question open, apart from the options themselves.
    besides = tuple(choice for choice in alone.chosen if choice not in question.options)
    if all(is_available(option, catalog) for option in question.options):
        verdict = _read(request, question, routes_elsewhere=bool(besides))
    else:
        verdict = Verdict("reroute", "an option is no longer available")
    attempts = question.attempts + (verdict.action != "describe")
    # The last attempt may still end in "did you mean…?", which then needs its own answer.
    if verdict.action == "unclear" and attempts >= MAX_ATTEMPTS:
        verdict = Verdict("reroute", f"closed after {MAX_ATTEMPTS} attempts")
    if verdict.action == "confirm" and attempts > MAX_ATTEMPTS:
        verdict = Verdict("dismiss", f"closed after {MAX_ATTEMPTS} attempts")

    option = question.options[verdict.index]
    picked = f"{option.name}: " if verdict.action in ("select", "confirm") else ""
    recorder.step("reply", verdict.action != "reroute", picked + verdict.why)
    if verdict.action == "select":
        named = besides if alone.route_type == "skill" else ()
        refused, vetoed = alone.refused.union(question.refused), frozenset(question.vetoed)
        return Decision("clarified", (option, *named), refused=refused, vetoed=vetoed), None
    if verdict.action in ("dismiss", "reroute"):
        return Decision() if verdict.action == "dismiss" else None, None
    confirming = verdict.index if verdict.action == "confirm" else None
    question = question.replace(attempts=attempts, confirming=confirming)
    return Decision("ask", options=question.shown), question


def _read(request: Request, question: Question, *, routes_elsewhere: bool) -> Verdict:
    reply, catalog, settings = request.prompt.typed, request.catalog, request.settings
    verdict = climb(reply, question, [_about(option, catalog) for option in question.options])
    if verdict is not None:
        return verdict
    words = split_words(reply)
    if routes_elsewhere and not points_at_an_option(words):
        return Verdict("reroute", "asks for something else")
    may_ask = settings.clarify_llm and settings.llm_mode in ("assist", "strict")
    if may_ask and (question.attempts or has_cue(words)):
        from skill_router.clarify.model_rung import ask_about_reply

        return ask_about_reply(reply, question, catalog, settings, request.recorder)
    return Verdict("unclear", "fits no option")


def _about(option: Choice, catalog: Catalog) -> str:
    if option.kind == "task":
        task = catalog.tasks[option.name]
        return " ".join([task.description, *task.triggers, *(name for name, _, _ in task.skills)])
    skill = catalog.skill(option.name)
    return " ".join([skill.description, *skill.aliases]) if skill else ""
