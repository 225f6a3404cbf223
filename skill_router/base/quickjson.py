"""JSON for the warm path.

Importing `json` pulls in `re` and `enum`, which together take as long as the interpreter's own
start. This module calls the C code that `json` wraps, and leaves anything unusual to slower code.
Unlike orjson it accepts the lone surrogates that a host can send.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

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
    text = text.lstrip("\ufeff").strip()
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


def object_in(data: bytes) -> dict[str, Any]:
    """Return the JSON object that the bytes hold, or an empty one if they hold anything else."""
    try:
        value = loads(data.decode("utf-8", "replace") or "{}")
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def dumps(value: Any) -> str:
    """One line of ASCII, with null for a number that is not finite."""
    try:
        encode = make_encoder(
            None, _refuse, encode_basestring_ascii, None, ":", ",", False, False, False
        )
        return "".join(encode(value, 0))
    except (TypeError, ValueError):  # such a number, or a Python whose encoder differs
        import json

        return json.dumps(_finite(value), separators=(",", ":"))


def _refuse(value: Any) -> Any:
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _finite(value: Any) -> Any:
    """Return the value with None for each number that is not finite."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and value - value != 0 else value
