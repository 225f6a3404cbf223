"""The stacks that a skill is bound to, from its name and description."""

from __future__ import annotations

import re

from skill_router.core.skills.project.stacks import FRAMEWORKS, stacks_in_words
from skill_router.core.text.words import split_words

_MAX_LANGUAGES = 2  # a skill that lists more is for any language
# A tool that happens to be written in a language serves any project.
_INSTRUMENT = re.compile(
    r"\b(?:using|via|uses|requires?|powered by|written in|runs?|bundled|with an?|such as|like)"
    r"\s[^.;]{0,40}|\bpython[ -](?:scripts?|docx|pptx)\b|\bnot (?:for|when)\b[^.;]*",
    re.IGNORECASE,
)
_FIRST_SENTENCE = re.compile(r".*?(?:\w{3}\.\s|。|$)", re.DOTALL)  # matches any text
# These are ordinary words unless they are written as names.
_GO = re.compile(r"(?<=[\w,] )Go\b(?![- ]to)|^Go (?!to\b|through\b|over\b|from\b|live\b)")
_DOTNET = re.compile(r"(?<!\w)\.NET\b")
_ORDINARY = re.compile(r"\b(?:react|swift|rails|rust|dart|flask)\b")


def stacks_of_skill(name: str, description: str) -> set[str]:
    """Return the stacks in the name, or else those described, if the first sentence is on one."""
    words = split_words(name.rpartition(":")[2][:200])
    stacks = stacks_in_words(words)
    text = _DOTNET.sub("dotnet", _GO.sub("golang", description[:400]))
    described = stacks_in_words(split_words(text))
    if "go" in words and "go" in described:
        stacks.add("go")
    if stacks:
        return stacks
    if len(described - FRAMEWORKS.keys()) > _MAX_LANGUAGES:
        return set()
    opening = _FIRST_SENTENCE.findall(text)[0]
    subject = _ORDINARY.sub(" ", _INSTRUMENT.sub(" ", opening))
    return described if stacks_in_words(split_words(subject)) else set()
