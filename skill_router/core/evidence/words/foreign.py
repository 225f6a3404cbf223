"""Weigh the words of a request that is not in English.

The lexicon knows few of them, and would take each for a rare and telling word. So an everyday word
weighs as its English twin does, and the grams of one word share one word's weight.
"""

from __future__ import annotations

import math
from itertools import pairwise

from skill_router.core.evidence.words.lexicon import Stem, is_english, usage_of
from skill_router.core.text.languages.tables import NOT_LATIN, twin_of
from skill_router.core.text.words import LIGHT_VERBS, is_unspaced, stems_of_word

_OTHER_STEM_SHARE = 0.9
_PART_SHARE = 0.75
# Two long words that end alike may share no more than a suffix.
_SHARED_PART_SHARE, _SHORTEST_SHARED_PART = 0.5, 5
_SHORTEST_UNMISTAKABLE_WORD = 7
_VAGUE = "thing"  # the twin of a lone character or syllable, which can mean too much
_NAMES_SKILLS = 0.12  # skills are named for "test" and "commit", but hardly for "line"
_LONE_PORTION = 0.5
_SYLLABLE_PORTION = 0.6  # most Vietnamese words have two
_HAN_DISCOUNT = 0.65
_LONG_REQUEST = 64  # stems
_BRIDGE_PORTION = 0.7
_LONGEST_EVERYDAY_WORD = {"han": 4, "hangul": 4, "katakana": 10, "thai": 12}
_GRAMS_TO_A_WORD = {"han": 1.0, "hangul": 1.0, "katakana": 2.5, "thai": 3.5}
# The request's middle is dropped later, and a run can be as long as the prompt.
_HEAD_CHARACTERS, _TAIL_CHARACTERS = 120, 40


def foreign_stems(words: list[str], request: str, enough: tuple[int, int]) -> list[Stem]:
    """Return the weighed stems of the request's words, without a middle that is not needed.

    `enough` is how many stems the caller wants from the start, and how many from the end.
    """
    language = ""
    has_latin = any(word.isascii() and not is_english(word) for word in words)
    if has_latin:
        from skill_router.core.text.languages.detection import language_of

        language = language_of(request)
    twins = {}  # of words that are written as two, by the place of each half
    if language == "vi":
        for at, (first, second) in enumerate(pairwise(words)):
            if twin := twin_of(f"{first}_{second}", language):
                twins[at] = twins[at + 1] = twin

    def stems_at(at: int) -> list[Stem]:
        word = words[at]
        if is_unspaced(word[0]):
            return _run_stems(word)
        if has_latin and word.isascii() and word.isalpha():
            return _latin_stems(word, language, twins.get(at, ""))
        return [_weighed(stem, word, twin_of(stem)) for stem in stems_of_word(word)]

    places = list(range(len(words)))
    head: list[Stem] = []
    tail: list[Stem] = []
    while places and len(head) < enough[0]:
        head += stems_at(places.pop(0))
    while places and len(tail) < enough[1]:
        tail = stems_at(places.pop()) + tail
    return head + tail


def length_of(stems: list[Stem]) -> int:
    """Return about how many distinct words the stems make up.

    Many pairs of Chinese characters straddle two words, and if each counted, they would make
    a short request look long and mostly unanswered. A long request is long however it is counted.
    """
    discount = _HAN_DISCOUNT * max(0.0, 1 - len(stems) / _LONG_REQUEST)
    words = 0.0
    for stem in {stem.text: stem for stem in stems}.values():
        is_han = "\u3400" <= stem.text[0] <= "\u9fff"
        words += stem.portion * (1 - discount) if is_han else stem.portion
    return math.ceil(words)


def _weighed(stem: str, said: str, twin: str, portion: float = 1.0) -> Stem:
    if not twin:
        return Stem(stem, said, usage_of(stem), portion)
    # The twin lends its weight only. Its relatives would be a translation.
    usage = usage_of(twin).replace(relatives=())
    is_everyday = usage.naming < _NAMES_SKILLS
    return Stem(stem, said, usage, portion, is_light=twin in LIGHT_VERBS, is_everyday=is_everyday)


