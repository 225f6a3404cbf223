"""The words that a prompt rules out, such as "python" in "this is golang, not python".

Most negations rule nothing out. "The page does not load" and "deploy without downtime" state the
very subject, so each kind of negation has its own test.
"""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.text.english import NEGATIONS
from skill_router.core.text.negation import BETWEEN, negation_before, refusal_after
from skill_router.core.text.tokens import Token, word_at
from skill_router.core.text.words import FILLER, content_stems, is_unspaced, word_set

_MAX_OBJECT_TOKENS = 3
_MAX_UNSPACED_OBJECT = 6  # characters; a longer run holds more than the object
_CHOOSING = word_set("use uses using load need want include pick choose suggest offer go")
_ALTERNATIVES = word_set("of than but out from except excluding exclude neither nor")
_SPEAKERS = word_set("i we im were am are you")
_AUXILIARIES = word_set("is are was were be am im its it does do did can could will would has have")
_OBJECT_ENDS = (FILLER | NEGATIONS | BETWEEN) | word_set(
    "instead anymore now yet again because since unless only though at all wanted unwanted skill"
)
# What a request wants to be rid of is its subject, and a skill about it is the right one.
_TROUBLES = word_set(
    """downtime error errors failure failures warning warnings bug bugs crash crashes leak leaks
    loss lag jank flicker regression regressions conflict conflicts duplicates duplication deadlock
    deadlocks injection xss csrf race races timeout timeouts issue issues problem problems worries
    idea luck success response output result results effect change changes rush way"""
)
_STATES = word_set(
    """found set sure ready done right good true work sent shown run safe valid clear correct enough
    fast secure null empty"""
)
_STATE_ENDINGS = ("ing", "ed", "ble", "ive", "ful", "ly", "ous", "ent")
_ANSWERS = word_set("wait stop sorry continue commit undo revert leave keep")
_KINDS_OF_THING = word_set("project repo code codebase app application library one thing stuff")
_BEFORE_AN_ORDER = word_set("and but just please so also ok")
_AFTER_AN_ORDER = word_set(
    "and but just only so because since while when if unless until before after without instead"
)
# "Don't forget the tests" asks for them, and "don't see the button" has lost its "I".
# "Don't use X for the login" rules out X alone.
_NO_PROHIBITION = _CHOOSING | word_set(
    """forget skip miss omit hesitate let allow know think understand see get have like care
    remember mind seem you we i they"""
)


class RuledOut(Record):
    words: tuple[str, ...]
    positions: tuple[int, ...]  # of the tokens that say so, the negation included


def find_ruled_out(tokens: list[Token]) -> RuledOut:
    positions: set[int] = set()
    objects: list[list[int]] = []
    for at, token in enumerate(tokens):
        if at in positions or not _is_content(token):
            continue
        if phrase := _phrase_around(tokens, at):
            found, span = phrase
            objects += found
            positions.update(span)
    words = _words_of(objects, tokens, positions) if objects else ()
    return RuledOut(words, tuple(sorted(positions)))


def forbidden_in(tokens: tuple[Token, ...]) -> set[int]:
    """Return the places of each order not to do something, as in "don't touch the tagline".

    Its words are no request. Nor are they ruled out: the rest may well be about the same thing.
    """
    places: set[int] = set()
    for at, token in enumerate(tokens):
        opens_clause = not at or tokens[at - 1].ends or tokens[at - 1].text in _BEFORE_AN_ORDER
        if not opens_clause or token.text not in ("dont", "do", "leave"):
            continue
        end = at + 1
        while end < len(tokens) and not tokens[end - 1].ends:
            if tokens[end].text in _AFTER_AN_ORDER:
                break
            end += 1
        if _forbids([other.text for other in tokens[at:end]]):
            places.update(range(at, end))
    return places


def _forbids(words: list[str]) -> bool:
    if words[0] == "leave":
        return words[-1] in ("alone", "untouched", "unchanged")
    if words[0] == "do":
        return words[1:2] == ["not"] and _NO_PROHIBITION.isdisjoint(words[2:3])
    return _NO_PROHIBITION.isdisjoint(words[1:2])


def _words_of(
    objects: list[list[int]], tokens: list[Token], positions: set[int]
) -> tuple[str, ...]:
    """Return the words that these objects rule out."""
    elsewhere: set[str] = set()
    for at, token in enumerate(tokens):
        if at not in positions:
            elsewhere.update(token.words)
    words = []
    for places in objects:
        # "react-router" and "the pdf skill" are names, and say nothing against their words.
        if word_at(tokens, places[-1] + 1) == "skill":
            continue
        for at in places:
            if "-" in tokens[at].text:
                continue
            for word in tokens[at].words:
                # In "add a database, but not a postgres database", only one word is ruled out.
                if word not in _KINDS_OF_THING and (len(places) == 1 or word not in elsewhere):
                    words.append(word)
    return tuple(dict.fromkeys(words))


def _is_content(token: Token) -> bool:
    if not token.words or token.sense in _OBJECT_ENDS or token.sense != token.text:
        return False
    return not is_unspaced(token.text[0]) or len(token.text) <= _MAX_UNSPACED_OBJECT


