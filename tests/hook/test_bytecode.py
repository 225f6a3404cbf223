"""The archive of bytecode, in a copy of the checkout that each test may edit."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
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
    assert len(imported) == 1


_AS_INSTALLED = """
import posix, sys
leave = posix._exit
posix._exit = lambda status: (posix.write(2, " ".join(sys.modules).encode()), leave(status))
exec(open(sys.argv[1], encoding="utf-8").read(), {"__file__": sys.argv[1]})
"""


def test_a_conversation_without_site_needs_no_real_os_and_gets_the_same_answers(checkout):
    checkout.env["PYTHONPATH"] = sysconfig.get_path("platlib")
    manifest = "tasks:\n  spring-clean:\n    triggers: [scrub the export]\n    skills: [tidy-csv]\n"
    (checkout.home / ".claude/skills/manifest.yaml").write_text(manifest)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(checkout.home / "a.csv")}}
    events = [
        {"prompt": "what time is it?"},
        {"hook_event_name": "PostToolBatch", "tool_calls": [read]},
        {"prompt": "scrub the export"},
        {"prompt": "yes"},
    ]

    def conversation(session):
        script = checkout.code / "hooks/hook.py"
        payloads = [json.dumps({"session_id": session, **event}) for event in events]
        return [checkout.python("-S", "-c", _AS_INSTALLED, script, stdin=it) for it in payloads]

    unpacked = conversation("first")
    checkout.env["PYTHONPATH"] = f"{checkout.code}:{checkout.env['PYTHONPATH']}"
    checkout.pack()
    conversation("warming")
    packed = conversation("second")
    assert [it.stdout for it in packed] == [it.stdout for it in unpacked]
    assert "Trim the cells." in packed[2].stdout
    for done in packed[1:]:
        modules = done.stderr.split()
        assert "skill_router.base.lean_os" in modules
        assert "os" not in modules or "snowballstemmer" in modules


_LEAN_BESIDE_REAL = """
from skill_router.base.lean_os import lean_os
lean = lean_os()
given = {name: it for name, it in vars(lean).items() if not name.startswith("__")}
import os
assert dict(given.pop("environ")) == dict(os.environ)
assert given.pop("fsdecode")(b"caf\\xc3\\xa9\\xff") == os.fsdecode(b"caf\\xc3\\xa9\\xff")
assert lean.makedirs is os.makedirs and lean.path.expanduser("~") == os.environ["HOME"]
print([name for name, it in given.items() if getattr(os, name, it) != it])
"""


def test_the_lean_os_is_the_real_one_in_all_that_it_has(checkout):
    checkout.env["ODD"] = "caf\u00e9\udcff"
    assert checkout.python("-S", "-c", _LEAN_BESIDE_REAL).stdout == "[]\n"


_EVERY_RECORD = """
import sys
from skill_router.base import bytecode
archive = bytecode.BytecodeArchive(sys.argv[1])
if sys.argv[2] == "packed":
    sys.meta_path.insert(0, archive)
for name in sorted(archive.table):
    __import__(name)
from skill_router.base.record import Record
for kind in sorted(Record.__subclasses__(), key=repr):
    needed = [name for name in kind._fields if name not in vars(kind)]
    record = kind(*needed)
    assert record == kind(**vars(record)) == record.replace()
    print(kind, kind._fields, needed, [type(it) for it in record.as_tuple()])
"""


def test_every_packed_module_imports_and_has_the_records_of_its_source(checkout):
    checkout.pack()
    packed, plain = (
        checkout.python("-c", _EVERY_RECORD, checkout.archive, way).stdout
        for way in ("packed", "plain")
    )
    assert packed == plain and plain.count("\n") > 50


@pytest.mark.parametrize("edited", ["base/record.py", "base/lean_os.py", "__init__.py", "trace.py"])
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
    flipped = bytearray(whole)
    for at in range(20_000, len(whole), 9000):
        flipped[at] ^= 0x55
    for data in (b"", whole[:5], whole[: len(whole) // 2], b"\xff" * 9000, flipped):
        checkout.archive.write_bytes(data)
        assert checkout.hook()[0] == answer
    checkout.archive.unlink()
    os.mkfifo(checkout.archive)
    assert checkout.hook()[0] == answer


def test_packing_mends_damage_that_kept_the_archives_date(checkout):
    checkout.pack()
    before, (answer, _) = checkout.archive.stat(), checkout.hook()
    checkout.archive.write_bytes(checkout.archive.read_bytes().replace(b"monotonic", b"monotonix"))
    os.utime(checkout.archive, ns=(before.st_atime_ns, before.st_mtime_ns))
    checkout.pack()
    assert checkout.hook()[0] == answer


_TWO_THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from skill_router.base import bytecode
sys.meta_path.insert(0, bytecode.BytecodeArchive(sys.argv[1]))
from skill_router.hook import dispatch
sys.setswitchinterval(1e-6)
load = getattr(dispatch, bytecode.IMPORTER)
with ThreadPoolExecutor(2) as pool:
    one, two = pool.map(load, ["skill_router.hook.events"] * 2, ["Answerer"] * 2)
print(one is two)
"""


def test_two_threads_can_import_from_the_archive_at_once(checkout):
    checkout.pack()
    for _ in range(10):
        assert checkout.python("-c", _TWO_THREADS, checkout.archive).stdout == "True\n"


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
    assert len(checkout.hook()[1]) == 1
