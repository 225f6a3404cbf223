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
    taken = {at for mention in exact for at in range(mention.start, mention.end)}
    found = list(exact)
    for places, is_labelled in places_for_names(tokens, taken)[:_MAX_TRIES]:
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
    own = []
    with_plugin = []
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
    one = one[same:]
    other = other[same:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if len(one) > 1 and one[1::-1] == other[:2]:
        rests.append((one[2:], other[2:]))
    return 1 + min(slips(first, second, most - 1) for first, second in rests)
