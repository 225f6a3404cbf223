"""Skills that stay out whatever speaks for them: of another stack, or about a ruled-out word."""

from __future__ import annotations

from skill_router.core.decision import Request
from skill_router.core.evidence.words.lexicon import usage_of
from skill_router.core.evidence.words.postings import IN_SUMMARY, Place, Traits, key_of
from skill_router.core.skills.project.stacks import (
    FRAMEWORKS,
    LANGUAGE_OF_EXTENSION,
    foreign_stacks,
    language_of_file,
    stacks_in_words,
)
from skill_router.core.text.words import content_stems, split_words

_COMMON_BELOW = 0.5  # a rarity: more than one public skill in seven has the word
# Skills of these kinds talk with the user or start subagents, so a subagent has no use for them.
_DIRECTING = (
    "idea",
    "plan",
    "execute",
    "feature",
    "parallel",
    "explore",
    "review",
    "feedback",
    "merge",
    "branch",
    "handoff",
)
_DIRECTS_FROM = 0.3
_LANGUAGES = frozenset(LANGUAGE_OF_EXTENSION.values())


class Exclusion:
    def __init__(self, request: Request, text: str, traits: Traits) -> None:
        prompt, project = request.prompt, request.project
        self._is_delegated = request.circumstances.source != "prompt"
        self._traits = traits
        named = {language_of_file(path) for path in prompt.paths} - {""}
        asked = stacks_in_words(split_words(text))
        # In a monorepo, the file at hand says which of its stacks is meant.
        self._nearest = asked or named or set(project.stacks)
        own = {*project.stacks, *named}
        self._foreign = foreign_stacks(own or _written_in(text)) - asked
        for word in prompt.ruled_out:
            stacks = stacks_in_words(["in", *split_words(word)])
            self._foreign |= (stacks & FRAMEWORKS.keys()) or stacks
        self._keys = _telling_keys(prompt.ruled_out)
        self._reasons: dict[Place, str] = {}

    def reason(self, place: Place) -> str:
        """Return why the skill stays out, or "" if it does not."""
        if place not in self._reasons:
            self._reasons[place] = self._find_reason(place)
        return self._reasons[place]

    def _find_reason(self, place: Place) -> str:
        for key, least in self._keys.items():
            if self._traits.placement(key, place) >= least:
                return "it is about something that the prompt rules out"
        if self._is_delegated and self._directs_the_work(place):
            return "it is for deciding or directing work, which this text has done already"
        if not self._foreign or not self._traits.strength("bound", place):
            return ""
        for family in (_LANGUAGES, FRAMEWORKS.keys()):
            bound = {name for name in family if self._traits.strength(f"bound to {name}", place)}
            if bound and bound <= self._foreign:
                return f"it is for {' or '.join(sorted(bound))}, which is not in use here"
        return ""

    def _directs_the_work(self, place: Place) -> bool:
        for kind in _DIRECTING:
            if self._traits.strength(f"generally serves {kind}", place) >= _DIRECTS_FROM:
                return True
        return bool(self._traits.strength("delegates", place))

    def is_of_own_stack(self, place: Place) -> bool:
        if not self._traits.strength("bound", place):
            return False
        return any(self._traits.strength(f"bound to {name}", place) for name in self._nearest)


def _written_in(text: str) -> set[str]:
    """The language of "add logging in go", which stands in for that of a project that has none."""
    words = split_words(text)
    stacks: set[str] = set()
    for at, word in enumerate(words):
        if word == "in":
            stacks |= stacks_in_words(words[at : at + 2])
    return stacks & _LANGUAGES


def _telling_keys(words: tuple[str, ...]) -> dict[int, int]:
    """Each ruled-out term, with the least placement in a skill that counts against it.

    Any skill may mention tests, so "without tests" counts only against one that is named for them.
    """
    keys = {}
    for stem in content_stems(" ".join(words)):
        usage = usage_of(stem)
        if usage.naming > 0:
            placement = IN_SUMMARY if usage.rarity > _COMMON_BELOW else IN_SUMMARY + 1
            for form, share in ((stem, 1.0), *usage.relatives):
                if share > 0.5:
                    keys[key_of(form)] = placement
    return keys
