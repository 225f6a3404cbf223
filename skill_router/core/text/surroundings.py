"""The words around a name, and whether they make it a name at all."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.evidence.words.lexicon import is_ordinary, usage_of
from skill_router.core.text.mention import Mention
from skill_router.core.text.request import opens_with_verb
from skill_router.core.text.tokens import Token, word_at
from skill_router.core.text.words import FILLER, stems_of_word, word_set

# How plainly the words are a name: called a skill, such as no one types by accident, or only cued.
LABELLED = "labelled"
DISTINCTIVE = "distinctive"
CUED = "cued"

USING = word_set("use using load apply invoke activate follow following run rerun execute utilize")
_NOUNS = {"skill": ("skill", "skills"), "task": ("task", "tasks")}
_DETERMINERS = word_set(
    "the my our your both also then called named this that these those old whole entire o"
)
# After "use X", these show that X is the whole object and not the start of "test database".
_AFTER_AN_OBJECT = FILLER | word_set("nor plus now instead first again not without before after")
# "follow-up", "sign-in", "end-to-end" and "read-only" are plain English.
_COMPOUND_ENDINGS = word_set("up in out off on down end only time")
_JOINTS = word_set("but then so because")


class Surroundings(Record):
    """Of a name, or of the list of names that it is in. The words are senses, not spellings."""

    start: int
    end: int  # past the noun in "the pdf skill"
    clause: range
    before: tuple[str, ...]  # the clause up to the name, without articles
    after: tuple[str, ...]  # the rest of the clause
    has_noun: bool
    follows_comma: bool
    is_english: bool

    @property
    def cue(self) -> str:
        return self.before[-1] if self.before else ""

    @property
    def following(self) -> str:
        return self.after[0] if self.after else ""

    @property
    def has_verb_after(self) -> bool:
        """Whether a verb of using follows it, as Japanese, Korean, Turkish and German have it."""
        return "wanted" in self.after[:2] or self.after in (("use",), ("please", "use"))


def surroundings_of(mention: Mention, group: list[Mention], tokens: list[Token]) -> Surroundings:
    nouns = _NOUNS[mention.meanings[0].kind]
    start = group[0].start
    end = group[-1].end
    clause = _clause(tokens, start, end)
    leading = tokens[clause.start : start]
    before = [token.sense for token in leading if token.sense not in _DETERMINERS]
    following = word_at(tokens, end)
    # Alone, "my review skills" are the user's own.
    has_noun = word_at(tokens, mention.end) == nouns[0] or (following in nouns and len(group) > 1)
    if following in nouns:
        end += 1
    elif following == "command" and not USING.isdisjoint(before[-1:]):
        has_noun = True
        end += 1
    if before and before[-1] in nouns:  # as in "the skill pdf"
        before.pop()
        if _ends_phrase(word_at(tokens, end)) or not USING.isdisjoint(before[-1:]):
            has_noun = True
    after = tuple(token.sense for token in tokens[end : clause.stop])
    follows_comma = start > 0 and tokens[start - 1].ends == ","
    is_english = all(map(_may_be_english, tokens[clause.start : clause.stop]))
    return Surroundings(
        start, end, clause, tuple(before), after, has_noun, follows_comma, is_english
    )


def _may_be_english(token: Token) -> bool:
    return token.text.isascii() and token.sense == token.text


def plainness_of(mention: Mention, around: Surroundings, tokens: list[Token]) -> str:
    """Return one of the three grades, or "" if the words are just words."""
    first = tokens[mention.start]
    if around.has_noun or mention.text.startswith(("/", "$")):
        return LABELLED if mention.text not in FILLER else ""
    is_compound = mention.end == mention.start + 1 and len(first.words) > 1
    if is_compound and first.words[-1] not in _COMPOUND_ENDINGS:
        return DISTINCTIVE
    others = tokens[: mention.start] + tokens[mention.end :]
    is_whole_prompt = all(token.sense == "please" for token in others)
    is_cued = is_whole_prompt or _is_object(mention, around, tokens)
    if is_cued or (mention.is_alias and not _is_ordinary(mention, tokens)):
        return CUED
    return ""


def _is_object(mention: Mention, around: Surroundings, tokens: list[Token]) -> bool:
    """Whether a verb of using has it as its whole object. An ordinary word needs a plainer verb."""
    ends_phrase = _ends_phrase(around.following) or not around.following.isascii()
    is_called = tokens[mention.end - 1].is_called
    is_used = around.cue in USING and (ends_phrase or is_called)
    is_used = is_used or around.has_verb_after or around.following == "unwanted"
    if not is_used or mention.text in FILLER:
        return False
    # The user made an alias a name on purpose, so "use db" is cue enough.
    if mention.is_alias or is_called or around.cue in ("invoke", "activate"):
        return True
    return not _is_ordinary(mention, tokens)


def _ends_phrase(following: str) -> bool:
    return not following or following in _AFTER_AN_OBJECT


def _is_ordinary(mention: Mention, tokens: list[Token]) -> bool:
    """Whether it is one word that many public skills use in passing, such as "review" or "pdf"."""
    words: list[str] = []
    for token in tokens[mention.start : mention.end]:
        words += token.words
    if len(words) > 1:
        return False
    return all(is_ordinary(usage_of(stem).rarity) for stem in stems_of_word(words[0]))


def _clause(tokens: list[Token], start: int, end: int) -> range:
    """Return the clause around a name. A colon does not start one: "use these: a and b"."""
    while start and tokens[start - 1].ends in ("", ":") and not _is_joint(tokens, start - 1):
        start -= 1
    while word_at(tokens, end) and not _is_joint(tokens, end):
        end += 1
    return range(start, end)


def _is_joint(tokens: list[Token], at: int) -> bool:
    if tokens[at].sense != "and":
        return tokens[at].sense in _JOINTS
    following = [token.sense for token in tokens[at + 1 : at + 4]]
    return opens_with_verb(" ".join(following)) or not USING.isdisjoint(following[:1])
