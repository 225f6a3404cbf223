"""Names that are misspelt or given in part, as in "use the stripe skill"."""

from __future__ import annotations

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice
from skill_router.core.text.mention import Mention
from skill_router.core.text.name_places import places_for_names
from skill_router.core.text.tokens import Token
from skill_router.core.text.words import content_stems, split_words

_MAX_TRIES = 6


def with_near_names(exact: list[Mention], tokens: list[Token], catalog: Catalog) -> list[Mention]:
    """Return the exact names and, where a name is plainly meant but none fits, the nearest."""
    taken: set[int] = set()
    for mention in exact:
        taken.update(range(mention.start, mention.end))
    found = list(exact)
    for places, is_labelled in places_for_names(tokens, taken)[:_MAX_TRIES]:
        if not taken.isdisjoint(places):
            continue
        said: list[str] = []
        for at in places:
            said += tokens[at].words
        names = _misspelt(said, catalog)
        if is_labelled and not names:
            names = _containing(said, catalog)
        if names:
            text = " ".join(tokens[at].text for at in places)
            meanings = tuple(map(Choice, names))
            found.append(Mention(meanings, places.start, places.stop, text, is_near=True))
            taken.update(places)
    return sorted(found, key=lambda mention: mention.start)


def _misspelt(said: list[str], catalog: Catalog) -> list[str]:
    """Return the names that are fewest slips away. "api-v3" is no slip for "api-v2"."""
    form = "-".join(said)
    if len(form) < 5:
        return []
    digits = list(filter(str.isdigit, form))
    allowed = 1 if len(form) < 14 else 2
    names_by_slips: dict[int, list[str]] = {}
    for name in catalog.names():
        for known in {name.lower(), name.lower().rpartition(":")[2]}:
            if abs(len(known) - len(form)) > allowed:
                continue
            count = _slips(form, known.replace(":", "-").replace("_", "-"), allowed)
            if count <= allowed and list(filter(str.isdigit, known)) == digits:
                names_by_slips.setdefault(count, []).append(name)
    if not names_by_slips:
        return []
    return _distinct(names_by_slips[min(names_by_slips)], catalog)


def _containing(said: list[str], catalog: Catalog) -> list[str]:
    """Return the names that hold every word. A plugin's name counts only if no skill's own does."""
    own = []
    with_plugin = []
    for name in catalog.names():
        if not all(word[:2] in name.lower() for word in said):
            continue
        own_words = split_words(name.rpartition(":")[2])
        if all(_has_word(own_words, word) for word in said):
            own.append(name)
        elif all(_has_word(split_words(name), word) for word in said):
            with_plugin.append(name)
    return _distinct(own or with_plugin, catalog)


def _has_word(words: list[str], said: str) -> bool:
    """Whether one of the words is the word said, another form of it, or a slip away from it."""
    for known in words:
        if said == known or content_stems(said) == content_stems(known) != []:
            return True
        if min(len(said), len(known)) < 6:
            continue
        if known.startswith(said) or said.startswith(known) or _slips(said, known, 1) <= 1:
            return True
    return False


def _distinct(names: list[str], catalog: Catalog) -> list[str]:
    """Return the names of the skills that the first of these names stand for, once each."""
    found = []
    for name in names[:20]:
        skill = catalog.resolve(name)
        if skill and skill.name not in found:
            found.append(skill.name)
    return found


def _slips(one: str, other: str, most: int) -> int:
    """Count the letters added, dropped, changed or swapped, up to one more than `most`."""
    if one == other:
        return 0
    if most == 0 or abs(len(one) - len(other)) > most:
        return most + 1
    same = 0
    while one[same : same + 1] == other[same : same + 1]:
        same += 1
    one = one[same:]
    other = other[same:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if len(one) > 1 and one[1::-1] == other[:2]:
        rests.append((one[2:], other[2:]))
    return 1 + min(_slips(first, second, most - 1) for first, second in rests)
