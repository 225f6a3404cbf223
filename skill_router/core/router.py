"""Which tier has the last word, by LLM mode."""

from __future__ import annotations

from skill_router.core.decision import Decision
from skill_router.core.local import route_locally
from skill_router.core.request import Request

# How far down the ranking the planner's shortlist looks for tasks.
SHORTLIST_DEPTH = 40


def decide(request: Request) -> Decision:
    settings, recorder = request.settings, request.recorder
    if settings.llm_mode not in ("assist", "strict"):
        return route_locally(request).decision
    local = route_locally(request, max(settings.max_candidates, SHORTLIST_DEPTH))
    decision = local.decision
    is_strict = settings.llm_mode == "strict"
    if not (is_strict or settings.llm_first):
        if local.by_rule or decision.chosen:
            return decision
        if not (local.worth_planning or decision.suggested):
            recorder.step("planner", False, "not asked: the prompt is far from every skill")
            return decision

    from skill_router.core.planner.plan import plan

    outcome = plan(request, local)
    planned = outcome.decision
    # A nonsensical reply displaces the ranker's guess, but not what the user said outright.
    if not is_strict and (local.by_rule if outcome.is_nonsense else planned is None):
        recorder.steps[-1] = recorder.steps[-1].replace(decided=False)
        return decision
    recorder.steps = [step.replace(decided=step.tier == "planner") for step in recorder.steps]
    planned = planned or Decision()
    return decision.replace(
        route_type=planned.route_type,
        chosen=planned.chosen,
        suggested=planned.suggested,
        options=planned.options,
        by_habit=frozenset(),
        reasons=planned.reasons | decision.reasons,
    )
