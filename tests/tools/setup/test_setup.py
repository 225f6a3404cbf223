import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from skill_router.hosts import HOST_NAMES, load_host
from skill_router.tools.setup.command import is_ours, is_runnable
from skill_router.tools.setup.entries import registrations
from tests.support.home import REPO, write
from tests.support.installs import answer_of, registered_command
from tests.support.plugins import update_json, write_json

LEAN = "skillListingMaxDescChars"
NAMES_ONLY = {"skillListingBudgetFraction": 0.0001}
THEIR_HOOK = {"type": "command", "command": "~/src/skill-router/notify.sh"}
THEIRS = {"model": "opus", "env": {"A": "é"}, "hooks": {"SessionStart": [{"hooks": [THEIR_HOOK]}]}}


@pytest.fixture
def settings(home):
    return home.cfg / "settings.json"


def set_up(home, *options):
    done = home.cli("setup", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def read(path):
    return json.loads(path.read_bytes())


def test_it_registers_the_template_and_keeps_the_rest(home, settings):
    before = write_json(settings, THEIRS).read_bytes()
    write_json(home.cfg / ".claude.json", {"lastOnboardingVersion": "2.1.358"})
    home.install_starter()
    set_up(home)

    command = registered_command(settings)
    hook = json.dumps(command.rpartition(" 2>")[0])[1:-1]
    ours = json.loads((REPO / "settings.template.json").read_text().replace("{hook}", hook))
    ours["hooks"]["SessionStart"].insert(0, {"hooks": [THEIR_HOOK]})
    assert read(settings) == {**THEIRS, **ours}
    assert "# PostgreSQL on RDS" in answer_of(command, home)
    [backup] = home.cfg.glob("*.bak")
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (before, 0o600)


def test_repeating_it_changes_nothing_even_all_at_once(home, settings):
    write_json(settings, THEIRS)
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: set_up(home), range(4)))

    assert sum("Already registered" in output for output in outputs) == 3
    assert len(registrations(load_host(), str(home.project))) == 4
    assert len(list(home.cfg.glob("*.bak"))) == 1


def test_it_replaces_an_old_entry_in_a_shared_group(home, settings):
    old = {"type": "command", "command": "/gone/bin/skill-router hook"}
    groups = [{"hooks": [old, THEIR_HOOK]}]
    write_json(settings, {"hooks": {"UserPromptSubmit": groups, "Stop": [{"hooks": [old]}]}})
    set_up(home)

    assert "/gone/" not in settings.read_text()
    set_up(home, "--remove")
    assert read(settings) == {"hooks": {"UserPromptSubmit": [{"hooks": [THEIR_HOOK]}]}}


@pytest.mark.parametrize(
    "original",
    [
        json.dumps(THEIRS),
        "",
        '{"hooks": null}',
        '{"hooks": {"UserPromptSubmit": [], "Stop": []}}',
        '\ufeff{\r\n\t"a": 1.10,\r\n\t"b": "\\ud800",\r\n\t"hooks": {}\r\n}',
        f'{{"{LEAN}": 500, "z": 1}}',
        f'{{"{LEAN}": 100}}',
        json.dumps(NAMES_ONLY),
    ],
)
def test_removal_restores_every_byte(home, settings, original):
    write(settings, original)
    set_up(home)
    set_up(home, "--lean")
    assert read(settings)[LEAN] == 100

    set_up(home, "--remove")
    assert settings.read_bytes() == original.encode()
    assert list(home.cfg.iterdir()) == [settings]


def test_the_owners_style_is_kept(home, settings):
    write(settings, '{\r\n\t"a": "é"\r\n}')
    set_up(home)

    assert settings.read_bytes().startswith('{\r\n\t"a": "é",\r\n\t"hooks"'.encode())


@pytest.mark.parametrize("later", [{"theme": "dark"}, {LEAN: 200}])
def test_removal_keeps_what_the_user_changed_since(home, settings, later):
    write_json(settings, {**THEIRS, LEAN: 500})
    set_up(home, "--lean")
    update_json(settings, **later)
    set_up(home, "--remove")

    assert read(settings) == {**THEIRS, LEAN: 500, **later}


@pytest.mark.parametrize("undo", ["--remove", "--no-lean"])
def test_lean_changes_its_way_as_the_library_grows_and_is_undone_whole(home, settings, undo):
    theirs = {LEAN: 700, "skillListingBudgetFraction": 0.02}
    write_json(settings, theirs)
    assert "cut to 100" in set_up(home, "--lean")
    assert read(settings).items() >= {**theirs, LEAN: 100}.items()

    for number in range(150):
        home.skill(f"skill-{number}", "Some words. " * 20)
    assert "names only" in set_up(home, "--lean")
    assert read(settings).items() >= {**theirs, **NAMES_ONLY}.items()

    set_up(home, undo)
    assert read(settings).items() >= theirs.items()


def test_no_lean_undoes_only_that(home, settings):
    set_up(home, "--lean")
    set_up(home)
    assert read(settings)[LEAN] == 100

    set_up(home, "--no-lean")
    assert list(read(settings)) == ["hooks"]


