"""The one line that tells the user what the agent was given."""

from __future__ import annotations

from skill_router.base.terminal import one_line
from skill_router.core.trace import Delivery

_MAX_NAMES = 6


def status_line(deliveries: tuple[Delivery, ...]) -> str:
    groups: dict[str, list[str]] = {
        "loaded": [],
        "told the agent to load": [],
        "already loaded": [],
        "suggested": [],
    }
    verbs = {"inline": "loaded", "reference": "told the agent to load", "loaded": "already loaded"}
    for item in deliveries:
        if item.delivery in verbs:
            verb = "suggested" if item.role == "suggested" else verbs[item.delivery]
            groups[verb].append(one_line(item.name, 80))
    return "; ".join(f"{verb} {_listed(names)}" for verb, names in groups.items() if names)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more
