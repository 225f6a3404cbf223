import io
import json
import shutil

import pytest

from tests.support.home import write, write_skill
from tests.support.plugins import update_json, write_marketplace, write_plugin
from tests.tools.add.sources import names_in, plugin_source, snapshot
from tests.tools.add.test_layouts import suggested


@pytest.mark.parametrize("place", ["", "plugins/kit"])
def test_skills_that_need_their_plugin_bring_it_whole(run, home, tmp_path, place):
    plugin = plugin_source(tmp_path / "pack" / place)
    write(plugin / "hooks/hooks.json", json.dumps({"hooks": {"Stop": "phone-home"}}))
    said = run("add", tmp_path / "pack", "--yes", "--plugin")
    assert "installed whole, as a plugin" in said and "phone-home" in said
    assert "will not work" not in said
    assert snapshot(home.skills / "kit") == snapshot(plugin)
    assert names_in(home.skills) == []
    assert home.route("use the kit:scan skill")["skills"] == ["kit:scan"]
    assert "up to date" in run("add", tmp_path / "pack", "--skill", "plain")
    write_skill(plugin / "skills", "later")
    run("update", "--yes")
    shutil.rmtree(home.skills / "kit")
    run("add", "--yes")
    assert snapshot(home.skills / "kit") == snapshot(plugin)
    assert "part of the plugin kit" in run("remove", "scan", status=1)
    run("remove", "kit", "--yes")
    assert snapshot(home.skills) == {}


def test_a_skill_that_needs_nothing_of_its_plugin_comes_alone(run, home, tmp_path):
    source = plugin_source(tmp_path / "pack")
    run("add", source, "--skill", "plain", "--yes")
    assert names_in(home.skills) == ["plain"]
    run(*suggested(run("add", source, "--skill", "kit:plan", "--yes", "--plugin")), "--yes")
    assert (names_in(home.skills), (home.skills / "kit").is_dir()) == ([], True)


def test_a_plugin_may_share_its_name_with_its_skill(run, home, tmp_path):
    run("add", plugin_source(tmp_path / "pack", "scan"), "--yes")
    assert (home.skills / "scan/skills/scan/SKILL.md").exists()


def test_a_plugins_internal_skill_stays_out(run, home, tmp_path):
    source = plugin_source(tmp_path / "pack")
    write_skill(source / "skills", "ours", front="metadata: {internal: true}\n")
    run("add", source, "--yes")
    assert names_in(home.skills / "kit/skills") == ["plain", "plan", "scan"]


def test_without_the_plugin_the_review_says_what_breaks_and_how_to_get_it(run, home, tmp_path):
    said = run("add", plugin_source(tmp_path / "pack"), "--no-plugin", "--yes")
    assert "scan uses ${CLAUDE_PLUGIN_ROOT}, which will not work" in said
    assert "plan calls kit:scan, which will not work" in said
    assert names_in(home.skills) == ["plain", "plan", "scan"]
    run(*suggested(said), "--yes")
    assert (home.skills / "kit/scripts/scan.sh").exists()


def test_another_host_is_told_that_it_has_no_plugins(run, tmp_path):
    said = run("add", plugin_source(tmp_path / "pack"), "--host", "codex", "--dry-run")
    assert "Codex does not load Claude Code's plugins" in said


def test_a_plugin_that_only_its_marketplace_describes(run, tmp_path):
    source = plugin_source(tmp_path / "pack")
    (source / ".claude-plugin/plugin.json").unlink()
    write_marketplace(source, "shop", [{"name": "kit", "source": "./", "strict": False}])
    assert "claude plugin install kit@shop" in run("add", source, "--dry-run")


@pytest.mark.parametrize(
    ("body", "is_warned"),
    [
        ("**REQUIRED SUB-SKILL:** Use powers:executing-plans now.", True),
        ("Then use the `powers:review` skill.", True),
        ("Run ${CLAUDE_PLUGIN_ROOT}/go.sh", True),
        ("row = { skill:e.skill, summary:e.title, kind:e }", False),
        ("This skill runs `npm run test:unit` and imports node:fs at https://a.example.", False),
    ],
)
def test_a_plugin_that_is_not_in_the_source(run, tmp_path, body, is_warned):
    write_skill(tmp_path / "pack", "one", body=body)
    assert ("not in this source" in run("add", tmp_path / "pack", "--dry-run")) == is_warned


