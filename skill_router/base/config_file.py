"""Read config.yaml. A bad line costs only itself, since a good one may guard the user's privacy."""

from __future__ import annotations

import re

from skill_router.base import files, textfile, yamlfile
from skill_router.base.errors import Problem
from skill_router.base.yamlfile import Fields, Text

_SETTING = re.compile(r"\s*\w[\w-]*:(\s|$)")
# Lower lines may hold the value, or more of it: a list, a block, an open quote.
_OPEN_VALUE = re.compile(r"""[^:]*:(\s*$|\s+([#|>]|\[[^\]]*$|"[^"]*$|'[^']*$|.*,$))""")


def read_fields(path: str, limit: int, problems: list[Problem]) -> Fields:
    """Return all that can be read of the file, and add the faults of the rest to `problems`."""
    try:
        text, guess = textfile.decode_guessing(files.read_bytes(path, limit), path)
    except files.UnreadableFile as error:
        problems.append(Problem(path, 0, error.reason))
        return Fields()
    problems += guess
    whole = yamlfile.fields_in(text, 1)
    if whole is not None and not any(_runs_on(value, text) for value in whole.values()):
        return whole
    fields = Fields()
    for line, entry in _entries(text):
        found = yamlfile.fields_in("\n".join(entry), line)
        if found is None:
            # The line is not quoted, since it may hold a key.
            remedy = "Write 'name: value', with a space after the colon and any quote closed."
            problems.append(Problem(path, line, f"this line is skipped. {remedy}"))
        else:
            fields.repeated += [key for key in found if key in fields]
            fields.update(found)
    return fields


def _runs_on(value: yamlfile.Node, text: str) -> bool:
    """Whether YAML joined lines to make the value, as it does with a bad line that is indented."""
    return isinstance(value, Text) and not value.quoted and value not in text


def _entries(text: str) -> list[tuple[int, list[str]]]:
    """Return each setting's first line number and lines. Any stray line is an entry of its own."""
    entries: list[tuple[int, list[str]]] = []
    is_open = False
    for number, line in enumerate(text.replace("\xa0", " ").expandtabs(4).split("\n"), 1):
        may_continue = line[:1] in ("", " ", "-", "]", "#") and not _SETTING.match(line)
        if is_open and may_continue:
            entries[-1][1].append(line)
        else:
            entries.append((number, [line.lstrip()]))
            is_open = bool(_SETTING.match(line) and _OPEN_VALUE.match(line.rstrip()))
    return entries
