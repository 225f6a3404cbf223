"""The ways in which a skill can lose, each as an outcome and a reason."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.local import LocalResult
from skill_router.core.rules.muting import is_muted
from skill_router.core.skills.model import Choice
from skill_router.core.trace import Trace
from skill_router.tools.corrections.bars import bars_on
from skill_router.tools.explain.remedy import vetoing_phrases
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.explain.standing import exclusion_of


class Loss(Record):
    outcome: str
    reason: str
    advice: str = ""  # set where no manifest is to blame


def held(wanted: Choice, case: RoutedPrompt) -> Loss | None:
    """Return the loss of a skill that routing chose, and that was then not sent."""
    route = case.trace.route
    if wanted.name not in (*route.execution_order, *route.suggested):
        return None
    is_there = case.conversation is not None and wanted.name in case.conversation.loaded
    advice = "The agent has its text, so there is nothing to mend." if is_there else ""
    for delivery in case.trace.deliveries:
        if delivery.name == wanted.name and delivery.delivery == "withheld":
            return Loss("withheld", f"it was chosen, then withheld: {delivery.reason}", advice)
    return None


def barred(wanted: Choice, case: RoutedPrompt, local: LocalResult) -> Loss | None:
    """Return the loss of a skill that no tier was free to choose."""
    rules, catalog = local.rules, case.library.catalog
    by_name = f'Ask for it by name: "use the {wanted.name} {wanted.kind}".'
    if wanted in rules.newly_refused:
        return Loss("negated", "the prompt turns it down", by_name)
    if wanted in rules.refused:
        return Loss("negated", "you turned it down earlier in this conversation", by_name)
    if wanted in rules.mentioned:
        return Loss("mentioned", "the prompt talks about it without asking for it", by_name)
    if phrases := vetoing_phrases(catalog.manifest.skills.get(wanted.name), case.text):
        quoted = ", ".join(f'"{phrase}"' for phrase in phrases)
        return Loss("never_on", f"the prompt holds {quoted}, which is in its never_on")
    if wanted in rules.vetoed:
        return Loss("ruled_out", "the prompt rules out a word of its name", by_name)
    if wanted not in rules.asked and (loss := _switched_off(wanted, case)):
        return loss
    if wanted in rules.taught_against:
        return Loss("not_example", "the prompt is close to one of its not_examples")
    if wanted in local.barred:
        return Loss("negated", "the prompt negates its trigger", by_name)
    return None


def beaten(wanted: Choice, trace: Trace, local: LocalResult, *, is_near_trigger: bool) -> Loss:
    route = trace.route
    if wanted.name in route.options:
        return Loss("tied", f"{', '.join(route.options)} fit equally, so the user is asked")
    if wanted.name in route.suggested:
        return Loss("suggested", "it may fit, but that is not sure, so it is only suggested")
    step = next((step for step in trace.steps if step.decided), None)
    if step and step.tier == "planner":
        return Loss("planner", f"the planner decided: {step.detail}")
    if step and step.tier != "ranker":
        return Loss("earlier_tier", f"the {step.tier} tier decided first: {step.detail}")
    if reason := exclusion_of(wanted, local):
        return Loss("excluded", reason)
    if is_near_trigger:
        reason = "a trigger is only partly covered, and the ranker did not choose it"
        return Loss("trigger_cover", reason)
    if wanted not in local.ranked:
        return Loss("no_match", "nothing in the prompt or the conversation speaks for it")
    if step:
        return Loss(
            "outranked", f"the ranker preferred {', '.join(route.skills or route.suggested)}"
        )
    return Loss("below_band", "its chance of fitting is too low for a suggestion")


def _switched_off(wanted: Choice, case: RoutedPrompt) -> Loss | None:
    catalog = case.library.catalog
    if bars := bars_on(wanted.name, catalog, case.library.host.name):
        return Loss(bars[0].kind, f"it comes only when named, since {bars[0].cause}")
    if is_muted(wanted, catalog):
        return Loss("muted", "all of its skills are muted", "Unmute one of them, or name the task.")
    return None
