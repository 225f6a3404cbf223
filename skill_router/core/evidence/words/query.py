"""A request as the terms to look up, each with what is known of it before any library is seen."""

from __future__ import annotations

import math

from skill_router.base.record import Record
from skill_router.core.evidence.words.lexicon import Stem, is_english, usage_of
from skill_router.core.evidence.words.postings import key_of
from skill_router.core.text.request import (
    count_follow_ups,
    count_foreign_follow_ups,
)
from skill_router.core.text.words import (
    FILLER,
    LIGHT_VERBS,
    is_plainly_english,
    split_words,
    stems_of_word,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

# People state the request first, or last after the background.
_HEAD_STEMS, _TAIL_STEMS = 48, 16
_HEAD_WORDS, _TAIL_WORDS = 150, 50  # enough to yield those stems
_UNKNOWN_SHARE_OF_ENGLISH = 0.25  # names and rare terms


class Term(Record):
    kind: str  # "word", "pair" of neighbours, or "compound": "log in" read as "login"
    said: str
    keys: tuple[tuple[int, float], ...]  # its own and its relatives', each with what it earns
    position: int
    rarity: float
    topicality: float
    naming: float
    is_light: bool = False  # a verb that opens any request
    portion: float = 1.0  # of a word, where several terms make up one
    is_everyday: bool = False  # of another language, and seldom what a skill is for


class Query(Record):
    terms: tuple[Term, ...]
    length: int  # in distinct words, without grammar
    follow_up: float
    is_english: bool


def query_for(request: str) -> Query:
    words = split_words(request)
    follow_ups = count_follow_ups(words)
    in_english = _is_english(words)
    if in_english:
        stems = _english_stems(words)
        length = len({stem.text for stem in stems})
    else:
        from skill_router.core.evidence.words.foreign import foreign_stems, length_of

        ends = _ends_of(words, _HEAD_WORDS, _TAIL_WORDS)
        stems = foreign_stems(ends, request, (_HEAD_STEMS, _TAIL_STEMS))
        stems = _ends_of(stems, _HEAD_STEMS, _TAIL_STEMS)
        length = length_of(stems)
        follow_ups += count_foreign_follow_ups(ends)
    terms: dict[int, Term] = {}
    for term in (*_words(stems), *_pairs(stems), *_compounds(words)):
        terms.setdefault(term.keys[0][0], term)
    follow_up = follow_ups / (max(len(words), length) + 4)
    return Query(tuple(terms.values()), length, follow_up, in_english)


def _english_stems(words: list[str]) -> list[Stem]:
    found = [(stem, word) for word in words for stem in stems_of_word(word)]
    return [
        Stem(stem, word, usage_of(stem), is_light=stem in LIGHT_VERBS)
        for stem, word in _ends_of(found, _HEAD_STEMS, _TAIL_STEMS)
    ]


def _ends_of(items: list[T], head: int, tail: int) -> list[T]:
    return items if len(items) <= head + tail else items[:head] + items[-tail:]


def _neighbours(items: list[T]) -> zip[tuple[T, T]]:
    """As `itertools.pairwise`, whose import would cost more than the query."""
    return zip(items, items[1:], strict=False)  # noqa: RUF007


def _is_english(words: list[str]) -> bool:
    """Whether that is plain without loading anything about other languages."""
    if not all(map(str.isascii, words)):
        return False
    if is_plainly_english(words):
        return True
    spelt = [word for word in words[:_HEAD_WORDS] if word.isalpha()]
    unknown = sum(not is_english(stem) for word in spelt for stem in stems_of_word(word))
    return unknown <= _UNKNOWN_SHARE_OF_ENGLISH * len(spelt)


def _words(stems: list[Stem]) -> list[Term]:
    own = {stem.text for stem in stems}
    terms = []
    for at, stem in enumerate(stems):
        forms = [(stem.text, 1.0), *(form for form in stem.usage.relatives if form[0] not in own)]
        terms.append(
            Term(
                kind="word",
                said=stem.said,
                keys=tuple((key_of(form), share) for form, share in forms),
                position=at,
                rarity=stem.usage.rarity,
                topicality=stem.usage.topicality,
                naming=stem.usage.naming,
                is_light=stem.is_light,
                portion=stem.portion,
                is_everyday=stem.is_everyday,
            )
        )
    return terms


def _pairs(stems: list[Stem]) -> list[Term]:
    terms = []
    for at, (one, two) in enumerate(_neighbours(stems)):
        is_one_word = one.said == two.said and one.portion < 1
        if one.text != two.text and not is_one_word:
            terms.append(
                Term(
                    kind="pair",
                    said="",
                    keys=((key_of(one.text) + key_of(two.text), 1.0),),
                    position=at,
                    rarity=(one.usage.rarity + two.usage.rarity) / 2,
                    topicality=(one.usage.topicality + two.usage.topicality) / 2,
                    naming=(one.usage.naming + two.usage.naming) / 2,
                    portion=min(one.portion, two.portion),
                )
            )
    return terms


def _compounds(words: list[str]) -> list[Term]:
    terms = []
    for at, (one, two) in enumerate(_neighbours(words[:_HEAD_STEMS])):
        joined = one + two
        if one in FILLER or len(two) < 2 or not (joined.isascii() and joined.isalpha()):
            continue
        for stem in stems_of_word(joined):
            usage = usage_of(stem)
            if usage.known and usage.rarity < math.log(500) / 4:
                terms.append(
                    Term(
                        kind="compound",
                        said=f"{one} {two}",
                        keys=((key_of(stem), 1.0),),
                        position=at,
                        rarity=usage.rarity,
                        topicality=usage.topicality,
                        naming=usage.naming,
                    )
                )
    return terms
