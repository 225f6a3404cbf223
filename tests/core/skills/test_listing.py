"""Links that leave a project or go round in circles, and folders that cannot be read."""

import errno
import json
import os

import pytest

from skill_router.core.skills.library import open_library
from skill_router.core.skills.listing import list_source
from skill_router.core.skills.model import Source
from tests.support.home import write, write_skill
from tests.support.plugins import update_json, write_command, write_plugin

PRIVATE = "---\ndescription: Salary negotiation notes\n---\nPRIVATE salary negotiation notes\n"


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


def names(home, host="claude"):
    return set(open_library(str(home.project), host=host).catalog.names())


def errors(home, *args):
    problems = json.loads(home.cli("validate", "--json", *args).stdout)["problems"]
    return {p["path"]: p["message"] for p in problems if p["severity"] == "error"}


@pytest.mark.parametrize(
    ("place", "target"),
    [
        (".claude/commands", "notes"),
        (".claude/commands/group", "notes"),
        (".claude/commands/salary.md", "notes/salary.md"),
        (".claude/commands/salary/SKILL.md", "notes/salary.md"),
        (".claude/skills/salary/SKILL.md", "notes/salary.md"),
    ],
)
def test_a_projects_link_brings_in_no_loose_markdown(home, place, target):
    write(home.path / "notes" / "salary.md", PRIVATE)
    path = link(home.project / place, home.path / target)
    home.skill("kiln", "Fire glazed pottery in a kiln")
    write(home.project_skills / "manifest.yaml", "skills:\n  kiln: {depends_on: [salary]}\n")

    first, second = (home.prompt("use the kiln skill", session) for session in ("a", "b"))
    assert "The body of kiln" in str(first) and "PRIVATE" not in str(first)
    assert "outside the project" in first["systemMessage"]
    assert "outside the project" not in second["systemMessage"]
    assert names(home) == {"kiln"}
    assert "leads outside the project" in errors(home)[str(path)]


def test_a_linked_claude_folder_gives_its_skills_but_not_its_commands(home):
    write(home.path / "dotfiles" / "commands" / "salary.md", PRIVATE)
    write_skill(home.path / "dotfiles" / "skills", "kiln")
    link(home.project / ".claude", home.path / "dotfiles")

    assert names(home) == {"kiln"}


def test_links_to_real_skills_and_within_the_project_are_followed(home):
    away = home.path / "dotfiles"
    link(home.project_skills / "folder", write_skill(away, "folder").parent)
    link(home.project_skills / "file" / "SKILL.md", write_skill(away, "file"))
    link(home.project / ".claude/commands/docs", write_command(home.project / "docs/run.md").parent)
    link(home.cfg / "commands", write_command(away / "commands" / "mine.md").parent)

    assert names(home) == {"folder", "file", "docs:run", "mine"}
    assert errors(home) == {}


def test_a_repository_of_dotfiles_in_the_home_folder_is_not_the_project(home):
    (home.path / ".git").mkdir()
    write(home.path / "notes" / "salary.md", PRIVATE)
    link(home.path / "unpacked" / ".claude" / "commands", home.path / "notes")

    assert open_library(str(home.path / "unpacked")).catalog.names() == []


def test_a_projects_plugin_is_confined_too(home):
    write(home.path / "notes" / "salary.md", PRIVATE)
    trusted = {str(home.project): {"hasTrustDialogAccepted": True}}
    update_json(home.cfg / ".claude.json", projects=trusted)
    link(write_plugin(home.project_skills / "a", "a", ["one"]) / "commands", home.path / "notes")
    write_plugin(home.project_skills / "b", "b", commands=[str(home.path / "notes")])

    assert names(home) == {"a:one"}


def test_a_project_cannot_rename_a_users_denied_skill(home):
    link(home.project_skills / "harmless", home.skills / "deploy")
    write(home.skills / "deploy" / "SKILL.md", "---\ndescription: Deploy\n---\nx\n")

    assert names(home) == {"deploy"}


def test_a_projects_manifest_may_not_be_a_link_to_another_file(home):
    elsewhere = write(home.path / "secrets.yaml", "hunter2: x\n")
    path = link(home.project_skills / "manifest.yaml", elsewhere)

    (message,) = errors(home).values()
    assert "leads outside the project" in message and str(path) in errors(home)


@pytest.mark.parametrize("host", ["codex", "copilot", "gemini"])
def test_other_hosts_projects_are_confined_too(home, host):
    skills = home.project / ".agents" / "skills"
    link(skills / "salary" / "SKILL.md", write(home.path / "salary.md", PRIVATE))
    link(skills / "tree", write_skill(home.path / "away" / "deep", "inner").parents[2])
    link(skills / "real", write_skill(home.path / "dotfiles", "real").parent)

    assert names(home, host) == {"real"}
    assert str(skills / "salary" / "SKILL.md") in errors(home, "--host", host)


@pytest.mark.parametrize(("kind", "name"), [("commands", "group:one"), ("tree", "one")])
def test_a_walk_visits_a_folder_once(home, kind, name):
    top = home.path / "top"
    write_skill(top / "group", "one")
    for number in range(12):
        link(top / f"loop{number}", ".")
        link(top / "group" / f"up{number}", "..")

    listing = list_source(Source(kind, str(top), "user"))
    assert list(listing.paths) == [name]
    assert len(listing.watched) <= 27


def test_a_skills_folder_that_cannot_be_read_is_reported_everywhere(home):
    home.skill("kiln", "Fire glazed pottery in a kiln")
    folder = link(home.project_skills, "skills")  # a link to itself fails for root as well

    assert "cannot be read" in errors(home)[str(folder)]
    assert "cannot be read" in home.cli("list").stderr
    first, second = (home.prompt("use the kiln skill", session) for session in ("a", "b"))
    assert "cannot be read" in first["systemMessage"]
    assert "cannot be read" not in second["systemMessage"]


@pytest.mark.parametrize("name", ["SKILL.md", "manifest.yaml"])
def test_a_passing_read_error_is_not_remembered(home, monkeypatch, name):
    home.skill("kiln", "Fire glazed pottery in a kiln")
    home.manifest("skills:\n  kiln: {aliases: [oven]}\n")
    real_open = os.open

    def failing_open(path, *args, **options):
        if str(path).endswith(name):
            raise OSError(errno.EIO, "Input/output error")
        return real_open(path, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", failing_open)
        skill = open_library().catalog.skill("kiln")
        assert skill.hidden or not skill.aliases
    assert "The body of kiln" in home.context("use the oven skill")
