"""Which tier has the last word, by LLM mode."""

from __future__ import annotations

from skill_router.catalog.catalog import Catalog
from skill_router.routing.decision import Decision, Recorder
from skill_router.routing.local import MAX_CANDIDATES, route_locally
from skill_router.settings import Settings

# How far down the ranking the planner's shortlist looks for tasks.
SHORTLIST_DEPTH = 40


def decide(prompt: str, catalog: Catalog, settings: Settings, recorder: Recorder) -> Decision:
    if settings.llm_mode not in ("assist", "strict"):
        return route_locally(
            prompt, catalog, settings.sensitivity, recorder, MAX_CANDIDATES
        ).decision
    depth = max(settings.max_candidates, SHORTLIST_DEPTH)
    local = route_locally(prompt, catalog, settings.sensitivity, recorder, depth)
    decision = local.decision
    is_strict = settings.llm_mode == "strict"
    if not (is_strict or settings.llm_first):
        if local.by_rule or decision.chosen:
            return decision
        if not (local.worth_planning or decision.suggested):
            recorder.step("planner", False, "not asked: the prompt is far from every skill")
            return decision

    from skill_router.routing.planner import plan

    outcome = plan(prompt, local, catalog, settings, recorder)
    planned = outcome.decision
    # A nonsensical reply displaces the ranker's guess, but not what the user said outright.
    if not is_strict and (local.by_rule if outcome.is_nonsense else planned is None):
        recorder.steps[-1] = recorder.steps[-1].replace(decided=False)
        return decision
    recorder.steps = [step.replace(decided=step.tier == "planner") for step in recorder.steps]
    return (planned or Decision()).replace(
        candidates=decision.candidates, refused=decision.refused, vetoed=decision.vetoed
    )
