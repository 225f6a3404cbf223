"""Labelled prompts, from JSON Lines or YAML."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from skill_router.base import textfile, yamlfile
from skill_router.base.errors import RouterError, did_you_mean
from skill_router.base.record import Record

MAX_BYTES = 32 << 20
_KEYS = ["prompt", "expect", "reject", "also_ok"]
_EXAMPLE = '{"prompt": "set up a database", "expect": ["rds-postgres"]}'
_MAX_FAULTS_SHOWN = 20


class Case(Record):
    prompt: str
    expect: tuple[str, ...] | None  # empty: nothing should fire; None: unknown
    reject: tuple[str, ...] = ()
    also_ok: tuple[str, ...] = ()
    line: int = 0


class _Fault(Exception):
    pass


def read_cases(path: str) -> list[Case]:
    """`-` is stdin. Raises RouterError, naming every faulty line."""
    if path == "-":
        path, text = "stdin", textfile.decode(sys.stdin.buffer.read(MAX_BYTES))
    else:
        text = textfile.read_text(path, MAX_BYTES)
    cases, faults = [], []
    for line, row in _json_rows(text) if _is_json_lines(path, text) else _yaml_rows(path, text):
        try:
            cases.append(_case(row, line))
        except _Fault as fault:
            faults.append(f"{path}:{line}: {fault}")
    if len(faults) > _MAX_FAULTS_SHOWN:
        faults[_MAX_FAULTS_SHOWN:] = [f"and {len(faults) - _MAX_FAULTS_SHOWN} more."]
    if faults or not cases:
        raise RouterError("\n".join(faults) or f"{path}: holds no case. Add one, as in {_EXAMPLE}")
    return cases


def _is_json_lines(path: str, text: str) -> bool:
    suffix = os.path.splitext(path)[1].lower()
    if suffix in (".yaml", ".yml"):
        return False
    first = text.lstrip().partition("\n")[0]
    return suffix in (".jsonl", ".ndjson") or (first.startswith("{") and '"prompt"' in first)


def _json_rows(text: str) -> Iterator[tuple[int, Any]]:
    # Not splitlines(): a JSON string may hold U+2028 unescaped.
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError):
                yield number, None


def _yaml_rows(path: str, text: str) -> list[tuple[int, Any]]:
    try:
        document = yamlfile.parse(text)
    except yamlfile.YamlError as error:
        raise RouterError(f"{path}:{error.line}: {error}. Mend that line.") from None
    if isinstance(document, yamlfile.Fields) and "cases" in document:
        document = document.field("cases")
    if document is not None and not isinstance(document, yamlfile.Items):
        remedy = "Start each case with '- prompt:', or write one JSON object a line."
        raise RouterError(f"{path}:{document.line}: not a list of cases. {remedy}")
    return [(item.line, yamlfile.to_builtin(item)) for item in document or ()]


def _case(row: Any, line: int) -> Case:
    if not isinstance(row, dict):
        raise _Fault(f"not a case. Write one like {_EXAMPLE}")
    # Other keys are the user's own notes, unless one looks like a slip for a key that is missing.
    for key in row.keys() - _KEYS:
        if hint := did_you_mean(key, [known for known in _KEYS if known not in row]):
            raise _Fault(f"unknown key '{key}'.{hint}")
    if not isinstance(row.get("prompt"), str):
        raise _Fault("'prompt' is missing or is not text. Give the prompt to route.")
    if "expect" not in row and "reject" not in row:
        raise _Fault("'expect' is missing. List the right skills, or give [] if none should fire.")
    expect = None if row.get("expect") is None else _names(row, "expect")
    return Case(row["prompt"], expect, _names(row, "reject"), _names(row, "also_ok"), line)


def _names(row: dict[str, Any], key: str) -> tuple[str, ...]:
    value = [] if row.get(key) is None else row[key]
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise _Fault(f"'{key}' is not a name or a list of names. Write it like [\"pdf\"].")
    return tuple(names)
