"""The user's own words as tokens, each with its place in the text.

Another language's cue has the English word as its sense, so the rules are written only once.
"""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.text.languages.tables import key_of_entry
from skill_router.core.text.pastes import is_list_item, parts_of
from skill_router.core.text.words import split_words

_HEAD, _TAIL = 4_000, 2_700
_PUNCTUATION = ",:.!?;"
# Both tables keep a text's length, so that a token's place holds in the text as it was typed.
_SPACING = str.maketrans('"`*()[]{}<>|', " " * 12)
_WIDE_SPACING = str.maketrans(
    "’，、：。！？；।،؟“”‘«»„「」『』（）【】¿¡", "',,:.!?;.,?" + " " * 16
)


class Token(Record):
    """What stands between spaces. "auth-cognito" is one token of two words."""

    text: str  # in lower case, without punctuation; "/" for any path or address
    words: tuple[str, ...]
    sense: str  # the English word that it stands for, if it is another language's cue; else `text`
    ends: str = ""  # ",", ":" or "." when punctuation follows it
    start: int = 0
    end: int = 0  # past its punctuation
    is_called: bool = False  # a bracket follows at once, as in "review(strict)"


def own_tokens(typed: str) -> list[Token]:
    """Return the tokens of a phrase, such as a trigger. A prompt's are in `Prompt.tokens`."""
    return tokens_of(parts_of(typed).own)


def tokens_of(own: str) -> list[Token]:
    """Return the tokens of the user's own words; of a long text, those at its start and end."""
    if len(own) > _HEAD + _TAIL:
        own = f"{own[:_HEAD]}\n{' ' * (len(own) - _HEAD - _TAIL - 1)}{own[-_TAIL:]}"
    tokens: list[Token] = []
    follows_item = False
    offset = 0
    for line in own.split("\n"):
        found = _line_tokens(line, offset)
        offset += len(line) + 1
        is_item = is_list_item(line)
        if is_item and tokens and found and found[0].text.isdigit():
            del found[0]
        if follows_item and is_item and found:  # bare items read as "a and b"
            place = found[0].start
            joint = Token("and", ("and",), "and", start=place, end=place)
            tokens[-1:] = [tokens[-1].replace(ends=""), joint]
        follows_item = is_item and len(found) == 1
        tokens += found
    return tokens


def word_at(tokens: list[Token], position: int) -> str:
    """Return the sense of the token there, or "" if the clause has ended before it."""
    return "" if position >= len(tokens) or tokens[position - 1].ends else tokens[position].sense


def _line_tokens(line: str, offset: int) -> list[Token]:
    spaced = line.translate(_SPACING)
    if line.isascii():
        pieces = _pieces(spaced)
    else:
        from skill_router.core.text.unspaced import cut_at_cues

        spaced = spaced.translate(_WIDE_SPACING)
        pieces = cut_at_cues(spaced, _pieces(spaced))
    tokens: list[Token] = []
    for start, end, sense in pieces:
        text, ends = _without_punctuation(spaced[start:end])
        is_path = _is_path(text)
        if is_path:
            text = "/"
        elif text in ("&", "+"):
            text = "and"
        words = tuple(split_words(text))
        if not words and not is_path:
            if tokens:
                tokens[-1] = tokens[-1].replace(ends=ends or ",", end=offset + end)
            continue
        sense = sense or key_of_entry("cues", text) or text
        is_called = line[end : end + 1] in ("(", "（")
        tokens.append(Token(text, words, sense, ends, offset + start, offset + end, is_called))
    if tokens and not tokens[-1].ends:
        tokens[-1] = tokens[-1].replace(ends=".")
    return tokens


def _pieces(line: str) -> list[tuple[int, int, str]]:
    """Return each piece's start and end, and an empty sense."""
    pieces = []
    end = 0
    for piece in line.replace(",", ", ").replace("—", " — ").replace("...", "... ").split():
        start = line.find(piece, end)
        end = start + len(piece)
        pieces.append((start, end, ""))
    return pieces


def _without_punctuation(piece: str) -> tuple[str, str]:
    # A terminal continues a line after a backslash.
    piece = piece.lower().replace("n't", "nt").rstrip("\\").strip("'") or piece
    text = piece.rstrip(_PUNCTUATION)
    ends = ""
    if text != piece:
        ends = piece[-1] if piece[-1] in ",:" else "."
    name, _, suffix = text.rstrip("'").rpartition("'")
    # Turkish sets a name's case ending off as English does the possessive.
    if name and (suffix == "s" or ("-" in name and len(suffix) < 4)):
        return name, ends
    return text.rstrip("'"), ends


def _is_path(text: str) -> bool:
    """Whether it is a path, an address or an assignment. "CI/CD" and "/name" are none of them."""
    if text.count("/") > 1 or any(map(text.__contains__, "\\=@")) or text.startswith((".", "~")):
        return text != ".net"
    stem, _, extension = text.rpartition(".")
    return bool(stem) and extension.isalpha() and extension not in ("js", "net")
