"""How much a catalogue's skill is used, and how well its publisher is known. Each is 0 to 1."""

from __future__ import annotations

import math
from collections import Counter

from skill_router.tools.find.hits import SearchHit, keywords

# The makers of the hosts and of the large platforms, as their accounts on GitHub are named.
KNOWN_PUBLISHERS = frozenset(
    (
        *("anthropics", "openai", "google", "google-gemini", "github", "microsoft"),
        *("aws", "awslabs", "cloudflare", "hashicorp", "huggingface", "vercel", "vercel-labs"),
    )
)
_DIGITS_OF_FULL_USE = 5  # 100,000 installs


def use_of(installs: int) -> float:
    """Each tenfold rise in installs counts the same."""
    return min(1.0, math.log10(max(1, installs)) / _DIGITS_OF_FULL_USE)


def with_reputation(hits: list[SearchHit], query: str) -> list[SearchHit]:
    """The results of one search, each with its use and its publisher scored.

    A publisher counts in full if it is a known one or the query names it, as "stripe webhooks"
    does. Otherwise it counts by the use of its other skills among the results.
    """
    installs: Counter[str] = Counter()
    for hit in hits:
        installs[hit.publisher] += hit.installs
    named = set(keywords(query))
    scored = []
    for hit in hits:
        if hit.publisher in KNOWN_PUBLISHERS or hit.publisher in named:
            reputation = 1.0
        else:
            reputation = use_of(installs[hit.publisher] - hit.installs)
        scored.append(hit.replace(use=use_of(hit.installs), reputation=reputation))
    return scored
