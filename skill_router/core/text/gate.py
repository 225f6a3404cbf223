"""Prompts that are not requests."""

from __future__ import annotations

from skill_router.core.text.languages.tables import foreign_list
from skill_router.core.text.words import split_words, word_set

EMPTY = "empty"
SLASH_COMMAND = "slash_command"
NOTIFICATION = "notification"
ACKNOWLEDGEMENT = "acknowledgement"
# Stored traces hold these words and not the kind, so the words may not change.
_DESCRIPTIONS = {
    EMPTY: "an empty prompt",
    SLASH_COMMAND: "a slash command",
    NOTIFICATION: "a machine notification",
    ACKNOWLEDGEMENT: "a bare acknowledgement",
}

_MAX_ACKNOWLEDGEMENT_CHARACTERS = 80
_ACKNOWLEDGING = word_set(
    """yes y yeah yep yup ya sure ok okay k kk alright right fine good great nice cool perfect
    awesome excellent thanks thank thx ty you cheers no n nope nah go ahead on continue proceed
    carry keep going do it that this thats its is so then now and please pls lets sounds looks
    seems works worked lgtm agreed agree approved correct exactly done got understood makes sense
    to me for with all very much a lot the again try retry next stop wait hi hello hey hmm oh ah
    well never mind nevermind i see of course absolutely indeed definitely certainly affirmative
    thing okey yess"""
)


def describe(kind: str) -> str:
    """Return the words that a trace shows for a kind of gated prompt."""
    return _DESCRIPTIONS[kind]


def kind_described(detail: str) -> str:
    """Return the kind that a stored trace's gate step stands for, or "" for a request."""
    return next((kind for kind, words in _DESCRIPTIONS.items() if words == detail), "")


def gate(typed: str, *, had_machine_text: bool = False) -> str:
    """Return the kind of a prompt that needs no routing, or "" if it does."""
    start = typed.lstrip("\ufeff").lstrip()
    if not start:
        return NOTIFICATION if had_machine_text else EMPTY
    if slash_command(start):
        return SLASH_COMMAND
    if len(start.rstrip()) > _MAX_ACKNOWLEDGEMENT_CHARACTERS:
        return ""
    others = set(split_words(start)) - _ACKNOWLEDGING
    if others and not others.issubset(foreign_list("acknowledgements")):
        return ""
    return ACKNOWLEDGEMENT


def slash_command(prompt: str) -> str:
    """Return the command's name. A prompt that opens with a path, such as /etc/hosts, has none."""
    first = "".join(prompt.lstrip()[:300].split(maxsplit=1)[:1])
    is_command = first.startswith("/") and first[1:2].isalnum() and "/" not in first[1:]
    return first[1:] if is_command else ""


def slash_arguments(prompt: str) -> str:
    """Return what follows the slash command that the prompt opens with."""
    return "".join(prompt.split(maxsplit=1)[1:]).strip()