def _phrase_around(tokens: list[Token], at: int) -> tuple[list[list[int]], range] | None:
    """Return the objects of a phrase that rules out the token at `at`, and the phrase's places."""
    negation = _negation_of(tokens, at)
    if negation is not None:
        objects = _objects_from(tokens, at)
        if _rules_out(tokens, negation, objects[0]):
            start = negation
            if tokens[negation].sense in ("of", "than", "but", "out", "from"):  # "instead of"
                start -= 1
            return objects, range(start, objects[-1][-1] + 1)
    last = refusal_after(tokens, at + 1)
    # "The module is not loaded" reports a fault.
    if last is None or tokens[last].sense in ("loaded", "used", "apply"):
        return None
    objects = [[at]]
    while at > 1 and tokens[at - 1].sense in ("and", "or") and is_unspaced(tokens[at - 1].text[0]):
        at -= 2
        objects.insert(0, [at])
    return objects, range(at, last + 1)


def _negation_of(tokens: list[Token], at: int) -> int | None:
    position = at - 2 if at and tokens[at - 1].sense in ("a", "an") else at - 1
    if position >= 0 and tokens[position].sense == "isnt" and not tokens[position].ends:
        return position
    return negation_before(tokens, at)


def _objects_from(tokens: list[Token], start: int) -> list[list[int]]:
    """Return the places of each of "redis", "aws lambda" in "redis or aws lambda"."""
    objects = [[start]]
    at = start + 1
    while at < len(tokens) and tokens[at - 1].ends in ("", ","):
        follows = at + 1 < len(tokens) and _is_content(tokens[at + 1])
        is_latin = tokens[at].text.isascii() == tokens[start].text.isascii()
        if tokens[at].sense in ("or", "nor") and follows:
            at += 1
            objects.append([at])
        elif not (_is_content(tokens[at]) and is_latin):
            break
        elif tokens[at - 1].ends:
            if tokens[at].ends != "," and word_at(tokens, at + 1) not in ("or", "nor"):
                break
            objects.append([at])
        elif len(objects[-1]) < _MAX_OBJECT_TOKENS:
            objects[-1].append(at)
        else:
            break
        at += 1
    return objects


def _rules_out(tokens: list[Token], negation: int, places: list[int]) -> bool:
    word = tokens[negation].sense
    before = _word_before(tokens, negation)
    between = {token.sense for token in tokens[negation + 1 : places[0]]}
    is_verb = tokens[places[0] - 1].sense in ("to", "we", "you")  # "I don't want to delete it"
    if is_verb or any(tokens[at].text in _TROUBLES for at in places):
        return False
    if not between.isdisjoint(_CHOOSING):
        return _is_a_choice(word, before)
    if between in ({"be"}, {"do"}) and not _is_state(tokens[places[0]]):
        return _is_a_rule(tokens, negation, places)
    if between - {"a", "an", "the", "any", "in", "with", "for"} or _is_state(tokens[places[0]]):
        return False
    if word in _ALTERNATIVES or word == "without":
        return True
    if tokens[negation].text in ("not", "isnt"):
        return _is_contrast(tokens, negation, before)
    return len(places) == 1 and _is_bare_refusal(tokens, negation, places[0], before)


def _word_before(tokens: list[Token], at: int) -> str:
    """Return the word before, or "" where a clause starts, as after a bracket's wider gap."""
    if not at or tokens[at - 1].ends or tokens[at].start - tokens[at - 1].end > 1:
        return ""
    return tokens[at - 1].sense


def _is_a_rule(tokens: list[Token], negation: int, places: list[int]) -> bool:
    """Whether it is a whole clause such as "it must not be postgres" or "we don't do java"."""
    subjects = {token.sense for token in tokens[max(negation - 2, 0) : negation]}
    is_report = tokens[negation].sense in ("doesnt", "didnt", "wont")
    return not (is_report or subjects.isdisjoint(("it", "we")) or word_at(tokens, places[-1] + 1))


def _is_bare_refusal(tokens: list[Token], negation: int, place: int, before: str) -> bool:
    """Whether it is a whole clause such as "no postgres", unlike "there is no index on it"."""
    token = tokens[negation]
    is_order = token.sense in ("no", "never", "avoid", "skip") or token.sense != token.text
    is_bare = word_at(tokens, place + 1) in ("", "please", "or", "for")
    is_answer = negation == 0 and place == 1 and tokens[place].text in _ANSWERS
    return is_order and is_bare and not is_answer and before in ("", "but", "and", "please", "with")


def _is_a_choice(negation: str, before: str) -> bool:
    """Whether the user declines to use it, rather than reports that some program fails to."""
    if negation in ("doesnt", "didnt", "cant", "cannot", "wont", "arent"):
        return before in _SPEAKERS or (negation == "doesnt" and before in _KINDS_OF_THING)
    return negation != "not" or before not in ("is", "its", "it", "does", "did", "was", "still")


def _is_contrast(tokens: list[Token], negation: int, before: str) -> bool:
    """Whether "not" sets one thing against another, as in "go, not rust" or "this is not rust"."""
    if tokens[negation].sense == "isnt":
        return before in ("this", "that") or before in _KINDS_OF_THING
    if before not in _AUXILIARIES:
        return before in ("", "and", "but", "just") or before not in FILLER
    subject = tokens[negation - 2].sense if negation > 1 else ""
    if before in ("it", "its"):
        return word_at(tokens, negation + 1) in ("a", "an") or not word_at(tokens, negation + 2)
    return before == "is" and (subject in ("this", "that") or subject in _KINDS_OF_THING)


def _is_state(token: Token) -> bool:
    """Whether it is a participle or an adjective. A noun such as "spring" is its own stem."""
    is_derived = token.text.endswith(_STATE_ENDINGS) and content_stems(token.text) != [token.text]
    return is_derived or token.text in _STATES
