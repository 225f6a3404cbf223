"""How people answer a numbered question. Words are as `split_words` gives them."""

import re

from skill_router.core.text.english import NEGATIONS
from skill_router.core.text.languages.tables import foreign_list, foreign_table
from skill_router.core.text.words import word_set

POLITE = word_set(
    "please pls plz thanks thank you thx oh ah um uh hmm well actually just sorry ok okay"
)
EXIT = re.compile(
    r"((no|nah|nope) )?(never ?mind|nvm|dont bother|(forget|leave|drop)( about)? (it|that)"
    r"|(cancel|skip|stop|quit|exit|abort)( it| that| this)?"
    r"|(none|neither|(i )?dont (want|need) (any|either))( one| of (them|these|those|the above))?"
    rf"|{'|'.join(foreign_list('exits'))})"
)
EXITS_BEFORE_A_REQUEST = ("never mind ", "nevermind ", "nvm ", "forget it ", "forget that ")
NO = word_set("no n nope nah wrong").union(
    ("not that", "not that one", "no not that one"), foreign_list("no")
)
YES = word_set("yes y yeah yep yup sure ok okay correct right exactly confirm ahead good").union(
    foreign_list("yes")
)
AGREEING = YES | POLITE | word_set("that thats the one it is go do sounds with use")
_POINTING = word_set("the that this which other any either a")
JOINING = word_set("and but then because since so")
# The words of a choice that say nothing about which.
CHOOSING = (POLITE | NEGATIONS) | word_set(
    """the that this a i id ill im we want need would like mean meant go going with for use pick
    choose select take prefer let lets do try option number choice one it is its thats think guess
    yes yeah nope how what about skill task me give to will be definitely probably maybe open can
    could sounds looks seems good fine best better great works right"""
)
_ORDINALS = {
    1: ("first", "1st", "former"),
    2: ("second", "2nd", "two"),
    3: ("third", "3rd", "three"),
    4: ("fourth", "4th", "four"),
    5: ("fifth", "5th", "five"),
    -1: ("last", "latter", "final"),
}
_FOREIGN_ORDINALS = foreign_table("ordinals")
# A number after one of these counts something else, as in "a second".
BEFORE_A_COUNT = word_set("a one it that this")
BEFORE_A_NUMBER = word_set("option number")
_ASKING = word_set(
    "what whats which why how explain describe compare tell show list repeat is are does should"
)
ABOUT_OPTIONS = _ASKING | word_set(
    """difference differences differ different between options choices recommend suggest means
    each both more again ones asking include includes cover covers work"""
)
REQUESTING = word_set(
    """add build create make write fix run set deploy update change remove delete refactor rename
    move implement install configure show list find check test review commit push merge explain
    read generate debug migrate convert help tell start why how what whats where when who can could
    now also instead git"""
)
VAGUE = word_set("thing something stuff whichever whatever other either sure maybe know idea guess")

# The wording that lets a first unclear reply go to the model.
_CUE = re.compile(
    r"\b(the one (about|that|with)|the option (about|for)|(open|i want) the .+ one"
    r"|(go with|pick|choose) the)\b"
)
_REFERS_TO_ONE = re.compile(r"\bthe (\w+ ){0,3}(one|option)\b")


def has_cue(words: list[str]) -> bool:
    return bool(_CUE.search(" ".join(words)))


def points_at_an_option(words: list[str]) -> bool:
    return has_cue(words) or bool(_REFERS_TO_ONE.search(" ".join(words)))


def is_question(words: list[str]) -> bool:
    """Tell a question from a choice such as "how about 2?" or "can you use the second?"."""
    if words[:1] in (["can"], ["could"]):
        words = words[2:]
    return bool(words) and words[0] in _ASKING and words[1:2] != ["about"]


def is_correction(words: list[str]) -> bool:
    """Tell whether a first "no" answers the question, as in "no the second"."""
    return words[:2] in (["no", "the"], ["no", "option"], ["no", "use"])


def is_bare_one(words: list[str]) -> bool:
    """Tell whether "one" ends the words as a number, unlike in "the other one"."""
    return words[-1] == "one" and CHOOSING.issuperset(words) and _POINTING.isdisjoint(words)


def ordinal(word: str) -> int:
    """Return its number from 1, -1 for the last, or 0 if the word is no ordinal."""
    if word.isdecimal() and len(word) < 3:
        return int(word)
    if word in _FOREIGN_ORDINALS:
        return int(_FOREIGN_ORDINALS[word])
    for number, spellings in _ORDINALS.items():
        if word in spellings:
            return number
    return 0
