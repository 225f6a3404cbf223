"""One repository, and teammates who installed in every way or not at all."""

import json
import shutil
import sys

import pytest

from skill_router.hosts import HOST_NAMES, load_host
from skill_router.tools.setup.entries import registrations
from tests.support.claude_code import claude_code
from tests.support.downloads import wheelhouse
from tests.support.home import REPO, Home, scratch_environment, write
from tests.support.installs import (
    HOOKS,
    PACKAGE_INSTALLERS,
    answer_of,
    copy_checkout,
    needs_proc,
    path_with,
    registered_command,
    run,
    wait_for_build,
)
from tests.support.plugins import commit_all, write_json

POSTGRES = "# PostgreSQL on RDS"


@pytest.fixture
def shared_file(home):
    assert home.cli("setup", "--project").returncode == 0
    return home.project / ".claude" / "settings.json"


@pytest.fixture
def teammate(home, shared_file, tmp_path, monkeypatch):
    """The environment is now that of a second home, in the same project."""
    other = Home(tmp_path / "other")
    other.project = home.project
    for name, value in scratch_environment(other.path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=True))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home.project))
    other.install_starter()
    yield other
    other.wait_for_background_work()


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PIPX_DEFAULT_BACKEND", "pip")
    return copy_checkout(tmp_path / "clone")


def hook_faults(home):
    findings = json.loads(home.cli("doctor", "--json").stdout)["findings"]
    return [f for f in findings if f["check"] == "hook" and f["status"] != "ok"]


@pytest.mark.parametrize("name", HOST_NAMES)
def test_the_file_holds_no_path_and_gives_way_to_a_personal_hook(home, name):
    home.install_starter()
    shutil.copytree(home.skills, home.path / ".agents" / "skills")
    host = load_host(name)
    home.cli("setup", "--project", "--host", name)
    [shared, *_] = registrations(host, str(home.project))
    with open(shared.path) as file:
        text = file.read()
    assert not any(str(path) in text for path in (home.path, home.project, REPO, sys.prefix))
    assert POSTGRES in answer_of(shared.command, home, event=host.prompt_event)

    home.cli("setup", "--host", name)
    assert answer_of(shared.command, home, event=host.prompt_event) == ""


def test_it_gives_way_to_a_local_hook(home, shared_file):
    home.install_starter()
    assert home.cli("setup", "--local").returncode == 0
    local = shared_file.with_name("settings.local.json")

    assert answer_of(registered_command(shared_file), home) == ""
    assert POSTGRES in answer_of(registered_command(local), home) and not hook_faults(home)
    home.cli("setup", "--local", "--remove")
    assert POSTGRES in answer_of(registered_command(shared_file), home) and not local.exists()


def test_a_teammate_with_no_install_hears_nothing(teammate, shared_file):
    assert answer_of(registered_command(shared_file), teammate, "use rds-postgres " * 50_000) == ""
    assert [path.name for path in teammate.path.iterdir()] == [".claude"]


def test_an_install_off_the_path_is_found_after_doctors_one_remedy(teammate, shared_file):
    before = shared_file.read_bytes()
    [fault] = hook_faults(teammate)
    assert fault["fix"] == "skill-router setup --project"

    teammate.cli("setup", "--project")
    assert shared_file.read_bytes() == before and not hook_faults(teammate)


@pytest.mark.parametrize("python", ["/home/first/bin/python", sys.executable])
@pytest.mark.parametrize("has_personal_hook", [False, True])
def test_an_old_registration_gets_one_remedy_and_is_replaced(
    teammate, shared_file, python, has_personal_hook
):
    wanted = shared_file.read_text()
    old = f"{python} -I -S -X skill-router {REPO}/hooks/hook.py 2>/dev/null || true"
    entry = {"type": "command", "command": old}
    write_json(shared_file, {"hooks": {"UserPromptSubmit": [{"hooks": [entry]}]}})
    if has_personal_hook:
        teammate.cli("setup")

    assert [fault["fix"] for fault in hook_faults(teammate)] == ["skill-router setup --project"]
    teammate.cli("setup", "--project")
    assert json.loads(shared_file.read_text()) == json.loads(wanted) and not hook_faults(teammate)


@pytest.mark.installs
@pytest.mark.parametrize("install", PACKAGE_INSTALLERS)
def test_a_package_is_found_with_no_setup(teammate, shared_file, clone, install, monkeypatch):
    program = install(clone, teammate)
    if "venv" in program.parts:
        monkeypatch.setenv("PATH", str(program.parent), prepend=":")

    assert POSTGRES in answer_of(registered_command(shared_file), teammate)


