"""Skills that share a name, or whose descriptions are too alike for a prompt to tell apart.

This casts a wider net than the router's `are_versions`, which merges two skills unasked and so must
be sure. Here a person decides, so deploy and deploy-v2 are listed whatever they describe.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator

from skill_router.base.errors import Problem
from skill_router.base.record import Record
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.model import Skill
from skill_router.core.text.words import content_stems

MIN_OVERLAP = 0.75  # shared words, out of all the words of the two
_MAX_COMPARED_PER_WORD = 50
_MAX_NAMED = 8
_VERSION_SUFFIX = re.compile(r"-(?:v\d[-\d]*|old|legacy|bak)$")


class Overlap(Record):
    kind: str  # "copies", "name", "alike" or, below MIN_OVERLAP, "rivals"
    skills: tuple[str, ...]
    reason: str  # the end of a sentence that starts with their names


def find_overlaps(catalog: Catalog, least: float = MIN_OVERLAP) -> list[Overlap]:
    """Return those among the skills that may come without being named.

    `least` is the share of their descriptions' words that two must have in common.
    """
    skills = [skill for skill in catalog.skills() if not skill.hidden]
    skills = [skill for skill in skills if catalog.is_automatic(skill.name)]
    by_name: dict[str, list[str]] = {}
    for skill in skills:
        by_name.setdefault(_plain_name(skill), []).append(skill.name)
    overlaps = []
    for names in by_name.values():
        if len(names) < 2:
            continue
        if len(set(map(catalog.original, names))) == 1:
            reason = "are copies of one text, and the host lists each"
            overlaps.append(Overlap("copies", tuple(names), reason))
        else:
            reason = "have the same name, so they may be versions of one skill"
            overlaps.append(Overlap("name", tuple(names), reason))
    for skill, other, share in _lookalikes(skills, catalog, least):
        if _plain_name(skill) == _plain_name(other):
            continue
        pair = (skill.name, other.name)
        shared = f"their descriptions share {share:.0%} of their words"
        if share >= MIN_OVERLAP:
            overlaps.append(Overlap("alike", pair, f"are too alike to tell apart: {shared}"))
        else:
            overlaps.append(Overlap("rivals", pair, f"may compete for the same prompts: {shared}"))
    return sorted(overlaps, key=lambda overlap: overlap.kind == "rivals")


def overlap_problems(catalog: Catalog) -> Iterator[Problem]:
    for overlap in find_overlaps(catalog):
        names = [f"'{name}'" for name in overlap.skills[:_MAX_NAMED]]
        if len(overlap.skills) > _MAX_NAMED:
            names.append(f"{len(overlap.skills) - _MAX_NAMED} more")
        remedy = "Keep one, and remove or mute the rest."
        if overlap.kind == "copies":  # a mute would silence them all
            remedy = "Remove all but one."
        elif overlap.kind == "alike":
            remedy = "Say how they differ, or give one 'auto: false'."
        message = f"{', '.join(names[:-1])} and {names[-1]} {overlap.reason}. {remedy}"
        skills = list(filter(None, map(catalog.skill, overlap.skills)))
        own = [skill for skill in skills if not skill.plugin_root] or skills
        yield Problem(own[0].path, 0, message, "warning")


def _plain_name(skill: Skill) -> str:
    """Return its name without a plugin's or a version. A folder of commands is part of it."""
    name = skill.name
    if skill.plugin_root or skill.path.endswith("SKILL.md"):
        name = name.split(":", 1)[-1]
    return _VERSION_SUFFIX.sub("", spelling(name)) or name


def _lookalikes(
    skills: list[Skill], catalog: Catalog, least: float
) -> Iterator[tuple[Skill, Skill, float]]:
    """Yield each skill once, with the first that it resembles and the share of words in common."""
    words = {}
    counts: Counter[str] = Counter()
    for skill in skills:
        texts = [skill.description]
        if entry := catalog.manifest.skills.get(skill.name):
            texts += entry.triggers
        words[skill.name] = set(content_stems(" ".join(texts)))
        counts.update(words[skill.name])
    holders: dict[str, list[Skill]] = {}
    for skill in skills:
        stems = words[skill.name]
        # Two sets that overlap this much share one of their rarest words, so only those are
        # looked up. That spares comparing every pair.
        by_rarity = sorted(stems, key=lambda stem: (counts[stem], stem))
        rarest = by_rarity[: len(stems) - math.ceil(least * len(stems)) + 1]
        rivals = []
        for stem in rarest:
            rivals += holders.get(stem, [])[:_MAX_COMPARED_PER_WORD]
        for other in rivals:
            share = len(stems & words[other.name]) / len(stems | words[other.name])
            if share >= least:
                yield skill, other, share
                break
        else:
            for stem in rarest:
                holders.setdefault(stem, []).append(skill)
