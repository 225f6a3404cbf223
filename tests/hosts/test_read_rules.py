import json
import sys

import pytest

from skill_router.core.skills.library import open_library
from skill_router.hosts.claude import configuration
from tests.support.home import write

FILES = {
    "top": "notes.md",
    "keys": "keys/notes.md",
    "nested": "vendor/keys/other.md",
    "odd": "Finance (2024)/[a].md",
}


@pytest.fixture(autouse=True)
def managed(home, monkeypatch):
    """Four skills in the project and one of the user's, and the administrator's folder."""
    home.skill("own")
    entries = {}
    for name, path in FILES.items():
        entries[name] = {"path": str(write(home.project / path, f"All about {name}.\n"))}
    home.manifest(json.dumps({"skills": entries}))
    monkeypatch.setitem(configuration._MANAGED_DIRS, sys.platform, str(home.path / "managed"))
    return home.path / "managed"


def deny(path, *rules, **settings):
    write(path, json.dumps({"permissions": {"deny": rules}, **settings}))


def closed(home):
    skills = open_library(str(home.project)).catalog.skills()
    assert len(skills) == 5
    return {skill.name for skill in skills if skill.hidden}


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["notes.md"], "top keys"),
        (["./notes.md"], "top keys"),
        (["/notes.md"], "top"),
        (["keys/**"], "keys nested"),
        (["./keys/**"], "keys nested"),
        (["/keys/**"], "keys"),
        (["keys/*.md"], "keys"),
        (["vendor/*"], "nested"),
        (["**/keys/**"], "keys nested"),
        (["*.md"], "top keys nested odd"),
        (["//**/other.md"], "nested"),
        (["//keys/**"], ""),
        (["~/.claude/skills/**"], "own"),
        (["~/notes.md"], ""),
        (["./Finance (2024)/**"], "odd"),
        ([r"./Finance (2024)/\[a\].md"], "odd"),
        (["*.md", "!notes.md"], "nested odd"),
        (["*.md", "!keys/notes.md"], "top nested odd"),
        (["*.md", "!keys"], "top keys nested odd"),
        (["!notes.md", "*.md"], "top keys nested odd"),
        (["keys/**", "!notes.md"], "keys nested"),
        (["/*.md", "!notes.md"], "top"),
    ],
)
def test_each_form_closes_what_it_does_in_the_host(home, patterns, expected):
    deny(home.project / ".claude" / "settings.json", *(f"Read({text})" for text in patterns))
    assert closed(home) == set(expected.split())


def test_one_slash_starts_at_the_settings_that_hold_the_rule(home):
    rules = ("Read(/keys/**)", "Read(/skills/own)")
    deny(home.cfg / "settings.json", *rules)
    assert closed(home) == {"own"}
    deny(home.project / ".claude" / "settings.local.json", *rules)
    assert closed(home) == {"own", "keys"}


@pytest.mark.parametrize("file", ["managed-settings.json", "managed-settings.d/10.json"])
def test_an_administrators_rule_holds_against_any_exception(home, managed, file):
    deny(managed / file, "Read(notes.md)")
    deny(home.project / ".claude" / "settings.json", "Read(!notes.md)", "Read(other.md)")
    assert closed(home) == {"top", "keys", "nested"}
    deny(managed / file, "Read(notes.md)", allowManagedPermissionRulesOnly=True)
    assert closed(home) == {"top", "keys"}
