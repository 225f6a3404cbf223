"""JSON for batches, logs and models' replies, off the warm path.

orjson parses faster than `json` but takes as long to import as the interpreter takes to start, so
the hook does not import this module.
"""

from __future__ import annotations

import json
import sys
from typing import Any

if sys.version_info < (3, 15):  # as in pyproject.toml: it has no wheels for later versions
    from orjson import loads as _fast_loads
else:
    from json import loads as _fast_loads


def loads(data: str | bytes) -> Any:
    """Return the one JSON value in `data`, or raise ValueError."""
    try:
        return _fast_loads(data)
    except (ValueError, RecursionError):
        pass  # orjson refuses the lone surrogates that a prompt can hold
    try:
        return json.loads(data)
    except RecursionError:
        raise ValueError("JSON nested too deeply") from None
