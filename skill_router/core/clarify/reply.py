"""Read a reply without a model. The first test that is certain decides."""

from __future__ import annotations

from difflib import SequenceMatcher

from skill_router.base.record import Record
from skill_router.core.state.conversation import Question
from skill_router.core.text import reply_words as phrases
from skill_router.core.text.english import NEGATIONS
from skill_router.core.text.negation import is_negated, is_unwanted
from skill_router.core.text.reading import Prompt
from skill_router.core.text.words import FILLER, content_stems, split_words

_MIN_TYPO_LIKENESS = 0.8
_MAX_CHOOSING_WORDS = 60

# An option's index, and where in the reply's words it is referred to.
_Reference = tuple[int, int]


class Verdict(Record):
    # "select" or "confirm" the option at `index`; "dismiss" the question; "reroute" the reply as
    # a new request; "describe" the options; or "unclear"
    action: str
    why: str
    index: int = 0


def read_reply(reply: Prompt, question: Question, descriptions: list[str]) -> Verdict | None:
    """Return what the reply means, or None if no test is certain."""
    reading = _Reply(reply, question, descriptions)
    if len(reading.words) > _MAX_CHOOSING_WORDS:
        return Verdict("reroute", "too long to be a choice")
    return (
        reading.short_answer()
        or reading.about_options()
        or reading.settle(reading.names(), "its name", several="reroute")
        or reading.settle(reading.ordinals(), "its number")
        or reading.settle(reading.own_words(), "a word that only it has")
        or reading.typo()
        or reading.new_request()
    )


