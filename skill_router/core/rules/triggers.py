"""How much of a manifest's phrase a prompt covers."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.skills.labels import LEAST_COVER
from skill_router.core.text.english import NEGATIONS, QUESTION_WORDS
from skill_router.core.text.negation import is_negated
from skill_router.core.text.pastes import reports_error
from skill_router.core.text.reading import Prompt
from skill_router.core.text.request import opens_with_verb
from skill_router.core.text.tokens import Token, tokens_of
from skill_router.core.text.trigger_words import (
    ADVERBS,
    ARTICLES,
    INTERCHANGEABLE,
    NOT_NOUNS,
    OBJECT_PRONOUNS,
    spelt_alike,
)
from skill_router.core.text.words import (
    FILLER,
    LIGHT_VERBS,
    is_plainly_english,
    split_words,
    stems_of_word,
)


class Cover(Record):
    trigger: str
    share: float
    words: tuple[str, ...]
    negated: bool
    positions: tuple[int, ...] = ()  # of its tokens; none if it is in a pasted error

    @property
    def strength(self) -> tuple[bool, float, int]:
        """Its rank: typed words beat a paste, and of two equal shares the longer trigger wins."""
        return bool(self.positions), self.share, len(self.words)


class PromptStems:
    """A prompt's stems in their order. A stem's number in that order is called its place."""

    def __init__(self, tokens: list[Token], prompt: Prompt | None = None) -> None:
        self.tokens = tokens
        self.ruling_out: frozenset[int] = frozenset()
        self.error = ""  # the words of the paste, each between spaces, if it reports an error
        if prompt:
            self.ruling_out = frozenset(prompt.ruling_out)
            if reports_error(prompt.pasted):
                self.error = _spaced(split_words(prompt.pasted.lower()))
        self.stems: list[str] = []
        self.word_at: list[str] = []  # by place
        self.position_at: list[int] = []  # of the token, by place
        self.places: dict[str, list[int]] = {}  # by stem
        self.words: list[str] = []  # with those that have no stem
        self._stems: dict[str, list[str]] = {}  # by word, since many triggers share theirs
        self._parted: dict[str, list[str]] = {}  # each pair of words, by its spelling as one
        for position, token in enumerate(tokens):
            for word in token.words:
                if self.words:
                    self._parted[self.words[-1] + word] = [self.words[-1], word]
                self.words.append(word)
                self._stems[word] = stems_of_word(word)
                for stem in self._stems[word]:
                    self.places.setdefault(stem, []).append(len(self.stems))
                    self.stems.append(stem)
                    self.word_at.append(word)
                    self.position_at.append(position)
        self._said = set(self.words)

    def stems_of(self, phrase: list[str]) -> list[str]:
        """Return its stems, spaced as the prompt spaces them: "set up" or "setup"."""
        words: list[str] = []
        for word in phrase:
            if words and words[-1] + word in self._said:
                words[-1] += word
            elif word in self._parted and word not in self._said:
                words += self._parted[word]
            else:
                words.append(word)
        stems = []
        for word in words:
            if word not in self._stems:
                self._stems[word] = stems_of_word(word)
            stems += self._stems[word]
        return stems


def best_cover(prompt: PromptStems, triggers: tuple[str, ...]) -> Cover | None:
    """Return the strongest cover of any of the triggers. One that is negated comes last."""
    covers = []
    for trigger in triggers:
        if found := cover(prompt, trigger):
            covers.append(found)
    if not covers:
        return None
    return max(covers, key=lambda found: (not found.negated, found.strength))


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
    if len(words) == 3 and words[0] in QUESTION_WORDS:  # "what went wrong"
        return True
    small = 0
    for word in words:
        if word in NEGATIONS or word in FILLER or not (word.isascii() or stems_of_word(word)):
            small += 1
    return len(words) > 2 and small * 2 > len(words)


def _is_foreign_phrase(words: list[str]) -> bool:
    """Whether most words are the small words of one other language in Latin letters."""
    if len(words) < 3 or is_plainly_english(words):
        return False
    from skill_router.core.text.languages.tables import grammar_languages

    languages = []
    for word in words:
        languages += grammar_languages(word)
    return any(languages.count(language) * 2 > len(words) for language in languages)


def _words_of(phrase: str) -> list[str]:
    """Return its words, cut as a prompt's are where the script has no spaces."""
    if phrase.isascii():
        return split_words(phrase)
    words: list[str] = []
    for token in tokens_of(phrase):
        words += token.words
    return words


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words)} "