@pytest.mark.installs
def test_a_teammate_with_the_script(teammate, shared_file, clone):
    committed, command = shared_file.read_bytes(), registered_command(shared_file)
    run(clone / "install.sh")
    assert POSTGRES in answer_of(registered_command(teammate.cfg / "settings.json"), teammate)
    assert answer_of(command, teammate) == ""

    run(teammate.path / ".local/bin/skill-router", "setup", "--remove")
    assert POSTGRES in answer_of(command, teammate)

    assert "Left the team's hooks" in run(clone / "install.sh", "--uninstall", cwd=teammate.project)
    assert shared_file.read_bytes() == committed and answer_of(command, teammate) == ""


@needs_proc
@pytest.mark.installs
@pytest.mark.parametrize("folder", ["plugins/data/skill-router-skill-router", "moved"])
def test_a_teammate_with_the_plugin(teammate, shared_file, clone, folder):
    env = {"CLAUDE_PLUGIN_ROOT": str(clone), "CLAUDE_PLUGIN_DATA": str(teammate.cfg / folder)}
    answer_of(registered_command(HOOKS, "SessionStart"), teammate, event="SessionStart", env=env)
    wait_for_build(teammate.cfg / folder)

    answers = answer_of(registered_command(HOOKS), teammate, env=env)
    answers += answer_of(registered_command(shared_file), teammate)
    assert answers.count(POSTGRES) == 1


@pytest.mark.real_client
def test_the_real_client_gets_a_skill_once_or_quietly_none(teammate):
    with claude_code(teammate) as claude:
        assert POSTGRES not in claude.ask("use rds-postgres")
        for options in (["--project"], []):
            teammate.cli("setup", *options)
            request = claude.ask("use rds-postgres")
            assert (request.count("<skill_context"), request.count(POSTGRES)) == (1, 1)


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_removal_keeps_a_file_that_git_tracks(home, name):
    write(home.project / "README", "")
    home.cli("setup", "--project", "--host", name)
    [shared, *_] = registrations(load_host(name), str(home.project))
    commit_all(home.project)

    assert "git tracks it" in home.cli("setup", "--project", "--host", name, "--remove").stdout
    assert run("git", "status", "--short", cwd=home.project).startswith(" M")
    assert not registrations(load_host(name), str(home.project))
    assert shared.path in home.cli("setup", "--project", "--host", name).stdout


def test_local_warns_unless_git_ignores_the_file(home):
    run("git", "init", home.project)
    assert ".gitignore" in home.cli("setup", "--local").stderr
    write(home.project / ".gitignore", "*.local.json\n")
    assert home.cli("setup", "--local").stderr == ""
    assert home.cli("setup", "--local", "--host", "codex").returncode == 2


@pytest.mark.real_client
def test_a_local_hook_serves_a_subfolder_and_doctor_knows(home):
    home.install_starter()
    commit_all(write(home.project / "sub" / "README", "").parents[1])
    home.cli("setup", "--local")
    with claude_code(home) as claude:
        assert POSTGRES in claude.ask("use rds-postgres", cwd=home.project / "sub")
    assert home.cli("doctor", cwd=home.project / "sub").returncode == 0


@pytest.mark.real_client
def test_a_worktree_gets_a_skill_once_with_or_without_a_local_hook(home, shared_file, tmp_path):
    home.install_starter()
    run("git", "worktree", "add", "--detach", tmp_path / "a tree", cwd=commit_all(home.project))
    with claude_code(home) as claude:
        for _ in range(2):
            request = claude.ask("use rds-postgres", cwd=tmp_path / "a tree")
            assert request.count("<skill_context") == 1
            home.cli("setup", "--local")


@pytest.mark.parametrize(
    ("flag", "link", "target"),
    [
        ("--project", ".claude/settings.json", "settings.json"),
        ("--local", ".claude/settings.local.json", "settings.json"),
        ("--project", ".claude", ""),
    ],
)
def test_only_the_users_own_link_leads_setup_out_of_the_project(home, flag, link, target):
    private = write(home.path / "private" / "settings.json", '{"key": "secret"}')
    (home.project / link).parent.mkdir(exist_ok=True)
    (home.project / link).symlink_to(private.parent / target)
    commit_all(home.project)

    done = home.cli("setup", flag)
    assert done.returncode == 1 and "committed link" in done.stderr
    assert private.read_text() == '{"key": "secret"}'
    assert not list(home.project.glob(".claude/*.bak"))

    run("git", "rm", "--cached", link, cwd=home.project)
    assert home.cli("setup", flag).returncode == 0
    assert "hooks" in json.loads(private.read_text())
