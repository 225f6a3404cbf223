"""How one skill or task fared in each local tier, whether or not that tier was reached."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.index.source_index import other_spellings, spelling
from skill_router.catalog.model import Choice
from skill_router.language.words import content_stems, split_words, stems_of_word
from skill_router.prompt.tokens import clipped, own_tokens
from skill_router.routing.local import LocalResult
from skill_router.routing.names import find_mentions
from skill_router.routing.triggers import MIN_COVER, PromptStems, cover
from skill_router.validate.triggers import EVERYDAY_STEMS

RANKED_DEPTH = 100


class Standing(Record):
    tier: str
    detail: str
    came_close: bool = False


def in_names(wanted: Choice, prompt: str, catalog: Catalog) -> Standing:
    tokens = own_tokens(prompt)
    if mentions := [m for m in find_mentions(tokens, catalog) if wanted in m.meanings]:
        verb = "turns down" if any(mention.negated for mention in mentions) else "asks for"
        return Standing("names", f'the prompt {verb} "{mentions[0].text}"', True)
    skill = catalog.skill(wanted.name) if wanted.kind == "skill" else None
    forms = (spelling(wanted.name), *other_spellings(wanted.name, skill.aliases if skill else ()))
    own_words = " ".join(word for token in tokens for word in token.words)
    for text, detail in (
        (own_words, f'needs a cue, as in "use the {wanted.name} {wanted.kind}"'),
        (clipped(prompt), "is only in code, a paste, a log or a path"),
    ):
        said = f"-{spelling(text)}-"
        if any(f"-{form}-" in said for form in forms):
            return Standing("names", f"its name {detail}", True)
    return Standing("names", "the prompt does not name it")


def in_triggers(wanted: Choice, prompt: str, catalog: Catalog) -> Standing:
    stems = PromptStems(own_tokens(prompt))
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
    if wanted not in local.ranked:
        if len(local.ranked) < RANKED_DEPTH // 2:
            return Standing("ranker", "it is not a candidate")
        return Standing("ranker", f"it is not among the best {len(local.ranked)} candidates")
    detail = f"it ranks {local.ranked.index(wanted) + 1}"
    first, *_ = candidates = local.decision.candidates
    for candidate in candidates:
        if Choice(candidate.name, candidate.kind) == wanted:
            detail += f" with {candidate.score:.2f}"
            detail += f" on: {', '.join(candidate.words)}" if candidate.words else ""
    if local.ranked[0] != wanted:
        detail += f"; {first.name} leads with {first.score:.2f}"
    return Standing("ranker", detail, True)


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
