"""Where a skill lost, and how it fared in each local tier, whether or not that tier was reached.

This is the only part of `--why-not` that reads the router's verdict.
"""

from skill_router.base.record import Record
from skill_router.core.decision import Request
from skill_router.core.evidence.contenders import MOST_BY_WORDS
from skill_router.core.evidence.verdict import THRESHOLDS, Weighed, least_to_suggest, weigh_skills
from skill_router.core.evidence.wording import TITLES, evidence_in_words
from skill_router.core.local import LocalResult, route_locally
from skill_router.core.rules.muting import is_muted
from skill_router.core.rules.names import find_mentions
from skill_router.core.rules.triggers import PromptStems, cover
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import other_spellings, spelling
from skill_router.core.skills.labels import LEAST_COVER
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import ASKED, MENTIONED, REFUSED
from skill_router.core.text.pastes import clipped
from skill_router.core.text.reading import Prompt
from skill_router.core.text.skill_words import EVERYDAY_STEMS
from skill_router.core.text.words import content_stems, split_words, stems_of_word
from skill_router.core.trace import Trace
from skill_router.core.turn import new_request
from skill_router.tools.corrections.muting import obstacles_to
from skill_router.tools.explain.remedy import Edit, vetoing_phrases
from skill_router.tools.explain.routed_prompt import RoutedPrompt
from skill_router.tools.explain.view import percent

_RANKED_DEPTH = 100
_LEAST_DISCOUNT_TOLD = 0.01
_VERBS = {ASKED: "asks for", REFUSED: "turns down", MENTIONED: "only mentions"}


class Standing(Record):
    tier: str
    detail: str
    came_close: bool = False
    evidence: tuple[str, ...] = ()


class WhyNot(Record):
    outcome: str  # "delivered", or the way in which it lost
    reason: str
    advice: str = ""  # `find_loss` sets it where no manifest is to blame
    tiers: tuple[Standing, ...] = ()
    edits: tuple[Edit, ...] = ()
    commands: tuple[str, ...] = ()
    missing_words: tuple[str, ...] = ()  # of the prompt, in the description of a user's own skill


def find_loss(wanted: Choice, case: RoutedPrompt) -> WhyNot:
    """Return why a skill or task that is available, and was not delivered, did not come."""
    if wanted.name in case.trace.route.execution_order + case.trace.route.suggested:
        for delivery in case.trace.deliveries:
            if delivery.name == wanted.name and delivery.delivery == "withheld":
                advice = ""
                if case.conversation and wanted.name in case.conversation.loaded:
                    advice = "The agent has its text, so there is nothing to mend."
                reason = f"it was chosen, then withheld: {delivery.reason}"
                return WhyNot("withheld", reason, advice)
    catalog = case.library.catalog
    request = new_request(case.text, case.library, case.conversation, case.circumstances)
    local = route_locally(request, _RANKED_DEPTH)
    if loss := _barred(wanted, case, local):
        return loss
    names = _in_names(wanted, request.prompt, catalog)
    triggers = _in_triggers(wanted, request.prompt, catalog)
    loss = _beaten(wanted, case.trace, local, is_near_trigger=triggers.came_close)
    return loss.replace(tiers=(names, triggers, _in_ranker(wanted, case.trace, request, local)))


def _barred(wanted: Choice, case: RoutedPrompt, local: LocalResult) -> WhyNot | None:
    """Return the loss of a skill that no tier was free to choose."""
    rules = local.rules
    catalog = case.library.catalog
    by_name = f'Ask for it by name: "use the {wanted.name} {wanted.kind}".'
    if wanted in rules.newly_refused:
        return WhyNot("negated", "the prompt turns it down", by_name)
    if wanted in rules.refused:
        return WhyNot("negated", "you turned it down earlier in this conversation", by_name)
    if wanted in rules.mentioned:
        return WhyNot("mentioned", "the prompt talks about it without asking for it", by_name)
    if phrases := vetoing_phrases(catalog.manifest.skills.get(wanted.name), case.text):
        quoted = ", ".join(f'"{phrase}"' for phrase in phrases)
        return WhyNot("never_on", f"the prompt holds {quoted}, which is in its never_on")
    if wanted in rules.vetoed:
        return WhyNot("ruled_out", "the prompt rules out a word of its name", by_name)
    if wanted not in rules.asked:
        if obstacles := obstacles_to(wanted.name, catalog, case.library.host.name):
            first = obstacles[0]
            return WhyNot(first.kind, f"it comes only when named, since {first.cause}")
        if is_muted(wanted, catalog):
            advice = "Unmute one of them, or name the task."
            return WhyNot("muted", "all of its skills are muted", advice)
    if wanted in rules.taught_against:
        return WhyNot("not_example", "the prompt is close to one of its not_examples")
    if wanted in local.barred:
        return WhyNot("negated", "the prompt negates its trigger", by_name)
    return None