def _as_phrase(prompt: PromptStems, trigger: str, words: list[str]) -> Cover | None:
    """Return the cover of a trigger that the prompt has word for word, within one sentence."""
    words = [word for word, _ in spelt_alike(words)]
    for word in words:
        if word != "not" and not prompt.places.keys() >= set(stems_of_word(word)):
            return None
    said, said_at = _written_out(prompt.tokens, ADVERBS.difference(words))
    for first in range(len(said) - len(words) + 1):
        run = tuple(said[first : first + len(words)])
        if not all(map(_is_same_word, run, words)):
            continue
        positions = tuple(said_at[first : first + len(words)])
        if all(token.ends != "." for token in prompt.tokens[positions[0] : positions[-1]]):
            return Cover(trigger, 1.0, run, is_negated(prompt.tokens, positions[0]), positions)
    return None


def _written_out(tokens: list[Token], skipped: frozenset[str]) -> tuple[list[str], list[int]]:
    """Return the words with contractions written out, and the position of each one's token."""
    words = []
    positions = []
    for position, token in enumerate(tokens):
        for word in token.words or ("",):  # a token without words still breaks a phrase
            if word not in skipped:
                words.append(word)
                positions.append(position)
    spelt = spelt_alike(words)
    said = [word for word, _ in spelt]
    said_at = [positions[at] for _, at in spelt]
    return said, said_at


def _is_same_word(word: str, other: str) -> bool:
    if word == other or {word, other} <= INTERCHANGEABLE:
        return True
    return bool(word) and stems_of_word(word) == stems_of_word(other) != []


def _in_error(prompt: PromptStems, trigger: str) -> Cover | None:
    """Return the cover of a trigger that is quoted from a pasted error, and gives no order."""
    if not prompt.error:
        return None
    words = split_words(trigger)
    if not words or _spaced(words) not in prompt.error:
        return None
    first = words[0]
    if len(words) == 1 and all(is_ordinary(usage_of(stem).rarity) for stem in stems_of_word(first)):
        return None
    if first not in FILLER and opens_with_verb(first) and not reports_error(trigger):
        return None
    return Cover(trigger, 1.0, tuple(words), negated=False)


def _by_stems(prompt: PromptStems, trigger: str, words_of_trigger: list[str]) -> Cover | None:
    """Return the cover of a trigger of which the prompt has enough stems, near one another."""
    stems = list(dict.fromkeys(prompt.stems_of(words_of_trigger)))
    present = prompt.places.keys() & stems
    if not present or len(present) / len(stems) < LEAST_COVER:
        return None
    places = []
    for stem in present:
        places += prompt.places[stem]
    places.sort()
    # Words that lie far apart are about different things.
    reach = 3 * len(stems) + 2
    best: list[int] = []
    for at, first in enumerate(places):
        window = [place for place in places[at : at + reach] if place - first < reach]
        counted = _counted(prompt, window, stems)
        if len(counted) > len(best):
            best = counted
    share = len(best) / len(stems)
    if share < LEAST_COVER:
        return None

    words = tuple(prompt.word_at[place] for place in best)
    positions = tuple(prompt.position_at[place] for place in best)
    negated = is_negated(prompt.tokens, positions[0])
    # The verb may be one that the trigger lacks, as in "don't create a static website".
    verb = best[0] - 1
    if not negated and verb >= 0 and prompt.stems[verb] in LIGHT_VERBS:
        negated = is_negated(prompt.tokens, prompt.position_at[verb])
    return Cover(trigger, share, words, negated, positions)


def has_phrase(prompt: PromptStems, phrase: str) -> bool:
    """Whether the prompt has all of a `never_on` phrase, in order."""
    stems = prompt.stems_of(_words_of(phrase))
    if not stems:
        words = split_words(phrase)
        return bool(words) and _spaced(words) in _spaced(prompt.words)
    starts = prompt.places.get(stems[0], ())
    return any(prompt.stems[start : start + len(stems)] == stems for start in starts)


def _counted(prompt: PromptStems, window: list[int], stems: list[str]) -> list[int]:
    """Return the first place of each stem in the window, less verbs that have another object."""
    place_of: dict[str, int] = {}
    for place in window:
        place_of.setdefault(prompt.stems[place], place)
    if len(place_of) < len(stems):
        # "build a parser for static analysis" and "build the api docs" build something else, and
        # "the build fails in the api" builds nothing.
        is_object = stems[-1] in place_of and _ends_its_phrase(prompt, place_of[stems[-1]])
        for verb in LIGHT_VERBS & place_of.keys():
            follows = place_of[verb] + 1 in window or place_of[verb] + 2 in window
            before = prompt.tokens[prompt.position_at[place_of[verb]] - 1]
            is_noun = before.text in ARTICLES and not before.ends
            if is_noun or not (is_object and follows):
                del place_of[verb]
    return list(place_of.values())


def _ends_its_phrase(prompt: PromptStems, place: int) -> bool:
    position = prompt.position_at[place]
    if place + 1 == len(prompt.stems) or prompt.tokens[position].ends:
        return True
    if prompt.position_at[place + 1] > position + 1:
        return True
    following = prompt.word_at[place + 1]
    return following in NOT_NOUNS or following.endswith(("ing", "ly"))
