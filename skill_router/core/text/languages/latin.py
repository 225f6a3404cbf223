"""Stems and compounds in the languages that share the Latin script with English."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.text.languages.alphabets import snowball_stem, without_ending

_VOWELS = ("a", "e", "i", "o", "u", "y")
_SHORTEST_STEM = 3
_SHORTEST_PART = 4
_SHORTEST_COMPOUND = 8
_LONGEST_COMPOUND = 40


class Language(Record):
    algorithm: str  # Snowball's name for it, if there is a stemmer
    # Stems are cut to this many letters, which joins a verb to its noun where Snowball does not.
    length: int = 40
    # Endings that Snowball knows only with their accents, which words have lost by now.
    endings: tuple[str, ...] = ()
    has_compounds: bool = False
    letters: str = ""  # that few other languages have


# The more widely used come first, and win a tie.
LANGUAGES = {
    "es": Language("spanish", 7, ("cion",), letters="ñ¿¡"),
    "pt": Language(
        "portuguese", 7, ("acoes", "acao", "coes", "cao", "oes", "ao", "encia"), letters="ãõ"
    ),
    "fr": Language("french", 7, ("ees", "ee"), letters="èêëîûœ"),
    "de": Language("german", endings=("ungen", "ung"), has_compounds=True, letters="ßäöü"),
    "it": Language("italian", 7, letters="èìò"),
    "id": Language("indonesian"),
    "vi": Language("", letters="đơưạảấầậắếềệịọốồộớờợụủứừử"),
    "tr": Language(
        "turkish", 5, ("lerini", "larini", "lerin", "larin", "leri", "lari"), letters="ğışöü"
    ),
    "pl": Language("polish", 6, ("ow", "uj"), letters="ąćęłńśźż"),
    "nl": Language("dutch_porter", has_compounds=True),
    "ro": Language("romanian", 7, letters="șț"),
    "cs": Language("czech", 6, letters="ěřů"),
    "sv": Language("swedish", has_compounds=True, letters="åäö"),
    "hu": Language("hungarian", 6, letters="őűöü"),
    "da": Language("danish", has_compounds=True, letters="åæø"),
    "no": Language("norwegian", has_compounds=True, letters="åæø"),
    "fi": Language("finnish", has_compounds=True, letters="äö"),
    "ca": Language("catalan", 7),
    "hr": Language("serbian", 6),
    "sk": Language("czech", 6),
}


def latin_stem(word: str, code: str) -> str:
    language = LANGUAGES[code]
    if not language.algorithm:
        return word
    stem = without_ending(word, language.endings, _SHORTEST_STEM)
    stem = snowball_stem(stem, language.algorithm)
    if len(stem) < _SHORTEST_STEM:
        stem = word
    return without_ending(stem[: language.length], _VOWELS, _SHORTEST_STEM + 1)


def compound_cuts(word: str, code: str) -> list[tuple[str, str]]:
    """Return the stems on both sides of each place at which a long word might be two.

    No dictionary says which cut is right. A wrong one is harmless, since it is no word of the
    other text.
    """
    if not LANGUAGES[code].has_compounds:
        return []
    if not _SHORTEST_COMPOUND <= len(word) <= _LONGEST_COMPOUND:
        return []
    places = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return [(latin_stem(word[:at], code), latin_stem(word[at:], code)) for at in places]


def compound_parts(word: str, code: str) -> list[str]:
    stems: list[str] = []
    for cut in compound_cuts(word, code):
        stems += cut
    return [stem for stem in dict.fromkeys(stems) if len(stem) >= _SHORTEST_PART]
