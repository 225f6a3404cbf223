"""JSON for the warm path.

Importing `json` pulls in `re` and `enum`, which together take as long as the interpreter's own
start. This module calls the C scanner that `json` wraps and leaves anything unusual to `json`.
Unlike orjson it accepts the lone surrogates that a host can send.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ScannerOptions:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """Raises ValueError for anything that is not one JSON value."""
    text = text.lstrip("\ufeff").strip(" \t\r\n")
    try:
        options: Any = _ScannerOptions
        value, end = make_scanner(options)(text, 0)
        if end == len(text):
            return value
    except Exception:  # the scanner's errors differ between Python versions
        pass
    import json

    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("JSON nested too deeply") from None


def dumps(value: Any) -> str:
    """One line of ASCII."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        pairs = [f"{encode_basestring_ascii(key)}:{dumps(item)}" for key, item in value.items()]
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join([dumps(item) for item in value]) + "]"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, float)):
        is_finite = value - value == 0
        return repr(value) if is_finite else "null"
    if value is None:
        return "null"
    raise TypeError(f"{type(value).__name__} has no JSON form")
