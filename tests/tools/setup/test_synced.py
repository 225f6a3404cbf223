"""One person's dotfiles on a second machine, with another home and any install or none."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from skill_router.hosts import HOST_NAMES, load_host
from skill_router.tools.setup.entries import registrations
from tests.support.claude_code import claude_code
from tests.support.downloads import wheelhouse
from tests.support.home import HOOK_SCRIPT, REPO, Home, scratch_environment, write
from tests.support.installs import (
    HOOKS,
    answer_of,
    copy_checkout,
    needs_proc,
    path_with,
    registered_command,
    run,
    wait_for_build,
    with_uv_tool,
)
from tests.support.other_clients import other_client
from tests.support.plugins import write_json

POSTGRES = "# PostgreSQL on RDS"
DOTFILES = (".claude", ".codex", ".gemini", ".copilot", ".config", ".agents")


@pytest.fixture
def move(home, tmp_path, monkeypatch):
    """A function that takes the dotfiles to a second home, and leaves nothing of the first."""
    home.install_starter()
    shutil.copytree(home.skills, home.path / ".agents" / "skills")
    other = Home(tmp_path / "a second é")

    def to_second_home():
        home.wait_for_background_work()
        for name in DOTFILES:
            if (home.path / name).exists():
                shutil.copytree(home.path / name, other.path / name, dirs_exist_ok=True)
        shutil.rmtree(home.path)
        for name, value in scratch_environment(other.path).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=True))
        monkeypatch.chdir(other.project)
        return other

    yield to_second_home
    other.wait_for_background_work()


def synced(home):
    files = [path for name in DOTFILES for path in (home.path / name).rglob("*")]
    return {path.relative_to(home.path): path.read_bytes() for path in files if path.is_file()}


def put_program(folder):
    """What pip, pipx and uv leave, with no `setup`."""
    script = f'#!/bin/sh\nexec "{sys.executable}" -I -m skill_router "$@"\n'
    write(folder / "skill-router", script).chmod(0o755)
    return folder / "skill-router"


def test_no_file_names_the_machine_and_a_second_setup_changes_none(home, move):
    write_json(home.cfg / ".claude.json", {"lastOnboardingVersion": "2.1.358"})
    for name in HOST_NAMES:
        home.cli("setup", "--host", name)
    home.cli("setup", "--commands", "--llm", "assist", "--provider", "host")
    (home.cfg / ".claude.json").unlink()
    (home.path / ".config/skill-router/config.yaml").unlink()
    before = synced(home)
    text = b"".join(before.values()).decode()
    assert not any(str(path) in text for path in (home.path, REPO, sys.prefix))

    other = move()
    for name in HOST_NAMES:
        assert "Already registered" in other.cli("setup", "--host", name).stdout
    assert synced(other) == before
    for name in HOST_NAMES:
        other.cli("setup", "--host", name, "--remove")
        assert not registrations(load_host(name), str(other.project))


@pytest.mark.parametrize("shell", ["/bin/sh", "bash", "zsh"])
def test_it_is_silent_with_no_install_and_finds_one_with_no_setup(home, move, shell, monkeypatch):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    home.cli("setup")
    other = move()
    command = registered_command(other.cfg / "settings.json")

    def answer(padding=""):
        prompt = f"use rds-postgres{padding}"
        payload = json.dumps(other.payload("UserPromptSubmit", os.urandom(4).hex(), prompt=prompt))
        done = subprocess.run([shell, "-c", command], input=payload.encode(), capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    put_program(other.project)
    write(other.project / "data/skill-router/launcher", "echo from the project")
    with monkeypatch.context() as hostile:
        hostile.setenv("XDG_DATA_HOME", "data")
        for entry in (".", str(other.project)):
            hostile.setenv("PATH", entry, prepend=":")
            assert answer(" x" * 200_000) == ""
    assert not (other.path / ".local").exists()

    program = put_program(other.path / "venv")
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    assert POSTGRES in answer()
    program.unlink()  # that run has left the launcher
    assert POSTGRES in answer()

    launcher = other.path / ".local/share/skill-router/launcher"
    launcher.write_text(launcher.read_text().replace("python-changed", "gone"))
    assert answer() == ""
    put_program(other.path / ".local/bin")
    assert POSTGRES in answer()
    launcher.write_text("case half of a file")
    answer()  # dash would exit 2, which blocks the prompt


def test_the_form_of_earlier_releases_works_is_reported_and_is_replaced(home):
    home.install_starter()
    home.cli("setup")
    settings = home.cfg / "settings.json"
    wanted, command = settings.read_text(), registered_command(settings)
    old = f"{sys.executable} -I -X skill-router {HOOK_SCRIPT} 2>/dev/null || true"
    settings.write_text(wanted.replace(json.dumps(command), json.dumps(old)))

    done = home.cli("doctor")
    assert done.returncode == 0 and "this machine's paths" in done.stdout
    assert "it delivered" in done.stdout
    home.cli("setup")
    assert settings.read_text() == wanted


@pytest.mark.real_client
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_real_clients_on_the_second_machine(home, move, name):
    home.cli("setup", "--host", name)
    other = move()
    with claude_code(other) if name == "claude" else other_client(name, other) as client:
        assert "skill_context" not in client.ask("use rds-postgres")
        put_program(other.path / ".local/bin")
        assert client.ask("use rds-postgres").count(POSTGRES) == 1
        (other.path / ".local/bin/skill-router").unlink()
        assert client.ask("use rds-postgres").count(POSTGRES) == 1


@needs_proc
@pytest.mark.installs
@pytest.mark.parametrize("way", ["uv", "plugin"])
def test_an_install_that_never_ran_setup_routes_once(home, move, tmp_path, monkeypatch, way):
    for name in ("claude", "codex"):
        home.cli("setup", "--host", name)
    other = move()
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    clone, data = copy_checkout(tmp_path / "clone"), tmp_path / "data"
    env = {"CLAUDE_PLUGIN_ROOT": str(clone), "CLAUDE_PLUGIN_DATA": str(data)}
    if way == "uv":
        with_uv_tool(clone, other)
    else:
        answer_of(registered_command(HOOKS, "SessionStart"), other, event="SessionStart", env=env)
        wait_for_build(data)

    for file in (other.cfg / "settings.json", other.path / ".codex/hooks.json"):
        assert POSTGRES in answer_of(registered_command(file), other)
    assert answer_of(registered_command(HOOKS), other, env=env) == ""
    launcher = other.path / ".local/share/skill-router/launcher"
    assert "Nothing is broken" in run(launcher, "doctor", "--host", "claude")