def _latin_stems(word: str, language: str, twin: str) -> list[Stem]:
    from skill_router.core.text.languages.detection import MARK, stems_in, stems_in_any

    own = stems_in(word, language) if language else stems_of_word(word)
    if not own:
        return []
    others = dict.fromkeys(stems_in_any(word), _OTHER_STEM_SHARE)
    if language:
        twin = twin or _latin_twin(word, language)
        if not twin:
            others = _parts_of(word, language) | others
    else:  # perhaps English after all, so it must rank in an English library as it would then
        twin = _twin_in_any_language(word)
        others = {stem: share for stem, share in others.items() if stem.startswith(MARK)}
    others.pop(own[0], None)
    is_syllable = language == "vi" and (twin or own[0].startswith(MARK))
    stem = _weighed(own[0], word, twin, _SYLLABLE_PORTION if is_syllable else 1.0)
    relatives = (*stem.usage.relatives, *others.items())
    usage = stem.usage.replace(relatives=relatives)
    return [stem.replace(usage=usage, is_light=stem.is_light or own[0] in LIGHT_VERBS)]


def _parts_of(word: str, language: str) -> dict[str, float]:
    """Return the stems under which a skill may have a part of the compound, and their shares."""
    from skill_router.core.text.languages.detection import PART_MARK, marked
    from skill_router.core.text.languages.latin import compound_parts

    shares = {}
    for part in compound_parts(word, language):
        shares[marked(part)] = _PART_SHARE
        if len(part) >= _SHORTEST_SHARED_PART:
            shares[PART_MARK + part] = _SHARED_PART_SHARE
    return shares


def _latin_twin(word: str, language: str) -> str:
    from skill_router.core.text.languages.latin import compound_cuts, latin_stem

    if twin := twin_of(latin_stem(word, language), language):
        return twin
    for head, tail in compound_cuts(word, language):
        if twin_of(tail, language) and (twin := twin_of(head, language)):
            return twin
    return ""


def _twin_in_any_language(word: str) -> str:
    from skill_router.core.text.languages.latin import LANGUAGES, latin_stem

    if len(word) < _SHORTEST_UNMISTAKABLE_WORD or usage_of(stems_of_word(word)[0]).known:
        return ""
    for language in LANGUAGES:
        if twin := twin_of(latin_stem(word, language), language):
            return twin
    return ""


def _run_stems(run: str) -> list[Stem]:
    from skill_router.core.text.languages.unspaced import pieces_of

    if len(run) > _HEAD_CHARACTERS + _TAIL_CHARACTERS:
        run = run[:_HEAD_CHARACTERS] + run[-_TAIL_CHARACTERS:]
    stems = []
    for piece in pieces_of(run):
        stems += _piece_stems(piece)
    return stems


def _piece_stems(piece: str) -> list[Stem]:
    from skill_router.core.text.languages.unspaced import GRAM_LENGTHS, grams_of, script_of

    script = script_of(piece[0])
    length = min(GRAM_LENGTHS[script], len(piece))
    if length == 1:
        return [
            _weighed(gram, gram, twin_of(gram) or _VAGUE, _LONE_PORTION) for gram in grams_of(piece)
        ]
    spans = _everyday_spans(piece, _LONGEST_EVERYDAY_WORD[script])
    grams = set(grams_of(piece))
    stems = []
    for start in range(len(piece) - length + 1):
        gram = piece[start : start + length]
        if gram not in grams:
            continue
        met = [span for span in spans if span[0] < start + length and start < span[1]]
        if not met:
            count = min(len(piece) - length + 1, _GRAMS_TO_A_WORD[script])
            said = gram if _GRAMS_TO_A_WORD[script] == 1 else piece
            stems.append(Stem(gram, said, usage_of(gram), 1 / count))
            continue
        first, end, twin = met[0]
        if first <= start and start + length <= end:
            stems.append(_weighed(gram, piece[first:end], twin, 1 / (end - first - length + 1)))
        else:  # it bridges two words
            stems.append(_weighed(gram, "", twin, _BRIDGE_PORTION / _GRAMS_TO_A_WORD[script]))
    return stems


def _everyday_spans(piece: str, longest: int) -> list[tuple[int, int, str]]:
    """Return the start, end and twin of each everyday word, taking the longest from the left."""
    spans = []
    start = 0
    while start < len(piece):
        for end in range(min(len(piece), start + longest), start + 1, -1):
            if twin := twin_of(piece[start:end], NOT_LATIN):
                spans.append((start, end, twin))
                start = end
                break
        else:
            start += 1
    return spans
