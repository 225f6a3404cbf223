"""Which language a text in Latin letters is in, and the stems that its words have in the index.

Three rules let a skill and a prompt meet although either's language may be guessed wrong. A word
that public skills use often keeps its English stem in every language. A skill's summary is also
indexed under its English stems. And a prompt's words are looked up under every language's stem.
"""

from __future__ import annotations

from skill_router.core.evidence.words.lexicon import is_english
from skill_router.core.text.languages.latin import LANGUAGES, latin_stem
from skill_router.core.text.languages.tables import grammar_languages, languages_with
from skill_router.core.text.words import ENGLISH_GRAMMAR, FILLER, split_words, stems_of_word

# It keeps the stem of the Spanish "coma" apart from the "com" of an address.
MARK = "~"
PART_MARK = "~-"  # before what may be a part of a compound, or only the end of a long word
_SHORTEST_COGNATE = 5
_MOST_LETTERS = 2  # each counts as a word does, but one name can bring several
_LEAST_SHARE_OF_WORDS = 0.075
_LEAST_LATIN_SHARE = 0.5
SAMPLE_CHARS = 1_000  # of a text, to tell its language
_MAX_REMEMBERED_WORDS = 50_000
_votes: dict[str, tuple[float, list[str]]] = {}


def language_of(text: str) -> str:
    """Return the code of the language, or "" for English and where nothing shows another."""
    sample = text[:SAMPLE_CHARS].lower()
    words = split_words(sample)
    latin = [word for word in words if word.isascii() and word.isalpha()]
    if len(latin) < _LEAST_LATIN_SHARE * len(words):
        return ""  # terms and names, in a text of another script
    letters = set(sample)
    leads: dict[str, float] = {}
    for code, language in LANGUAGES.items():
        own_letters = letters.intersection(language.letters)
        leads[code] = min(len(own_letters), _MOST_LETTERS)
    english = 0.0
    for word in dict.fromkeys(latin):
        for_english, codes = _vote_of(word)
        english += for_english
        for code in codes:
            # A word that English has too is no evidence against the language, and little for it.
            leads[code] += (for_english + 0.1) if for_english else 1
    best = max(leads, key=leads.__getitem__)
    return best if leads[best] - english > _LEAST_SHARE_OF_WORDS * len(set(latin)) else ""


def _vote_of(word: str) -> tuple[float, list[str]]:
    """Return how far the word speaks for English, and the other languages that it speaks for."""
    if word not in _votes:
        if len(_votes) > _MAX_REMEMBERED_WORDS:
            _votes.clear()
        if word in ENGLISH_GRAMMAR:
            _votes[word] = 1.0, []
        elif word in FILLER or len(word) == 1 or is_english(stems_of_word(word)[0]):
            _votes[word] = 0.3, languages_with(word)
        else:
            _votes[word] = 0.0, languages_with(word)
    return _votes[word]


def stems_in(word: str, language: str) -> list[str]:
    """As `stems_of_word`, for a word of a text in that language."""
    english = stems_of_word(word)
    if not english or not (word.isascii() and word.isalpha()):
        return english
    if language in grammar_languages(word):
        return []
    if is_english(english[0]):
        return english
    return [marked(latin_stem(word, language))]


def marked(stem: str) -> str:
    """Return a foreign stem as indexed. One that English shares, as "document", stays plain."""
    return stem if len(stem) >= _SHORTEST_COGNATE and is_english(stem) else MARK + stem


def stems_in_any(word: str) -> list[str]:
    """Return every stem that the word can have in the index."""
    stems = dict.fromkeys(stems_of_word(word))
    by_language = {code: latin_stem(word, code) for code in LANGUAGES}
    for stem in dict.fromkeys(by_language.values()):
        stems[marked(stem)] = None
    for code, stem in by_language.items():
        if LANGUAGES[code].has_compounds:
            stems[PART_MARK + stem] = None
    return list(stems)
