"""One spelling for "doesn't" and "does not", and for "what's" and "what is"."""

from __future__ import annotations

from skill_router.core.text.words import word_set

# A token has lost its "'s" already, so "is" is dropped after these and not written out.
_BEFORE_IS = word_set("what where who how that there it")
_VERBS = word_set("is are was were do does did has have could should would")
_WRITTEN_OUT = {
    **{f"{verb}nt": (verb, "not") for verb in _VERBS},
    **{f"{word}s": (word,) for word in _BEFORE_IS},
    "cant": ("can", "not"),
    "cannot": ("can", "not"),
    "wont": ("will", "not"),
    "im": ("i", "am"),
}


def spelt_alike(words: list[str]) -> list[tuple[str, int]]:
    """Return the words in that spelling, each with the place of the word that it came from."""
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
