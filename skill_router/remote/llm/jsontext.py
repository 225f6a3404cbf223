"""JSON out of a model's text, whether bare, fenced or wrapped in prose."""

import json
import re
from itertools import islice
from typing import Any

_FENCE = re.compile(r"```[ \t]*(?:json)?[ \t]*\r?\n?(?=[{\[])", re.IGNORECASE)
_OPENING = re.compile(r"\{|\[(?=\s*\{)")
_MAX_TRIES = 50
# Not strict: small models put raw line breaks inside strings. NaN would defeat range checks.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _name: None)


def extract_json(text: str) -> dict[str, Any] | list[Any] | None:
    """Parse the whole text, else the first fenced value, else the first object in the prose."""
    text = text.lstrip("\ufeff").strip()
    if text.startswith("<think>"):  # open models served without a reasoning parser
        text = text.partition("</think>")[2].strip()
    value, end = _decode(text, 0)
    if value is not None and end == len(text):
        return value
    for fence in islice(_FENCE.finditer(text), _MAX_TRIES):
        value, _ = _decode(text, fence.end())
        if value is not None:
            return value
    end = 0
    for _ in range(_MAX_TRIES):
        opening = _OPENING.search(text, end)
        if not opening:
            break
        value, end = _decode(text, opening.start())
        if value is not None:
            return value
    return None


def _decode(text: str, start: int) -> tuple[dict[str, Any] | list[Any] | None, int]:
    """Return the value and its end, or where it broke, so that no part passes for the whole."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        return None, max(error.pos, start + 1)
    except (ValueError, RecursionError):
        return None, len(text)
    return (value if isinstance(value, (dict, list)) else None), end


def confidence_of(answer: dict[str, Any], default: float) -> float:
    """Return the confidence that a model's answer states, from 0 to 1."""
    value: Any = answer.get("confidence")
    return float(min(max(value, 0), 1)) if type(value) in (int, float) else default
