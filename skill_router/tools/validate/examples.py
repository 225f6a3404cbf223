"""Examples that can never count."""

from __future__ import annotations

from collections.abc import Iterator

from skill_router.base.errors import Problem
from skill_router.core.skills.model import Manifest, SkillEntry
from skill_router.core.text import gate
from skill_router.core.text.words import split_words
from skill_router.tools.validate.lines import Lines


def example_problems(manifests: list[Manifest]) -> Iterator[Problem]:
    lines = Lines()
    for manifest in manifests:
        for entry in manifest.skills.values():
            for example in entry.examples:
                if fault := _fault(example, entry):
                    message = f"example '{example}' of '{entry.name}' can never count: {fault}"
                    line = lines.of(entry, "examples", example)
                    yield Problem(entry.manifest, line, message, "warning")


def _fault(example: str, entry: SkillEntry) -> str:
    if gated := gate.gate(example):
        return f"it is {gate.describe(gated)}, which is not routed. Write the request in words."
    if split_words(example) in map(split_words, entry.not_examples):
        return "it is in not_examples too. Remove one of the two."
    return ""
