"""What is worked out about a skill when it is indexed, besides its words.

A trait is stored like a term, so that one look-up finds every skill that has it.
"""

from __future__ import annotations

from skill_router.core.evidence.kinds.skills import GENERAL, kinds_of_skill
from skill_router.core.evidence.words.fields import Document
from skill_router.core.skills.project.binding import stacks_of_skill

_FAINTEST = 0.12
# A body that speaks of subagents this often is for the agent that starts them.
_DELEGATING = ("subagent", "sub-agent", "agent tool", "task tool", "agents in parallel")
_DELEGATES_FROM = 2
_READ_CHARACTERS = 10_000


def traits_of(document: Document) -> dict[str, float]:
    """Each trait's strength, from 0 to 1."""
    chances = kinds_of_skill(document.name, document.description)
    general = chances.pop(GENERAL)
    traits = {f"named {document.name}": 1.0}
    served = {kind: chance for kind, chance in chances.items() if chance >= _FAINTEST}
    for kind, chance in served.items():
        traits[f"serves {kind}"] = chance
        if chance * general >= _FAINTEST:
            traits[f"generally serves {kind}"] = chance * general
    if served:
        traits["general"] = general
        traits["generally serves a kind"] = general * max(served.values())
    if sum(map(document.body[:_READ_CHARACTERS].lower().count, _DELEGATING)) >= _DELEGATES_FROM:
        traits["delegates"] = 1.0
    for stack in stacks_of_skill(document.name, document.description):
        traits[f"bound to {stack}"] = traits["bound"] = 1.0
    return traits
