"""The user's own words: a prompt without its code, pastes, logs and paths."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.language.words import split_words
from skill_router.prompt.pastes import LOG_OPENINGS, is_stamp, part_blocks

_HEAD, _TAIL = 12_000, 8_000
# A name counts only in the user's own words, so here one suspect line is enough to leave it out.
_LOG_STARTS = (*LOG_OPENINGS, ">", "+++", "@@", "│", "⎿", "{", "E   ")
_INDENTS = ("    ", "\t")
_CLAUSE_ENDS = ".!?;。！？；"
# Scripts without spaces need their cues cut free. Longer ones first.
_UNSPACED_CUES = {
    **dict.fromkeys(("不要使用", "不要用", "不使用", "不用", "别用"), " without "),
    **dict.fromkeys(("を使わないで", "を使わず"), " unwanted "),
    **dict.fromkeys(("技能", "スキル", "스킬"), " skill "),
    "使用": " use ",
}
_TO_SPACE = {ord(char): " " for char in '"`*()[]{}<>|“”‘’「」（）'}


class Token(Record):
    """What stands between spaces. "auth-cognito" is one token of two words."""

    text: str
    words: tuple[str, ...]
    ends: str = ""  # ",", ":" or "." when punctuation follows it


_AND = Token("and", ("and",))


def clipped(prompt: str, head: int = _HEAD, tail: int = _TAIL) -> str:
    """A request sits at the start or the end of a huge prompt, not in the middle of the paste."""
    return prompt if len(prompt) <= head + tail else f"{prompt[:head]}\n…\n{prompt[-tail:]}"


def own_tokens(prompt: str) -> list[Token]:
    tokens: list[Token] = []
    follows_item = False
    for line in clipped(part_blocks(prompt)[0], _HEAD // 3, _TAIL // 3).splitlines():
        is_bullet = line.lstrip().startswith(("- ", "* ", "• "))
        if _is_machine_output(line) or (tokens and line.startswith(_INDENTS) and not is_bullet):
            continue
        own = _line_tokens(line)
        if follows_item and is_bullet:  # bare bullets read as "a and b"
            tokens[-1:] = [tokens[-1].replace(ends=""), _AND]
        follows_item = is_bullet and len(own) == 1
        tokens += own
    return tokens


def _is_machine_output(line: str) -> bool:
    content = line.lstrip()
    if content.startswith(_LOG_STARTS) or (content.startswith("at ") and line != content):
        return True
    first = content[:80].split()[:4]
    return any(map(is_stamp, first)) or (
        bool(first) and first[0].endswith(("Error:", "Exception:"))
    )


def _line_tokens(line: str) -> list[Token]:
    if not line.isascii():
        line = _spaced(line)
    tokens: list[Token] = []
    line = line.lower().replace("n't", "nt").translate(_TO_SPACE).replace(",", ", ")
    for piece in line.split():
        piece = piece.strip("'") or piece
        text = piece.rstrip(f",:{_CLAUSE_ENDS}")
        ends = "" if text == piece else piece[-1] if piece[-1] in ",:" else "."
        text = text.rstrip("'").removesuffix("'s")
        if _is_path(text):
            tokens.append(Token("/", (), ends))
        elif words := tuple(split_words(text)):
            tokens.append(Token(text, words, ends))
        elif text in ("&", "+"):
            tokens.append(_AND)
        elif tokens:
            tokens[-1] = tokens[-1].replace(ends=ends or ",")
    if tokens and not tokens[-1].ends:
        tokens[-1] = tokens[-1].replace(ends=".")
    return tokens


def _spaced(line: str) -> str:
    line = line.replace("’", "'").replace("，", ", ").replace("、", ", ").replace("—", " - ")
    for cue, english in _UNSPACED_CUES.items():
        line = line.replace(cue, english)
    pieces, was_wide = [], False
    for char in line:
        is_wide = "\u3000" <= char <= "\ud7a3"
        pieces.append(f" {char}" if is_wide != was_wide else char)
        if char in _CLAUSE_ENDS and not char.isascii():
            pieces.append(" ")
        was_wide = is_wide
    return "".join(pieces)


def _is_path(text: str) -> bool:
    """Also an address, an assignment or a file's name. "CI/CD" and "/name" are neither."""
    if text.count("/") > 1 or any(map(text.__contains__, "\\=@")) or text.startswith((".", "~")):
        return text != ".net"
    stem, _, extension = text.rpartition(".")
    return bool(stem) and extension.isalpha() and extension not in ("js", "net")
