"""The skills and tasks that the planner may choose from."""

from __future__ import annotations

from skill_router.core.local import LocalResult
from skill_router.core.skills.availability import is_available
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice

# A paraphrase shares no word with its skill. In a library this small, spare places are worth
# filling with unranked skills; in a larger one they would be a lottery.
_PADDED_UP_TO = 3


def shortlist(local: LocalResult, catalog: Catalog, size: int) -> list[Choice]:
    decision = local.decision
    pinned = [*decision.chosen, *decision.options]
    names = catalog.names()
    manual = {name for name, entry in catalog.manifest.skills.items() if not entry.auto}
    unranked = [Choice(name, "task") for name in catalog.tasks]
    if len(names) <= size * _PADDED_UP_TO:
        unranked += [Choice(name) for name in names if name not in manual]
    eligible = [
        choice
        for choice in dict.fromkeys([*pinned, *local.ranked, *unranked])
        if choice not in local.barred and is_available(choice, catalog)
    ]
    # Tasks have little text, so they rank low just when a request is broad.
    tasks = [choice for choice in eligible if choice.kind == "task"][: size // 3]
    kept = set(list(dict.fromkeys([*pinned, *eligible[:1], *tasks, *eligible]))[:size])
    return [choice for choice in eligible if choice in kept]
