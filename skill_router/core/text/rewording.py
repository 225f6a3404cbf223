"""Whether a prompt says what an example says, in nearly the same words."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.evidence.words.lexicon import usage_of
from skill_router.core.text.english import QUESTION_VERBS, QUESTION_WORDS, negates
from skill_router.core.text.languages.detection import language_of, stems_in
from skill_router.core.text.languages.tables import foreign_list
from skill_router.core.text.negation import is_unwanted
from skill_router.core.text.reading import Prompt, read_prompt, without_secrets
from skill_router.core.text.tokens import tokens_of
from skill_router.core.text.trigger_words import ARTICLES
from skill_router.core.text.words import (
    content_stems,
    is_unspaced,
    split_words,
    stems_of_word,
    word_set,
)

_MAX_TOKENS = 200
_PASTE_CHARACTERS = 300
_LEAST_COVER = 0.7
_WEIGHT_OF_LIGHT = 0.3
_TWO_RARE_WORDS = 2.2  # by weight, which say as much as three others
# A word weighs its rarity, within these.
_LIGHTEST = 0.6
_HEAVIEST = 1.4
# These change no request.
_PADDING = word_set(
    """yes yeah yep sure alright right great good nice cool perfect looks lgtm now today tonight
    tomorrow asap quickly quick again already finally actually ahead go help able possible mind
    time id ill well all everything thx plz cheers soon first next once still whenever"""
).union(foreign_list("padding"))
# One of these can stand for another, and adding one leaves the subject as it was.
_LIGHT = frozenset(content_stems("put get got make made give run set use try show take see up new"))
# Adding one of these turns a request round.
_REVERSING = frozenset(
    content_stems("off down undo remove delete revert cancel disable rollback postpone")
)
_ASKING = (QUESTION_WORDS | QUESTION_VERBS) - {"how"}  # "how do I…" is a request


class Likeness(Record):
    share: float  # of both texts' words, by weight
    words: tuple[str, ...]  # the prompt's, that the example has too
    is_whole: bool = True  # or only a sentence or clause of the prompt is alike


class _Word(Record):
    said: str
    position: int  # of its token
    portion: float  # of a word: Chinese is compared by the character
    weight: float


class Wording:
    """A prompt or an example, cut into the parts that could each be a request."""

    def __init__(self, prompt: Prompt) -> None:
        # An example holds no secret, so one in the prompt must make no difference.
        self.is_cut_short = prompt.typed.endswith("…")
        prompt = without_secrets(prompt)
        text = prompt.parts.own
        self.tokens = []
        for token in prompt.tokens[:_MAX_TOKENS]:
            if not token.words:  # a path has none, yet "update README.md" is not "update main.py"
                path = text[token.start : token.end].replace("\\", "/").rstrip("/")
                name = path.rpartition("/")[2]
                token = token.replace(words=tuple(split_words(name)[:1]))
            self.tokens.append(token)
        if prompt.pasted and len(content_stems(text)) < 2:  # "fix this:" says nothing by itself
            self.tokens += tokens_of(prompt.pasted[:_PASTE_CHARACTERS])
        self._whole = range(len(self.tokens))
        self._text = text
        self._stems: dict[str, list[list[tuple[str, _Word]]]] = {}

    @classmethod
    def of(cls, text: str) -> Wording:
        return cls(read_prompt(text))

    def likeness_to(self, example: Wording) -> Likeness | None:
        """Return how like the example this is, or None unless it is a close rewording."""
        language = language_of(example._text)
        wanted = example._words(example._whole, language)
        if not wanted:
            said = self._small_words()
            return Likeness(1.0, ()) if said and said == example._small_words() else None
        parts = [self._whole]
        if example.is_cut_short:
            parts.append(self._whole[: len(example.tokens)])
        # One word, or a few numbers, could be any sentence's.
        if _size({stem: word for stem, word in wanted.items() if not stem.isdigit()}) > 1:
            parts += [*self._parts(".", ""), *self._parts(".,:", "then but")]
        best = None
        for part in dict.fromkeys(parts):
            likeness = self._compare(part, example, wanted, language)
            if likeness and (best is None or likeness.share > best.share):
                best = likeness
        return best

    def _compare(
        self, part: range, example: Wording, wanted: dict[str, _Word], language: str
    ) -> Likeness | None:
        found = self._words(part, language)
        shared = {stem: word for stem, word in found.items() if stem in wanted}
        if not shared or not _is_close(wanted, found, shared):
            return None
        if self._has_other_verb(wanted, found):
            return None
        if self._asks(part) and not example._asks(example._whole):
            return None
        if self._is_negated(shared) != example._is_negated(wanted):
            return None
        words = tuple(dict.fromkeys(word.said for word in shared.values()))
        share = _weight(shared) / _weight(wanted | found)
        return Likeness(share, words, is_whole=part == self._whole)

    def _words(self, part: range, language: str) -> dict[str, _Word]:
        """Return the words that say something, by stem, in their order."""
        if language not in self._stems:
            self._stems[language] = [self._stems_at(at, language) for at in range(len(self.tokens))]
        found: dict[str, _Word] = {}
        for position in part:
            for stem, word in self._stems[language][position]:
                found.setdefault(stem, word)
        return found

    def _stems_at(self, position: int, language: str) -> list[tuple[str, _Word]]:
        token = self.tokens[position]
        if token.sense == "please" or (token.text.isascii() and negates(self.tokens, position)):
            return []
        found = []
        for word in token.words:
            if is_unspaced(word[0]):
                from skill_router.core.text.languages.unspaced import stems_with_portions

                for stem, portion in stems_with_portions(word):
                    found.append((stem, _Word(word, position, portion, portion)))
            elif word not in _PADDING:
                stems = stems_in(word, language) if language else stems_of_word(word)
                for stem in stems:
                    weight = _WEIGHT_OF_LIGHT
                    if stem not in _LIGHT:
                        weight = min(max(usage_of(stem).rarity, _LIGHTEST), _HEAVIEST)
                    found.append((stem, _Word(word, position, 1.0, weight)))
        return found

    def _has_other_verb(self, wanted: dict[str, _Word], found: dict[str, _Word]) -> bool:
        """Whether another word takes the place of the first, and no article shows it a noun."""
        stem, word = next(iter(found.items()))
        if next(iter(wanted)) in found or stem in wanted or stem in _LIGHT:
            return False
        return word.position == 0 or self.tokens[word.position - 1].text not in ARTICLES

    def _small_words(self) -> list[str]:
        words: list[str] = []
        for token in self.tokens:
            words += token.words
        return [word for word in words if word not in _PADDING and word not in ("please", "ok")]

    def _parts(self, marks: str, joints: str) -> list[range]:
        """Cut after each of these punctuation marks and joining words."""
        parts = []
        start = 0
        for position, token in enumerate(self.tokens, 1):
            if (token.ends and token.ends in marks) or token.text in joints.split():
                parts.append(range(start, position))
                start = position
        return [*parts, range(start, len(self.tokens))]

    def _asks(self, part: range) -> bool:
        """Whether it asks about something, as "is it online" does and "can you…" does not."""
        words = [self.tokens[position].text for position in part[:3]]
        return bool(words) and words[0] in _ASKING and words[-1] not in ("possible", "ok")

    def _is_negated(self, words: dict[str, _Word]) -> bool:
        """Whether the words are negated. A later "…without the prices" is about something else."""
        tokens = self.tokens
        positions = [word.position for word in words.values()]
        first = min(positions)
        last = max(positions)
        while first and tokens[first - 1].ends in ("", ":"):
            first -= 1
        end = last
        while end + 1 < len(tokens) and not tokens[end].ends:
            end += 1
        clause = self._text[tokens[first].start : tokens[end].end]
        if any(map(is_unspaced, clause)):
            from skill_router.core.text.languages.unspaced import has_negation

            return has_negation(clause)
        if any(negates(tokens, at) or tokens[at].sense == "isnt" for at in range(first, last)):
            return True
        ends_in_not = end > last and negates(tokens, end)  # as German does
        return ends_in_not or is_unwanted(tokens, last + 1)


def _is_close(wanted: dict[str, _Word], found: dict[str, _Word], shared: dict[str, _Word]) -> bool:
    """Whether enough is shared. To replace words takes more than to add or drop some."""
    missing = {stem: word for stem, word in wanted.items() if stem not in found}
    added = {stem: found[stem] for stem in found if stem not in wanted and stem not in _LIGHT}
    if not _REVERSING.isdisjoint([*added, *missing]):
        return False
    if not missing:
        # The shorter the example, the sooner an added word makes another request of it.
        allowed = min(1.0, max(0.0, _size(shared) - 1) / 2)
        return _weight(added) <= allowed * _weight(shared)
    if _size(shared) < 2 or _weight(shared) < _LEAST_COVER * _weight(wanted):
        return False
    if not added:
        return True
    is_enough = (
        _size(shared) >= 3 or _weight(shared) >= _TWO_RARE_WORDS or _LIGHT.issuperset(missing)
    )
    return is_enough and _weight(shared) >= _LEAST_COVER * _weight(found)


def _weight(words: dict[str, _Word]) -> float:
    return sum(word.weight for word in words.values())


def _size(words: dict[str, _Word]) -> float:
    return sum(word.portion for word in words.values())
