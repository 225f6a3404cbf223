"""Find the word of the user's own library that a typo was meant to be."""

from __future__ import annotations

from skill_router.core.evidence.words.lexicon import usage_of
from skill_router.core.evidence.words.postings import IN_SUMMARY, Shard, key_of
from skill_router.core.text.words import stems_of_word

_MAX_CORRECTED = 3
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_ALIKE = ("aeiouy", "cks", "sz", "mn")
_MIN_FOR_ANY_SLIP = 7


def corrections_for(unknown: list[str], shards: list[Shard]) -> dict[str, str]:
    """Map each word that no skill has to the one word of a name or summary that is a slip away.

    The index holds hashes and no words, so each variant of the word has to be looked up.
    """
    shards = [shard for shard in shards if shard.postings.documents]
    strangers = [word for word in unknown if not _placements(stems_of_word(word), shards)]
    corrections = {}
    for word in strangers[:_MAX_CORRECTED]:
        if meant := _meant_by(word, shards):
            corrections[word] = meant
    return corrections


def _meant_by(word: str, shards: list[Shard]) -> str:
    by_stems: dict[tuple[str, ...], str] = {}
    for variant in _variants(word):
        by_stems.setdefault(tuple(stems_of_word(variant)), variant)
    found = {}
    for stems, variant in by_stems.items():
        if len(stems) == 1 and _is_in_a_summary(key_of(stems[0]), shards):
            found[variant] = usage_of(stems[0]).rarity
    return min(found, key=found.__getitem__, default="")  # the commoner word is the likelier


def _is_in_a_summary(key: int, shards: list[Shard]) -> bool:
    for shard in shards:
        row = shard.postings.row(key)
        if row and max(row.placements) >= IN_SUMMARY:
            return True
    return False


def _placements(stems: list[str], shards: list[Shard]) -> bytes:
    rows = (shard.postings.row(key_of(stem)) for stem in stems for shard in shards)
    return b"".join(row.placements for row in rows if row)


def _variants(word: str) -> list[str]:
    """Return the words that one slip could have turned into this, the likeliest slips first.

    The first letter is seldom wrong. A short word with another letter changed or an ending added
    is usually just another word.
    """
    is_long = len(word) >= _MIN_FOR_ANY_SLIP
    places = range(1, len(word))
    variants = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in places[:-1]]
    variants += [word[:at] + letter + word[at:] for at in places for letter in _LETTERS]
    for at in places:
        if is_long or word[at] == word[at - 1]:
            variants.append(word[:at] + word[at + 1 :])
        if is_long:
            variants += [word[:at] + letter + word[at + 1 :] for letter in _mistaken_for(word[at])]
    if is_long:
        variants += [word + letter for letter in _LETTERS]
    return variants


def _mistaken_for(letter: str) -> list[str]:
    """Return the letters beside it on the keyboard, and those that sound like it."""
    letters = [other for group in _ALIKE if letter in group for other in group]
    for number, row in enumerate(_KEYBOARD):
        if letter in row:
            column = row.index(letter)
            for near in _KEYBOARD[max(number - 1, 0) : number + 2]:
                letters += near[max(column - 1, 0) : column + 2]
    return letters
