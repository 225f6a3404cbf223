"""What the manifests' `examples` and `not_examples` make of a prompt."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice, Example
from skill_router.core.text.reading import Prompt
from skill_router.core.text.rewording import Likeness, Wording
from skill_router.core.text.words import split_words

_MOST_CHOSEN = 3
_BEHIND_THE_BEST = 0.15  # a skill whose example is this much less alike is not meant


def match_examples(
    prompt: Prompt, examples: list[Example], catalog: Catalog
) -> tuple[dict[Choice, Likeness], frozenset[Choice]]:
    """Return the skills that were taught for such a prompt, and those taught against it.

    Where a skill has both kinds of example, the closer one counts, and at a tie the one against.
    """
    wording = Wording(prompt)
    closest: dict[Choice, tuple[Likeness, bool]] = {}
    for example in sorted(examples, key=lambda example: example.is_for):
        likeness = wording.likeness_to(Wording.of(example.text))
        skill = catalog.resolve(example.skill) if likeness else None
        if likeness and skill:
            known = closest.get(Choice(skill.name))
            if known is None or likeness.share > known[0].share:
                closest[Choice(skill.name)] = likeness, example.is_for
    taught = {choice: likeness for choice, (likeness, is_for) in closest.items() if is_for}
    return taught, frozenset(closest.keys() - taught.keys())


def best_taught(
    taught: dict[Choice, Likeness], closed: frozenset[Choice], prompt: Prompt, catalog: Catalog
) -> dict[Choice, Likeness]:
    """Return those of the taught skills that may come, and that no other is much closer than."""
    usable = [it for it in taught if it not in closed and _may_come(it.name, prompt, catalog)]
    usable.sort(key=lambda choice: (-taught[choice].share, choice.name))
    return {
        choice: taught[choice]
        for choice in usable[:_MOST_CHOSEN]
        if taught[choice].share >= taught[usable[0]].share - _BEHIND_THE_BEST
    }


def _may_come(name: str, prompt: Prompt, catalog: Catalog) -> bool:
    skill = catalog.skill(name)
    is_ruled_out = not set(prompt.ruled_out).isdisjoint(split_words(name))
    return bool(skill and not skill.hidden) and catalog.is_automatic(name) and not is_ruled_out
