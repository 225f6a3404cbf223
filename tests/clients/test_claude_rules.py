"""Under each set-up, `list` shows the skills that the real Claude Code lists and will load."""

import ctypes
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.model import WaitLimits
from skill_router.hosts.claude.layout import read_layout
from skill_router.hosts.claude.nested import folders_with_skills, with_nested_skills
from tests.support.home import write, write_skill
from tests.support.plugins import (
    update_json,
    write_command,
    write_marketplace,
    write_plugin,
)
from tests.support.worktrees import add_worktree

pytestmark = pytest.mark.real_client
_CLONE_NEWNS = 0x20000


def converse(claude, cwd, tools=()):
    """The names that the client listed, and those that its Skill tool loaded."""
    with claude.session(cwd=cwd) as session:
        session.send("hello", tools)
    listed, loaded = set(), set()
    for row in map(json.loads, session.transcript.read_text("utf-8").splitlines()):
        if row.get("attachment", {}).get("type") == "skill_listing":
            listed.update(row["attachment"]["names"])
        if isinstance(result := row.get("toolUseResult"), dict) and result.get("success"):
            loaded.add(result.get("commandName"))
    return listed, loaded


@pytest.fixture
def bundled(home, claude):
    return converse(claude, home.project)[0]


@pytest.fixture
def agreed(home, claude, bundled):
    def compare(cwd=home.project, env=None):
        rows = json.loads(home.cli("list", "--json", cwd=cwd, env=env).stdout)["skills"]
        ours = {row["name"] for row in rows}
        listed = converse(claude, cwd)[0] - bundled
        calls = [("Skill", {"skill": name}) for name in sorted(listed)]
        assert ours == (converse(claude, cwd, calls)[1] if calls else set())
        return ours

    return compare


def test_deny_rules(home, agreed):
    for name in ("aa", "aab", "bb-one", "cc-one", "dd", "ee", "ff", "gg-end", "Hh", "ii-one"):
        home.skill(name)
    write(home.skills / "folder" / "SKILL.md", "---\nname: alias\ndescription: d\n---\nx\n")
    write_command(home.cfg / "commands" / "db" / "migrate.md")
    for plugin in ("pa", "pb", "pc"):
        write_plugin(home.skills / plugin, plugin, [f"in-{plugin}"])
    rules = ["aa:*", "bb-*", "cc *", "/dd", "ee", "ff x", "*-end", "hh", "skill:i*e", "alias"]
    rules += ["migrate", "pa:*", "in-pb", "pc", ""]
    update_json(home.cfg / "settings.json", permissions={"deny": [f"Skill({r})" for r in rules]})
    assert agreed() == {"bb-one", "ff", "gg-end", "Hh", "db:migrate", "pc:in-pc"}

    update_json(home.cfg / "settings.json", permissions={"deny": ["Skill(*)"]})
    assert agreed() == set()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows the client's command line")
@pytest.mark.parametrize(
    ("options", "delivered"),
    [
        (["--disallowedTools", "Bash(git push *),Skill(one-skill)"], ["two"]),
        (["--disallowed-tools", "WebFetch", "Read(~/.claude/skills/two-skill/**)"], ["one"]),
        (["--settings", '{"permissions": {"deny": ["Skill(one:*)"]}}'], ["two"]),
        (["--settings", "strict.json"], ["one"]),
        (["--disable-slash-commands"], []),
    ],
)
def test_what_the_command_line_denies_is_not_delivered(home, claude, options, delivered):
    home.skill("one-skill")
    home.skill("two-skill")
    update_json(home.project / "strict.json", permissions={"deny": ["Skill(two-skill)"]})
    home.cli("setup")
    prompt = "use one-skill and two-skill"
    with claude.session(*options) as session:
        request = session.send(prompt)

    assert [name for name in ("one", "two") if f"The body of {name}-skill." in request] == delivered
    assert home.context(prompt, "another").count("The body of") == 2


def test_subfolders_and_worktrees(home, claude, agreed):
    write(home.project / "sub" / "a.txt", "x")
    worktree = add_worktree(home.project, home.path / "worktree")
    claude.env["CLAUDE_CODE_PLUGIN_CACHE_DIR"] = moved = str(home.path / "moved")
    env = {"CLAUDE_CODE_PLUGIN_CACHE_DIR": moved}
    write_plugin(home.path / "m" / "p", "p", ["one"])
    market = write_marketplace(home.path / "m", "m", [{"name": "p", "source": "./p"}])
    claude.command("plugin", "marketplace", "add", market)
    claude.command("plugin", "install", "p@m", "--scope", "local")
    for name in ("shared-off", "local-off", "sub-off", "worktree-off"):
        home.skill(name)
    write_skill(home.project_skills, "ours")
    write_command(home.project / ".claude" / "commands" / "run-it.md")
    for path, overrides in (
        (home.project / ".claude/settings.json", {"shared-off": "off"}),
        (home.project / ".claude/settings.local.json", {"local-off": "off"}),
        (home.project / "sub/.claude/settings.local.json", {"sub-off": "off", "local-off": "on"}),
        (worktree / ".claude/settings.local.json", {"worktree-off": "off", "local-off": "on"}),
    ):
        update_json(path, skillOverrides=overrides)

    everywhere = {"ours", "run-it", "p:one", "shared-off"}
    assert agreed(home.project / "sub", env) == {*everywhere, "worktree-off"}
    assert agreed(worktree, env) == {*everywhere, "sub-off"}
    write_skill(worktree / ".claude" / "skills", "its-own")
    assert "ours" not in agreed(worktree / "sub", env)


