"""Snowball's stemmers, and the stems of words in alphabets other than the Latin one.

There the script alone chooses the stemmer, so a word has the same stem in a skill and in a prompt.
"""

from __future__ import annotations

from skill_router.core.text.languages.tables import grammar_languages

try:
    from Stemmer import Stemmer
except ImportError:  # no wheel for this Python; the same algorithms, slower
    from snowballstemmer import stemmer as Stemmer

# Ukrainian has no stemmer in Snowball. Spelt with Russian letters, it has much the same endings.
_AS_RUSSIAN = str.maketrans("ієґ", "иег")
_CYRILLIC_VOWELS = "аеиоуыэюя"
_UKRAINIAN_ENDINGS = ("ування", "ювання", "увати", "ювати", "ання", "ення", "ати", "ити", "ями")
# What still parts a verb from its noun after Snowball: "удал" and "удален".
_SLAVIC_SUFFIXES = ("ирован", "ирова", "иру", "ован", "ова", "ен", "ан", "ив", "ок", "к", "ь")
_SLAVIC_LENGTH = 6
_ARABIC_LETTERS = str.maketrans("أإآىیکة", "اااييكه", "ـًٌٍَُِّْ")
_ARABIC_ARTICLES = ("وال", "بال", "كال", "فال", "لل", "ال")
_ARABIC_ENDINGS = ("هاي", "ها", "ات", "ه")
_HEBREW_LETTERS = str.maketrans("ךםןףץ", "כמנפצ", "".join(map(chr, range(0x591, 0x5C8))))
_HEBREW_PREFIXES = "והבלש"
_HEBREW_ENDINGS = ("ימ", "ות", "ה", "ת")
_HINDI_LETTERS = str.maketrans("ँ", "ं", "़")
_BENGALI_ENDINGS = ("গুলো", "গুলি", "দের", "টির", "টি", "টা", "কে", "তে", "ের", "র", "ে")

_stemmers: dict[str, Stemmer] = {}


def snowball_stem(word: str, algorithm: str) -> str:
    if algorithm not in _stemmers:
        _stemmers[algorithm] = Stemmer(algorithm)
    stem: str = _stemmers[algorithm].stemWord(word)
    return stem or word


def without_ending(word: str, endings: tuple[str, ...], shortest: int) -> str:
    """Return the word less the first of the endings that leaves at least `shortest` letters."""
    if word.endswith(endings):
        for ending in endings:
            if word.endswith(ending) and len(word) - len(ending) >= shortest:
                return word[: -len(ending)]
    return word


def alphabet_stems(word: str) -> list[str]:
    """Return the word's one stem, or none for a function word."""
    return [] if grammar_languages(word) else [alphabet_stem(word)]


def alphabet_stem(word: str) -> str:
    letter = word[-1]
    if "\u0370" <= letter <= "\u03ff":
        return snowball_stem(word, "greek")
    if "\u0400" <= letter <= "\u052f":
        return _cyrillic(word)
    if "\u0530" <= letter <= "\u058f":
        return snowball_stem(word, "armenian")
    if "\u0590" <= letter <= "\u05ff":
        return _hebrew(word)
    if "\u0600" <= letter <= "\u06ff":
        return _arabic(word)
    if "\u0900" <= letter <= "\u097f":
        return snowball_stem(word.translate(_HINDI_LETTERS) or word, "hindi")
    if "\u0980" <= letter <= "\u09ff":
        return without_ending(word, _BENGALI_ENDINGS, 3)
    if "\u0b80" <= letter <= "\u0bff":
        return snowball_stem(word, "tamil")
    return word


def _cyrillic(word: str) -> str:
    word = without_ending(word.translate(_AS_RUSSIAN), _UKRAINIAN_ENDINGS, 4)
    if len(word) > 2 and word[-1] == "и" and word[-2] in _CYRILLIC_VOWELS:
        word = f"{word[:-1]}й"  # folding took its breve
    stem = snowball_stem(word, "russian")
    if "л" in word[len(stem) :]:  # seldom a past tense in a request: "удали", "файлы", "правила"
        stem = word[: word.rindex("л") + 1]
    stem = without_ending(stem, _SLAVIC_SUFFIXES, 4)
    return without_ending(stem[:_SLAVIC_LENGTH], tuple(_CYRILLIC_VOWELS), 4)


def _arabic(word: str) -> str:
    # Snowball takes other first letters for prefixes only where no article stands before them.
    word = word.translate(_ARABIC_LETTERS) or word
    for article in _ARABIC_ARTICLES:
        if word.startswith(article) and len(word) - len(article) >= 2:
            word = word[len(article) :]
            break
    return snowball_stem(without_ending(word, _ARABIC_ENDINGS, 3), "arabic")


def _hebrew(word: str) -> str:
    word = without_ending(word.translate(_HEBREW_LETTERS) or word, _HEBREW_ENDINGS, 3)
    while len(word) > 3 and word[0] in _HEBREW_PREFIXES:
        word = word[1:]
    return word
