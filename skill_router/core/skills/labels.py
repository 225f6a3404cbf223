"""The labels that a manifest's tasks and entries are filed under, and that a prompt looks up.

A phrase (a trigger or a `never_on`) that a prompt could match shares a label with that prompt.
"""

from __future__ import annotations

import math

from skill_router.core.skills.entries import SkillEntry
from skill_router.core.skills.index.source_index import other_spellings
from skill_router.core.text.words import stems_of_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

LEAST_COVER = 0.6  # no phrase matches with a smaller share of its stems

_STEM = "~"
_WORD = "="  # a word of the prompt: one of a phrase with no stems, or two of a phrase's as one
_PAIR = "+"  # two words of the prompt, which a phrase has as one


def prompt_labels(words: Sequence[str]) -> set[str]:
    labels = {_PAIR + words[at - 1] + words[at] for at in range(1, len(words))}
    for word in set(words):
        labels.add(_WORD + word)
        labels.update(_STEM + stem for stem in stems_of_word(word))
    return labels


def phrase_labels(words: list[str], phrases_with_stem: Mapping[str, int]) -> set[str]:
    """Return a phrase's labels. Only the rarest few stems are filed: any match has one of them."""
    said: list[str] = []
    for word in words:
        said += stems_of_word(word)
    stems = set(said)
    by_rarity = sorted(stems, key=lambda stem: (phrases_with_stem[stem], stem))
    may_be_missing = len(stems) - math.ceil(round(LEAST_COVER * len(stems), 6))
    labels = {_STEM + stem for stem in by_rarity[: may_be_missing + 1]}
    if not stems:
        labels.update(_WORD + word for word in words)
    labels.update(_PAIR + word for word in words)
    # Joining two of the common words, as in "setup", leaves the phrase in need of a rare one.
    common = [[stem] for stem in by_rarity[may_be_missing + 1 :] if said.count(stem) == 1]
    for at in range(1, len(words)):
        if stems_of_word(words[at - 1]) not in common or stems_of_word(words[at]) not in common:
            labels.add(_WORD + words[at - 1] + words[at])
    return labels


def example_labels(words: Sequence[str]) -> set[str]:
    """Return the starts of the stems, which a word's forms share in most languages."""
    labels: set[str] = set()
    for word in set(words):
        labels.update(stem[:4] for stem in stems_of_word(word))
    return labels or {_WORD}


def entry_spellings(entry: SkillEntry) -> tuple[str, ...]:
    """Return the spellings of a skill that only its manifest entry knows of."""
    if not entry.aliases and not entry.path:
        return ()
    return (entry.name, *other_spellings(entry.name, entry.aliases))
