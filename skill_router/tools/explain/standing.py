"""How one skill or task fared in each local tier, whether or not that tier was reached."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.evidence.verdict import THRESHOLDS, Weighed
from skill_router.core.evidence.wording import TITLES
from skill_router.core.local import LocalResult, candidate_of
from skill_router.core.rules.names import find_mentions
from skill_router.core.rules.triggers import MIN_COVER, PromptStems, cover
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import TASK_MARK, other_spellings, spelling
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import ASKED, MENTIONED, REFUSED
from skill_router.core.text.pastes import clipped
from skill_router.core.text.reading import Prompt
from skill_router.core.text.words import content_stems, split_words, stems_of_word
from skill_router.tools.explain.view import percent
from skill_router.tools.validate.triggers import EVERYDAY_STEMS

RANKED_DEPTH = 100
_VERBS = {ASKED: "asks for", REFUSED: "turns down", MENTIONED: "only mentions"}


class Standing(Record):
    tier: str
    detail: str
    came_close: bool = False
    evidence: tuple[str, ...] = ()


def in_names(wanted: Choice, prompt: Prompt, catalog: Catalog) -> Standing:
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


def in_triggers(wanted: Choice, prompt: Prompt, catalog: Catalog) -> Standing:
    stems = PromptStems(list(prompt.tokens), prompt)
    triggers = [pair for pair in _triggers(wanted, catalog) if content_stems(pair[0])]
    if not triggers:
        return Standing("triggers", "it has no trigger")
    trigger, owner = max(
        triggers, key=lambda pair: (bool(cover(stems, pair[0])), _share(stems, pair[0]))
    )
    named = f'"{trigger}"' + ("" if owner == wanted.name else f" (task {owner})")
    if (found := cover(stems, trigger)) and not found.negated:
        return Standing("triggers", f"the prompt covers {found.share:.0%} of {named}", True)
    share = _share(stems, trigger)
    if share >= MIN_COVER:
        fault = "they are far apart, negated, or the verb belongs to something else"
        return Standing("triggers", f"the prompt has {share:.0%} of {named}, but {fault}", True)
    if not share:
        return Standing("triggers", f"the prompt has no word of its triggers, such as {named}")
    is_near = not EVERYDAY_STEMS.issuperset(stems.places.keys() & content_stems(trigger))
    missing = (w for w in split_words(trigger) if not stems.places.keys() >= {*stems_of_word(w)})
    detail = f"the prompt covers {share:.0%} of {named}, and {MIN_COVER:.0%} is needed"
    return Standing("triggers", f"{detail}; missing: {', '.join(missing)}", is_near)


def in_ranker(wanted: Choice, local: LocalResult) -> Standing:
    if reason := exclusion_of(wanted, local):
        return Standing("ranker", f"it is left out: {reason}")
    if wanted not in local.ranked:
        if len(local.ranked) < RANKED_DEPTH // 2:
            return Standing("ranker", "it is not a candidate")
        return Standing("ranker", f"it is not among the best {len(local.ranked)} candidates")
    position = local.ranked.index(wanted)
    own, leader = local.weighed[position], local.weighed[0]
    needed = THRESHOLDS[local.contest.request.settings.sensitivity].suggest
    detail = f"it ranks {position + 1} with a chance of {percent(own.chance)}"
    if position:
        detail += f"; {leader.contender.choice.name} leads with {percent(leader.chance)}"
    if own.chance < needed:
        detail += f"; a suggestion takes about {percent(needed)}"
    return Standing("ranker", detail, True, _each_evidence(own, local))


def exclusion_of(wanted: Choice, local: LocalResult) -> str:
    """Return why the ranker would not consider it whatever spoke for it, or ""."""
    contest = local.contest
    place = contest.place_of(TASK_MARK + wanted.name if wanted.kind == "task" else wanted.name)
    return contest.excluded.get(place, "") if place else ""


def _each_evidence(own: Weighed, local: LocalResult) -> tuple[str, ...]:
    """Return the chance that each kind of evidence gives by itself, then the evidence in words."""
    candidate = candidate_of(own, local.contest)
    chances = [f"{TITLES[kind]} {percent(chance)}" for kind, chance in own.by_evidence.items()]
    lines = [f"from {', '.join(chances)}"]
    if silent := [title for kind, title in TITLES.items() if kind not in own.by_evidence]:
        lines.append(f"nothing from {', '.join(silent)}")
    if candidate.words:
        lines.append(f"shared words: {', '.join(candidate.words)}")
    return (*lines, *candidate.evidence)


def _triggers(wanted: Choice, catalog: Catalog) -> list[tuple[str, str]]:
    """Each with its owner. A task's triggers bring its skills."""
    if wanted.kind == "task":
        return [(trigger, wanted.name) for trigger in catalog.tasks[wanted.name].triggers]
    entry, skill = catalog.manifest.skills.get(wanted.name), catalog.skill(wanted.name)
    found = [(trigger, wanted.name) for trigger in (entry.triggers if entry else ())]
    for task in catalog.tasks.values():
        if any(catalog.resolve(name) is skill for name, _, _ in task.skills):
            found += [(trigger, task.name) for trigger in task.triggers]
    return found


def _share(prompt: PromptStems, trigger: str) -> float:
    stems = set(content_stems(trigger))
    return len(stems & prompt.places.keys()) / len(stems)