def _beaten(wanted: Choice, trace: Trace, local: LocalResult, *, is_near_trigger: bool) -> WhyNot:
    route = trace.route
    if wanted.name in route.options:
        return WhyNot("tied", f"{', '.join(route.options)} fit equally, so the user is asked")
    if wanted.name in route.suggested:
        return WhyNot("suggested", "it may fit, but that is not sure, so it is only suggested")
    decided = [step for step in trace.steps if step.decided]
    if decided and decided[0].tier != "ranker":
        step = decided[0]
        if step.tier == "planner":
            return WhyNot("planner", f"the planner decided: {step.detail}")
        return WhyNot("earlier_tier", f"the {step.tier} tier decided first: {step.detail}")
    if reason := _exclusion_of(wanted, local):
        return WhyNot("excluded", reason)
    if is_near_trigger:
        reason = "a trigger is only partly covered, and the ranker did not choose it"
        return WhyNot("trigger_cover", reason)
    if wanted not in local.ranked:
        return WhyNot("no_match", "nothing in the prompt or the conversation speaks for it")
    if decided:
        winners = ", ".join(route.skills or route.suggested)
        return WhyNot("outranked", f"the ranker preferred {winners}")
    return WhyNot("below_band", "its chance of fitting is too low for a suggestion")


def _in_names(wanted: Choice, prompt: Prompt, catalog: Catalog) -> Standing:
    tokens = list(prompt.tokens)
    for mention in find_mentions(tokens, catalog):
        if wanted in mention.meanings:
            return Standing("names", f'the prompt {_VERBS[mention.stance]} "{mention.text}"', True)
    skill = catalog.skill(wanted.name)
    aliases = skill.aliases if skill and wanted.kind == "skill" else ()
    forms = [spelling(wanted.name), *other_spellings(wanted.name, aliases)]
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
    """Say how much of its closest trigger the prompt covers."""
    stems = PromptStems(list(prompt.tokens), prompt)
    owners = _trigger_owners(wanted, catalog)
    shares = {}
    for trigger in owners:
        if needed := set(content_stems(trigger)):
            shares[trigger] = len(needed & stems.places.keys()) / len(needed)
    if not shares:
        return Standing("triggers", "it has no trigger")
    trigger = max(shares, key=lambda trigger: (bool(cover(stems, trigger)), shares[trigger]))
    share = shares[trigger]
    named = f'"{trigger}"'
    if owners[trigger] != wanted.name:
        named += f" (task {owners[trigger]})"
    found = cover(stems, trigger)
    if found and not found.negated:
        return Standing("triggers", f"the prompt covers {found.share:.0%} of {named}", True)
    if share >= LEAST_COVER:
        fault = "they are far apart, negated, or the verb belongs to something else"
        return Standing("triggers", f"the prompt has {share:.0%} of {named}, but {fault}", True)
    if not share:
        return Standing("triggers", f"the prompt has no word of its triggers, such as {named}")
    said = set(stems.places)
    is_near = not EVERYDAY_STEMS.issuperset(said.intersection(content_stems(trigger)))
    missing = [word for word in split_words(trigger) if not said.issuperset(stems_of_word(word))]
    detail = f"the prompt covers {share:.0%} of {named}, and {LEAST_COVER:.0%} is needed"
    return Standing("triggers", f"{detail}; missing: {', '.join(missing)}", is_near)


