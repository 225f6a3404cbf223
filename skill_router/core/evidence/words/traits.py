"""What is worked out about a skill when it is indexed, besides its words.

A trait is stored like a term, so that one look-up finds every skill that has it.
"""

from __future__ import annotations

import re

from skill_router.core.evidence.kinds.skills import GENERAL, kinds_of_skill
from skill_router.core.evidence.words.fields import Document, claims_and_exclusions
from skill_router.core.evidence.words.postings import MOST_KINDS_SERVED
from skill_router.core.skills.project.binding import stacks_of_skill
from skill_router.core.text.words import LIGHT_VERBS, content_stems

_FAINTEST = 0.12
# A body that speaks of subagents this often is for the agent that starts them.
_DELEGATING = ("subagent", "sub-agent", "agent tool", "task tool", "agents in parallel")
_DELEGATES_FROM = 2
_READ_CHARACTERS = 10_000

_INSISTS = re.compile(r"\b(?:MUST|ALWAYS|(?i:proactively|must (?:use|be used)|always use))\b")
_QUOTED = re.compile(r"""["“«「]([^"“”»」]{2,60})["”»」]|(?<!\w)['‘]([^'’]{2,60})['’](?!\w)""")
_LIST = re.compile(
    r"""\b(?: mentions?(?:\ of)? | says | (?:asks?|talks?)\ about | trigger(?:s|ed)?\ (?:on|by|for)
          | (?:triggers?|keywords?)(?:\ words|\ phrases|\ terms)?(?::|\ include) )
        :? \s (.+?) (?:\.\s|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_BETWEEN_ITEMS = re.compile(r"[,;、，()]|\bor\b")
_LONGEST_QUOTED = 8  # stems
_LONGEST_ITEM = 3


def traits_of(document: Document, fields: dict[str, list[int]]) -> dict[str, float]:
    """Return each trait's strength, from 0 to 1."""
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
        traits["breadth"] = min(1.0, sum(served.values()) / MOST_KINDS_SERVED)
        traits["generally serves a kind"] = general * max(served.values())
    if sum(map(document.body[:_READ_CHARACTERS].lower().count, _DELEGATING)) >= _DELEGATES_FROM:
        traits["delegates"] = 1.0
    for stack in stacks_of_skill(document.name, document.description):
        traits[f"bound to {stack}"] = traits["bound"] = 1.0
    claims, _ = claims_and_exclusions(document.description)
    if _INSISTS.search(claims):
        traits["insists"] = 1.0
    for stems in listed_phrases(claims):
        # Each beginning has half the strength, so that a prompt is followed a word at a time.
        for length in range(len(stems)):
            traits.setdefault(" ".join(["lists", *stems[:length]]), 0.5)
        traits[" ".join(["lists", *stems])] = 1.0
    for key in fields["exclusions"]:
        is_also_claimed = key in fields["name"] or key in fields["description"]
        traits[f"disclaims {key}"] = 0.5 if is_also_claimed else 1.0
        traits["disclaims"] = 1.0
    return traits


def listed_phrases(claims: str) -> list[list[str]]:
    """Return the stems of each phrase that is quoted, or listed after "mentions" and the like."""
    phrases = []
    for double, single in _QUOTED.findall(claims):
        stems = content_stems(double or single)
        if len(stems) <= _LONGEST_QUOTED:
            phrases.append(stems)
    for items in _LIST.findall(_QUOTED.sub(",", claims)):
        for item in _BETWEEN_ITEMS.split(items):
            stems = content_stems(item)
            if len(stems) <= _LONGEST_ITEM:
                phrases.append(stems)
    return [stems for stems in phrases if not LIGHT_VERBS.issuperset(stems)]
