"""The English words that several readers share, and which of them negate."""

from __future__ import annotations

from skill_router.core.text.tokens import Token
from skill_router.core.text.words import word_set

QUESTION_WORDS = word_set("what whats why how where which who when")
# These open a question that a yes or a no answers.
QUESTION_VERBS = word_set("is are was were did does has")

# These deny wherever they stand. The others do so only before their object.
DENIALS = word_set("no not dont never without doesnt wont")
NEGATIONS = DENIALS | word_set(
    """except excluding exclude skip skipping avoid avoiding ignore omit drop stop quit neither nor
    cant cannot shouldnt didnt mustnt neednt arent"""
)

# Each negates only after one of these words.
_SECOND_HALVES = {
    "of": ("instead", "place"),
    "than": ("rather", "other"),
    "but": ("anything", "everything", "all", "any"),
    "out": ("leave", "leaving"),
    "from": ("apart", "aside", "away"),
}
UNWANTED = word_set("unwanted unnecessary unneeded irrelevant")
# Verbs that ask for a skill.
USING = word_set("use using load apply invoke activate follow run")


def has_negation(tokens: list[Token]) -> bool:
    for position, token in enumerate(tokens):
        if token.sense in UNWANTED or token.sense == "isnt" or negates(tokens, position):
            return True
    return False


def negates(tokens: list[Token], position: int) -> bool:
    sense = tokens[position].sense
    if sense == "plus":  # French, as in "n'utilise plus"
        return position > 0 and tokens[position - 1].text.startswith("n'")
    if sense in _SECOND_HALVES:
        return position > 0 and tokens[position - 1].sense in _SECOND_HALVES[sense]
    return sense in NEGATIONS
