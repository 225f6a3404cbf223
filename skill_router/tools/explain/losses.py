"""Where a skill lost, and how it fared in each local tier, whether or not that tier was reached.

This is the only part of `--why-not` that reads the router's verdict.
"""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.evidence.contenders import MOST_BY_WORDS
from skill_router.core.evidence.verdict import THRESHOLDS, Weighed, least_to_suggest, weigh_skills
from skill_router.core.evidence.wording import TITLES, evidence_in_words
from skill_router.core.local import LocalResult, route_locally
from skill_router.core.request import Request
from skill_router.core.rules.muting import is_muted
from skill_router.core.rules.names import find_mentions
from skill_router.core.rules.triggers import MIN_COVER, PromptStems, cover
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import other_spellings, spelling
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import ASKED, MENTIONED, REFUSED
from skill_router.core.text.pastes import clipped
from skill_router.core.text.reading import Prompt
from skill_router.core.text.words import content_stems, split_words, stems_of_word
from skill_router.core.trace import Trace
from skill_router.core.turn import new_request
from skill_router.tools.corrections.muting import bars_on
from skill_router.tools.explain.remedy import vetoing_phrases
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.explain.view import percent
from skill_router.tools.validate.triggers import EVERYDAY_STEMS

_RANKED_DEPTH = 100
_LEAST_DISCOUNT_TOLD = 0.01
_VERBS = {ASKED: "asks for", REFUSED: "turns down", MENTIONED: "only mentions"}


class Standing(Record):
    tier: str
    detail: str
    came_close: bool = False
    evidence: tuple[str, ...] = ()


class Loss(Record):
    outcome: str
    reason: str
    advice: str = ""  # set where no manifest is to blame
    tiers: tuple[Standing, ...] = ()


def find_loss(wanted: Choice, case: RoutedPrompt) -> Loss:
    """Return why a skill or task that is available, and was not delivered, did not come."""
    if loss := _withheld(wanted, case):
        return loss
    catalog = case.library.catalog
    request = new_request(case.text, case.library, case.conversation, case.circumstances)
    local = route_locally(request, _RANKED_DEPTH)
    if loss := _barred(wanted, case, local):
        return loss
    names = _in_names(wanted, request.prompt, catalog)
    triggers = _in_triggers(wanted, request.prompt, catalog)
    loss = _beaten(wanted, case.trace, local, is_near_trigger=triggers.came_close)
    return loss.replace(tiers=(names, triggers, _in_ranker(wanted, case.trace, request, local)))


def _withheld(wanted: Choice, case: RoutedPrompt) -> Loss | None:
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


def _barred(wanted: Choice, case: RoutedPrompt, local: LocalResult) -> Loss | None:
    """Return the loss of a skill that no tier was free to choose."""
    rules = local.rules
    catalog = case.library.catalog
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
    if wanted not in rules.asked:
        if bars := bars_on(wanted.name, catalog, case.library.host.name):
            return Loss(bars[0].kind, f"it comes only when named, since {bars[0].cause}")
        if is_muted(wanted, catalog):
            advice = "Unmute one of them, or name the task."
            return Loss("muted", "all of its skills are muted", advice)
    if wanted in rules.taught_against:
        return Loss("not_example", "the prompt is close to one of its not_examples")
    if wanted in local.barred:
        return Loss("negated", "the prompt negates its trigger", by_name)
    return None


def _beaten(wanted: Choice, trace: Trace, local: LocalResult, *, is_near_trigger: bool) -> Loss:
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
    if reason := _exclusion_of(wanted, local):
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


def _in_names(wanted: Choice, prompt: Prompt, catalog: Catalog) -> Standing:
    tokens = list(prompt.tokens)
    for mention in find_mentions(tokens, catalog):
        if wanted in mention.meanings:
            return Standing("names", f'the prompt {_VERBS[mention.stance]} "{mention.text}"', True)
    skill = catalog.skill(wanted.name) if wanted.kind == "skill" else None
    forms = (spelling(wanted.name), *other_spellings(wanted.name, skill.aliases if skill else ()))
    own_words = " ".join(word for token in tokens for word in token.words)
    for text, detail in (
        (own_words, f'needs a cue, as in "use the {wanted.name} {wanted.kind}"'),
        (clipped(prompt.typed), "is only in code, a paste, a log or a path"),
    ):
        said = f"-{spelling(text)}-"
        if any(f"-{form}-" in said for form in forms):
            return Standing("names", f"its name {detail}", True)
    return Standing("names", "the prompt does not name it")


def _in_triggers(wanted: Choice, prompt: Prompt, catalog: Catalog) -> Standing:
    stems = PromptStems(list(prompt.tokens), prompt)
    triggers = [pair for pair in _triggers(wanted, catalog) if content_stems(pair[0])]
    if not triggers:
        return Standing("triggers", "it has no trigger")
    trigger, owner = max(
        triggers, key=lambda pair: (bool(cover(stems, pair[0])), _share(stems, pair[0]))
    )
    named = f'"{trigger}"'
    if owner != wanted.name:
        named += f" (task {owner})"
    if (found := cover(stems, trigger)) and not found.negated:
        return Standing("triggers", f"the prompt covers {found.share:.0%} of {named}", True)
    share = _share(stems, trigger)
    if share >= MIN_COVER:
        fault = "they are far apart, negated, or the verb belongs to something else"
        return Standing("triggers", f"the prompt has {share:.0%} of {named}, but {fault}", True)
    if not share:
        return Standing("triggers", f"the prompt has no word of its triggers, such as {named}")
    is_near = not EVERYDAY_STEMS.issuperset(stems.places.keys() & content_stems(trigger))
    missing = [
        word for word in split_words(trigger) if set(stems_of_word(word)) - stems.places.keys()
    ]
    detail = f"the prompt covers {share:.0%} of {named}, and {MIN_COVER:.0%} is needed"
    return Standing("triggers", f"{detail}; missing: {', '.join(missing)}", is_near)


