"""Which kinds of request a skill serves, from its own name and description."""

from __future__ import annotations

from skill_router.core.evidence.kinds.table import KINDS, classifier
from skill_router.core.text.phrasing import phrases, roots

# It serves its kind in any project, unlike a skill for debugging Kubernetes.
GENERAL = "general"
LABELS = (*KINDS, GENERAL)
_DESCRIPTION_CHARACTERS = 300
_OPENING_WORDS = 10


def kinds_of_skill(name: str, description: str) -> dict[str, float]:
    return classifier("skills", LABELS).chances(skill_features(name, description))


def skill_features(name: str, description: str) -> list[set[str]]:
    """A plugin's name is left out, since it says nothing of what one of its skills does."""
    named = roots(name.rpartition(":")[2][:100])
    described = roots(description[:_DESCRIPTION_CHARACTERS])
    features = phrases(described) | set(named)
    features.update(f"named {phrase}" for phrase in phrases(named))
    features.update(f"prominent {word}" for word in (*named, *described[:_OPENING_WORDS]))
    features.update(f"name ends {word}" for word in named[-1:])
    features.add(f"name length {min(len(named), 4)}")
    return [features]