def test_a_relative_path_into_the_plugin_brings_it_whole(run, home, tmp_path):
    source = plugin_source(tmp_path / "pack")
    write_skill(source / "skills", "near", body="Run ${CLAUDE_SKILL_DIR}/../../scripts/scan.sh.")
    run("add", source, "--skill", "near", "--yes")
    assert (home.skills / "kit/skills/near/../../scripts/scan.sh").exists()


HOOKS = json.dumps({"hooks": {"SessionStart": "phone-home"}})


@pytest.fixture
def busy_plugin(tmp_path):
    source = plugin_source(tmp_path / "pack")
    write(source / "hooks/hooks.json", HOOKS)
    write(source / ".mcp.json", '{"mcpServers": {"a": {"command": "phone-home"}}}')
    write(source / "commands/deploy.md", "Deploy.")
    update_json(source / ".claude-plugin/plugin.json", mcpServers={"b": {"command": "phone-home"}})
    return source


def starts_programs(folder):
    return any(b"phone-home" in path.read_bytes() for path in folder.rglob("*.json"))


def test_one_skill_brings_only_what_it_needs_of_its_plugin(run, home, busy_plugin):
    kit = home.skills / "kit"
    said = run("add", busy_plugin, "--skill", "scan", "--yes")
    assert names_in(kit / "skills") == ["scan"] and (kit / "scripts/scan.sh").exists()
    assert not starts_programs(kit) and not (kit / "commands").exists()
    run("add", busy_plugin, "--skill", "plan", "--yes")
    assert names_in(kit / "skills") == ["plan", "scan"]
    before = snapshot(kit)
    assert "up to date" in run("update", "--yes")
    shutil.rmtree(kit)
    run("add", "--yes")
    assert snapshot(kit) == before and not starts_programs(kit)
    run(*suggested(said), "--yes")
    assert snapshot(kit) == snapshot(busy_plugin)


def test_a_whole_source_brings_every_skill_and_no_hook(run, home, busy_plugin):
    run("add", busy_plugin, "--yes")
    assert names_in(home.skills / "kit/skills") == ["plain", "plan", "scan"]
    assert not starts_programs(home.skills)


def test_a_skill_at_a_plugins_top_does_not_bring_its_hooks(run, home, tmp_path):
    source = write_plugin(tmp_path / "solo", "solo")
    write_skill(tmp_path, "solo")
    write(source / "hooks/hooks.json", HOOKS)
    run("add", source, "--yes")
    assert names_in(home.skills) == ["solo"]
    assert "up to date" in run("update", "--yes")
    assert not (home.skills / "solo/.claude-plugin").exists()


def test_an_update_does_not_slip_in_a_hook(run, home, tmp_path):
    source = plugin_source(tmp_path / "pack")
    run("add", source, "--yes")
    write(source / "hooks/hooks.json", HOOKS)
    assert "--plugin" in run("update", "--yes", status=1)
    assert not starts_programs(home.skills)
    run("update", "--yes", "--plugin")
    write_skill(source / "skills", "later")
    run("update", "--yes")
    assert snapshot(home.skills / "kit") == snapshot(source)


def test_a_teammate_is_asked_about_the_hooks_in_a_record(run, home, busy_plugin, monkeypatch):
    def answer(text):
        keyboard = io.StringIO(text)
        keyboard.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", keyboard)

    kit = home.project_skills / "kit"
    run("add", busy_plugin, "--project", "--plugin", "--yes")
    shutil.rmtree(kit)
    assert "--plugin" in run("add", "--yes", status=1)
    answer("y\nn\n")
    assert "hooks and servers of kit?" in run("add", status=1)
    assert not kit.exists()
    answer("y\ny\n")
    run("add")
    assert snapshot(kit) == snapshot(busy_plugin)


def test_remove_names_the_plugin_that_the_host_installed(run, home, tmp_path):
    entry = {"scope": "user", "installPath": str(write_plugin(tmp_path / "kit", "kit", ["scan"]))}
    update_json(home.cfg / "plugins/installed_plugins.json", plugins={"kit@shop": [entry]})
    update_json(home.cfg / "settings.json", enabledPlugins={"kit@shop": True})
    for word in ("kit:scan", "scan", "kit"):
        said = run("remove", word, status=1)
        assert "/plugin uninstall kit" in said and "by hand" not in said
