"""Cases as one JSON document, or as JSON Lines."""

from __future__ import annotations

import json
import re

from skill_router.base import bulkjson
from skill_router.tools.eval.rows import CaseRow, RowError

# Numbers stay text, as they do in YAML and in a table: "2" is a prompt.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)


def without_comments(text: str) -> str:
    """The text with its comment lines emptied. No JSON string spans lines, so none is harmed."""
    return _COMMENT_LINE.sub("", text)


def read_document(text: str) -> list[CaseRow] | None:
    """The rows of an array, of an array under "cases", or of one case. None for other text."""
    try:
        document = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    start = _skip(text, 0)
    if isinstance(document, dict) and isinstance(document.get("cases"), list):
        inside = _values_in(text, start)
        for (_, key), (position, _) in zip(inside[::2], inside[1::2], strict=True):
            if key == "cases":
                start = position
    elif not isinstance(document, list):
        return [CaseRow(1 + text.count("\n", 0, start), document)]
    rows, line, counted_to = [], 1, 0
    for position, value in _values_in(text, start):
        line += text.count("\n", counted_to, position)
        counted_to = position
        rows.append(CaseRow(line, value))
    return rows


def fault_in(text: str) -> RowError | None:
    """Why `text` is not one JSON document; None if that has no one line."""
    try:
        _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return RowError(error.lineno, f"{cause}. Mend that line, or the end of the one before.")
    except RecursionError:
        pass
    return None


def is_first_of_lines(line: str) -> bool:
    return line.startswith("{") and '"prompt"' in line and '"cases"' not in line


def read_lines(text: str) -> list[CaseRow]:
    rows = []
    # Not splitlines(): a JSON string may hold U+2028 unescaped.
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined end to end bring their byte-order marks with them.
        content = line.lstrip("\ufeff").strip().removesuffix(",")
        if not content:
            continue
        try:
            rows.append(CaseRow(number, bulkjson.loads(content)))
        except ValueError as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            fault = f"not valid JSON ({cause}). Write each case as one object on one line."
            rows.append(CaseRow(number, None, fault))
    return rows


def _values_in(text: str, start: int) -> list[tuple[int, object]]:
    """Each value, or key and value in turn, in the valid array or object that opens at `start`."""
    found = []
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        value, end = _DECODER.raw_decode(text, position)
        found.append((position, value))
        position = _skip(text, end)
    return found


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position
