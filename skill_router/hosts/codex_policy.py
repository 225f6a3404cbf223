"""Codex's way of hiding a skill from the model: a policy in the skill's agents/openai.yaml."""

from __future__ import annotations

import os

from skill_router.base import files
from skill_router.base.truth import truth_of
from skill_router.core.skills.front_matter import peek_value
from skill_router.core.skills.model import Layout


def with_invocation_policy(layout: Layout) -> Layout:
    """The layout without the skills that only the user may invoke."""
    sources = [source.replace(is_withheld=_is_explicit_only) for source in layout.sources]
    return layout.replace(sources=tuple(sources))


def _is_explicit_only(folder: str, watched: dict[str, int]) -> bool:
    path = f"{folder}{os.sep}agents{os.sep}openai.yaml"
    if not os.access(path, os.F_OK):
        return False
    watched[path] = files.stamp(path)
    return truth_of(peek_value(path, "allow_implicit_invocation")) is False
