"""Triggers and examples that can never count, and triggers that fire on ordinary prompts."""

from functools import cache
from pathlib import Path

from skill_router.core.rules.triggers import PromptStems, cover, is_phrase
from skill_router.core.skills.entries import SkillEntry
from skill_router.core.text import gate
from skill_router.core.text.skill_words import EVERYDAY_STEMS
from skill_router.core.text.tokens import own_tokens
from skill_router.core.text.words import content_stems, split_words, stems_of_word

SWITCHED_OFF = "can never fire while 'auto' is false. Remove one of the two."
_ORDINARY_PROMPTS = Path(__file__).with_name("ordinary_prompts.txt")


def trigger_fault(trigger: str, *, is_automatic: bool = True) -> str:
    """Return the end of a sentence that says what is wrong with a trigger, or "" if nothing is."""
    if not can_fire(trigger):
        return "can never fire: it holds only filler words. Name the subject."
    return breadth_fault(trigger) if is_automatic else SWITCHED_OFF


def can_fire(trigger: str) -> bool:
    return bool(content_stems(trigger)) or is_phrase(split_words(trigger))


def example_fault(example: str, entry: SkillEntry) -> str:
    """Return why the example can never count, or "" if it can."""
    if gated := gate.gate(example):
        return f"it is {gate.describe(gated)}, which is not routed. Write the request in words."
    if split_words(example) in map(split_words, entry.not_examples):
        return "it is in not_examples too. Remove one of the two."
    return ""


def breadth_fault(trigger: str) -> str:
    """Return the end of a sentence that says how the trigger is too broad, or "" if it is not."""
    remedy = "Use words that only such requests have, or an example: skill-router teach"
    words = split_words(trigger)
    if not is_phrase(words) or len(words) <= 2:  # "help me" is a phrase too, and fits anything
        everyday = " ".join(filter(_is_everyday, words))
        found = cover(PromptStems(own_tokens(everyday)), trigger)
        if found and found.words:
            said = " ".join(found.words)
            return f'is so broad that it fires on almost everything: "{said}" is enough. {remedy}'
    stems = set(content_stems(trigger))
    fired = []
    for text, prompt in _ordinary_prompts().items():
        if stems and stems.isdisjoint(prompt.places):
            continue
        found = cover(prompt, trigger)
        if found and not found.negated:
            fired.append(text)
    if not fired:
        return ""
    count = f"{len(fired)} of {len(_ordinary_prompts())}"
    return f'fires on {count} ordinary prompts, such as "{fired[0]}". {remedy}'


def _is_everyday(word: str) -> bool:
    """Tell whether any request might hold the word. Lists have lone letters and digits."""
    is_marker = len(word) == 1 and word.isascii()
    return is_marker or EVERYDAY_STEMS.issuperset(stems_of_word(word))


@cache
def _ordinary_prompts() -> dict[str, PromptStems]:
    lines = _ORDINARY_PROMPTS.read_text(encoding="utf-8").splitlines()
    return {line: PromptStems(own_tokens(line)) for line in lines if not line.startswith("#")}
