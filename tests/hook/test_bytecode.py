"""The archive of bytecode, in a copy of the checkout that each test may edit."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.home import REPO

PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "use the tidy-csv skill on this file"}
SKILL = "---\nname: tidy-csv\ndescription: Clean up CSV files.\n---\nTrim the cells.\n"
EDITED = "skill_router/hook/process.py"


class Checkout:
    def __init__(self, folder):
        self.code, self.home = folder / "code", folder / "home"
        for name in ("skill_router", "hooks"):
            shutil.copytree(REPO / name, self.code / name, ignore=shutil.ignore_patterns("*.pyc"))
        (self.home / ".claude/skills/tidy-csv").mkdir(parents=True)
        (self.home / ".claude/skills/tidy-csv/SKILL.md").write_text(SKILL)
        self.archive = self.code / f"hooks/__pycache__/hook.{sys.implementation.cache_tag}.pyc"
        self.env = {"HOME": str(self.home), "CLAUDE_CONFIG_DIR": str(self.home / ".claude")}
        self.env |= {"PYTHONPATH": str(self.code), "SKILL_ROUTER_DEADLINE_S": "14"}

    def python(self, *args, stdin=""):
        options = {"env": self.env, "cwd": self.home, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, *args], input=stdin, check=True, **options)

    def pack(self):
        self.python("-m", "skill_router.install.packing")

    def hook(self, payload=PROMPT):
        """What the hook prints, and the files of ours that Python itself took code from."""
        done = self.python("-v", self.code / "hooks/hook.py", stdin=json.dumps(payload))
        lines = [line for line in done.stderr.splitlines() if line.startswith("# code object from")]
        return done.stdout, [line for line in lines if f"{self.code}/skill_router" in line]


@pytest.fixture
def checkout(tmp_path):
    if not hasattr(os, "pread"):
        pytest.skip("the archive is not used here")
    return Checkout(tmp_path)


def test_the_archive_serves_all_but_its_own_importer_and_changes_no_answer(checkout):
    unpacked, imported = checkout.hook()
    assert "Trim the cells." in unpacked and len(imported) > 50
    checkout.pack()
    packed, imported = checkout.hook()
    assert packed == unpacked
    assert len(imported) == 3


def test_an_edit_is_run_even_if_it_keeps_the_size_and_the_date(checkout):
    checkout.pack()
    path = checkout.code / EDITED
    before = path.stat()
    path.write_text(path.read_text().replace('text.encode("ascii")', 'b"edited"'.ljust(20)))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert checkout.hook()[0] == "edited"


def test_a_damaged_archive_costs_only_time(checkout):
    checkout.pack()
    whole, (answer, _) = checkout.archive.read_bytes(), checkout.hook()
    flipped = bytearray(whole)
    for at in range(20_000, len(whole), 9000):
        flipped[at] ^= 0x55
    for data in (b"", whole[:5], whole[: len(whole) // 2], b"\xff" * 9000, flipped):
        checkout.archive.write_bytes(data)
        assert checkout.hook()[0] == answer
    checkout.archive.unlink()
    os.mkfifo(checkout.archive)
    assert checkout.hook()[0] == answer


def test_an_archive_from_another_build_of_python_is_not_used(checkout):
    packing = (
        "import sys, runpy; sys.version += '+'; runpy.run_module(sys.argv[1], None, '__main__')"
    )
    checkout.python("-c", packing, "skill_router.install.packing")
    assert checkout.archive.exists()
    assert len(checkout.hook()[1]) > 50


def test_an_archive_that_cannot_be_written_is_no_error(checkout):
    shutil.rmtree(checkout.archive.parent, ignore_errors=True)
    checkout.archive.parent.write_text("not a folder")
    checkout.pack()
    assert "Trim the cells." in checkout.hook()[0]


def test_a_session_start_packs_again_after_an_upgrade(checkout):
    checkout.pack()
    before = checkout.archive.read_bytes()
    (checkout.code / EDITED).touch()
    checkout.hook({"hook_event_name": "SessionStart"})
    give_up = time.monotonic() + 60
    while checkout.archive.read_bytes() == before and time.monotonic() < give_up:
        time.sleep(0.05)
    assert len(checkout.hook()[1]) == 3
