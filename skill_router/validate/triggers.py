"""Triggers that can never fire, or that fire on everything."""

from __future__ import annotations

from collections.abc import Iterator

from skill_router.base.errors import Problem
from skill_router.catalog.model import Manifest, SkillEntry, Task
from skill_router.language.words import content_stems, split_words, stems_of_word
from skill_router.prompt.tokens import own_tokens
from skill_router.routing.triggers import PromptStems, cover, is_phrase
from skill_router.validate.lines import Lines

# Words that turn up in requests to a coding agent whatever their subject.
EVERYDAY_STEMS = frozenset(
    content_stems(
        """add all app application bug build change check class code create data edit error every
        everything explain feature file find fix function get give go help implement improve issue
        line list look make method more new not now one problem program project question read
        remove repo run script see set setup show start stuff task tell test thing try up update
        use work write"""
    )
)


def trigger_problems(manifests: list[Manifest]) -> Iterator[Problem]:
    lines = Lines()
    for manifest in manifests:
        owners: list[SkillEntry | Task] = [*manifest.skills.values(), *manifest.tasks.values()]
        for owner in owners:
            for trigger in owner.triggers:
                if fault := _fault(trigger, owner):
                    message = f"trigger '{trigger}' of '{owner.name}' {fault}"
                    line = lines.of(owner, "triggers", trigger)
                    yield Problem(owner.manifest, line, message, "warning")


def enough_to_fire(trigger: str) -> str:
    """Return the everyday words that fire the trigger on their own, if any do."""
    if is_phrase(split_words(trigger)):
        return ""
    words = (
        word for word in split_words(trigger) if EVERYDAY_STEMS.issuperset(stems_of_word(word))
    )
    found = cover(PromptStems(own_tokens(" ".join(words))), trigger)
    return " ".join(found.words) if found else ""


def _fault(trigger: str, owner: SkillEntry | Task) -> str:
    if not content_stems(trigger) and not is_phrase(split_words(trigger)):
        return "can never fire: it holds only filler words. Name the subject."
    if isinstance(owner, SkillEntry) and not owner.auto:
        return "can never fire while 'auto' is false. Remove one of the two."
    if words := enough_to_fire(trigger):
        return (
            f'is so broad that it fires on almost everything: "{words}" is enough. '
            "Use words that only such requests have."
        )
    return ""
