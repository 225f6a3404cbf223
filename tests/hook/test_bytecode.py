"""The archive of bytecode, in a copy of the checkout that each test may edit."""

import importlib.util
import json
import marshal
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from skill_router.base import bytecode
from skill_router.hook.packing import GROUP_LEADERS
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
        self.python("-m", "skill_router.hook.packing")

    def forbid_packing(self):
        """Keep the hook's background job from racing the test for the archive."""
        (self.code / "skill_router/hook/packing.py").unlink()

    def wait_for_an_archive_other_than(self, data):
        give_up = time.monotonic() + 60
        while not self.archive.exists() or self.archive.read_bytes() == data:
            assert time.monotonic() < give_up
            time.sleep(0.05)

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
    assert len(imported) == 1


_EVERY_MODULE = """
import sys
from skill_router.base import bytecode
archive = bytecode.use_archive(sys.argv[1])
for name in sorted(archive.table):
    module = __import__(name, fromlist=["__name__"])
    _, _, code = archive.read(name)
    with open(module.__file__, "rb") as source:
        assert code == compile(source.read(), module.__file__, "exec", optimize=2), name
print(len(archive.table))
"""


def test_every_packed_module_imports_and_is_its_source_as_python_compiles_it(checkout):
    checkout.pack()
    assert int(checkout.python("-c", _EVERY_MODULE, checkout.code / "hooks").stdout) > 100


def test_the_leaders_of_the_groups_exist():
    names = [f"skill_router.{leader}" for group in GROUP_LEADERS for leader in group]
    assert all(map(importlib.util.find_spec, names))


@pytest.mark.parametrize("edited", ["base/record.py", "__init__.py", "core/trace.py"])
def test_packed_modules_work_beside_one_that_was_edited(checkout, edited):
    checkout.pack()
    answer, _ = checkout.hook()
    (checkout.code / "skill_router" / edited).touch()
    assert checkout.hook()[0] == answer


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
    checkout.forbid_packing()
    for data in (b"", whole[:5], whole[:100_000], b"\xff" * 9000):
        checkout.archive.write_bytes(data)
        assert checkout.hook()[0] == answer
    checkout.archive.unlink(missing_ok=True)
    os.mkfifo(checkout.archive)
    assert checkout.hook()[0] == answer


def flip_bit(archive, whole, bit):
    """Write the archive as a failing disk would leave it, with its date unchanged."""
    before = archive.stat()
    data = bytearray(whole)
    data[bit // 8] ^= 1 << bit % 8
    archive.write_bytes(data)
    os.utime(archive, ns=(before.st_atime_ns, before.st_mtime_ns))
    return data


def test_a_flipped_bit_is_found_wherever_it_is(checkout):
    checkout.pack()
    whole = checkout.archive.read_bytes()
    anywhere = random.Random(1).sample(range(len(whole) * 8), 150)
    for bit in [*range(64), *anywhere, len(whole) * 8 - 1]:
        flip_bit(checkout.archive, whole, bit)
        archive = bytecode.BytecodeArchive(str(checkout.archive))
        for name in archive.table:
            archive.read(name)
        archive.close()
        assert archive.is_damaged, bit


def test_no_flipped_bit_changes_the_answer(checkout):
    checkout.pack()
    whole, (answer, _) = checkout.archive.read_bytes(), checkout.hook()
    checkout.forbid_packing()
    archive = bytecode.BytecodeArchive(str(checkout.archive))
    archive.close()
    start = archive.table["skill_router.hook.events"] + len(marshal.dumps(archive.table))
    read_by_every_prompt = range((start + 1000) * 8, (start + 300_000) * 8)
    for bit in [0, 32, 63, 500, *random.Random(2).sample(read_by_every_prompt, 20)]:
        checkout.archive.write_bytes(whole)
        flip_bit(checkout.archive, whole, bit)
        assert checkout.hook()[0] == answer, bit
        assert not checkout.archive.exists(), bit


def test_the_prompt_that_meets_damage_has_the_archive_packed_again(checkout):
    checkout.pack()
    whole, (answer, _) = checkout.archive.read_bytes(), checkout.hook()
    damaged = flip_bit(checkout.archive, whole, 100_000 * 8)
    assert checkout.hook()[0] == answer
    checkout.wait_for_an_archive_other_than(damaged)
    mended, imported = checkout.hook()
    assert mended == answer and len(imported) == 1


_TWO_THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from skill_router.base import bytecode
bytecode.use_archive(sys.argv[1])
sys.setswitchinterval(1e-6)
def load(_):
    from skill_router.hook.events import answer
    return answer
with ThreadPoolExecutor(2) as pool:
    one, two = pool.map(load, range(2))
print(one is two)
"""


def test_two_threads_can_import_from_the_archive_at_once(checkout):
    checkout.pack()
    for _ in range(10):
        assert checkout.python("-c", _TWO_THREADS, checkout.code / "hooks").stdout == "True\n"


def test_an_archive_from_another_build_of_python_is_not_used(checkout):
    packing = (
        "import sys, runpy; sys.version += '+'; runpy.run_module(sys.argv[1], None, '__main__')"
    )
    checkout.python("-c", packing, "skill_router.hook.packing")
    assert checkout.archive.exists()
    checkout.forbid_packing()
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
    checkout.wait_for_an_archive_other_than(before)
    assert len(checkout.hook()[1]) == 1
