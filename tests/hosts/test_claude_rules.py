"""What Claude Code's settings allow. tests/clients/test_claude_rules.py asks the real client."""

import errno
import os
import sys

import pytest

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import WaitLimits
from skill_router.hosts.claude import configuration
from skill_router.hosts.claude.layout import read_layout
from skill_router.hosts.claude.nested import folders_with_skills, with_nested_skills
from tests.hosts.test_claude import install, visible
from tests.support.home import write, write_skill
from tests.support.plugins import (
    commit_all,
    update_json,
    write_command,
    write_json,
    write_marketplace,
    write_plugin,
)
from tests.support.worktrees import add_worktree


def deny(path, *rules):
    update_json(path, permissions={"deny": list(rules)})


@pytest.fixture
def managed(home, monkeypatch):
    folder = home.path / "managed"
    monkeypatch.setitem(configuration._MANAGED_DIRS, sys.platform, str(folder))
    return folder


@pytest.mark.parametrize(
    ("rule", "denied"),
    [
        ("Skill(git)", {"git"}),
        ("Skill(/git)", {"git"}),
        ("Skill(git:*)", {"git", "github"}),
        ("Skill(git *)", {"git", "github"}),
        ("Skill(p:*)", {"p:one"}),
        ("Skill(one)", {"p:one"}),
        ("Skill(alias)", {"folder"}),
        ("Skill(skill:*hub)", {"github"}),
        ("Skill(*)", {"git", "github", "folder", "p:one"}),
        *((rule, set()) for rule in ("Skill(git*)", "Skill(Git)", "Skill()", "Skill(git push)")),
    ],
)
def test_deny_rules(home, rule, denied):
    home.skill("git")
    home.skill("github")
    write(home.skills / "folder" / "SKILL.md", "---\nname: alias\ndescription: d\n---\nx\n")
    install(home, write_plugin(home.path / "p", "p", ["one"]))
    deny(home.project / ".claude" / "settings.json", rule)

    assert {"git", "github", "folder", "p:one"} - visible(home.project) == denied


def test_a_denied_skill_reaches_the_model_by_no_route(home):
    root = write_plugin(home.path / "p", "p")
    write_skill(root / "skills", "kiln", "Fire glazed pottery in a kiln", "SECRET")
    install(home, root)
    home.skill("studio", "Run a studio", front="depends_on: [p:kiln]\n")
    assert "SECRET" in home.context("use the p:kiln skill", "before")
    deny(home.cfg / "settings.json", "Skill(p:*)")

    for prompt in ("use the p:kiln skill", "fire glazed pottery in a kiln", "use the studio skill"):
        assert "SECRET" not in home.context(prompt, prompt)


def test_managed_skills_and_settings_beat_all_others(home, managed):
    for name in ("shared", "off", "later", "denied"):
        home.skill(name)
    path = write_skill(managed / ".claude" / "skills", "shared")
    write_command(managed / ".claude" / "commands" / "policy.md")
    update_json(home.cfg / "settings.json", skillOverrides={"off": "on"})
    deny(home.cfg / "settings.json", "Skill(denied)")
    update_json(managed / "managed-settings.json", skillOverrides={"off": "off"})
    update_json(managed / "managed-settings.d" / "10.json", skillOverrides={"later": "off"})

    assert visible(home.project) == {"shared", "policy"}
    assert Catalog(read_layout(str(home.project)), WaitLimits()).skill("shared").path == str(path)
    update_json(managed / "managed-settings.json", allowManagedPermissionRulesOnly=True)
    assert visible(home.project) == {"shared", "policy", "denied"}


def test_an_administrator_can_allow_only_managed_skills_and_plugins(home, managed):
    home.skill("mine")
    write_skill(home.project_skills, "ours")
    write_skill(home.project / "sub" / ".claude" / "skills", "nested")
    install(home, write_plugin(home.path / "p", "p", ["one"]))
    update_json(managed / "managed-settings.json", strictPluginOnlyCustomization=["skills"])

    assert names_with(home, [home.project / "sub"]) == {"p:one"}


def test_a_worktree_shares_the_main_checkouts_skills_plugins_and_local_settings(home):
    worktree = add_worktree(home.project, home.path / "worktree")
    home.skill("private")
    write_skill(home.project_skills, "ours")
    install(home, write_plugin(home.path / "p", "p", ["one"]), projectPath=str(home.project))
    deny(home.project / ".claude" / "settings.local.json", "Skill(private)")
    (home.project / "sub").mkdir()

    assert visible(worktree) == visible(home.project / "sub") == {"ours", "p:one"}
    write_skill(worktree / ".claude" / "skills", "its-own")
    assert visible(worktree) == {"its-own", "p:one"}


