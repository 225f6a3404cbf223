"""Work out from a skill's own text which actions call for it. This runs when it is indexed."""

from __future__ import annotations

import re

from skill_router.base.record import Record
from skill_router.core.evidence.actions import steps
from skill_router.core.evidence.actions.programs import claims_on_tools
from skill_router.core.evidence.actions.steps import FAIR, GOOD
from skill_router.core.evidence.actions.styles import claims_on_edits
from skill_router.core.evidence.words.fields import Document
from skill_router.core.text import skill_words
from skill_router.core.text.words import split_words

_DESCRIPTION_CHARACTERS = 400
_BODY_CHARACTERS = 10_000
_OPENING_CHARACTERS = 90


class _Step(Record):
    action: str
    named: str  # a pattern for the name's words, which must end it
    described: str
    subject: str  # a word of the name that lets the whole description count
    other_work: str  # in the name or at the description's start, shows that the step is incidental


_PR = r"(?:prs?|mrs?|pull[ -]requests?|merge[ -]requests?)"
_STEPS = (
    _Step(
        steps.COMMIT,
        named=r"commit(?:s|ting|ter)?(?: (?:messages?|msg|changes|style|conventions?|format))*",
        described=r"\bcommit[ -]messages?|conventional[ -]commits?|(?:for|branches,) commits\b"
        r"|(?:when|before) (?:\w+ ){0,2}committing(?=$|[.,;:]| (?:changes|code|work|and|or)\b)"
        r"|(?:creat|mak|writ)\w+ (?:[\w-]+ ){0,3}commits?\b|^(?:stage,? (?:and )?)?commit\b",
        subject=r"commit\w*|git",
        other_work=r"pre[ -]commit|squash|revert|undo|history|analy[sz]|changelog|hooks?\b|rebas"
        r"|review|summari[sz]|\bnotes?\b|audit|search",
    ),
    _Step(
        steps.PULL_REQUEST,
        named=rf"(?:^|(?:create|creating|open|draft|describe|make|submit|new|write|push) ){_PR}"
        rf"|{_PR} (?:creat(?:e|or|ion)|descriptions?|writer|body|template|style)"
        rf"|{_PR} (?:conventions?|standards|checklist)",
        described=r"(?<!an )\b(?:creat|open|draft|submit|rais|writ|prepar|generat)\w*,? "
        rf"(?:(?:an?|the|new|draft|github|gitlab|and|or|\w+ing|update) ){{0,5}}"
        rf"{_PR}\b(?! (?:review|comm|dash))|(?:rules|conventions) for {_PR}\b",
        subject=rf"{_PR}|ship|git|github|branch",
        other_work=r"review|comment|feedback|triage|\bmerg(?:e|ing)\b(?![ -]request)|stack|split",
    ),
    _Step(
        steps.REVIEW_COMMENTS,
        named=rf"(?:{_PR}|review) (?:comments?|feedback)(?: \w+)?|receiving (?:code )?reviews?"
        r"|review (?:handler|responder|response)|(?:address|resolve) reviews?",
        described=r"\b(?:address|resolv|respond|repl[yi]|handl|receiv|fix)\w* (?:[\w-]+ ){0,4}"
        rf"(?:review|{_PR}) (?:comments|feedback|threads)",
        subject=rf"{_PR}|reviews?|comments|feedback",
        other_work=r"\bwrit(?:e|ing)\b|\bgiv(?:e|ing)\b|\bpost",
    ),
    _Step(
        steps.FAILED_CHECKS,
        named=r"(?:fix|debug) (?:\w+ )?(?:ci|checks)|ci (?:fix|fixer|debug|debugging|failures?)",
        described=r"\b(?:fix|debug|diagnos|investigat)\w* (?:[\w-]+ ){0,3}(?:ci|checks)\b"
        r"|\bany bug|test failures?|failing tests",
        subject=r"ci|checks|actions|debug|debugging",
        other_work=r"set up|creat|audit",
    ),
)

_FIRST_OF_ALL = r"(?:^|\buse (?:it |this skill )?(?:when |before )?)"
# What a description goes on to say that the skill is not for.
_DISCLAIMER = re.compile(r"\b(?:not for|do not use|don't use|never use|does not)\b.*", re.I)


def claims_of(document: Document) -> dict[str, int]:
    """Return each action that calls for the skill, with how surely it does."""
    plugin, _, name = document.name[:200].rpartition(":")
    words = split_words(name)
    description = _DISCLAIMER.sub("", document.description[:_DESCRIPTION_CHARACTERS])
    claims = claims_on_tools(words, plugin, description, document.body[:_BODY_CHARACTERS])
    claims |= claims_on_edits(words, description)
    return claims | _claims_on_steps(words, description.lower())


def _claims_on_steps(words: list[str], description: str) -> dict[str, int]:
    """Return the steps that the skill is named after, or described as being for."""
    name = " ".join(word for word in words if word not in skill_words.NO_SUBJECT)
    opening = description[:_OPENING_CHARACTERS]
    claims = {}
    for step in _STEPS:
        is_named = re.search(rf"\b(?:{step.named})$", name)
        described = re.search(step.described, description)
        if not is_named and not (described and _is_its_subject(step, name, description)):
            continue
        # Whichever the description speaks of first is what the skill is for.
        before = opening[: described.start()] if described else opening.partition(" ")[0]
        if re.search(step.other_work, f"{name} {before}"):
            continue
        if is_named:
            is_whole_name = is_named[0] == name
            is_described_first = bool(described) and not before
            claims[step.action] = GOOD + is_whole_name + bool(described) + is_described_first
        else:
            claims[step.action] = FAIR
    return claims


def _is_its_subject(step: _Step, name: str, description: str) -> bool:
    """Tell whether the name hints at the step, or the description gives it before all else."""
    return bool(
        re.search(rf"\b(?:{step.subject})\b", name)
        or re.search(rf"{_FIRST_OF_ALL}(?:{step.described})", description)
    )
