"""The options on Claude Code's command line, and what they deny for its one session."""

from __future__ import annotations

import os

from skill_router.base import files, quickjson
from skill_router.core.skills.model import Layout
from skill_router.hosts.claude.configuration import Configuration


def with_denials(layout: Layout, words: list[str]) -> Layout:
    """Return the layout, less the skills and files that the command line denies."""
    rules = []
    for value in values_of(words, "--disallowedTools", "--disallowed-tools"):
        rules += _rules_in(value)
    if "--disable-slash-commands" in words:
        rules.append("Skill(*)")
    # The first document stands for the user's own file, which the layout has already.
    documents = [{}, {"permissions": {"deny": rules}}]
    for value in values_of(words, "--settings"):
        if value.lstrip().startswith("{"):
            documents.append(quickjson.object_in(os.fsencode(value)))
        else:
            documents.append(files.read_json_object(os.path.join(layout.project, value)))
    given = Configuration(ordinary=documents, managed=[])
    return layout.replace(
        denied=layout.denied + given.denied_skills,
        closed=layout.closed + given.closed_files(layout.project),
        has_skill_tool=layout.has_skill_tool and given.has_skill_tool,
    )


def values_of(words: list[str], *names: str) -> list[str]:
    """Return the words that follow these options, each up to the next option."""
    values = []
    is_inside = False
    for word in words:
        if word.startswith("-"):
            name, _, attached = word.partition("=")
            is_inside = name in names
            if is_inside and attached:
                values.append(attached)
        elif is_inside:
            values.append(word)
    return values


def _rules_in(value: str) -> list[str]:
    """Split a list of rules at the commas and spaces that stand outside parentheses."""
    rules = [""]
    is_inside = False
    for character in value:
        if character in "()":
            is_inside = character == "("
        if character in ", " and not is_inside:
            rules.append("")
        else:
            rules[-1] += character
    return [rule for rule in rules if rule]
