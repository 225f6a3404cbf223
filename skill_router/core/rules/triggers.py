"""How much of a manifest's phrase a prompt covers."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.skills.model import Choice, Manifest
from skill_router.core.text.english import (
    ADVERBS,
    ARTICLES,
    INTERCHANGEABLE,
    NEGATIONS,
    NOT_NOUNS,
    OBJECT_PRONOUNS,
    QUESTION_WORDS,
    spelt_alike,
)
from skill_router.core.text.negation import is_negated
from skill_router.core.text.pastes import reports_error
from skill_router.core.text.reading import Prompt
from skill_router.core.text.request import opens_with_verb
from skill_router.core.text.tokens import Token, tokens_of
from skill_router.core.text.words import (
    FILLER,
    LIGHT_VERBS,
    is_plainly_english,
    split_words,
    stems_of_word,
)

MIN_COVER = 0.6


class Cover(Record):
    trigger: str
    share: float
    words: tuple[str, ...]
    negated: bool
    positions: tuple[int, ...] = ()  # of its tokens; none if it is in a pasted error

    @property
    def strength(self) -> tuple[bool, float, int]:
        """The user's own words beat a paste, and of two equal shares the longer trigger wins."""
        return bool(self.positions), self.share, len(self.words)


class PromptStems:
    def __init__(self, tokens: list[Token], prompt: Prompt | None = None) -> None:
        self.tokens = tokens
        self.ruling_out = frozenset(prompt.ruling_out if prompt else ())
        self._pasted = prompt.pasted if prompt else ""
        self._error: str | None = None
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
        self._stems: dict[str, list[str]] = {}  # by word, since many triggers share theirs
        pairs = (words[at : at + 2] for at in range(len(words) - 1))
        self._parted = {"".join(pair): pair for pair in pairs}

    @property
    def error(self) -> str:
        """The words of the paste, each between spaces, if it reports an error."""
        if self._error is None:
            lower = self._pasted.lower()
            self._error = f" {' '.join(split_words(lower))} " if reports_error(lower) else ""
        return self._error

    def stems_of(self, phrase: list[str]) -> list[str]:
        """Return its stems, spaced as the prompt spaces them: "set up" or "setup"."""
        words: list[str] = []
        for word in phrase:
            if words and words[-1] + word in self._words:
                words[-1] += word
            elif word in self._parted and word not in self._words:
                words += self._parted[word]
            else:
                words.append(word)
        stems = []
        for word in words:
            if word not in self._stems:
                self._stems[word] = stems_of_word(word)
            stems += self._stems[word]
        return stems


def covers_in(prompt: PromptStems, manifest: Manifest) -> dict[Choice, Cover]:
    """Return each task's and skill's best cover."""
    owners = [(name, "task", task.triggers) for name, task in manifest.tasks.items()]
    for name, entry in manifest.skills.items():
        if entry.triggers and entry.auto:
            owners.append((name, "skill", entry.triggers))
    best = {}
    for name, kind, triggers in owners:
        if covers := [found for trigger in triggers if (found := cover(prompt, trigger))]:
            best[Choice(name, kind)] = max(
                covers, key=lambda found: (not found.negated, found.strength)
            )
    return best


def cover(prompt: PromptStems, trigger: str) -> Cover | None:
    """Return how the prompt covers the trigger, or None unless that is enough to fire."""
    words = _words_of(trigger)
    if is_phrase(words):
        found = _as_phrase(prompt, trigger, words)
    else:
        found = _by_stems(prompt, trigger, words)
    if found and _is_foreign_phrase(words):
        found = _as_phrase(prompt, trigger, words)
    if found and NEGATIONS.isdisjoint(words) and not prompt.ruling_out.isdisjoint(found.positions):
        return found.replace(negated=True)
    return found or _in_error(prompt, trigger)


def is_phrase(words: list[str]) -> bool:
    """Whether most of a trigger's words are small, so that the rest alone do not say the same."""
    if FILLER.issuperset(words) and QUESTION_WORDS.isdisjoint(words[:1]):
        return False  # "can you please" says nothing, even as a phrase; "what is this" does
    if len(words) == 2:
        return words[1] in OBJECT_PRONOUNS  # "ship it" is not every "ship"
    is_short_question = len(words) == 3 and words[0] in QUESTION_WORDS  # "what went wrong"
    small = [word for word in words if word in NEGATIONS or _has_no_stem(word)]
    return is_short_question or len(small) * 2 > len(words) > 2


def _has_no_stem(word: str) -> bool:
    return word in FILLER if word.isascii() else not stems_of_word(word)


