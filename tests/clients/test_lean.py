"""The figures of docs/reference/commands.md. `pytest -s` prints them."""

import re

import pytest

from tests.support.data import rows
from tests.support.home import write

pytestmark = [pytest.mark.real_client, pytest.mark.shared_data]


@pytest.fixture(params=[100, 500])
def size(request, home):
    texts = {re.sub(r"[^\w-]", "-", row["name"]): row["text"] for row in rows("pool.jsonl.xz", 700)}
    for name in list(texts)[: request.param]:
        write(home.skills / name / "SKILL.md", texts[name])
    return request.param


def test_lean_shortens_the_first_request(home, size, claude):
    def characters():
        return [len(claude.ask("hello", "--model", model)) for model in models]

    models = ("claude-opus-5-6", "claude-haiku-4-5")
    before = characters()
    home.cli("setup", "--lean")
    saved = [full - lean for full, lean in zip(before, characters(), strict=True)]

    print(f"\n{size} skills: {before} characters; saved {dict(zip(models, saved, strict=True))}")
    assert saved[0] > 10_000 and saved[1] >= 0
