"""Snowball's stemmers, each made when it is first needed."""

from __future__ import annotations

try:
    from Stemmer import Stemmer
except ImportError:  # no wheel for this Python; the same algorithms, slower
    from snowballstemmer import stemmer as Stemmer

_stemmers: dict[str, Stemmer] = {}


def snowball_stem(word: str, algorithm: str) -> str:
    if algorithm not in _stemmers:
        _stemmers[algorithm] = Stemmer(algorithm)
    stem: str = _stemmers[algorithm].stemWord(word)
    return stem or word


def without_ending(word: str, endings: tuple[str, ...], shortest: int) -> str:
    """The word less the first of the endings that leaves at least `shortest` letters."""
    if word.endswith(endings):
        for ending in endings:
            if word.endswith(ending) and len(word) - len(ending) >= shortest:
                return word[: -len(ending)]
    return word