def test_a_forged_git_file_borrows_no_projects_skills(home):
    worktree = add_worktree(home.project, home.path / "worktree")
    write_skill(home.project_skills, "ours")
    write(home.path / "unpacked" / ".git", (worktree / ".git").read_text())

    assert visible(home.path / "unpacked") == set()


def test_a_variable_moves_the_plugins(home, monkeypatch):
    install(home, write_plugin(home.path / "p", "p", ["one"]))
    (home.cfg / "plugins").rename(home.path / "moved")
    assert visible(home.project) == set()
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", "~/moved")
    assert visible(home.project) == {"p:one"}


def test_synced_skills_are_those_of_the_account_that_is_signed_in(home):
    write_skill(home.skills / "synced", "older")
    write_skill(home.skills / "synced" / "org_me", "slides")
    write_json(home.skills / "synced" / "org_me" / "manifest.json", {})
    assert visible(home.project) == {"older", "slides"}
    assert home.cli("validate", "--strict").returncode == 0

    write_skill(home.skills / "synced" / "org_other", "theirs")
    account = {"organizationUuid": "org", "accountUuid": "me"}
    write_json(home.cfg / ".claude.json", {"oauthAccount": account})
    deny(home.cfg / "settings.json", "Skill(anthropic-skills:older)")
    assert visible(home.project) == {"slides"}
    update_json(home.cfg / "settings.json", syncClaudeAiSkills=False)
    assert visible(home.project) == set()


def test_no_plugins_file_is_read_again_until_one_changes(home, monkeypatch):
    market = write_marketplace(home.path / "m", "m", [{"name": "p", "source": "./p"}])
    root = write_plugin(market / "p", "p", ["one"])
    install(home, root)
    known = {"m": {"source": {"source": "directory"}, "installLocation": str(market)}}
    write_json(home.cfg / "plugins" / "known_marketplaces.json", known)
    first, opened, real_open = read_layout(str(home.project)), [], os.open
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", lambda path, *a: opened.append(path) or real_open(path, *a))
        assert read_layout(str(home.project)) == first
    assert [
        path for path in opened if "plugin" in path.partition("home")[2] and "json" in path
    ] == []

    write_command(root / "commands" / "run.md")
    assert visible(home.project) == {"p:one", "p:run"}
    write_plugin(root, "renamed", skills=["./deep/more"])
    assert visible(home.project) == {"renamed:one", "renamed:run"}
    write_skill(root / "deep" / "more", "two")
    assert "renamed:two" in visible(home.project)


def test_a_passing_error_does_not_lose_the_plugins_for_good(home, monkeypatch):
    install(home, write_plugin(home.path / "p", "p", ["one"]))
    real_open = os.open

    def failing_open(path, *args):
        if path.endswith("installed_plugins.json"):
            raise OSError(errno.EIO, "Input/output error")
        return real_open(path, *args)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", failing_open)
        assert read_layout(str(home.project)).sources == ()
    assert visible(home.project) == {"p:one"}


def names_with(home, folders):
    layout = with_nested_skills(read_layout(str(home.project)), list(map(str, folders)))
    return set(Catalog(layout, WaitLimits()).names())


def test_skills_below_the_start_folder_join_under_the_hosts_names(home):
    sub, deep, ignored = home.project / "sub", home.project / "sub" / "deep", home.project / "out"
    write(home.project / ".gitignore", "out/\n")
    commit_all(home.project)
    home.skill("mine")
    for folder in (sub, deep, ignored):
        for name in ("mine", "both", f"only-{folder.name}"):
            write_skill(folder / ".claude" / "skills", name)

    def found(file, known=()):
        return folders_with_skills(str(home.project), str(file), known)

    assert found(deep / "a.txt") == [str(deep), str(sub)]
    assert found(deep / "a.txt", [str(sub)]) == [str(deep)]
    assert found(ignored / "a.txt") == found(home.project / "a") == found(home.path / "a") == []
    assert names_with(home, [sub]) == {"mine", "sub:mine", "both", "only-sub"}
    assert names_with(home, [sub, deep]) == {
        *("mine", "sub:mine", "sub/deep:mine", "sub:both", "sub/deep:both"),
        *("only-sub", "only-deep"),
    }
