"""JSON with comments and trailing commas, as some hosts allow in their settings."""

from __future__ import annotations

from skill_router.base import files, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_BYTES = 1 << 20


def read_object(path: str) -> dict[str, Any]:
    """Return the object in a file that we only consult. A missing or broken one says nothing."""
    return parse_object(files.read_or_nothing(path, _MAX_BYTES).decode("utf-8-sig", "replace"))


def parse_object(text: str) -> dict[str, Any]:
    return quickjson.object_in(_plain(text).encode("utf-8", "replace"))


def _plain(text: str) -> str:
    """Return the same JSON without comments, white space and trailing commas."""
    tokens: list[str] = []
    position = 0
    while position < len(text):
        character = text[position]
        end = position + 1
        if text.startswith("//", position):
            end = _after(text, "\n", position)
        elif text.startswith("/*", position):
            end = _after(text, "*/", position + 2)
        elif character == '"':
            end = _after_string(text, position)
            tokens.append(text[position:end])
        elif character in "]}" and tokens[-1:] == [","]:
            tokens[-1] = character
        elif not character.isspace():
            tokens.append(character)
        position = end
    return "".join(tokens)


def _after(text: str, closing: str, start: int) -> int:
    found = text.find(closing, start)
    return len(text) if found < 0 else found + len(closing)


def _after_string(text: str, opening: int) -> int:
    position = opening + 1
    while position < len(text) and text[position] != '"':
        position += 2 if text[position] == "\\" else 1
    return position + 1
