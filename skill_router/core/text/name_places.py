"""Where a prompt has something that stands as a skill's name would."""

from __future__ import annotations

from skill_router.core.text.english import NEGATIONS, USING
from skill_router.core.text.tokens import Token, word_at
from skill_router.core.text.words import FILLER, word_set

_MAX_TOKENS = 3
_VERBS = USING | word_set("try with without")
# These describe a skill without naming it.
_QUALITIES = word_set(
    """right correct best appropriate relevant proper good same other another new old first second
    last next one each every all whichever whatever wrong existing available matching custom local
    global project user agent claude code which that skill"""
)


def places_for_names(tokens: list[Token], taken: set[int]) -> list[tuple[range, bool]]:
    """Return what stands where a name would, each with whether it is called a skill."""
    phrases = []
    for at, token in enumerate(tokens):
        if at in taken or not _may_name(token):
            continue
        before = [other.sense for other in tokens[max(at - 2, 0) : at] if other.sense != "the"]
        if word_at(tokens, at + 1) == "skill":
            phrases.append((range(_phrase_start(tokens, at), at + 1), True))
        elif before[-1:] == ["skill"] and _is_named_after_skill(tokens, at):
            phrases.append((range(at, at + 1), True))
        elif len(token.words) > 1 and _is_cued(tokens, at, before):
            phrases.append((range(at, at + 1), False))
    return phrases


def _is_named_after_skill(tokens: list[Token], at: int) -> bool:
    """Whether it is a name, as in "use the skill stripe for this", not "the skill description"."""
    has_verb = any(token.sense in _VERBS for token in tokens[max(at - 3, 0) : at - 1])
    ends_phrase = word_at(tokens, at + 1) in ("", "for", "to", "on", "please")
    return has_verb and ends_phrase and not tokens[at - 1].ends


def _is_cued(tokens: list[Token], at: int, before: list[str]) -> bool:
    if len(tokens) == 1 or tokens[at].text.startswith("/") or not USING.isdisjoint(before[-1:]):
        return True
    return word_at(tokens, at + 1) in ("wanted", "unwanted")


def _may_name(token: Token) -> bool:
    if not token.words or token.sense != token.text:
        return False
    word = token.text
    return not (word in FILLER or word in NEGATIONS or word in _VERBS or word in _QUALITIES)


def _phrase_start(tokens: list[Token], last: int) -> int:
    """Several words make the name only after an article or a verb that shows where it begins."""
    start = last
    while start and last - start < _MAX_TOKENS - 1 and not tokens[start - 1].ends:
        if not _may_name(tokens[start - 1]):
            return start
        start -= 1
    is_delimited = start > 0 and not _may_name(tokens[start - 1])
    return start if is_delimited else last
