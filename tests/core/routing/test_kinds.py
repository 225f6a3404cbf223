"""The kind of request in long prompts and short reports, and the skills that serve it."""

import pytest

from skill_router.core.evidence.kinds.requests import kinds_of_prompt
from skill_router.core.evidence.kinds.skills import GENERAL, kinds_of_skill
from skill_router.core.text.reading import read_prompt

REPORT = (
    "Thumbnails keep the old crop after the source is replaced\n\n"
    "The file on disk is new, but `thumb_url()` still returns the earlier image. It should change."
)
SNIPPET = "```python\n" + "photo = Photo.objects.create(width=640)\n" * 200 + "```"


def likely(text):
    return {kind for kind, chance in kinds_of_prompt(read_prompt(text)).items() if chance > 0.7}


@pytest.mark.parametrize(
    "text",
    [
        REPORT,
        REPORT.replace("\n\n", f"\r\n{SNIPPET}\r\n"),
        REPORT.replace("\n\n", "\n<!-- " + "Please review the guide. " * 40 + "-->\n"),
        f"Look into this:\n\n{REPORT}",
        f'<pasted_content id="1">\n{REPORT}\n</pasted_content id="1">',
    ],
    ids=["plain", "long snippet", "template's comment", "introduced", "in the host's tags"],
)
def test_an_issue_is_a_bug_report_whatever_surrounds_its_words(text):
    assert likely(text) == {"bug"}


def test_a_feature_request_is_a_new_idea():
    text = "Allow a list of sizes in `thumb_url`\n\nIt would be useful to get several at once."
    assert "idea" in likely(text)
    assert "bug" not in likely(text)


@pytest.mark.parametrize(
    "opening", ["Explain what this does", "Commit and push", "Can you translate this to Ruby?"]
)
def test_a_first_line_and_a_snippet_make_no_issue(opening):
    assert not likely(f"{opening}\n\n{SNIPPET}") & {"bug", "idea"}


@pytest.mark.parametrize(
    ("name", "description", "kind"),
    [
        ("trace-it", "Use on any failure or odd behaviour, to find the cause before a fix.", "bug"),
        ("red-green", "Write a failing test first, then the code that makes it pass.", "test"),
        ("sounding-board", "Explore an idea and its options with the user before design.", "idea"),
    ],
)
def test_a_skill_is_known_by_its_description(name, description, kind):
    chances = kinds_of_skill(name, description)
    assert min(chances[kind], chances[GENERAL]) > 0.6
