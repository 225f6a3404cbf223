"""Tier 2: how much of a manifest's phrase a prompt covers."""

from __future__ import annotations

from itertools import pairwise

from skill_router.base.record import Record
from skill_router.catalog.model import Choice, Manifest
from skill_router.language.words import LIGHT_VERBS, split_words, stems_of_word
from skill_router.prompt.negation import is_negated
from skill_router.prompt.tokens import Token

MIN_COVER = 0.6
_NOT_NOUNS = frozenset(("now", "today", "first", "next", "again", "without", "via", "over"))


class Cover(Record):
    trigger: str
    share: float
    words: tuple[str, ...]
    negated: bool

    @property
    def strength(self) -> tuple[float, int]:
        """Of two equal shares, that of the longer trigger is the stronger."""
        return self.share, len(self.words)


class PromptStems:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.found = [
            (stem, word, position)
            for position, token in enumerate(tokens)
            for word in token.words
            for stem in stems_of_word(word)
        ]
        self.places: dict[str, list[int]] = {}
        for place, (stem, _, _) in enumerate(self.found):
            self.places.setdefault(stem, []).append(place)
        words = [word for token in tokens for word in token.words]
        self._words = set(words)
        self._parted = {first + second: [first, second] for first, second in pairwise(words)}

    def stems_of(self, phrase: str) -> list[str]:
        """Spaced as the prompt spaces it: "set up" and "setup", "website" and "web site"."""
        words: list[str] = []
        for word in split_words(phrase):
            if words and words[-1] + word in self._words:
                words[-1] += word
            else:
                words += [word] if word in self._words else self._parted.get(word, [word])
        return [stem for word in words for stem in stems_of_word(word)]


def covers_in(prompt: PromptStems, manifest: Manifest) -> dict[Choice, Cover]:
    """Each task's and skill's best cover."""
    owners = [(Choice(name, "task"), task.triggers) for name, task in manifest.tasks.items()]
    owners += [(Choice(n), e.triggers) for n, e in manifest.skills.items() if e.triggers and e.auto]
    best = {}
    for choice, triggers in owners:
        if found := [it for trigger in triggers if (it := cover(prompt, trigger))]:
            best[choice] = max(found, key=lambda it: (not it.negated, it.strength))
    return best


def cover(prompt: PromptStems, trigger: str) -> Cover | None:
    """None unless enough is covered to fire."""
    stems = list(dict.fromkeys(prompt.stems_of(trigger)))
    present = [stem for stem in stems if stem in prompt.places]
    if not stems or len(present) / len(stems) < MIN_COVER:
        return None
    places = sorted(place for stem in present for place in prompt.places[stem])
    # Words that lie far apart are about different things.
    reach = 3 * len(stems) + 2
    windows = (
        [place for place in places[at : at + reach] if place - first < reach]
        for at, first in enumerate(places)
    )
    best = max((_counted(prompt, window, stems) for window in windows), key=len)
    if len(best) / len(stems) < MIN_COVER:
        return None
    words = tuple(prompt.found[place][1] for place in best)
    return Cover(trigger, len(best) / len(stems), words, _is_negated(prompt, min(best)))


def has_phrase(prompt: PromptStems, phrase: str) -> bool:
    """For `never_on`: all of it, in order."""
    stems = prompt.stems_of(phrase)
    if stems:
        return any(
            [stem for stem, _, _ in prompt.found[first : first + len(stems)]] == stems
            for first in prompt.places.get(stems[0], ())
        )
    said = " ".join(word for token in prompt.tokens for word in token.words)
    words = split_words(phrase)
    return bool(words) and f" {' '.join(words)} " in f" {said} "


def _counted(prompt: PromptStems, window: list[int], stems: list[str]) -> list[int]:
    place_of = {prompt.found[place][0]: place for place in reversed(window)}
    if len(place_of) < len(stems):
        # "build a parser for static analysis" and "build the api docs" build something else, and
        # "the build fails in the api" builds nothing.
        is_object = stems[-1] in place_of and _ends_its_phrase(prompt, place_of[stems[-1]])
        for verb in LIGHT_VERBS & place_of.keys():
            follows = any(0 < place - place_of[verb] <= 2 for place in window)
            before = prompt.tokens[prompt.found[place_of[verb]][2] - 1]
            is_noun = before.text in ("the", "a", "my", "our", "this") and not before.ends
            if is_noun or not (is_object and follows):
                place_of[verb] = -1
    return sorted(place for place in place_of.values() if place >= 0)


def _ends_its_phrase(prompt: PromptStems, place: int) -> bool:
    position = prompt.found[place][2]
    if place + 1 == len(prompt.found) or prompt.tokens[position].ends:
        return True
    _, word, next_position = prompt.found[place + 1]
    return next_position > position + 1 or word in _NOT_NOUNS or word.endswith(("ing", "ly"))


def _is_negated(prompt: PromptStems, place: int) -> bool:
    position = prompt.found[place][2]
    # The verb may be one that the trigger lacks, as in "don't create a static website".
    _, _, verb_position = prompt.found[max(place - 1, 0)]
    after_verb = place > 0 and prompt.found[place - 1][0] in LIGHT_VERBS
    return is_negated(prompt.tokens, position) or (
        after_verb and is_negated(prompt.tokens, verb_position)
    )