class _Reply:
    def __init__(self, reply: Prompt, question: Question, descriptions: list[str]) -> None:
        self._confirming = question.confirming
        self._tokens = list(reply.tokens)
        self.words = [word for token in self._tokens for word in token.words]
        self._token_of = [at for at, token in enumerate(self._tokens) for _ in token.words]
        self._content = [word for word in self.words if word not in phrases.CHOOSING]
        self._names = [split_words(option.name) for option in question.options]
        self._name_stems = [set(content_stems(option.name)) for option in question.options]
        self._stems = [
            stems | set(content_stems(description))
            for stems, description in zip(self._name_stems, descriptions, strict=True)
        ]

    def short_answer(self) -> Verdict | None:
        said = " ".join(word for word in self.words if word not in phrases.POLITE)
        if phrases.EXIT.fullmatch(said):
            return Verdict("dismiss", "the user left the question")
        if said.startswith(phrases.EXITS_BEFORE_A_REQUEST):
            return Verdict("reroute", "the user left the question")
        if said in phrases.NO:
            return Verdict("dismiss" if self._confirming is None else "unclear", "a no")
        if phrases.YES.intersection(self.words) and phrases.AGREEING.issuperset(self.words):
            if self._confirming is None:
                return Verdict("unclear", "a yes picks none of several options")
            return Verdict("select", "a yes", self._confirming)
        return None

    def about_options(self) -> Verdict | None:
        if not phrases.is_question(self.words):
            return None
        topic = [w for w in self._content if w not in phrases.ABOUT_OPTIONS and not _ordinal(w)]
        if self.names() or phrases.points_at_an_option(self.words) or not self._strangers(topic):
            return Verdict("describe", "a question about the options")
        return None

    def settle(self, found: list[_Reference], why: str, several: str = "") -> Verdict | None:
        options = range(len(self._names))
        if any(index not in options for index, _ in found):
            return Verdict("unclear", "no option has that number")
        refused = {index for index, at in found if self._is_refused(at)}
        wanted = {index for index, _ in found} - refused
        if len(wanted) == 1:
            return Verdict("select", why, wanted.pop())
        if wanted:
            return Verdict(several, "names several options") if several else None
        return self._by_elimination(found, refused)

    def _by_elimination(self, found: list[_Reference], refused: set[int]) -> Verdict | None:
        referring = {word for index in refused for word in self._names[index]}
        referring.update(self.words[at] for _, at in found)
        if not refused or not referring.issuperset(self._content):
            return None
        left = [index for index in range(len(self._names)) if index not in refused]
        if len(left) == 1:
            return Verdict("select", "the only one not turned down", left[0])
        return Verdict("unclear" if left else "dismiss", "turns an option down")

    def names(self) -> list[_Reference]:
        found = []
        words = list(self.words)
        # Longest first, so that "api-v2" is not also "api".
        for index, name in sorted(enumerate(self._names), key=lambda item: -len(item[1])):
            if len(name) < 2 and self._content != name:
                continue  # one word counts as a name only if it is all that the reply says
            for at in range(len(words)):
                if name and words[at : at + len(name)] == name:
                    found.append((index, at))
                    words[at : at + len(name)] = [""] * len(name)
        return found

    def ordinals(self) -> list[_Reference]:
        """Return the numbers whose clause says nothing else, unlike "add a second database"."""
        found = []
        clauses = self._clauses()
        for clause in clauses:
            words = [self.words[at] for at in clause]
            rest = [at for at in clause if self.words[at] not in phrases.CHOOSING]
            if not rest and words[-1] == "one" and phrases.POINTING.isdisjoint(words):
                found.append((0, clause[-1]))
            elif len(rest) == 1 and (number := _ordinal(self.words[rest[0]])):
                at = rest[0]
                is_adverb = len(clauses) > 1 and len(words) == 1 and words[0].isalpha()
                if not is_adverb and self._numbers_an_option(at, clause):
                    found.append((len(self._names) - 1 if number < 0 else number - 1, at))
        return found

    def _numbers_an_option(self, at: int, clause: list[int]) -> bool:
        before = self.words[at - 1] if at > clause[0] else ""
        is_signed = self._tokens[self._token_of[at]].text.startswith("-")
        return not is_signed and before not in ("a", "one", "it", "that", "this")

    def own_words(self) -> list[_Reference]:
        strangers = len(self._strangers(self._content))
        is_pointing = phrases.points_at_an_option(self.words)
        # A word of a name is strong enough to bear a little else; one of a description is not.
        tries = []
        if is_pointing or strangers <= (0 if self._opens_a_request() else 2):
            tries.append(self._name_stems)
        if is_pointing or not strangers:
            tries.append(self._stems)
        for vocabularies in tries:
            found = []
            for at, word in enumerate(self.words):
                stems = set() if word in phrases.CHOOSING else set(content_stems(word))
                owners = [index for index, own in enumerate(vocabularies) if stems & own]
                if len(owners) == 1:
                    found.append((owners[0], at))
            if found:
                return found
        return []

    def typo(self) -> Verdict | None:
        said = "".join(self._content)
        if len(said) < 4 or NEGATIONS.intersection(self.words):
            return None
        likeness = []
        for name in self._names:
            own = [word for word in name if len([n for n in self._names if word in n]) == 1]
            forms = ["".join(name), *(word for word in own if len(word) > 3)]
            likeness.append(max(SequenceMatcher(None, said, form).ratio() for form in forms))
        *_, second, best = sorted([0.0, *likeness])
        if best >= _MIN_TYPO_LIKENESS and best - second >= 0.05:
            return Verdict("select", "a near spelling of its name", likeness.index(best))
        return None

    def new_request(self) -> Verdict | None:
        if phrases.points_at_an_option(self.words):
            return None
        length = len(set(content_stems(" ".join(self._content))))
        is_sentence = bool(FILLER.intersection(self.words)) and phrases.VAGUE.isdisjoint(self.words)
        least = 3 if is_sentence else 5
        if self._opens_a_request():
            least = 1 if phrases.is_question(self.words) else 2
        return Verdict("reroute", "a new request") if length >= least else None

    def _clauses(self) -> list[list[int]]:
        clauses: list[list[int]] = [[]]
        for at, word in enumerate(self.words):
            token = self._token_of[at]
            opens_token = at and self._token_of[at - 1] != token
            if word in phrases.JOINING or (opens_token and self._tokens[token - 1].ends):
                clauses.append([])
            if word not in phrases.JOINING:
                clauses[-1].append(at)
        return [clause for clause in clauses if clause]

    def _is_refused(self, at: int) -> bool:
        token = self._token_of[at]
        # In "no the second", the "no" answers the question.
        is_correction = self.words[0] == "no" and self.words[1:2] in (["the"], ["option"], ["use"])
        skipped = 1 if is_correction else 0
        while token > skipped and self._tokens[token - 1].text in ("option", "number"):
            token -= 1
        is_turned_down = is_unwanted(self._tokens, self._token_of[at] + 1)
        return is_turned_down or is_negated(self._tokens[skipped:], token - skipped)

    def _strangers(self, words: list[str]) -> set[str]:
        return set(content_stems(" ".join(words))).difference(*self._stems)

    def _opens_a_request(self) -> bool:
        content = [word for word in self._content if not _ordinal(word)]
        return not phrases.REQUESTING.isdisjoint(content[:1] + self.words[:1])


def _ordinal(word: str) -> int:
    """Return its number from 1, -1 for the last, or 0 if the word is no ordinal."""
    return int(word) if word.isdecimal() and len(word) < 3 else phrases.ORDINALS.get(word, 0)
