"""Whether the user turns something down.

Only known words may stand between a negation and its object. "I can't get X to work" and "login
doesn't work with X" are calls for X, and a wrong refusal would bar it from every tier.
"""

from __future__ import annotations

from skill_router.core.text.english import DENIALS, UNWANTED, negates
from skill_router.core.text.tokens import Token, word_at
from skill_router.core.text.words import word_set

BETWEEN = word_set(
    """use uses using load loading apply applying run running invoke include including need want
    like think going gonna pull bring in pick choose touch try i we you to the a an any either my
    our these those following for with ever even really actually also bother please skill skills
    task longer more do should will reason suggest suggesting offer offering me o of ask
    asked go be"""
)
_REACH = 10
_LINKING = word_set("skill task is are should must will does do be really please longer an")
_NOT = DENIALS | word_set("isnt arent shouldnt mustnt")
_WANTED = word_set("needed required necessary relevant applicable apply used loaded option")


def is_negated(tokens: list[Token], start: int) -> bool:
    """Whether what begins at `start` follows "don't use", "without", "instead of" and the like."""
    return negation_before(tokens, start) is not None


def negation_before(tokens: list[Token], start: int) -> int | None:
    """Return the place of the word that negates what begins at `start`, if one does."""
    found = None
    for position in range(start - 1, max(start - _REACH, 0) - 1, -1):
        token = tokens[position]
        if token.ends in (",", ".") or (token.ends and token.sense == "no"):
            break
        if negates(tokens, position):
            # "why not use…" and "didn't you use…" are wishes for it; "don't skip…" is too.
            is_why = position > 0 and tokens[position - 1].sense == "why"
            if not is_why and tokens[position + 1].sense not in ("you", "we"):
                found = position if found is None else None
        elif token.sense not in BETWEEN:
            break
    return found


def is_unwanted(tokens: list[Token], end: int) -> bool:
    """Whether what stops before `end` goes on with "is not needed" or the like."""
    return refusal_after(tokens, end) is not None


def refusal_after(tokens: list[Token], end: int) -> int | None:
    """Return the last place of the words that turn down what stops before `end`, if any do."""
    negated = False
    for position in range(end, end + _REACH):
        word = word_at(tokens, position)
        if word in UNWANTED:
            is_attribute = position == end and tokens[position].text == word  # "adds unneeded work"
            return None if negated or is_attribute else position
        if negated and _completes_refusal(tokens, position):
            return position
        if word in _NOT:
            negated = True
            if _ends_refusal(tokens, position):
                return position
        elif word not in _LINKING and word != "used":
            break
    return None


def _completes_refusal(tokens: list[Token], position: int) -> bool:
    """In "X nicht verwenden" the verb has no object of its own, unlike in "X doesn't use Y"."""
    word = word_at(tokens, position)
    if word in ("use", "need"):
        return word_at(tokens, position + 1) in ("", "please", "for", "and")
    return word in _WANTED or word == "wanted"


def _ends_refusal(tokens: list[Token], position: int) -> bool:
    """Whether another language's negation closes the clause, as in "verwende X nicht"."""
    token = tokens[position]
    following = word_at(tokens, position + 1)
    return token.sense != token.text and following in ("", "please", "for", "了")
