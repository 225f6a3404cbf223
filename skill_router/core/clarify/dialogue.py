"""One reply to an open question: what it decides, and what becomes of the question."""

from skill_router.core.clarify.reply import Verdict, read_reply
from skill_router.core.decision import Decision, Request
from skill_router.core.local import route_locally
from skill_router.core.skills.catalog import Catalog, is_available
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import Question
from skill_router.core.text.reply_words import has_cue, points_at_an_option
from skill_router.core.trace import Recorder

MAX_ATTEMPTS = 3


def hear_reply(request: Request, question: Question) -> tuple[Decision | None, Question | None]:
    """Return the decision and the question that stays open. With neither, route the reply."""
    alone = route_locally(request.replace(recorder=Recorder())).decision
    # What the reply would get with no question open, apart from the options themselves.
    besides = tuple(choice for choice in alone.chosen if choice not in question.options)
    verdict = _read(request, question, routes_elsewhere=bool(besides))
    attempts = question.attempts if verdict.action == "describe" else question.attempts + 1
    if verdict.action == "unclear" and attempts >= MAX_ATTEMPTS:
        verdict = Verdict("reroute", f"closed after {MAX_ATTEMPTS} attempts")
    elif verdict.action == "confirm" and attempts > MAX_ATTEMPTS:
        # One attempt later, so that a last "did you mean…?" still gets its answer.
        verdict = Verdict("dismiss", f"closed after {MAX_ATTEMPTS} attempts")

    option = question.options[verdict.index]
    picked = f"{option.name}: " if verdict.action in ("select", "confirm") else ""
    request.recorder.step("reply", verdict.action != "reroute", picked + verdict.why)
    if verdict.action == "reroute":
        return None, None
    if verdict.action == "select":
        asked = alone.asked | {option.name}
        decision = Decision(
            "clarified",
            (option, *besides) if alone.route_type == "skill" else (option,),
            refused=alone.refused.union(question.refused) - asked,
            asked=asked,
            vetoed=frozenset(question.vetoed),
            reasons=alone.reasons | {option.name: "the reply picks it"},
        )
        return decision, None
    if verdict.action == "dismiss":
        return Decision(refused=alone.refused), None
    confirming = verdict.index if verdict.action == "confirm" else None
    question = question.replace(attempts=attempts, confirming=confirming)
    return Decision("ask", options=question.shown, refused=alone.refused), question


def _read(request: Request, question: Question, *, routes_elsewhere: bool) -> Verdict:
    reply = request.prompt
    catalog = request.catalog
    if not all(is_available(option, catalog) for option in question.options):
        return Verdict("reroute", "an option is no longer available")
    verdict = read_reply(reply, question, [_about(option, catalog) for option in question.options])
    if verdict is not None:
        return verdict
    words: list[str] = []
    for token in reply.tokens:
        words += token.words
    if routes_elsewhere and not points_at_an_option(words):
        return Verdict("reroute", "asks for something else")
    may_ask = request.settings.clarify_llm and request.settings.llm_mode in ("assist", "strict")
    if may_ask and (question.attempts or has_cue(words)):
        from skill_router.core.clarify.model_reply import ask_about_reply

        return ask_about_reply(request, question)
    return Verdict("unclear", "fits no option")


def _about(option: Choice, catalog: Catalog) -> str:
    if option.kind == "task":
        task = catalog.tasks[option.name]
        skills = [name for name, _, _ in task.skills]
        return " ".join([task.description, *task.triggers, *skills])
    skill = catalog.skill(option.name)
    return " ".join([skill.description, *skill.aliases]) if skill else ""
