"""The English words that several readers share. A list with one reader stands beside it."""

from __future__ import annotations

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

# Verbs that ask for a skill.
USING = word_set("use using load apply invoke activate follow run")

# What the words of a trigger are read with.
OBJECT_PRONOUNS = word_set("it this that them me")
ARTICLES = word_set("the a my our this")
INTERCHANGEABLE = ARTICLES | word_set("an that it")
# These may stand inside a phrase: "why is this still failing".
ADVERBS = word_set("still even always now just really suddenly actually again")
NOT_NOUNS = word_set("now today first next again without via over")
