"""The figures of docs/reference/commands.md. `pytest -s` prints them."""

import re

import pytest

from skill_router.core.skills.library import open_library
from skill_router.hosts.claude.listing_budget import HostListing
from tests.support.data import rows
from tests.support.home import write

pytestmark = [pytest.mark.real_client, pytest.mark.shared_data]


@pytest.fixture(params=[50, 200, 500])
def size(request, home):
    texts = {re.sub(r"[^\w-]", "-", row["name"]): row["text"] for row in rows("pool.jsonl.xz", 700)}
    for name in list(texts)[: request.param]:
        write(home.skills / name / "SKILL.md", texts[name])
    return request.param


def test_lean_shortens_the_listing_as_estimated(home, size, claude):
    def measure():
        listing, sizes = HostListing(open_library().catalog), []
        for context, model in {"1M": "claude-opus-5-6", "200K": "claude-haiku-4-5"}.items():
            request = claude.ask("hello", "--model", model)
            sent = re.search(r"Skill tool:\n\n(.*\n- security-review[^\n]*)", request, re.S)[1]
            assert listing.size(context=context).characters == pytest.approx(len(sent), rel=0.03)
            sizes.append(len(sent))
        return sizes

    before = measure()
    home.cli("setup", "--lean")
    after = measure()

    print(f"\n{size} skills: {before} characters, and {after} when lean")
    assert before[0] - after[0] > 10_000 and after[1] <= before[1]
    assert ("skillListingMaxDescChars" in (home.cfg / "settings.json").read_text()) == (size == 50)
