"""Print for a person or a program. Whatever came from a skill, a prompt or a model stays text."""

import json
import os
import sys
from typing import TextIO

from skill_router.base.terminal import printable

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}


class Styled:
    """A piece of a line for `say`, coloured only on a terminal."""

    def __init__(self, text: str, style: str) -> None:
        self.text = text
        self.code = _STYLES[style]


def say(*pieces: str | Styled, file: TextIO | None = None) -> None:
    """Print one line, joined without spaces. Every piece is made printable first."""
    file = file or sys.stdout
    colour = file.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    line = ""
    for piece in pieces:
        if isinstance(piece, str):
            line += printable(piece)
        elif colour:
            line += f"\x1b[{piece.code}m{printable(piece.text)}\x1b[0m"
        else:
            line += printable(piece.text)
    print(line, file=file)


def warn(*pieces: str | Styled) -> None:
    say(*pieces, file=sys.stderr)


def print_json(value: object, *, compact: bool = False) -> None:
    """Print indented JSON, or with `compact` one line that is flushed at once."""
    if compact:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    else:
        text = json.dumps(value, ensure_ascii=False, indent=2)
    # JSON escapes C0 controls, but not C1, the bidirectional overrides or lone surrogates.
    unsafe = [char for char in set(text) if char != "\n" and not char.isprintable()]
    escapes = {ord(char): json.dumps(char).strip('"') for char in unsafe}
    print(text.translate(escapes | {0x7F: "\\u007f"}), flush=compact)


def bar(share: float, width: int = 20) -> str:
    filled = round(max(0.0, min(1.0, share)) * width)
    return "█" * filled + "·" * (width - filled)
