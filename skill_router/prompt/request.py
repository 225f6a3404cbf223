"""Tell what a prompt asks for from what it pastes, rules out or only points to."""

from __future__ import annotations

from skill_router.language.words import FILLER, content_stems, is_unspaced, word_set
from skill_router.prompt.pastes import LOG_OPENINGS, is_stamp, part_blocks

_POINTING = frozenset(("abov", "below", "follow", "help", "implement", "look", "read", "see"))
_HEAD_CHARS, _TAIL_CHARS = 1500, 500
_REFUSALS = (
    *("don't use", "dont use", "do not use", "don't load", "do not load", "never use"),
    *("without using", "no need for"),
)
_MAX_RULED_OUT_WORDS = 5
_CLAUSE_ENDS = (",", ";", ".", ":", "!", "?")
_CLAUSE_OPENERS = frozenset(("but", "just", "use", "instead", "to", "for", "when", "-", "—"))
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


def request_in(prompt: str) -> str:
    typed, pasted = part_blocks(prompt)
    request = _prose_of(typed)
    if pasted and _POINTING.issuperset(content_stems(request)):
        # After "do this:" or "see below", the paste is the request.
        return _prose_of(pasted)
    return request


def two_asks(request: str) -> tuple[str, str] | None:
    """The request cut where it most plainly turns to a second thing, if it does."""
    text = request.lower()
    for joint in (*_JOINTS, *_CJK_JOINTS, *_WEAK_JOINTS):
        at = text.find(joint)
        while at >= 0:
            first, second = text[:at], text[at + len(joint) :]
            opens = joint not in _WEAK_JOINTS or _opens_with_verb(second)
            if opens and len(content_stems(first)) >= 2 and len(content_stems(second)) >= 2:
                return first, second
            at = text.find(joint, at + 1)
    return None


def _prose_of(text: str) -> str:
    text = _without_log(text)
    if len(text) > _HEAD_CHARS + _TAIL_CHARS:
        text = _introduction(text) or f"{text[:_HEAD_CHARS]}\n{text[-_TAIL_CHARS:]}"
    return "\n".join(map(_without_asides, text.splitlines()))


def _introduction(text: str) -> str:
    """The first line, if it stands apart from what follows and has a subject of its own."""
    line, _, rest = text.lstrip().partition("\n")
    is_apart = line.rstrip().endswith((":", "：")) or rest.startswith(("\n", "\r\n"))
    has_subject = len(set(content_stems(line[:_HEAD_CHARS])) - _POINTING) >= 2
    return line[:_HEAD_CHARS] if is_apart and has_subject else ""


def _opens_with_verb(text: str) -> bool:
    words = (word for word in text[:60].split() if word.isalpha() and word not in FILLER)
    return next(words, "") in _VERBS


def _without_log(text: str) -> str:
    """A log runs from its first telltale line to its last, with whatever lies between."""
    lines = text.strip("\r\n").splitlines() or [""]
    lines[:1] = _cut_at_log(lines[0])
    first = next((at for at, line in enumerate(lines) if _is_log(line, at)), None)
    if first is None:
        return text
    end = next(at for at in reversed(range(len(lines))) if _is_log(lines[at], at)) + 1
    if end < len(lines) and lines[end].partition(": ")[0].endswith(("Error", "Exception")):
        end += 1  # a Python traceback closes with its message
    if end - first < 3 and sum(map(len, lines[first:end])) < 300:
        return text
    return "\n".join(lines[:first] + lines[end:])


def _cut_at_log(line: str) -> list[str]:
    """The request and the log's first line apart, where they were typed as one line."""
    words = line.split(maxsplit=80)
    for at, word in enumerate(words[1:80], 1):
        if words[at - 1].endswith((":", "?", ".")) and is_stamp(word):
            return [" ".join(words[:at]), " ".join(words[at:])]
    return [line]


def _is_log(line: str, number: int) -> bool:
    words = line[:400].split()
    if not words:
        return False
    if line.lstrip().startswith(LOG_OPENINGS) or any(map(is_stamp, words[: 4 if number else 1])):
        return True
    if words[0] == "at" and line[0].isspace():
        return True
    if not number or any(map(is_unspaced, line[:40])):
        return False
    if line.startswith(("    ", "\t")):
        return words[0] not in ("-", "*")
    plain = sum(word.strip(".,:;!?'\"`()*").replace("-", "").isalpha() for word in words)
    return len(line) > 20 and plain * 2 <= len(words) and words[0] not in ("-", "*")


def _without_asides(line: str) -> str:
    """Without the folders of paths, and without what "don't use" rules out."""
    words = [_file_of(word) for word in line.replace("’", "'").split()]
    kept: list[str] = []
    ruled_out = 0
    for at, word in enumerate(words):
        if ruled_out and word.lower() not in _CLAUSE_OPENERS:
            ruled_out = 0 if word.endswith(_CLAUSE_ENDS) else ruled_out - 1
        elif word in ("use", "using", "load", "for") and (
            " ".join(words[max(0, at - 2) : at + 1]).lower().endswith(_REFUSALS)
        ):
            del kept[-1:]
            ruled_out = _MAX_RULED_OUT_WORDS
        else:
            kept.append(word)
            ruled_out = 0
    return " ".join(kept)


def _file_of(word: str) -> str:
    folders, slash, file = word.replace("\\", "/").rpartition("/")
    if not slash or "://" in word or not word.isascii():
        return word
    is_path = "." in file.rstrip(".") or folders.lstrip("`'\"(@").startswith(("/", ".", "~"))
    return file if is_path else word
