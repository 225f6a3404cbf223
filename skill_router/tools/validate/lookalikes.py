"""Skills whose descriptions are too alike for a prompt to tell apart."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

from skill_router.base.errors import Problem
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Skill
from skill_router.core.text.words import content_stems

MIN_OVERLAP = 0.75  # shared words, out of all the words of the two
_MAX_COMPARED_PER_WORD = 50


def lookalike_problems(catalog: Catalog) -> Iterator[Problem]:
    """Each skill is reported once, against the first that it resembles."""
    words = {skill: stems for skill in catalog.skills() if (stems := _words(skill, catalog))}
    counts = Counter(stem for stems in words.values() for stem in stems)
    holders: dict[str, list[Skill]] = {}
    for skill, stems in words.items():
        # Two sets that overlap this much share one of their rarest words, so only those are
        # looked up. That spares comparing every pair.
        by_rarity = sorted(stems, key=lambda stem: (counts[stem], stem))
        rarest = by_rarity[: len(stems) - math.ceil(MIN_OVERLAP * len(stems)) + 1]
        rivals = (o for stem in rarest for o in holders.get(stem, ())[:_MAX_COMPARED_PER_WORD])
        for other in rivals:
            if (overlap := len(stems & words[other]) / len(stems | words[other])) >= MIN_OVERLAP:
                yield _problem(skill, other, overlap)
                break
        else:
            for stem in rarest:
                holders.setdefault(stem, []).append(skill)


def _words(skill: Skill, catalog: Catalog) -> frozenset[str]:
    entry = catalog.manifest.skills.get(skill.name)
    if skill.hidden or not catalog.is_automatic(skill.name):
        return frozenset()
    return frozenset(
        content_stems(" ".join((skill.description, *(entry.triggers if entry else ()))))
    )


def _problem(skill: Skill, other: Skill, overlap: float) -> Problem:
    message = (
        f"'{skill.name}' and '{other.name}' are too alike to tell apart: their descriptions share "
        f"{overlap:.0%} of their words. Say how they differ, or give one 'auto: false'."
    )
    return Problem(skill.path, 0, message, "warning")
