import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from skill_router.cli.main import main
from skill_router.tools.add import transaction
from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.target import user_target
from tests.support.home import write, write_skill
from tests.tools.add.sources import fill, names_in, snapshot

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="uses fork, signals and resource limits"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
CHANGES_THE_DISK = ("os.rename", "os.mkdir", "os.remove", "os.rmdir", "ctypes.dlopen")


def run_in_child(arguments, prepare):
    if not (child := os.fork()):
        try:
            prepare()
            os._exit(main(arguments))
        finally:
            os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def signal_at(step, number):
    steps = itertools.count()

    def watch(event, arguments):
        is_write = event == "open" and arguments[2] & os.O_CREAT
        if (event in CHANGES_THE_DISK or is_write) and next(steps) == step:
            os.kill(os.getpid(), number)

    return lambda: sys.addaudithook(watch)


def by_item(folder):
    items = {}
    for path, data in snapshot(folder).items():
        items.setdefault(path.partition("/")[0], {})[path] = data
    return items


@pytest.mark.parametrize(
    ("command", "can_exchange"), [("add", True), ("add", False), ("remove", True)]
)
def test_a_kill_at_every_step(run, home, source, tmp_path, monkeypatch, command, can_exchange):
    monkeypatch.setattr(installed, "refresh_index", lambda host: None)
    monkeypatch.setattr(installed, "dependants", lambda target, names: {})
    if not can_exchange:
        monkeypatch.setattr(transaction, "_exchange", lambda one, other: False)
    run("add", source, "--skill", "db", "--yes")
    fill(source / "skills/db", {"SKILL.md": "New.", "notes/tuning.md": "New."})
    arguments = [command, *([str(source)] if command == "add" else ["db", "base"]), "--yes"]
    saved = shutil.copytree(home.skills, tmp_path / "saved")
    old = by_item(home.skills)
    run(*arguments)
    new = by_item(home.skills)
    outcomes = []
    for step in itertools.count():
        shutil.rmtree(home.skills)
        shutil.copytree(saved, home.skills)
        status = run_in_child(arguments, signal_at(step, signal.SIGKILL))
        if status == 0:
            break
        assert status == -signal.SIGKILL
        seen = by_item(home.skills)
        for name in seen.keys() | (old.keys() if can_exchange else set()):
            assert seen.get(name) in (old.get(name), new.get(name))
        with transaction.locked(user_target()):  # as the next command starts
            outcomes.append([old, new].index(by_item(home.skills)))
        assert os.listdir(home.cfg) == ["skills"]
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


def test_ctrl_c_between_two_renames_undoes_the_first(run, home, source):
    home.manifest("# Mine.\n")
    before = snapshot(home.cfg)

    def interrupt(event, arguments):
        if event == "os.rename" and arguments[1].endswith("lock.json"):
            raise KeyboardInterrupt

    assert run_in_child(["add", str(source), "--yes"], lambda: sys.addaudithook(interrupt)) == 130
    assert snapshot(home.cfg) == before


def test_an_edit_made_after_a_kill_is_not_undone(run, home, source):
    def kill(event, arguments):
        if event == "os.rename" and arguments[1].endswith("lock.json"):
            os.kill(os.getpid(), signal.SIGKILL)

    run_in_child(["add", str(source), "--yes"], lambda: sys.addaudithook(kill))
    edited = write(home.skills / "web/SKILL.md", "Mine.")
    assert "was undone" in run("add", source, "--skill", "base", "--yes")
    assert (names_in(home.skills), edited.read_text()) == (["base", "web"], "Mine.")


def test_a_write_that_finds_no_room_changes_nothing(run, home, source):
    import resource

    run("add", source, "--yes")
    before = snapshot(home.cfg)
    fill(source / "skills", {"base/SKILL.md": "New.", "web/large.bin": bytes(200_000)})
    limit = (resource.RLIMIT_FSIZE, (100_000, 100_000))
    assert run_in_child(["update", "--yes"], lambda: resource.setrlimit(*limit)) == 1
    assert snapshot(home.cfg) == before


def test_concurrent_adds_lose_nothing(run, home, tmp_path):
    names = [f"skill-{number}" for number in range(4)]
    for name in names:
        write_skill(tmp_path / name, name)
        write(tmp_path / name / "manifest.yaml", f"tasks:\n  do-{name}: {{skills: [{name}]}}\n")
    command = [sys.executable, "-I", "-m", "skill_router", "add", "--yes"]
    processes = [subprocess.Popen([*command, tmp_path / name]) for name in [*names, names[0]]]
    assert [process.wait(120) for process in processes] == [0] * 5
    assert [skill["name"] for skill in run("add", "--list", "--json")["skills"]] == names
    assert all(f"do-{name}:" in (home.skills / "manifest.yaml").read_text() for name in names)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_plain_kill_between_two_renames_undoes_the_first(home, source, name):
    home.manifest("# Mine.\n")
    before = snapshot(home.cfg)
    number = getattr(signal, name)

    def stop(event, arguments):
        if event == "os.rename" and arguments[1].endswith("lock.json"):
            os.kill(os.getpid(), number)

    def prepare():
        signal.signal(number, signal.SIG_DFL)  # nohup would have it ignored
        sys.addaudithook(stop)

    assert run_in_child(["add", str(source), "--yes"], prepare) == 130
    assert snapshot(home.cfg) == before