def test_links_and_plugins_that_the_client_passes_over(home, agreed):
    home.skill("mine")
    (home.skills / "again").symlink_to("mine")
    write_skill(home.project_skills, "ours")
    (home.project_skills / "borrowed").symlink_to(home.skills / "mine")
    write_command(home.project / ".claude" / "commands" / "group" / "one.md")
    (home.project / ".claude" / "commands" / "loop").symlink_to(".")
    write_plugin(home.project_skills / "untrusted", "untrusted", ["one"])
    write_plugin(home.skills / "reaching", "reaching", ["one"], commands=["../mine"])
    home.skill("anywhere", front="paths: ['**']\n")

    assert agreed() == {"again", "ours", "group:one", "anywhere"}


@pytest.mark.parametrize("enters_worktree", [False, True])
def test_skills_that_join_when_a_file_is_read(home, claude, bundled, enters_worktree):
    write(home.project / ".gitignore", "out/\n")
    worktree = add_worktree(home.project, home.project / ".claude" / "worktrees" / "w")
    top = worktree if enters_worktree else home.project
    home.skill("mine")
    write_skill(home.project_skills, "ours")
    write_skill(worktree / ".claude" / "skills", "of-the-worktree")
    for folder in ("sub", "sub/deep", "out", "untouched"):
        for name in ("mine", "both", "only-" + folder.replace("/", "-")):
            write_skill(top / folder / ".claude" / "skills", name)
    touched = [str(write(top / "sub/deep/a.txt", "x"))]
    touched += [] if enters_worktree else [str(write(top / "out/a.txt", "x"))]
    tools = [("EnterWorktree", {"path": str(worktree)})] if enters_worktree else []
    tools += [("Read", {"file_path": file}) for file in touched]

    project = str(home.project)
    folders = [f for file in touched for f in folders_with_skills(project, file, cwd=str(top))]
    ours = Catalog(with_nested_skills(read_layout(project), folders), WaitLimits()).names()
    assert set(ours) == converse(claude, home.project, tools)[0] - bundled
    assert "only-sub-deep" in ours and "of-the-worktree" not in ours


def with_managed_folder(folder, action):
    """Run `action` in a thread for which, alone, /etc/claude-code is `folder`."""

    def run():
        scratch = folder.with_name("overlay")
        scratch.mkdir()
        if sys.platform != "linux" or ctypes.CDLL(None).unshare(_CLONE_NEWNS) != 0:
            pytest.skip("needs a mount namespace of its own")
        subprocess.run(["mount", "--make-rprivate", "/"], check=True)
        subprocess.run(["mount", "-t", "tmpfs", "none", scratch], check=True)
        (scratch / "upper").mkdir()
        (scratch / "work").mkdir()
        (scratch / "upper" / "claude-code").symlink_to(folder)
        layers = f"lowerdir=/etc,upperdir={scratch}/upper,workdir={scratch}/work"
        if subprocess.run(["mount", "-t", "overlay", "none", "-o", layers, "/etc"]).returncode:
            pytest.skip("needs overlay mounts")
        action()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(run).result()


def test_managed_skills_and_settings(home, agreed):
    managed = home.path / "managed"
    for name in ("mine", "forced-off", "denied-by-policy", "denied-by-me"):
        home.skill(name)
    write_skill(managed / ".claude" / "skills", "house-style")
    write_command(managed / ".claude" / "commands" / "house-command.md")
    policy = managed / "managed-settings.json"
    update_json(policy, skillOverrides={"forced-off": "off"})
    drop_in = managed / "managed-settings.d" / "10.json"
    update_json(drop_in, permissions={"deny": ["Skill(denied-by-policy)"]})
    update_json(
        home.cfg / "settings.json",
        skillOverrides={"forced-off": "on"},
        permissions={"deny": ["Skill(denied-by-me)"]},
    )

    def compare():
        assert agreed() == {"mine", "house-style", "house-command"}
        update_json(policy, allowManagedPermissionRulesOnly=True)
        assert "denied-by-me" in agreed()
        update_json(policy, strictPluginOnlyCustomization=["skills"])
        assert "mine" not in agreed()

    with_managed_folder(managed, compare)
