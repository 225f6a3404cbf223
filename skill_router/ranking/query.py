"""A request as the terms to look up, each with what is known of it before any library is seen."""

from __future__ import annotations

import math
from itertools import dropwhile, pairwise

from skill_router.base.record import Record
from skill_router.language.words import (
    FILLER,
    LIGHT_VERBS,
    is_unspaced,
    split_words,
    stems_of_word,
    word_set,
)
from skill_router.ranking.lexicon import Usage, usage_of
from skill_router.ranking.postings import key_of

# People state the request first, or last after the background.
_HEAD_STEMS, _TAIL_STEMS = 48, 16
# Words of a conversation that is under way, whose subject lies in earlier turns.
_FOLLOW_UP = word_set(
    """actually again already also anymore anyway but did else guess here hmm instead it its just
    lets maybe nope now oh ok okay seem seems so still thanks that thats then there these
    think those though too was we wonder yeah yep yes you"""
)
# A prompt that opens with one of these states a goal, though perhaps in words that no skill has.
_GOAL_OPENINGS = (
    *("i need ", "we need ", "i want ", "we want ", "id like ", "wed like ", "i would like "),
    *("help me ", "help us ", "how do i ", "how do we ", "how can i ", "how can we ", "give me "),
    *("set up ", "setup ", "build ", "create ", "configure ", "design ", "generate ", "plan "),
)
_COURTESIES = word_set("please can could would you hi hey")


class Term(Record):
    kind: str  # "word", "pair" of neighbours, or "compound": "log in" read as "login"
    said: str
    keys: tuple[tuple[int, float], ...]  # its own and its relatives', each with what it earns
    position: int
    rarity: float
    topicality: float
    naming: float
    is_light: bool = False  # a verb that opens any request


class Query(Record):
    terms: tuple[Term, ...]
    length: int  # in distinct stems
    follow_up: float
    states_goal: bool


def query_for(request: str) -> Query:
    words = split_words(request)
    stems = [
        (stem, stem if is_unspaced(word[0]) else word)
        for word in words
        for stem in stems_of_word(word)
    ]
    if len(stems) > _HEAD_STEMS + _TAIL_STEMS:
        stems = stems[:_HEAD_STEMS] + stems[-_TAIL_STEMS:]
    usages = {stem: usage_of(stem) for stem in dict(stems)}
    terms: dict[int, Term] = {}
    for term in (*_words(stems, usages), *_pairs(stems, usages), *_compounds(words)):
        terms.setdefault(term.keys[0][0], term)
    follow_up = sum(word in _FOLLOW_UP for word in words) / (len(words) + 4)
    opening = " ".join(dropwhile(_COURTESIES.__contains__, words[:10]))
    states_goal = len(usages) >= 2 and opening.startswith(_GOAL_OPENINGS)
    return Query(tuple(terms.values()), len(usages), follow_up, states_goal)


def _words(stems: list[tuple[str, str]], usages: dict[str, Usage]) -> list[Term]:
    terms = []
    for at, (stem, said) in enumerate(stems):
        usage = usages[stem]
        forms = [(stem, 1.0), *(form for form in usage.relatives if form[0] not in usages)]
        keys = tuple((key_of(form), share) for form, share in forms)
        traits = usage.rarity, usage.topicality, usage.naming
        terms.append(Term("word", said, keys, at, *traits, stem in LIGHT_VERBS))
    return terms


def _pairs(stems: list[tuple[str, str]], usages: dict[str, Usage]) -> list[Term]:
    terms = []
    for at, ((one, _), (two, _)) in enumerate(pairwise(stems)):
        if one != two:
            first, second = usages[one], usages[two]
            means = (
                (first.rarity + second.rarity) / 2,
                (first.topicality + second.topicality) / 2,
                (first.naming + second.naming) / 2,
            )
            terms.append(Term("pair", "", ((key_of(one) + key_of(two), 1.0),), at, *means))
    return terms


def _compounds(words: list[str]) -> list[Term]:
    terms = []
    for at, (one, two) in enumerate(pairwise(words[:_HEAD_STEMS])):
        joined = one + two
        if one in FILLER or len(two) < 2 or not (joined.isascii() and joined.isalpha()):
            continue
        for stem in stems_of_word(joined):
            usage = usage_of(stem)
            if usage.known and usage.rarity < math.log(500) / 4:
                traits = usage.rarity, usage.topicality, usage.naming
                terms.append(Term("compound", f"{one} {two}", ((key_of(stem), 1.0),), at, *traits))
    return terms
