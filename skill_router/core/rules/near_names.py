"""Names that are misspelt or given in part, as in "use the stripe skill"."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import Mention
from skill_router.core.text.negation import NEGATIONS
from skill_router.core.text.tokens import Token, word_at
from skill_router.core.text.words import FILLER, content_stems, split_words, word_set

_MAX_TOKENS = 3
_MAX_TRIES = 6
_PLAIN_VERBS = word_set("use using load apply invoke activate follow run")
_VERBS = _PLAIN_VERBS | word_set("try with without")
# These describe a skill without naming it.
_QUALITIES = word_set(
    """right correct best appropriate relevant proper good same other another new old first second
    last next one each every all whichever whatever wrong existing available matching custom local
    global project user agent claude code which that skill"""
)


def with_near_names(exact: list[Mention], tokens: list[Token], catalog: Catalog) -> list[Mention]:
    """Return the exact names and, where a name is plainly meant but none fits, the nearest."""
    taken = {at for mention in exact for at in range(mention.start, mention.end)}
    found = list(exact)
    for places, is_labelled in _phrases(tokens, taken)[:_MAX_TRIES]:
        if not taken.isdisjoint(places):
            continue
        said = [word for at in places for word in tokens[at].words]
        names = _misspelt(said, catalog)
        if is_labelled and not names:
            names = _containing(said, catalog)
        if names:
            text = " ".join(tokens[at].text for at in places)
            meanings = tuple(map(Choice, names))
            found.append(Mention(meanings, places.start, places.stop, text, is_near=True))
            taken.update(places)
    return sorted(found, key=lambda mention: mention.start)


def _phrases(tokens: list[Token], taken: set[int]) -> list[tuple[range, bool]]:
    """Return what stands where a name would, each with whether it is called a skill."""
    phrases = []
    for at, token in enumerate(tokens):
        if at in taken or not _may_name(token):
            continue
        before = [other.sense for other in tokens[max(at - 2, 0) : at] if other.sense != "the"]
        if word_at(tokens, at + 1) == "skill":
            phrases.append((range(_phrase_start(tokens, at), at + 1), True))
        elif before[-1:] == ["skill"] and not tokens[at - 1].ends and _ends_phrase(tokens, at):
            phrases.append((range(at, at + 1), True))
        elif len(token.words) > 1 and _is_cued(tokens, at, before):
            phrases.append((range(at, at + 1), False))
    return phrases


def _ends_phrase(tokens: list[Token], at: int) -> bool:
    """Whether it is a name, as in "use the skill stripe for this", not "the skill description"."""
    has_verb = any(token.sense in _VERBS for token in tokens[max(at - 3, 0) : at - 1])
    return has_verb and word_at(tokens, at + 1) in ("", "for", "to", "on", "please")


def _is_cued(tokens: list[Token], at: int, before: list[str]) -> bool:
    if len(tokens) == 1 or tokens[at].text.startswith("/"):
        return True
    return not _PLAIN_VERBS.isdisjoint(before[-1:]) or word_at(tokens, at + 1) in (
        "wanted",
        "unwanted",
    )


def _may_name(token: Token) -> bool:
    if not token.words or token.sense != token.text:
        return False
    return not any(token.text in words for words in (FILLER, NEGATIONS, _VERBS, _QUALITIES))


def _phrase_start(tokens: list[Token], last: int) -> int:
    """Several words make the name only after an article or a verb that shows where it begins."""
    start = last
    while start and last - start < _MAX_TOKENS - 1 and not tokens[start - 1].ends:
        if not _may_name(tokens[start - 1]):
            return start
        start -= 1
    is_delimited = start > 0 and not _may_name(tokens[start - 1])
    return start if is_delimited else last


def _misspelt(said: list[str], catalog: Catalog) -> list[str]:
    """Return the names that are fewest slips away. "api-v3" is no slip for "api-v2"."""
    form = "-".join(said)
    if len(form) < 5:
        return []
    allowed = 1 if len(form) < 14 else 2
    by_slips: dict[int, list[str]] = {}
    for name in catalog.names():
        for known in {name.lower(), name.lower().rpartition(":")[2]}:
            if abs(len(known) - len(form)) > allowed:
                continue
            count = slips(form, known.replace(":", "-").replace("_", "-"), allowed)
            if count <= allowed and _digits(known) == _digits(form):
                by_slips.setdefault(count, []).append(name)
    return _distinct(by_slips[min(by_slips)], catalog) if by_slips else []


def _containing(said: list[str], catalog: Catalog) -> list[str]:
    """Return the names that hold every word. A plugin's name counts only if no skill's own does."""
    own, with_plugin = [], []
    for name in catalog.names():
        if not all(word[:2] in name.lower() for word in said):
            continue
        if _has_all(split_words(name.rpartition(":")[2]), said):
            own.append(name)
        elif _has_all(split_words(name), said):
            with_plugin.append(name)
    return _distinct(own or with_plugin, catalog)


def _has_all(words: list[str], said: list[str]) -> bool:
    return all(any(_is_same_word(one, other) for other in words) for one in said)


def _is_same_word(said: str, known: str) -> bool:
    if said == known or content_stems(said) == content_stems(known) != []:
        return True
    if min(len(said), len(known)) < 6:
        return False
    return known.startswith(said) or said.startswith(known) or slips(said, known, 1) <= 1


def _distinct(names: list[str], catalog: Catalog) -> list[str]:
    skills = (catalog.resolve(name) for name in names[:20])
    return list(dict.fromkeys(skill.name for skill in skills if skill))


def _digits(text: str) -> list[str]:
    return [char for char in text if char.isdigit()]


def slips(one: str, other: str, most: int) -> int:
    """Count the letters added, dropped, changed or swapped, up to one more than `most`."""
    if one == other:
        return 0
    if most == 0 or abs(len(one) - len(other)) > most:
        return most + 1
    same = 0
    while one[same : same + 1] == other[same : same + 1]:
        same += 1
    one, other = one[same:], other[same:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if len(one) > 1 and one[1::-1] == other[:2]:
        rests.append((one[2:], other[2:]))
    return 1 + min(slips(first, second, most - 1) for first, second in rests)
