"""Labelled prompts, from a table, JSON, JSON Lines or YAML."""

import os
import re
import sys

from skill_router.base import files, textfile
from skill_router.base.errors import Problem, RouterError, did_you_mean
from skill_router.base.record import Record
from skill_router.base.textfile import truth_of
from skill_router.tools.eval import rows, table_rows
from skill_router.tools.eval.rows import KEYS, CaseRow, RowError

MAX_BYTES = 32 << 20
_EXAMPLE = '{"prompt": "set up a database", "expect": ["rds-postgres"]}'
_TRIGGER_EXAMPLE = '{"query": "set up a database", "should_trigger": true}'
_MAX_FAULTS_SHOWN = 20
_TABLES = (".csv", ".tsv", ".tab")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_FENCED = re.compile(r"(\s*)```\w*(\n.*\n)```\s*", re.DOTALL)


class Case(Record):
    prompt: str
    expect: tuple[str, ...] | None  # empty: nothing should fire; None: unknown
    reject: tuple[str, ...] = ()
    also_ok: tuple[str, ...] = ()
    line: int = 0


def read_cases(path: str, skill: str = "") -> tuple[list[Case], list[Problem]]:
    """Return a file's cases, and a warning for each that may not say what its author meant.

    With a `skill`, they are its trigger cases. `-` is stdin. Raises RouterError, naming every
    faulty line.
    """
    data = _bytes_of(path)
    if path == "-":
        path = "stdin"
    text, warnings = textfile.decode_guessing(data, path)
    suffix = os.path.splitext(path)[1].lower()
    if skill and suffix in _TABLES:
        raise RouterError(f"{path}: --skill reads no table. Write JSON, as in [{_TRIGGER_EXAMPLE}]")
    try:
        unchecked = _rows(text, suffix)
    except RowError as error:
        raise RouterError(f"{path}:{error.line}: {error}") from None
    cases = []
    faults = []
    for row in unchecked:
        try:
            if row.fault:
                raise RowError(row.line, row.fault)
            cases.append(_trigger_case(row, skill) if skill else _case(row))
        except RowError as error:
            faults.append(f"{path}:{error.line}: {error}")
        if row.warning:
            warnings.append(Problem(path, row.line, row.warning, "warning"))
    if len(faults) > _MAX_FAULTS_SHOWN:
        faults[_MAX_FAULTS_SHOWN:] = [f"and {len(faults) - _MAX_FAULTS_SHOWN} more."]
    if faults:
        raise RouterError("\n".join(faults))
    if not cases:
        example = _TRIGGER_EXAMPLE if skill else _EXAMPLE
        raise RouterError(f"{path}: holds no case. Add one, as in {example}")
    return cases, warnings


def _bytes_of(path: str) -> bytes:
    if path.lower().endswith(_WORKBOOKS):
        raise RouterError(f"{path}: is a workbook. Save the sheet of cases as CSV, and give that.")
    if path != "-":
        return files.read_bytes(path, MAX_BYTES)
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise RouterError(f"stdin: is over the limit of {MAX_BYTES:,} bytes. Split the cases.")
    return data


def _rows(text: str, suffix: str) -> list[CaseRow]:
    """Return the rows in the format that the suffix names or, failing that, that the text is in."""
    if fenced := _FENCED.fullmatch(text):  # as copied from a chat or a Markdown page
        text = fenced[1] + fenced[2]
    as_json = rows.without_comments(text)
    start = as_json.lstrip().partition("\n")[0]
    if suffix in _TABLES:
        return table_rows.read(text)
    looks_like_json = start.startswith(("[", "{"))
    found = rows.read_json(as_json) if looks_like_json else None
    if found is not None:
        return found
    if suffix in (".yaml", ".yml"):
        return rows.read_yaml(text)
    if suffix in (".jsonl", ".ndjson") or rows.is_first_of_lines(start):
        return rows.read_json_lines(as_json)
    try:
        # YAML also reads JSON that has a comma too many.
        return rows.read_yaml(text)
    except RowError as error:
        if table_rows.has_header(text):
            return table_rows.read(text)
        if suffix == ".json" or looks_like_json:
            raise rows.json_fault(as_json) or error from None
        raise


def _case(row: CaseRow) -> Case:
    fields = row.fields
    if not isinstance(fields, dict):
        raise RowError(row.line, f"not a case. Write one like {_EXAMPLE}")
    if "should_trigger" in fields and "prompt" not in fields:
        raise RowError(row.line, "a trigger case, which names no skill. Add: --skill SKILL")
    # Other keys are the user's own notes, unless one looks like a slip for a key that is missing.
    for key in fields.keys() - KEYS:
        if hint := did_you_mean(key, [known for known in KEYS if known not in fields]):
            raise RowError(row.line, f"unknown key '{key}'.{hint}")
    if not isinstance(fields.get("prompt"), str):
        raise RowError(row.line, "'prompt' is missing or is not text. Give the prompt to route.")
    if "expect" not in fields and "reject" not in fields:
        remedy = "List the right skills, or give [] if none should fire."
        raise RowError(row.line, f"'expect' is missing. {remedy}")
    expect = None if fields.get("expect") is None else _names(row, "expect")
    return Case(fields["prompt"], expect, _names(row, "reject"), _names(row, "also_ok"), row.line)


def _trigger_case(row: CaseRow, skill: str) -> Case:
    """Return a case of the kind that Anthropic's skill-creator writes."""
    if not isinstance(row.fields, dict) or not isinstance(row.fields.get("query"), str):
        raise RowError(row.line, f"not a case for --skill. Write one like {_TRIGGER_EXAMPLE}")
    should_trigger = truth_of(str(row.fields.get("should_trigger")))
    if should_trigger is None:
        raise RowError(row.line, "'should_trigger' is neither true nor false. Give one of the two.")
    expect = (skill,) if should_trigger else ()
    return Case(row.fields["query"], expect, line=row.line)


def _names(row: CaseRow, key: str) -> tuple[str, ...]:
    value = row.fields.get(key)
    if value is None:
        return ()
    if isinstance(value, str):
        return (value,)
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        remedy = 'Write it like ["pdf"].'
        raise RowError(row.line, f"'{key}' is not a name or a list of names. {remedy}")
    return tuple(value)