def _is_foreign_phrase(words: list[str]) -> bool:
    """Whether most words are the small words of one other language in Latin letters."""
    if len(words) < 3 or is_plainly_english(words):
        return False
    from skill_router.core.text.languages.tables import grammar_languages

    languages = [language for word in words for language in grammar_languages(word)]
    return any(languages.count(language) * 2 > len(words) for language in languages)


def _words_of(phrase: str) -> list[str]:
    """Return its words, cut as a prompt's are where the script has no spaces."""
    if phrase.isascii():
        return split_words(phrase)
    return [word for token in tokens_of(phrase) for word in token.words]


def _as_phrase(prompt: PromptStems, trigger: str, words: list[str]) -> Cover | None:
    words = [word for word, _ in spelt_alike(words)]
    telling = [word for word in words if word != "not"]
    if not all(stem in prompt.places for word in telling for stem in stems_of_word(word)):
        return None
    said = _placed_words(prompt.tokens, ADVERBS.difference(words))
    for first in range(len(said) - len(words) + 1):
        run = said[first : first + len(words)]
        if all(_is_same(word, other) for (word, _), other in zip(run, words, strict=True)):
            positions = tuple(position for _, position in run)
            if all(prompt.tokens[at].ends != "." for at in range(positions[0], positions[-1])):
                negated = is_negated(prompt.tokens, positions[0])
                return Cover(trigger, 1.0, tuple(word for word, _ in run), negated, positions)
    return None


def _placed_words(tokens: list[Token], skipped: frozenset[str]) -> list[tuple[str, int]]:
    """Return each word with its token's position. A token without words still breaks a phrase."""
    placed = [
        (word, position)
        for position, token in enumerate(tokens)
        for word in token.words or ("",)
        if word not in skipped
    ]
    return [(word, placed[at][1]) for word, at in spelt_alike([word for word, _ in placed])]


def _is_same(word: str, other: str) -> bool:
    if word == other or {word, other} <= INTERCHANGEABLE:
        return True
    return bool(word) and stems_of_word(word) == stems_of_word(other) != []


def _in_error(prompt: PromptStems, trigger: str) -> Cover | None:
    """A trigger that is quoted from an error is in it word for word, and gives no order."""
    if not prompt.error:
        return None
    words = split_words(trigger)
    if not words or f" {' '.join(words)} " not in prompt.error:
        return None
    stems = [stem for word in words for stem in stems_of_word(word)]
    is_one_ordinary_word = len(words) == 1 and all(is_ordinary(usage_of(s).rarity) for s in stems)
    is_order = words[0] not in FILLER and opens_with_verb(words[0])
    if is_one_ordinary_word or (is_order and not reports_error(trigger)):
        return None
    return Cover(trigger, 1.0, tuple(words), negated=False)


def _by_stems(prompt: PromptStems, trigger: str, words_of_trigger: list[str]) -> Cover | None:
    all_stems = prompt.stems_of(words_of_trigger)
    present = prompt.places.keys() & all_stems
    if not present or len(present) / len(set(all_stems)) < MIN_COVER:
        return None
    stems = list(dict.fromkeys(all_stems))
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
    positions = tuple(prompt.found[place][2] for place in best)
    return Cover(trigger, len(best) / len(stems), words, _is_negated(prompt, min(best)), positions)


def has_phrase(prompt: PromptStems, phrase: str) -> bool:
    """Whether the prompt has all of a `never_on` phrase, in order."""
    stems = prompt.stems_of(_words_of(phrase))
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
            is_noun = before.text in ARTICLES and not before.ends
            if is_noun or not (is_object and follows):
                place_of[verb] = -1
    return sorted(place for place in place_of.values() if place >= 0)


def _ends_its_phrase(prompt: PromptStems, place: int) -> bool:
    position = prompt.found[place][2]
    if place + 1 == len(prompt.found) or prompt.tokens[position].ends:
        return True
    _, word, next_position = prompt.found[place + 1]
    return next_position > position + 1 or word in NOT_NOUNS or word.endswith(("ing", "ly"))


def _is_negated(prompt: PromptStems, place: int) -> bool:
    position = prompt.found[place][2]
    # The verb may be one that the trigger lacks, as in "don't create a static website".
    _, _, verb_position = prompt.found[max(place - 1, 0)]
    after_verb = place > 0 and prompt.found[place - 1][0] in LIGHT_VERBS
    return is_negated(prompt.tokens, position) or (
        after_verb and is_negated(prompt.tokens, verb_position)
    )