def _in_ranker(wanted: Choice, trace: Trace, request: Request, local: LocalResult) -> Standing:
    if reason := _exclusion_of(wanted, local):
        return Standing("ranker", f"it is left out: {reason}")
    weighed = (*local.offered, *local.weighed)
    own = next((found for found in weighed if found.choice == wanted), None)
    # The trace has the chances that decided. For a past prompt, those of today may differ.
    chances = {candidate.name: candidate.score for candidate in trace.route.candidates}
    if own:
        chances.setdefault(wanted.name, own.chance)
    if wanted.name not in chances:
        if wanted in local.ranked or len(local.ranked) >= _RANKED_DEPTH // 2:
            return Standing("ranker", f"it is not among the best {MOST_BY_WORDS} by words")
        return Standing("ranker", "it is not a candidate")

    chance = chances[wanted.name]
    order = [candidate.name for candidate in trace.route.candidates]
    order = list(dict.fromkeys([*order, *(found.choice.name for found in local.weighed)]))
    detail = f"it ranks {order.index(wanted.name) + 1} with a chance of {percent(chance)}"
    if len(local.offered) > 1:
        detail += "; the prompt asks for two things, and each half is weighed by itself"
    elif order[0] != wanted.name and order[0] in chances:
        detail += f"; {order[0]} leads with {percent(chances[order[0]])}"
        detail += ", and a request gets one skill"
    detail += _threshold_missed(wanted, chance, trace, request)
    return Standing("ranker", detail, True, _each_evidence(own, request, local) if own else ())


def _threshold_missed(wanted: Choice, chance: float, trace: Trace, request: Request) -> str:
    thresholds = THRESHOLDS[request.settings.sensitivity]
    if chance < (least := least_to_suggest(wanted, request)):
        return f"; a suggestion takes {percent(least)}"
    if wanted.name not in trace.route.suggested:
        return ""
    return (
        f"; a primary skill takes {percent(thresholds.load)} without habits or a lone word, "
        f"and no rival at {percent(thresholds.rival)}"
    )


def _exclusion_of(wanted: Choice, local: LocalResult) -> str:
    """Return why the ranker would not consider it whatever spoke for it, or ""."""
    for found in local.weighed:
        if wanted in found.contender.other_versions:
            return f"it is a version of {found.choice.name}, which stands for both"
    place = local.search.place_of(wanted)
    return local.search.exclusion.reason(place) if place else ""


def _each_evidence(own: Weighed, request: Request, local: LocalResult) -> tuple[str, ...]:
    """Return the chance that each kind of evidence gives by itself, then the evidence in words."""
    chances = [f"{TITLES[kind]} {percent(chance)}" for kind, chance in own.by_evidence.items()]
    lines = [f"from {', '.join(chances)}"]
    if silent := [title for kind, title in TITLES.items() if kind not in own.by_evidence]:
        lines.append(f"nothing from {', '.join(silent)}")
    if own.words:
        lines.append(f"shared words: {', '.join(own.words)}")
    lines += evidence_in_words(own, request, local.situation)
    if own in local.weighed:
        lines += _discount_for_later_turns(own, request, local)
    return tuple(lines)


def _discount_for_later_turns(own: Weighed, request: Request, local: LocalResult) -> list[str]:
    """Return a line on the chance at the other place in a conversation, if opening counts more."""
    moved = local.situation.replace(is_opening=not local.situation.is_opening)
    ranking = local.search.rank_words(moved)
    for found in weigh_skills(request, moved, local.search, ranking):
        opening = found.chance if moved.is_opening else own.chance
        later = own.chance if moved.is_opening else found.chance
        if found.choice == own.choice and opening - later >= _LEAST_DISCOUNT_TOLD:
            return [
                f"later turns count for less: {percent(later)} in mid-conversation, "
                f"{percent(opening)} as an opening prompt"
            ]
    return []


def _triggers(wanted: Choice, catalog: Catalog) -> list[tuple[str, str]]:
    """Return each trigger with its owner. A task's triggers bring its skills."""
    if wanted.kind == "task":
        return [(trigger, wanted.name) for trigger in catalog.tasks[wanted.name].triggers]
    entry = catalog.manifest.skills.get(wanted.name)
    skill = catalog.skill(wanted.name)
    found = [(trigger, wanted.name) for trigger in (entry.triggers if entry else ())]
    for task in catalog.tasks.values():
        if any(catalog.resolve(name) is skill for name, _, _ in task.skills):
            found += [(trigger, task.name) for trigger in task.triggers]
    return found


def _share(prompt: PromptStems, trigger: str) -> float:
    stems = set(content_stems(trigger))
    return len(stems & prompt.places.keys()) / len(stems)
