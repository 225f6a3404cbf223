"""What a prompt asks for, as the text that the ranker reads."""

from __future__ import annotations

from skill_router.core.text.pastes import Parts
from skill_router.core.text.tokens import Token
from skill_router.core.text.words import FILLER, content_stems, word_set

_POINTING = frozenset(("abov", "below", "follow", "help", "implement", "look", "read", "see"))
_HEAD_CHARS, _TAIL_CHARS = 1500, 500
# Strongest first. After the last ones, only a verb shows that a second request begins.
_JOINTS = (" and also ", " and then ", " also, ", " after that", " separately", " as well as ")
_CJK_JOINTS = ("然后", "另外", "并且", "还要", "それから", "그리고")
_WEAK_JOINTS = (". also ", " then ", "; ", " plus ", ". ", "? ", "\n", " and ")
_VERBS = word_set(
    """add analyse analyze audit build check configure convert create debug deploy design draft
    export extract find fix generate give help host implement make merge migrate optimise optimize
    plan prepare profile provision publish put refactor review run scan schedule send set setup show
    summarise summarize test translate tune update upgrade write"""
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


def two_asks(request: str) -> tuple[str, str] | None:
    """Return the request cut where it most plainly turns to a second thing, if it does."""
    text = request.lower()
    for joint in (*_JOINTS, *_CJK_JOINTS, *_WEAK_JOINTS):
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
