"""The routing data: public skill libraries and prompts, kept outside this repository."""

import json
import lzma
from itertools import islice
from pathlib import Path

import pytest

from tests.support.home import OUTER_ENVIRONMENT


def data_dir():
    named = OUTER_ENVIRONMENT.get("SKILL_ROUTER_DATA")
    if not named:
        pytest.skip(
            "set SKILL_ROUTER_DATA to the folder of routing data (docs/internals/benchmarks.md)"
        )
    return Path(named)


def rows(name, limit=None):
    with lzma.open(data_dir() / name, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, limit)]
