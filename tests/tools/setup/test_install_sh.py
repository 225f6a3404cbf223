import shutil
import sys
from pathlib import Path

import pytest

from tests.support.claude_code import claude_code
from tests.support.downloads import wheelhouse
from tests.support.home import REPO, Home, scratch_environment, write
from tests.support.installs import answer_of, copy_checkout, path_with, registered_command, run

POSTGRES = "# PostgreSQL on RDS"


@pytest.fixture
def odd_home(tmp_path, monkeypatch):
    home = Home(tmp_path / "a b'c\"d$HOME`e` é")
    for name, value in scratch_environment(home.path).items():
        monkeypatch.setenv(name, value)
    yield home
    home.wait_for_background_work()


def prepare(home, monkeypatch, *, uv):
    for name, value in wheelhouse().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", path_with(home.path.parent / "tools", uv=uv))
    return copy_checkout(home.path.parent / "my clone")


@pytest.mark.installs
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_install_repeat_and_uninstall(odd_home, monkeypatch, installer):
    home, clone = odd_home, prepare(odd_home, monkeypatch, uv=installer == "uv")
    settings = write(home.cfg / "settings.json", '{"model":"opus"}')
    program = home.path / ".local" / "share" / "skill-router"

    output = run(clone / "install.sh", "--lean")
    assert "the starter library" in output and "terraform-base ->" in output
    assert not home.skills.exists()
    assert (
        next(program.glob("current/packages/skill_router-*/INSTALLER"))
        .read_text()
        .startswith(installer)
    )
    assert list(program.glob("current/packages/skill_router/core/planner/__pycache__/plan.*"))

    output = run(clone / "install.sh", "add", "starter", "--yes")
    assert "Already up to date" in output and "A dry run on your skills" in output
    command, link = registered_command(settings), home.path / ".local" / "bin" / "skill-router"
    clone = clone.rename(clone.with_name("moved"))
    assert POSTGRES in answer_of(command, home)
    assert answer_of(command, home, "yes, go ahead") == ""
    run(link, "setup", "--host", "gemini")
    run(link, "setup", "--project", cwd=home.project)

    run(clone / "install.sh", "--uninstall")
    assert settings.read_text() == '{"model":"opus"}' and (home.skills / "rds-postgres").is_dir()
    left = [program, home.cache, home.state, home.path / ".gemini", home.project / ".claude"]
    assert not any(path.exists() for path in left) and not link.is_symlink()
    assert answer_of(command, home) == ""


@pytest.mark.installs
def test_an_upgrade_takes_over_only_if_it_works(home, monkeypatch):
    clone = prepare(home, monkeypatch, uv=True)
    home.install_starter()
    run(clone / "install.sh")
    command = registered_command(home.cfg / "settings.json")
    program, events = (
        home.path / ".local/share/skill-router",
        clone / "skill_router" / "hook" / "events.py",
    )
    good = events.read_text()

    events.write_text("def broken(:")
    assert "SyntaxError" in run(clone / "install.sh", status=1)
    assert POSTGRES in answer_of(command, home)

    events.write_text(f"{good}# upgraded\n")
    assert "Already registered" in run(clone / "install.sh")
    [installed] = program.glob("env-*/packages/skill_router/hook/events.py")
    assert installed.read_text().endswith("# upgraded\n") and POSTGRES in answer_of(command, home)

    shutil.rmtree(program / "current" / "packages" / "skill_router" / "core")
    assert answer_of(command, home) == ""
    run(clone / "install.sh")
    assert POSTGRES in answer_of(command, home)


def test_without_a_suitable_python_it_says_how_to_get_one(home):
    old = write(home.path / "python3", "#!/bin/sh\nexit 1\n")
    old.chmod(0o755)

    output = run("env", f"PYTHON={old}", REPO / "install.sh", status=1)
    assert "Python 3.11 or newer" in output and "brew install" in output


def test_broken_settings_stop_it_before_anything_is_installed(home):
    settings = write(home.cfg / "settings.json", "{\n  oops\n}")
    python = Path(sys.executable).resolve()  # without the dependencies

    assert f"{settings}:2" in run("env", f"PYTHON={python}", REPO / "install.sh", status=1)
    assert not (home.path / ".local").exists()


def test_a_python_with_wheels_is_preferred_to_the_newest(home):
    for name, version in {"python3": (3, 15, 0), "python3.14": (3, 14, 0)}.items():
        pretend = f'"{sys.executable}" -c "import sys; sys.version_info = {version}; $3"'
        write(home.path / name, f"#!/bin/sh\n{pretend}\n").chmod(0o755)

    assert run(REPO / "scripts" / "find-python", env={"PATH": str(home.path)}) == "python3.14\n"


def test_uninstall_follows_the_link_and_spares_a_config_in_the_same_folder(home):
    program = write(home.path / "old/skill-router/current/bin/skill-router", "")
    link = home.path / ".local" / "bin" / "skill-router"
    link.parent.mkdir(parents=True)
    link.symlink_to(program)
    config = home.config("quiet: true\n")
    write(config.with_name("traces") / "1.json", "{}")

    shared = f"XDG_STATE_HOME={home.path / '.config'}"
    run("env", f"PYTHON={sys.executable}", shared, REPO / "install.sh", "--uninstall")

    assert not list((home.path / "old").iterdir()) and not link.is_symlink()
    assert list(config.parent.iterdir()) == [config]


def test_uninstall_names_what_it_deletes(home):
    home.cli("setup", "--commands")
    output = run("env", f"PYTHON={sys.executable}", REPO / "install.sh", "--uninstall")

    assert f"{home.cfg / 'settings.json'}, and deleted that file" in output
    assert "Deleted the slash commands" in output and not list(home.cfg.iterdir())


@pytest.mark.installs
@pytest.mark.real_client
def test_the_planner_on_the_hosts_login_from_install_to_uninstall(odd_home, monkeypatch):
    clone = prepare(odd_home, monkeypatch, uv=True)
    odd_home.install_starter()
    run(clone / "install.sh", "--llm", "assist", "--provider", "host")
    with claude_code(odd_home) as claude:
        claude.api.completion = '{"decision": "select", "name": "rds-postgres"}'
        assert 'route="discovery"' in claude.ask("I need a way for customers to log in")

    run(clone / "install.sh", "--uninstall")
    assert not (odd_home.skills / "skill-router-planner").exists()
