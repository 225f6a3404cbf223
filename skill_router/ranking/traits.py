"""What is worked out about a skill when it is indexed, besides its words.

A trait is stored like a term, so that one look-up finds every skill that has it.
"""

from __future__ import annotations

from skill_router.ranking.fields import Document


def traits_of(document: Document) -> dict[str, float]:
    """Each trait's strength, from 0 to 1."""
    return {f"named {document.name}": 1.0}