@pytest.mark.parametrize("host", HOST_NAMES)
@pytest.mark.parametrize("scope", [[], ["--project"]])
def test_what_it_created_is_removed(home, host, scope):
    before = {*home.path.iterdir(), *home.project.iterdir()}
    output = set_up(home, "--host", host, *scope)
    assert ("can be committed" in output) == bool(scope)
    assert all(is_runnable(r.command) for r in registrations(load_host(host), str(home.project)))

    assert "deleted that file" in set_up(home, "--host", host, *scope, "--remove")
    assert {*home.path.iterdir(), *home.project.iterdir()} - before == {home.path / ".local"}
    assert not list(home.cfg.iterdir())


def test_a_symlink_stays_one_and_its_target_keeps_its_mode(home, settings):
    target = write_json(home.path / "dotfiles" / "claude.json", THEIRS)
    target.chmod(0o640)
    settings.symlink_to(target)

    for options, is_registered in (([], True), (["--remove"], False)):
        set_up(home, *options)
        assert settings.is_symlink() and target.stat().st_mode & 0o777 == 0o640
        assert ("UserPromptSubmit" in target.read_text()) == is_registered


@pytest.mark.parametrize(
    "broken",
    [
        *(b'{"a": 1,}', b"// mine\n{}", b"[]", b'{"a": NaN}', b'{"a": "\xe9"}', b"[" * 100_000),
        *(b'{"hooks": []}', b'{"hooks": {"SessionStart": {}}}'),
    ],
    ids=lambda data: repr(data[:20]),
)
def test_a_file_that_it_cannot_read_is_left_alone(home, settings, broken):
    write(settings, broken)
    done = home.cli("setup", "--llm", "assist")

    assert done.returncode == 1 and str(settings) in done.stderr and "left alone" in done.stderr
    assert settings.read_bytes() == broken and list(home.cfg.iterdir()) == [settings]
    assert not (home.path / ".config").exists()


_KILLED_AT_A_WRITE = """
import os, signal, sys
from skill_router.cli.main import main

left = int(sys.argv[1])

def kill_at_rename(event, arguments):
    global left
    if event == "os.rename" and not str(arguments[1]).endswith(".pyc"):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill_at_rename)
main(["setup", "--lean"])
"""


@pytest.mark.parametrize("write_number", [1, 2, 3], ids=["backup", "receipt", "settings"])
def test_a_kill_in_mid_write_loses_nothing(home, settings, write_number):
    before = write_json(settings, {**THEIRS, LEAN: 500}).read_bytes()
    killed = subprocess.run([sys.executable, "-I", "-c", _KILLED_AT_A_WRITE, str(write_number)])
    assert killed.returncode == -signal.SIGKILL and settings.read_bytes() == before

    set_up(home, "--lean")
    set_up(home, "--remove")
    assert settings.read_bytes() == before and list(home.cfg.iterdir()) == [settings]


def test_a_disk_that_fills_up_leaves_the_file_as_it_was(home, settings):
    before = write_json(settings, THEIRS).read_bytes()
    limited = ["/bin/sh", "-c", 'ulimit -f 1; exec "$0" -B -I -m skill_router setup']
    # Elsewhere, or the limit would cut the checkout's own bytecode short.
    limited[2] = limited[2].replace("-B", f"-X pycache_prefix={os.devnull}")
    done = subprocess.run([*limited, sys.executable], capture_output=True, text=True)

    assert done.returncode == 1 and "unchanged" in done.stderr
    assert settings.read_bytes() == before


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("skill-router hook", True),
        ("'/a b/skill-router' hook --host codex", True),
        ("python -I -X skill-router hook.py", True),
        ("my-skill-router hook", False),
        ("skill-router stats", False),
        ("python ~/skill-router/hooks/mine.py", False),
    ],
)
def test_only_our_commands_are_taken_for_ours(command, expected):
    assert is_ours(command) == expected


@pytest.mark.parametrize("undo", ["--remove", "--no-lean"])
def test_lean_is_undone_even_if_the_receipt_is_lost(home, settings, undo):
    home.cli("setup", "--lean")
    (home.state / "setup.json").unlink()

    assert home.cli("setup", undo).returncode == 0
    assert "skillListing" not in settings.read_text()


def test_removal_keeps_a_lean_listing_that_the_user_had_before(home, settings):
    original = write(settings, '{"skillListingBudgetFraction": 0.0001}').read_text()
    for options in (["--remove"], ["--lean"], ["--remove"]):
        home.cli("setup", *options)

    assert settings.read_text() == original


def test_it_counts_past_conversations_and_learns_nothing(home):
    assert "learn" not in set_up(home).replace(str(home.path), "")
    for name in ("a", "b"):
        write(home.cfg / "projects" / "p" / f"{name}.jsonl", '{"type": "user"}\n')

    for _ in range(2):
        assert "2 past conversations" in set_up(home)