def _trigger_owners(wanted: Choice, catalog: Catalog) -> dict[str, str]:
    """Return the owner of each trigger that would bring it. A task's triggers bring its skills."""
    if wanted.kind == "task":
        return dict.fromkeys(catalog.tasks[wanted.name].triggers, wanted.name)
    owners = {}
    if entry := catalog.manifest.skills.get(wanted.name):
        owners = dict.fromkeys(entry.triggers, wanted.name)
    skill = catalog.skill(wanted.name)
    for task in catalog.tasks.values():
        if any(catalog.resolve(name) is skill for name, _, _ in task.skills):
            for trigger in task.triggers:
                owners.setdefault(trigger, task.name)
    return owners


def _in_ranker(wanted: Choice, trace: Trace, request: Request, local: LocalResult) -> Standing:
    """Say where it ranks, and what it would have taken."""
    if reason := _exclusion_of(wanted, local):
        return Standing("ranker", f"it is left out: {reason}")
    # The trace has the chances that decided. For a past prompt, those of today may differ.
    chances = {candidate.name: candidate.score for candidate in trace.route.candidates}
    order = list(chances)
    order += [found.choice.name for found in local.weighed]
    order = list(dict.fromkeys(order))
    evidence: list[str] = []
    for found in local.offered + local.weighed:
        if found.choice == wanted:
            chances.setdefault(wanted.name, found.chance)
            evidence = _evidence_lines(found, request, local)
            break
    if wanted.name not in chances:
        if wanted in local.ranked or len(local.ranked) >= _RANKED_DEPTH // 2:
            return Standing("ranker", f"it is not among the best {MOST_BY_WORDS} by words")
        return Standing("ranker", "it is not a candidate")

    chance = chances[wanted.name]
    detail = f"it ranks {order.index(wanted.name) + 1} with a chance of {percent(chance)}"
    if len(local.offered) > 1:
        detail += "; the prompt asks for two things, and each half is weighed by itself"
    elif order[0] != wanted.name and order[0] in chances:
        detail += f"; {order[0]} leads with {percent(chances[order[0]])}"
        detail += ", and a request gets one skill"
    least = least_to_suggest(wanted, request)
    if chance < least:
        detail += f"; a suggestion takes {percent(least)}"
    elif wanted.name in trace.route.suggested:
        limits = THRESHOLDS[request.settings.sensitivity]
        detail += f"; a primary skill takes {percent(limits.load)} without habits or a lone word"
        detail += f", and no rival at {percent(limits.rival)}"
    return Standing("ranker", detail, True, tuple(evidence))


def _evidence_lines(own: Weighed, request: Request, local: LocalResult) -> list[str]:
    """Return the chance that each kind of evidence gives by itself, then the evidence in words."""
    chances = [f"{TITLES[kind]} {percent(chance)}" for kind, chance in own.by_evidence.items()]
    lines = [f"from {', '.join(chances)}"]
    silent = [title for kind, title in TITLES.items() if kind not in own.by_evidence]
    if silent:
        lines.append(f"nothing from {', '.join(silent)}")
    if own.words:
        lines.append(f"shared words: {', '.join(own.words)}")
    lines += evidence_in_words(own, request, local.situation)
    if own not in local.weighed:
        return lines
    # Weigh it at the other place in a conversation too, to see whether opening counts for more.
    moved = local.situation.replace(is_opening=not local.situation.is_opening)
    for found in weigh_skills(request, moved, local.search, local.search.rank_words(moved)):
        opening = found.chance if moved.is_opening else own.chance
        later = own.chance if moved.is_opening else found.chance
        if found.choice == own.choice and opening - later >= _LEAST_DISCOUNT_TOLD:
            both = f"{percent(later)} in mid-conversation, {percent(opening)} as an opening prompt"
            return [*lines, f"later turns count for less: {both}"]
    return lines


def _exclusion_of(wanted: Choice, local: LocalResult) -> str:
    """Return why the ranker would not consider it whatever spoke for it, or ""."""
    for found in local.weighed:
        if wanted in found.contender.other_versions:
            return f"it is a version of {found.choice.name}, which stands for both"
    place = local.search.place_of(wanted)
    return local.search.exclusion.reason(place) if place else ""
