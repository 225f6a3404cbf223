import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from skill_router import __version__
from skill_router.hosts import load_host
from skill_router.tools.setup.entries import registrations
from tests.support.claude_code import claude_code
from tests.support.downloads import wheelhouse
from tests.support.home import REPO, write
from tests.support.installs import (
    HOOKS,
    answer_of,
    copy_checkout,
    needs_proc,
    path_with,
    registered_command,
    run,
    wait_for_build,
)
from tests.support.plugins import commit_all

POSTGRES = "# PostgreSQL on RDS"


@pytest.fixture
def plugin(home, tmp_path, monkeypatch):
    """The plugin's root and data folder, and a function that sends its hook an event."""
    root, data = copy_checkout(tmp_path / "the plugin"), tmp_path / "its data"
    monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=True))
    home.install_starter()

    def send(event="UserPromptSubmit"):
        env = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data)}
        return answer_of(registered_command(HOOKS, event), home, event=event, env=env)

    yield root, data, send
    wait_for_build(data)


def test_it_registers_what_the_template_does_under_the_packages_version():
    template = json.loads((REPO / "settings.template.json").read_text())["hooks"]
    for event, [group] in template.items():
        script = f'sh "$CLAUDE_PLUGIN_ROOT/hooks/plugin.sh" {event}'
        group["hooks"][0]["command"] = group["hooks"][0]["command"].replace("{hook}", script)

    assert json.loads(HOOKS.read_text())["hooks"] == template
    assert json.loads((REPO / ".claude-plugin/plugin.json").read_text())["version"] == __version__


@needs_proc
@pytest.mark.installs
def test_it_is_built_once_behind_the_prompts_and_again_after_an_update(home, plugin, monkeypatch):
    root, data, send = plugin
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    gate, calls, uv = home.path / "gate", home.path / "calls", home.path.parent / "tools" / "uv"
    script = f'echo "$1" >>"{calls}"\nuntil [ -e "{gate}" ] || [ "$1" != venv ]; do sleep 0.1; done'
    script = f'#!/bin/sh\n{script}\nexec "{uv.readlink()}" "$@"\n'
    uv.unlink()
    write(uv, script).chmod(0o755)

    try:
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(send, ["SessionStart", "UserPromptSubmit"] * 4)) == {""}
    finally:
        gate.touch()
    wait_for_build(data)
    assert POSTGRES in send() and calls.read_text().split().count("venv") == 1

    write(root / "skill_router" / "added.py", "")
    send("SessionStart")
    wait_for_build(data)
    assert (data / "current/packages/skill_router/added.py").exists() and POSTGRES in send()

    home.cli("setup")
    assert send() == ""
    words = home.path / ".local/share/skill-router/launcher.txt"
    words.write_text(words.read_text().replace("hook.py", "gone/hook.py"))
    assert POSTGRES in send()


@needs_proc
@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"PYTHON": "/no/python"}, "needs Python 3.11"),
        ({"PIP_NO_INDEX": "1", "UV_OFFLINE": "1"}, "could not install the packages"),
    ],
)
def test_it_says_once_what_is_missing(plugin, monkeypatch, env, words):
    _, data, send = plugin
    for name, value in env.items():
        monkeypatch.setenv(name, value)

    answers = []
    for event in ("SessionStart", "UserPromptSubmit") * 2:
        answers.append(send(event))
        wait_for_build(data)
    [notice] = filter(None, answers)
    assert words in json.loads(notice)["systemMessage"]


@needs_proc
@pytest.mark.installs
@pytest.mark.real_client
def test_the_real_client_installs_it_and_gets_each_skill_once(home, tmp_path, monkeypatch):
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=True))
    clone, url = commit_all(copy_checkout(tmp_path / "clone")), "https://git.invalid/router.git"
    write(home.path / ".gitconfig", f'[url "{clone.as_uri()}"]\n\tinsteadOf = {url}\n')
    data = home.cfg / "plugins" / "data" / "skill-router-skill-router"

    with claude_code(home) as claude:
        for target in (clone, clone / ".claude-plugin" / "plugin.json"):
            claude.command("plugin", "validate", "--strict", target)
        claude.command("plugin", "marketplace", "add", url)
        claude.command("plugin", "install", "skill-router@skill-router")
        assert "rds-postgres" not in claude.ask("hello")
        assert json.loads(home.cli("list", "--json").stdout)["skills"] == []
        wait_for_build(data)

        home.install_starter()
        assert claude.ask("use rds-postgres").count(POSTGRES) == 1
        home.manifest("skills: {rds-postgres: {commands: [touch], required: true}}\n")
        with claude.session() as session:
            assert POSTGRES in session.send("ok", tools=[("Bash", {"command": "touch early"})])
        assert not (home.project / "early").exists()
        home.install_starter()
        [ours, *_] = registrations(load_host(), str(home.project))
        assert ours.from_plugin and POSTGRES in answer_of(ours.command, home)

        run(clone / "install.sh")
        request = claude.ask("use rds-postgres")
        assert (request.count("<skill_context"), request.count(POSTGRES)) == (1, 1)
        wait_for_build(data)
