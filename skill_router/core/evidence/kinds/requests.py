"""Which kinds of request a prompt makes, or an agent proposes."""

from __future__ import annotations

from skill_router.core.evidence.kinds.table import KINDS, classifier
from skill_router.core.text.phrasing import prompt_features, proposal_features
from skill_router.core.text.reading import Prompt

AGREEMENT = "agreement"  # the prompt accepts what the agent proposed
ISSUE = "issue"  # it is written like an entry in an issue tracker
KINDS_OF_ISSUE = ("bug", "idea", "docs", "test")
LABELS = (*KINDS, AGREEMENT, ISSUE)

_PLAIN_BUG = 0.97


def kinds_of_prompt(prompt: Prompt) -> dict[str, float]:
    chances = classifier("requests", LABELS).chances(prompt_features(prompt))
    # An issue plainly asks for one of a few things, even where its words leave open which.
    likeliest = max(KINDS_OF_ISSUE, key=chances.__getitem__)
    chances[likeliest] = max(chances[likeliest], chances.pop(ISSUE))
    # The words of a stack trace are the project's own, so its form must speak for it.
    if prompt.is_stack_trace:
        chances["bug"] = max(chances["bug"], _PLAIN_BUG)
    return chances


def kinds_of_proposal(proposal: str) -> dict[str, float]:
    chances = classifier("requests", LABELS).chances(proposal_features(proposal))
    del chances[ISSUE]
    return chances
