"""Cases as a YAML list."""

from __future__ import annotations

import re

from skill_router.base import yamlfile
from skill_router.base.terminal import one_line
from skill_router.tools.eval.rows import CaseRow, RowError

_COMMENT = re.compile(r"[ \t]#")
_QUOTE_IT = "Put the prompt in quotes."


def read(text: str) -> list[CaseRow]:
    try:
        document = yamlfile.parse(text)
    except yamlfile.YamlError as error:
        raise RowError(error.line, f"{error}. {_remedy(text, error.line)}") from None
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
    return [_row(item, lines) for item in document]


def _remedy(text: str, line: int) -> str:
    # YAML often notices a fault only on the line after it.
    nearby = "\n".join(text.splitlines()[max(line - 2, 0) : line])
    if ":\xa0" in nearby or "-\xa0" in nearby:
        return "A no-break space stands on that line or the one before. Type a plain space there."
    if "prompt:" in nearby:
        return "Mend that line. A prompt that holds ': ' or ' #' must be in quotes."
    return "Mend that line."


def _row(item: yamlfile.Node, lines: list[str]) -> CaseRow:
    row = CaseRow(item.line, yamlfile.to_builtin(item))
    if not isinstance(item, yamlfile.Fields):
        return row
    prompt = item.get(yamlfile.Text("prompt"))
    if isinstance(prompt, yamlfile.Text) and (lost := _comment_after(prompt, lines)):
        cut = f"YAML cuts the prompt at '#', and takes '{one_line(lost, 60)}' for a comment."
        if not prompt:
            return row.replace(fault=f"{cut} {_QUOTE_IT}")
        return row.replace(warning=f"{cut} {_QUOTE_IT}")
    if item.repeated:
        repeated = f"'{one_line(item.repeated[0], 60)}' comes twice, and only the last counts."
        return row.replace(warning=f"{repeated} Start each case with '- '.")
    return row


def _comment_after(prompt: yamlfile.Text, lines: list[str]) -> str:
    """The comment that ends a prompt written without quotes; "" if none does."""
    if prompt.quoted:
        return ""
    # Without spaces, since YAML folds the line breaks in a prompt.
    wanted, seen = "".join(prompt.split()), ""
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
