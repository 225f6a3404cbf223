"""The Python under an installation is removed, or becomes another version."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.downloads import wheelhouse
from tests.support.home import Home, scratch_environment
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

pytestmark = pytest.mark.installs
POSTGRES = "# PostgreSQL on RDS"


@pytest.fixture
def user(tmp_path, monkeypatch):
    home = Home(tmp_path / "it's $mine")
    for name, value in {**scratch_environment(home.path), **wheelhouse()}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=True))
    monkeypatch.setenv("PIPX_DEFAULT_BACKEND", "pip")
    home.install_starter()
    yield home
    home.wait_for_background_work()


def remove_python(environment):
    (environment / "bin" / "python").unlink()
    (environment / "bin" / "python").symlink_to("/gone/python3")


def upgrade_python(environment):
    """The same as seen from the interpreter: the packages are those of an older version."""
    [folder] = environment.glob("lib/python3.*")
    folder.rename(folder.with_name("python3.10"))
    (environment / "packages").unlink()
    (environment / "packages").symlink_to("lib/python3.10/site-packages")


def the_one_notice(answers):
    [notice] = filter(None, answers)
    return json.loads(notice)["systemMessage"]


def remedy_in(notice):
    return notice.partition("run: ")[2]


@pytest.mark.parametrize(
    ("change", "options"), [(remove_python, []), (upgrade_python, ["--project"])]
)
def test_the_script_says_it_once_and_mends_without_the_clone(user, tmp_path, change, options):
    clone = copy_checkout(tmp_path / "clone")
    run(clone / "install.sh", *options, cwd=user.project)
    shutil.rmtree(clone)
    folder = user.project / ".claude" if options else user.cfg
    command, link = registered_command(folder / "settings.json"), user.path / ".local/bin"
    assert "Nothing is broken" in run(link / "skill-router", "doctor", cwd=user.project)
    change(user.path / ".local/share/skill-router/current")

    notice = the_one_notice([answer_of(command, user) for _ in range(3)])
    assert run(link / "skill-router", "doctor", status=1).strip() == notice
    [finding] = json.loads(run(link / "skill-router", "doctor", "--json", status=1))["findings"]
    assert finding["fix"] == remedy_in(notice)
    if not options:  # the doctor of another installation
        assert finding in json.loads(user.cli("doctor", "--json").stdout)["findings"]

    run("sh", "-c", finding["fix"])
    assert POSTGRES in answer_of(command, user)
    change(user.path / ".local/share/skill-router/current")
    assert the_one_notice([answer_of(command, user) for _ in range(2)]) == notice


@needs_proc
@pytest.mark.parametrize("change", [remove_python, upgrade_python])
def test_the_plugin_says_it_once_and_a_new_session_mends_it(user, tmp_path, change):
    data = tmp_path / "data"
    root = copy_checkout(tmp_path / "plugin")

    def send(event, **variables):
        env = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data), **variables}
        answer = answer_of(registered_command(HOOKS, event), user, event=event, env=env)
        wait_for_build(data)
        return answer

    send("SessionStart")
    assert f"{data}/current/bin/skill-router setup" in run(
        data / "current/bin/skill-router", "doctor", status=1
    )
    change(data / "current")
    events = ("UserPromptSubmit", "SessionStart") * 2
    notice = the_one_notice([send(event, PYTHON="/no/python") for event in events])
    assert run(data / "current/bin/skill-router", "doctor", status=1).strip() == notice

    send("SessionStart")
    assert POSTGRES in send("UserPromptSubmit")


@pytest.mark.parametrize("install", PACKAGE_INSTALLERS)
def test_a_package_names_the_remedy_of_its_installer(home, tmp_path, monkeypatch, install):
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PIPX_DEFAULT_BACKEND", "pip")
    monkeypatch.setenv("PATH", path_with(tmp_path / "tools", uv=True))
    (tmp_path / "tools" / "pipx").symlink_to(Path(sys.executable).with_name("pipx"))
    home.install_starter()
    program = install(copy_checkout(tmp_path / "clone"), home)
    monkeypatch.setenv("PATH", str(home.path / ".local" / "bin"), prepend=":")
    run(program, "setup")
    settings = home.cfg / "settings.json"
    remove_python(program.resolve().parents[1])

    notice = the_one_notice([answer_of(registered_command(settings), home) for _ in range(2)])
    run("sh", "-c", remedy_in(notice))
    assert POSTGRES in answer_of(registered_command(settings), home)
