"""Tier 2: what a manifest's triggers and `never_on` phrases make of a prompt."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import MAX_OPTIONS, Decision, Recorder, listed
from skill_router.core.rules.triggers import MIN_COVER, Cover, PromptStems, covers_in, has_phrase
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import Choice
from skill_router.core.text.english import other_forms
from skill_router.core.text.reading import Prompt
from skill_router.core.text.tokens import Token
from skill_router.core.text.words import split_words


class TriggerMatches(Record):
    covers: dict[Choice, Cover]
    vetoed: frozenset[Choice]
    unwanted: frozenset[Choice]  # their triggers are negated
    unwanted_at: tuple[int, ...]  # the positions of those triggers' tokens


def match(
    prompt: Prompt, left_out: set[int], corrections: dict[str, str], catalog: Catalog
) -> TriggerMatches:
    """Match the prompt, without the tokens at `left_out` and with its typos corrected."""
    stems = PromptStems(_amended(prompt.tokens, left_out, corrections), prompt)
    words = [word for token in stems.tokens for word in token.words] + stems.error.split()
    if not prompt.parts.own.isascii():
        words += split_words(prompt.parts.own)  # phrases are filed uncut at the cues
    manifest = catalog.manifest_for(words + other_forms(words))
    covers = {_original(c, catalog): it for c, it in covers_in(stems, manifest).items()}
    vetoed = frozenset(
        Choice(catalog.original(name))
        for name, entry in manifest.skills.items()
        if any(has_phrase(stems, phrase) for phrase in entry.never_on)
    )
    unwanted = {choice: found for choice, found in covers.items() if found.negated}
    return TriggerMatches(
        covers=covers,
        vetoed=vetoed | _against_ruled_out(covers, prompt, catalog),
        unwanted=frozenset(unwanted),
        unwanted_at=tuple(at for found in unwanted.values() for at in found.positions),
    )


def decide(covers: dict[Choice, Cover], recorder: Recorder) -> Decision | None:
    """Choose the best cover, or ask if several are equal."""
    if not covers:
        recorder.step("triggers", False, f"no trigger is covered by {MIN_COVER:.0%}")
        return None
    best = max(covers.values(), key=lambda found: found.strength)
    choices = tuple(choice for choice, found in covers.items() if found.strength == best.strength)
    if len(choices) == 1:
        detail = f'covers {best.share:.0%} of "{best.trigger}" ({choices[0].name})'
        recorder.step("triggers", True, detail, best.words)
        return Decision(choices[0].kind, choices)
    can_ask = len(choices) <= MAX_OPTIONS
    detail = f"covers {best.share:.0%} of a trigger of each of {listed(choices)}"
    recorder.step("triggers", can_ask, detail, best.words)
    return Decision("ask", options=choices) if can_ask else None


def _amended(
    tokens: tuple[Token, ...], left_out: set[int], corrections: dict[str, str]
) -> list[Token]:
    amended = list(tokens)
    for at, token in enumerate(tokens):
        if at in left_out:
            amended[at] = token.replace(words=())
        elif token.text in corrections:
            amended[at] = token.replace(words=(corrections[token.text],))
    return amended


def _original(choice: Choice, catalog: Catalog) -> Choice:
    return Choice(catalog.original(choice.name)) if choice.kind == "skill" else choice


def _against_ruled_out(
    covers: dict[Choice, Cover], prompt: Prompt, catalog: Catalog
) -> frozenset[Choice]:
    """Return what the triggers would bring although its name has a word that is ruled out."""
    if not prompt.ruled_out:
        return frozenset()
    brought = list(covers)
    for task in (catalog.tasks[choice.name] for choice in covers if choice.kind == "task"):
        skills = (catalog.resolve(name) for name, _, _ in task.skills)
        brought += [Choice(skill.name) for skill in skills if skill]
    return frozenset(
        choice
        for choice in brought
        for word in split_words(choice.name)
        if any(_is_form_of(word, other) for other in prompt.ruled_out)
    )


def _is_form_of(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    return short == long or (len(short) > 5 and long.startswith(short))
