"""Cases as JSON, JSON Lines or YAML, read into one row for each case that is not yet checked."""

import json
import re
from typing import Any

from skill_router.base import bulkjson, yamlfile
from skill_router.base.record import Record
from skill_router.base.terminal import one_line

KEYS = ("prompt", "expect", "reject", "also_ok")
# Numbers stay text, as they do in YAML and in a table: "2" is a prompt.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)
_COMMENT = re.compile(r"[ \t]#")


class CaseRow(Record):
    line: int
    fields: Any  # a dict, if the row is sound
    fault: str = ""  # why it cannot be used
    warning: str = ""  # why it may not mean what its author meant


class RowError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def without_comments(text: str) -> str:
    """Empty the comment lines. No JSON string spans lines, so none is harmed."""
    return _COMMENT_LINE.sub("", text)


def read_json(text: str) -> list[CaseRow] | None:
    """Read an array, an array under "cases", or one case. Return None for other text."""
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
    rows = []
    line = 1
    counted_to = 0
    for position, value in _values_in(text, start):
        line += text.count("\n", counted_to, position)
        counted_to = position
        rows.append(CaseRow(line, value))
    return rows


def json_fault(text: str) -> RowError | None:
    """Return why `text` is not one JSON document, or None if no one line is to blame."""
    try:
        _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return RowError(error.lineno, f"{cause}. Mend that line, or the end of the one before.")
    except RecursionError:
        pass
    return None


def is_first_of_lines(line: str) -> bool:
    has_prompt = '"prompt"' in line or '"query"' in line
    return line.startswith("{") and has_prompt and '"cases"' not in line


def read_json_lines(text: str) -> list[CaseRow]:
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
    """Return each key or value, with its position, in the array or object at `start`."""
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


def read_yaml(text: str) -> list[CaseRow]:
    try:
        document = yamlfile.parse(text)
    except yamlfile.YamlError as error:
        raise RowError(error.line, f"{error}. {_yaml_remedy(text, error.line)}") from None
    if isinstance(document, yamlfile.Fields) and "cases" in document:
        document = document.field("cases")
    if document is None:
        return []
    if not isinstance(document, yamlfile.Items):
        remedy = (
            "Start each case with '- prompt:', write one JSON object a line, "
            "or start a table with the columns prompt and expect."
        )
        raise RowError(document.line, f"not a list of cases. {remedy}")
    lines = text.splitlines()
    return [_yaml_row(item, lines) for item in document]


def _yaml_remedy(text: str, line: int) -> str:
    # YAML often notices a fault only on the line after it.
    nearby = "\n".join(text.splitlines()[max(line - 2, 0) : line])
    if ":\xa0" in nearby or "-\xa0" in nearby:
        return "A no-break space stands on that line or the one before. Type a plain space there."
    if "prompt:" in nearby:
        return "Mend that line. A prompt that holds ': ' or ' #' must be in quotes."
    return "Mend that line."


def _yaml_row(item: yamlfile.Node, lines: list[str]) -> CaseRow:
    row = CaseRow(item.line, yamlfile.to_builtin(item))
    if not isinstance(item, yamlfile.Fields):
        return row
    prompt = item.get(yamlfile.Text("prompt"), item.get(yamlfile.Text("query")))
    lost = _comment_after(prompt, lines) if isinstance(prompt, yamlfile.Text) else ""
    if lost:
        cut = f"YAML cuts the prompt at '#', and takes '{one_line(lost, 60)}' for a comment."
        cut += " Put the prompt in quotes."
        return row.replace(warning=cut) if prompt else row.replace(fault=cut)
    if item.repeated:
        repeated = f"'{one_line(item.repeated[0], 60)}' comes twice, and only the last counts."
        return row.replace(warning=f"{repeated} Start each case with '- '.")
    return row


def _comment_after(prompt: yamlfile.Text, lines: list[str]) -> str:
    """Return the comment that ends a prompt written without quotes, or "" if none does."""
    if prompt.quoted:
        return ""
    # Without spaces, since YAML folds the line breaks in a prompt.
    wanted = "".join(prompt.split())
    seen = ""
    for number in range(prompt.line - 1, len(lines)):
        line = lines[number]
        comment = _COMMENT.search(line)
        before = line[: comment.start()] if comment else line
        seen += "".join(before.split())
        if comment and before.strip() and seen.endswith(wanted):
            return line[comment.start() :].strip()
        if comment or wanted in seen:
            break
    return ""
