"""Layouts that tests/clients/test_claude_catalog.py holds against the real client."""

import pytest

from skill_router.core.skills.library import open_library
from tests.support.home import write, write_skill
from tests.support.plugins import (
    update_json,
    write_command,
    write_json,
    write_marketplace,
    write_plugin,
)


def visible(project):
    return {skill.name for skill in open_library(str(project)).catalog.skills() if not skill.hidden}


def install(home, root, entry=None, **fields):
    record = {"installPath": str(root), "entryDeclarations": entry or {}, **fields}
    write_json(home.cfg / "plugins" / "installed_plugins.json", {"plugins": {"p@m": [record]}})
    update_json(home.cfg / "settings.json", enabledPlugins={"p@m": True})


@pytest.mark.parametrize(
    ("source", "expected"), [("./", {"p:one"}), ("./plugins/p", {"p:one", "p:two"})]
)
def test_an_entrys_list_narrows_only_a_plugin_at_the_marketplaces_root(home, source, expected):
    root = write_plugin(home.path / "p", "p", ["one", "two"])
    install(home, root, {"skills": ["./skills/one"], "strict": False, "relativeSource": source})

    assert visible(home.project) == expected


def test_a_plugin_that_is_one_skill_is_named_by_its_front_matter(home):
    root = write_plugin(home.path / "0a1b2c", "p")
    write(root / "SKILL.md", "---\nmetadata:\n  name: no\nname: 'top' # x\n---\nText.\n")
    install(home, root)

    assert visible(home.project) == {"p:top"}


def test_a_local_marketplace_is_read_in_place(home):
    market = write_marketplace(home.path / "m", "m", [{"name": "p", "source": "./p"}])
    write_plugin(market / "p", "p", ["new"])
    install(home, write_plugin(home.path / "cached", "p", ["old"]))
    known = {"m": {"source": {"source": "directory"}, "installLocation": str(market)}}
    write_json(home.cfg / "plugins" / "known_marketplaces.json", known)

    assert visible(home.project) == {"p:new"}


def test_a_projects_plugin_stays_in_that_project(home):
    install(home, write_plugin(home.path / "p", "p", ["one"]), projectPath=str(home.project))

    assert (visible(home.project), visible(home.path)) == ({"p:one"}, set())


def test_overrides_hide_a_command_but_not_a_plugins_skill(home):
    install(home, write_plugin(home.path / "p", "p", ["one"]))
    write_command(home.cfg / "commands" / "db" / "migrate.md")
    update_json(home.cfg / "settings.json", skillOverrides={"p:one": "off", "db:migrate": "off"})

    assert visible(home.project) == {"p:one"}


def test_plugins_in_a_skills_folder_and_skills_in_a_commands_folder(home):
    write_plugin(home.skill("hybrid").parent, "hybrid", ["one"])
    write_plugin(home.skills / "off", "off", ["one"])
    write(write_skill(home.cfg / "commands", "folded").with_name("notes.md"), "Notes.\n")
    enabled = {"off@skills-dir": False, "hybrid@another-market": False}
    update_json(home.cfg / "settings.json", enabledPlugins=enabled)

    assert visible(home.project) == {"hybrid", "hybrid:one", "folded"}


@pytest.mark.parametrize("junk", [None, 1, "x", [None], {"p@m": [1, {"installPath": 2}]}])
def test_malformed_host_files_cost_nothing_else(home, junk):
    home.skill("mine")
    fields = {"skillOverrides": junk, "permissions": junk, "enabledPlugins": {"p@m": True}}
    write_json(home.cfg / "settings.json", fields)
    write_json(home.cfg / "plugins" / "installed_plugins.json", {"plugins": junk})

    assert visible(home.project) == {"mine"}


@pytest.mark.parametrize("has_marketplace", [False, True])
def test_an_entrys_list_holds_without_the_record_of_marketplaces(home, has_marketplace):
    entry = {"skills": ["./skills/one"], "strict": False}
    root = write_plugin(home.path / "p", "p", ["one", "two"])
    install(home, root, None if has_marketplace else entry, projectPath=None)
    if has_marketplace:
        offered = [{"name": "p", "source": "./", **entry}]
        write_marketplace(home.cfg / "plugins" / "marketplaces" / "m", "m", offered)

    assert visible(home.project) == {"p:one"}
