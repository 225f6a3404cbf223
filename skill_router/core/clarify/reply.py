"""Read a reply without a model. The first test that is certain decides."""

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

# For each place in the reply's words that refers to an option, that option's index.
_References = dict[int, int]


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
        or reading.settle(reading.names(), "its name", reroutes_several=True)
        or reading.settle(reading.ordinals(), "its number")
        or reading.settle(reading.own_words(), "a word that only it has")
        or reading.typo()
        or reading.new_request()
    )


class _Reply:
    def __init__(self, reply: Prompt, question: Question, descriptions: list[str]) -> None:
        self._confirming = question.confirming
        self._tokens = list(reply.tokens)
        self.words: list[str] = []
        self._token_of: list[int] = []  # for each word
        for at, token in enumerate(self._tokens):
            self.words += token.words
            self._token_of += [at] * len(token.words)
        self._content = [word for word in self.words if word not in phrases.CHOOSING]
        self._is_pointing = phrases.points_at_an_option(self.words)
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
        topic = [word for word in self._unnumbered() if word not in phrases.ABOUT_OPTIONS]
        if self.names() or self._is_pointing or not self._unknown_stems(topic):
            return Verdict("describe", "a question about the options")
        return None

    def settle(
        self, found: _References, why: str, *, reroutes_several: bool = False
    ) -> Verdict | None:
        """Select the one option that is referred to, or the one that is not turned down."""
        options = set(range(len(self._names)))
        if not options.issuperset(found.values()):
            return Verdict("unclear", "no option has that number")
        refused = {index for at, index in found.items() if self._is_refused(at)}
        wanted = set(found.values()) - refused
        if len(wanted) == 1:
            return Verdict("select", why, wanted.pop())
        if wanted and reroutes_several:
            return Verdict("reroute", "names several options")
        if wanted or not refused:
            return None
        referring = {self.words[at] for at in found}
        for index in refused:
            referring.update(self._names[index])
        if not referring.issuperset(self._content):
            return None
        left = options - refused
        if len(left) == 1:
            return Verdict("select", "the only one not turned down", left.pop())
        return Verdict("unclear" if left else "dismiss", "turns an option down")

    def names(self) -> _References:
        found = {}
        words = list(self.words)
        # Longest first, so that "api-v2" is not also "api".
        for index, name in sorted(enumerate(self._names), key=lambda item: -len(item[1])):
            if len(name) < 2 and self._content != name:
                continue  # one word counts as a name only if it is all that the reply says
            for at in range(len(words)):
                if name and words[at : at + len(name)] == name:
                    found[at] = index
                    words[at : at + len(name)] = [""] * len(name)
        return found

    def ordinals(self) -> _References:
        """Return the numbers whose clause says nothing else, unlike "add a second database"."""
        found = {}
        clauses = self._clauses()
        for clause in clauses:
            words = [self.words[at] for at in clause]
            if phrases.is_bare_one(words):
                found[clause[-1]] = 0
            rest = [at for at in clause if self.words[at] not in phrases.CHOOSING]
            if len(rest) != 1:
                continue
            at = rest[0]
            number = phrases.ordinal(self.words[at])
            is_adverb = len(clauses) > 1 and len(words) == 1 and words[0].isalpha()
            is_count = at > clause[0] and self.words[at - 1] in phrases.BEFORE_A_COUNT
            is_signed = self._tokens[self._token_of[at]].text.startswith("-")
            if number and not (is_adverb or is_count or is_signed):
                found[at] = len(self._names) - 1 if number < 0 else number - 1
        return found

    def own_words(self) -> _References:
        """Return the words that only one option has, in its name or else in its description."""
        unknown = len(self._unknown_stems(self._content))
        # A word of a name is strong enough to bear a little else; one of a description is not.
        bearable = 0 if self._opens_a_request() else 2
        found = {}
        if self._is_pointing or unknown <= bearable:
            found = self._words_of_one(self._name_stems)
        if not found and (self._is_pointing or not unknown):
            found = self._words_of_one(self._stems)
        return found

    def _words_of_one(self, vocabularies: list[set[str]]) -> _References:
        found = {}
        for at, word in enumerate(self.words):
            stems = set(content_stems(word))
            owners = [index for index, own in enumerate(vocabularies) if stems & own]
            if len(owners) == 1 and word not in phrases.CHOOSING:
                found[at] = owners[0]
        return found

    def typo(self) -> Verdict | None:
        said = "".join(self._content)
        if len(said) < 4 or NEGATIONS.intersection(self.words):
            return None
        likeness = []
        for name in self._names:
            forms = ["".join(name)]
            for word in name:
                if len(word) > 3 and sum(word in other for other in self._names) == 1:
                    forms.append(word)
            likeness.append(max(SequenceMatcher(None, said, form).ratio() for form in forms))
        second, best = sorted([0.0, *likeness])[-2:]
        if best >= _MIN_TYPO_LIKENESS and best - second >= 0.05:
            return Verdict("select", "a near spelling of its name", likeness.index(best))
        return None

    def new_request(self) -> Verdict | None:
        if self._opens_a_request():
            least = 1 if phrases.is_question(self.words) else 2
        elif FILLER.intersection(self.words) and phrases.VAGUE.isdisjoint(self.words):
            least = 3  # it is a sentence
        else:
            least = 5
        stems = set(content_stems(" ".join(self._content)))
        if len(stems) >= least and not self._is_pointing:
            return Verdict("reroute", "a new request")
        return None

    def _clauses(self) -> list[list[int]]:
        """Return the places of each clause's words."""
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
        skipped = 1 if phrases.is_correction(self.words) else 0
        while token > skipped and self._tokens[token - 1].text in phrases.BEFORE_A_NUMBER:
            token -= 1
        is_turned_down = is_unwanted(self._tokens, self._token_of[at] + 1)
        return is_turned_down or is_negated(self._tokens[skipped:], token - skipped)

    def _unknown_stems(self, words: list[str]) -> set[str]:
        return set(content_stems(" ".join(words))).difference(*self._stems)

    def _unnumbered(self) -> list[str]:
        return [word for word in self._content if not phrases.ordinal(word)]

    def _opens_a_request(self) -> bool:
        return not phrases.REQUESTING.isdisjoint(self._unnumbered()[:1] + self.words[:1])
