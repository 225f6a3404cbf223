"""What the words of a trigger or an example are read with, and one spelling for contractions."""

from __future__ import annotations

from skill_router.core.text.words import word_set

OBJECT_PRONOUNS = word_set("it this that them me")
ARTICLES = word_set("the a my our this")
INTERCHANGEABLE = ARTICLES | word_set("an that it")
# These may stand inside a phrase: "why is this still failing".
ADVERBS = word_set("still even always now just really suddenly actually again")
NOT_NOUNS = word_set("now today first next again without via over")

# A token has lost its "'s" already, so "is" is dropped after these and not written out.
_BEFORE_IS = word_set("what where who how that there it")
_AUXILIARIES = word_set("is are was were do does did has have could should would")
_WRITTEN_OUT = {
    **{f"{verb}nt": (verb, "not") for verb in _AUXILIARIES},
    **{f"{word}s": (word,) for word in _BEFORE_IS},
    "cant": ("can", "not"),
    "cannot": ("can", "not"),
    "wont": ("will", "not"),
    "im": ("i", "am"),
}


def spelt_alike(words: list[str]) -> list[tuple[str, int]]:
    """Return the words with contractions written out, each with the place that it came from."""
    found: list[tuple[str, int]] = []
    for place, word in enumerate(words):
        for part in _WRITTEN_OUT.get(word, (word,)):
            if part != "is" or not found or found[-1][0] not in _BEFORE_IS:
                found.append((part, place))
    return found


def other_forms(words: list[str]) -> list[str]:
    """Return the words that a text with the same meaning might have in their place."""
    said = {word for word, _ in spelt_alike(words)}
    short = [word for word, parts in _WRITTEN_OUT.items() if said.issuperset(parts)]
    return sorted(said.union(short).difference(words))
