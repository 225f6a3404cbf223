"""Route in the modes `assist` and `strict`: when to ask the planner, and whose word stands."""

from __future__ import annotations

from skill_router.core.decision import Decision, Request
from skill_router.core.evidence.verdict import THRESHOLDS
from skill_router.core.local import LocalResult, route_locally
from skill_router.core.text.request import opens_with_goal
from skill_router.core.text.words import split_words
from skill_router.core.trace import Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.core.planner.plan import PlannerAnswer
    from skill_router.core.settings import Settings

# How many contenders are looked for, should the library be too large to show to the planner.
SHORTLIST_DEPTH = 40
PLANNED_EVENT = "planned"
_NO_MOD = (
    "the planner was not asked: the provider host works only through a mod in Claude Code, "
    "which did not run here. See: skill-router doctor"
)


def route_with_planner(request: Request) -> Decision:
    settings = request.settings
    recorder = request.recorder
    local = route_locally(request, max(settings.max_candidates, SHORTLIST_DEPTH))
    is_strict = settings.llm_mode == "strict"
    if not (is_strict or settings.llm_first):
        if local.by_rule:
            return local.decision
        if not _is_worth_waiting(local, request):
            recorder.step("planner", False, "not asked: the prompt is far from every skill")
            return local.decision
    if settings.provider == "host" and request.circumstances.relay is None:
        recorder.step("planner", False, "not asked: Claude Code's mod did not run")
        recorder.notices.append(_NO_MOD)
        return local.decision

    from skill_router.core.planner.plan import plan

    answer = plan(request, local)
    is_local = _local_stands(answer, local, settings) and not is_strict
    _note_comparison(local.decision, None if is_local else answer.decision, recorder)
    if is_local:
        recorder.steps[-1] = recorder.steps[-1].replace(decided=False)
        return local.decision
    recorder.steps = [step.replace(decided=step.tier == "planner") for step in recorder.steps]
    planned = answer.decision or Decision()
    return local.decision.replace(
        route_type=planned.route_type,
        chosen=planned.chosen,
        suggested=planned.suggested,
        options=planned.options,
        by_habit=frozenset(),
        reasons=planned.reasons | local.decision.reasons,
    )


def _is_worth_waiting(local: LocalResult, request: Request) -> bool:
    """A goal, such as "I want customers to…", may share no word with the skill that serves it."""
    best = max((candidate.score for candidate in local.decision.candidates), default=0.0)
    if best >= THRESHOLDS[request.settings.sensitivity].plan or _names(local.decision):
        return True
    return opens_with_goal(split_words(request.prompt.request[:200]))


def _local_stands(answer: PlannerAnswer, local: LocalResult, settings: Settings) -> bool:
    """Tell whether the planner has failed, in a way that leaves the local result in force."""
    if not answer.is_nonsense:
        return answer.decision is None
    # Nonsense displaces a guess, but never what the user said outright. Behind the host, some
    # clouds drop the schema, so there it is a failure like any other.
    is_sure = bool(local.decision.chosen) and not settings.llm_first
    return local.by_rule or is_sure or settings.provider == "host"


def _note_comparison(local: Decision, planned: Decision | None, recorder: Recorder) -> None:
    """Log both results, for `stats`."""
    ours = _names(local)
    if planned is None:
        recorder.event(PLANNED_EVENT, local=ours, planned=None, agreed=None)
    else:
        theirs = _names(planned)
        recorder.event(PLANNED_EVENT, local=ours, planned=theirs, agreed=ours[:1] == theirs[:1])


def _names(decision: Decision) -> list[str]:
    return [choice.name for choice in decision.chosen or decision.options or decision.suggested]
