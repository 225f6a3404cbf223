"""What a prompt asks for, as the text that the ranker reads."""

from __future__ import annotations

from skill_router.core.text.languages.tables import foreign_list
from skill_router.core.text.pastes import Parts
from skill_router.core.text.tokens import Token
from skill_router.core.text.words import FILLER, content_stems, is_unspaced, split_words, word_set

_POINTING = frozenset(("abov", "below", "follow", "help", "implement", "look", "read", "see"))
_HEAD_CHARS, _TAIL_CHARS = 1500, 500
# Strongest first. After the last ones, only a verb shows that a second request begins.
_JOINTS = (
    " and also ",
    " and then ",
    " also, ",
    ". also ",
    " after that",
    " separately",
    " as well as ",
)
_WEAK_JOINTS = (" then ", "; ", " plus ", ". ", "? ", "\n", " and ")
_VERBS = word_set(
    """add analyse analyze audit build check configure convert create debug deploy design draft
    export extract find fix generate give help host implement make merge migrate optimise optimize
    plan prepare profile provision publish put refactor review rewrite run scan schedule send set
    setup show summarise summarize test translate tune update upgrade write"""
)
# Words of a conversation that is under way, whose subject lies in earlier turns.
_FOLLOW_UP = word_set(
    """actually again already also anymore anyway but did else guess here hmm instead it its just
    lets maybe nope now oh ok okay seem seems so still thanks that thats then there these
    think those though too was we wonder yeah yep yes you"""
)
# A prompt that opens with one of these states a goal, though perhaps in words that no skill has.
_GOAL_OPENINGS = (
    *("i need ", "we need ", "i want ", "we want ", "id like ", "wed like ", "i would like "),
    *("help me ", "help us ", "how do i ", "how do we ", "how can i ", "how can we ", "give me "),
    *("set up ", "setup ", "build ", "create ", "configure ", "design ", "generate ", "plan "),
)
_COURTESIES = word_set("please can could would you hi hey")
_HANDLING = word_set("rename move mv copy cp delete remove rm touch stage unstage git")
_INSIDE_A_FILE = word_set("in of from inside de du del do aus из")  # "delete page 3 of report.pdf"
_FILE_NOUNS = word_set("file document spreadsheet present slide imag")
_LONGEST_SAME_AGAIN = 12  # words
_SAME_AGAIN = (
    *(" same for ", " same with ", " same thing ", " the same ", " likewise ", " what about "),
    *(" how about ", " and for ", " also for ", " now for ", " now do ", " repeat for "),
)


def request_from(parts: Parts, left_out: list[Token]) -> str:
    """Return the own words but for `left_out`, with a short paste that states the problem."""
    pieces = []
    position = 0
    for token in left_out:
        pieces.append(parts.own[position : token.start])
        position = max(position, token.end)
    own = " ".join([*pieces, parts.own[position:]])
    return _prose_of(f"{own}\n{parts.excerpt}".strip())


def only_points(request: str) -> bool:
    """Whether it says no more than "do this:" or "see below", so that the paste is the request."""
    return _POINTING.issuperset(content_stems(request))


def asks_for_the_same(request: str) -> bool:
    """Whether it leaves out what is to be done, as "same for the worker" does."""
    words = split_words(request[:200])
    if len(words) > _LONGEST_SAME_AGAIN:
        return False
    said = f" {' '.join(words)} "
    if said.endswith((" too ", " as well ")):
        return True
    return any(mark in said for mark in _SAME_AGAIN + foreign_list("same again"))


def opens_with_goal(words: list[str]) -> bool:
    opening = words[:10]
    while opening and opening[0] in _COURTESIES:
        del opening[0]
    return " ".join(opening).startswith(_GOAL_OPENINGS)


def only_handles_files(request: str) -> bool:
    """Whether it opens by renaming, moving or deleting, for which a file's type does not matter."""
    words = [word for word in split_words(request[:60]) if word not in _COURTESIES]
    if _HANDLING.union(foreign_list("handling files")).intersection(words[:1]):
        return _INSIDE_A_FILE.isdisjoint(words)
    return any(verb in request for verb in foreign_list("unspaced handling files"))


def speaks_of_files(description: str, ending: str) -> bool:
    """Whether a skill's description shows that its name is meant as a type of file."""
    return f".{ending}" in description or not _FILE_NOUNS.isdisjoint(content_stems(description))


def count_follow_ups(words: list[str]) -> int:
    """Count the English words of a conversation that is under way."""
    return sum(word in _FOLLOW_UP for word in words)


def count_foreign_follow_ups(words: list[str]) -> int:
    count = 0
    for word in words:
        if is_unspaced(word[0]):
            count += sum(phrase in word for phrase in foreign_list("unspaced follow-ups"))
        elif word in foreign_list("follow-ups"):
            count += 1
    return count


def two_asks(request: str) -> tuple[str, str] | None:
    """Return the request cut where it most plainly turns to a second thing, if it does."""
    text = request.lower()
    for joint in (*_JOINTS, *foreign_list("unspaced joints"), *_WEAK_JOINTS):
        at = text.find(joint)
        while at >= 0:
            first, second = text[:at], text[at + len(joint) :]
            opens = joint not in _WEAK_JOINTS or opens_with_verb(second)
            if opens and len(content_stems(first)) >= 2 and len(content_stems(second)) >= 2:
                return first, second
            at = text.find(joint, at + 1)
    return None


def _prose_of(text: str) -> str:
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = _introduction(text) or f"{text[:_HEAD_CHARS]}\n{text[-_TAIL_CHARS:]}"
    lines = text.replace("’", "'").splitlines()
    return "\n".join(" ".join(map(_file_of, line.split())) for line in lines)


def _introduction(text: str) -> str:
    """Return the first line, if it stands apart from what follows and has a subject of its own."""
    line, _, rest = text.lstrip().partition("\n")
    is_apart = line.rstrip().endswith((":", "：")) or rest.startswith(("\n", "\r\n"))
    has_subject = len(set(content_stems(line[:_HEAD_CHARS])) - _POINTING) >= 2
    return line[:_HEAD_CHARS] if is_apart and has_subject else ""


def opens_with_verb(text: str) -> bool:
    words = (word for word in text[:60].split() if word.isalpha() and word not in FILLER)
    return next(words, "") in _VERBS


def _file_of(word: str) -> str:
    """Return a path without its folders, which tell of the project and not of the request."""
    folders, slash, file = word.replace("\\", "/").rpartition("/")
    if not slash or "://" in word or not word.isascii():
        return word
    is_path = "." in file.rstrip(".") or folders.lstrip("`'\"(@").startswith(("/", ".", "~"))
    return file if is_path else word
