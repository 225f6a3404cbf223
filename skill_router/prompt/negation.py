"""Whether the user turns something down.

Only known words may stand between a negation and its object. "I can't get X to work" and "login
doesn't work with X" are calls for X, and a wrong refusal would bar it from every tier.
"""

from __future__ import annotations

from skill_router.language.words import word_set
from skill_router.prompt.tokens import Token

NEGATIONS = word_set(
    """no not dont never without except excluding exclude skip skipping avoid avoiding ignore omit
    drop stop neither nor cant cannot shouldnt wont didnt doesnt mustnt neednt sans sin ohne"""
)
# Each negates only after one of these words.
_SECOND_HALVES = {
    "of": ("instead", "place"),
    "than": ("rather", "other"),
    "but": ("anything", "everything", "all", "any"),
    "out": ("leave", "leaving"),
    "from": ("apart", "aside"),
}
_BETWEEN = word_set(
    """use using load loading apply applying run running invoke include including need want like
    think going gonna pull bring in pick choose touch try i we you to the a an any either my our
    these those following for with ever even really actually also bother please skill skills task
    longer more do should will reason"""
)
_REACH = 10
_LINKING = word_set("skill task is are should must will does do be really")
_NOT = word_set("not no never isnt arent shouldnt mustnt wont doesnt dont")
_WANTED = word_set("needed wanted required necessary relevant applicable apply used loaded")
_UNWANTED = word_set("unwanted unnecessary unneeded irrelevant")


def is_negated(tokens: list[Token], start: int) -> bool:
    """Whether what begins at `start` follows "don't use", "without", "instead of" and the like."""
    negated = False
    for position in range(start - 1, max(start - _REACH, 0) - 1, -1):
        token = tokens[position]
        if token.ends in (",", ".") or (token.ends and token.text == "no"):
            break
        before = tokens[position - 1].text if position else ""
        if token.text in NEGATIONS or before in _SECOND_HALVES.get(token.text, ()):
            # "why not use…" and "didn't you use…" are wishes for it; "don't skip…" is too.
            is_question = before == "why" or tokens[position + 1].text in ("you", "we")
            negated ^= not is_question
        elif token.text not in _BETWEEN:
            break
    return negated


def is_unwanted(tokens: list[Token], end: int) -> bool:
    """Whether what stops before `end` goes on with "is not needed" or the like."""
    negated = False
    for position in range(end, min(end + _REACH, len(tokens))):
        word = tokens[position].text
        if tokens[position - 1].ends:
            break
        if word in _WANTED or word in _UNWANTED:
            return negated == (word in _WANTED)
        if word in _NOT:
            negated = True
        elif word not in _LINKING and word != "longer":
            break
    return False
