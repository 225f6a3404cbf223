"""Chinese, Japanese, Korean and Thai text as overlapping groups of characters, without grammar.

A group is called a gram. Grams need no dictionary, and they match the parts of a compound.
"""

from __future__ import annotations

import os
from itertools import groupby

from skill_router.core.text.languages.alphabets import without_ending
from skill_router.core.text.languages.tables import foreign_list

SIMPLIFIED_PATH = os.path.join(os.path.dirname(__file__), "simplified.txt")
GRAMMAR_PATH = os.path.join(os.path.dirname(__file__), "unspaced_grammar.txt")
HAN, HIRAGANA, KATAKANA, HANGUL, THAI = "han", "hiragana", "katakana", "hangul", "thai"
# A letter of katakana or Thai says less than a character or a Korean syllable does.
GRAM_LENGTHS = {HAN: 2, HANGUL: 2, KATAKANA: 3, THAI: 4}

# Characters that are grammar nearly wherever they stand. The published lists also hold such as
# 用 and 会, which would break up "user" and "meeting".
_CHINESE_GRAMMAR = {ord(char): " " for char in "的了吗呢吧啊呀嘛喔哦把我你您他她它这那哪们很是些么"}
# Korean glues these to a word, but they also end many nouns, such as 회의, "meeting".
_KOREAN_SHORT_ENDINGS = tuple("이가의로와과도만들랑한할해된될야")
_LONGEST_THAI_GRAMMAR = 9
_SHORTEST_THAI_GRAMMAR = 3
# Vowels and tone marks that belong to the consonant before them, and vowels written before theirs.
_THAI_FOLLOWING = "ะัาิีึืฺุู็่้๊๋์ํ"
_THAI_LEADING = "เแโใไ"
# 别 is "don't", but also half of words such as 识别, "recognise".
_BEFORE_OTHER_BIE = "特分区區识識类類级級性个個告差辨"

_simplified: dict[int, int] = {}
_grammar: set[str] = set()


def unspaced_stems(run: str) -> list[str]:
    stems = []
    for piece in pieces_of(run):
        stems += grams_of(piece)
    return stems


def pieces_of(run: str) -> list[str]:
    """Return the stretches of one script that are left when the grammar is taken out."""
    pieces: list[str] = []
    for script, characters in groupby(run, script_of):
        text = "".join(characters)
        if script == HAN:
            pieces += _han_pieces(text)
        elif script == HANGUL:
            pieces += _korean_pieces(text)
        elif script == THAI:
            pieces += _thai_pieces(text)
        elif script == KATAKANA:
            pieces += text.rstrip("ー").split()  # サーバー is also spelt サーバ
        # Hiragana writes the particles and the inflections of Japanese.
    return pieces


def grams_of(piece: str) -> list[str]:
    length = GRAM_LENGTHS[script_of(piece[0])]
    grams = [piece[start : start + length] for start in range(max(1, len(piece) - length + 1))]
    return [gram for gram in grams if not _is_grammar(gram)]


def script_of(char: str) -> str:
    if char <= "\u0eff":
        return THAI
    if "\u3041" <= char <= "\u309f":
        return HIRAGANA
    if "\u30a0" <= char <= "\u30ff":
        return KATAKANA
    return HANGUL if "\uac00" <= char <= "\ud7a3" else HAN


def simplified(text: str) -> str:
    """Return the text with traditional Chinese characters as simplified ones."""
    if not _simplified:
        with open(SIMPLIFIED_PATH, encoding="utf-8") as file:
            *_, traditional, simple = file.read().splitlines()
        _simplified.update(str.maketrans(traditional, simple))
    return text.translate(_simplified)


def stems_with_portions(run: str) -> list[tuple[str, float]]:
    """Return each stem with its portion of a word. Pairs of characters bear no reordering."""
    pieces = []
    for part in _without_padding(run).split():
        pieces += pieces_of(part)
    stems = []
    for piece in pieces:
        script = script_of(piece[0])
        if script == HAN:
            stems += [(character, 0.5) for character in piece]
        elif script == THAI:
            stems += [(gram, 0.25) for gram in grams_of(piece)]
        elif script == HANGUL:  # a Korean word changes at its end
            stems.append((piece[:2], 1.0))
        else:
            stems.append((piece, 1.0))
    return stems


def has_negation(clause: str) -> bool:
    clause = _without_padding(clause)
    for at, character in enumerate(clause):
        if character in "别別" and (at == 0 or clause[at - 1] not in _BEFORE_OTHER_BIE):
            return True
    return any(mark in clause for mark in foreign_list("unspaced negations"))


def _without_padding(text: str) -> str:
    for phrase in foreign_list("unspaced padding"):
        text = text.replace(phrase, " ")
    return text


def _is_grammar(word: str) -> bool:
    # Every gram of a text is looked up, which is too many for the table of vocabulary.txt.
    if not _grammar:
        with open(GRAMMAR_PATH, encoding="utf-8") as file:
            _grammar.update(file.read().splitlines()[1:])
    return word in _grammar


def _han_pieces(text: str) -> list[str]:
    text = simplified(text)
    for phrase in foreign_list("chinese grammar"):
        text = text.replace(phrase, " ")
    return text.translate(_CHINESE_GRAMMAR).split()


def _korean_pieces(word: str) -> list[str]:
    endings = foreign_list("korean endings")
    if word in endings or word in _KOREAN_SHORT_ENDINGS or _is_grammar(word):
        return []
    stem = without_ending(word, endings, 1)
    if stem == word:
        stem = without_ending(word, _KOREAN_SHORT_ENDINGS, 2)
    return [] if _is_grammar(stem) else [stem]


def _thai_pieces(text: str) -> list[str]:
    kept = []
    at = 0
    while at < len(text):
        if length := _thai_grammar_at(text, at):
            kept.append(" ")
            at += length
        else:
            kept.append(text[at])
            at += 1
    return "".join(kept).split()


def _thai_grammar_at(text: str, at: int) -> int:
    """Return the length of the function word that starts here and cuts no syllable, or 0."""
    if text[at] in _THAI_FOLLOWING or (at and text[at - 1] in _THAI_LEADING):
        return 0
    last = min(len(text), at + _LONGEST_THAI_GRAMMAR)
    for end in reversed(range(at + _SHORTEST_THAI_GRAMMAR, last + 1)):
        ends_syllable = end == len(text) or text[end] not in _THAI_FOLLOWING
        if ends_syllable and _is_grammar(text[at:end]):
            return end - at
    return 0
