"""A folder that is slow, unreadable or gone costs only itself."""

import fcntl
import json
import os
import resource
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from skill_router.base import cache
from skill_router.cli.main import main
from skill_router.core.settings import load_settings
from skill_router.core.skills.library import open_library
from skill_router.core.skills.model import SMALL_LIBRARY, WaitLimits
from skill_router.hook import background
from tests.core.skills.test_copies import install_plugins
from tests.core.skills.test_index import BEES, BEES_PROMPT
from tests.support.context import deliveries
from tests.support.home import HOOK_SCRIPT, write, write_skill


def make_project(path):
    (path / ".git").mkdir(parents=True)
    write_skill(path / ".claude" / "skills", "apiary", BEES)
    return path


def intercept(monkeypatch, functions, path, effect):
    """Have `effect` happen first whenever one of these functions of `os` is given the path."""

    def intercepted(real):
        def call(target, *args, **options):
            if str(target).startswith(str(path)):
                effect()
            return real(target, *args, **options)

        return call

    for name in functions:
        monkeypatch.setattr(os, name, intercepted(getattr(os, name)))


def fail():
    raise OSError(5, "Input/output error")


def test_projects_that_start_together_each_get_their_index(home, tmp_path):
    projects = [make_project(tmp_path / f"tree-{number}") for number in range(4)]
    for project in projects:
        for number in range(SMALL_LIBRARY + 1):  # too many for a prompt to wait for
            write_skill(project / ".claude" / "skills", f"filler-{number}")

    def ask(project):
        fields = {"prompt": BEES_PROMPT, "cwd": str(project)}
        return home.hook(home.payload("UserPromptSubmit", project.name, **fields))

    with ThreadPoolExecutor(len(projects)) as pool:
        list(pool.map(ask, projects))
    home.wait_for_background_work()
    assert all("apiary" in json.dumps(ask(project)) for project in projects)


def test_a_small_project_is_ranked_at_once_beside_a_large_library(home):
    for number in range(SMALL_LIBRARY + 1):
        home.skill(f"filler-{number}")
    open_library()
    for number in range(5):
        write_skill(home.project_skills, f"local-{number}")
    write_skill(home.project_skills, "apiary", BEES)
    assert "apiary" in deliveries(home.context(BEES_PROMPT))


@pytest.mark.parametrize("calls", [("listdir", "scandir"), ("open",)])
def test_a_folder_that_hangs_leaves_the_users_skills(home, monkeypatch, calls):
    home.skill("apiary", BEES)
    open_library()
    write_skill(home.project_skills, "local-one")
    write(home.project_skills / "manifest.yaml", "version: 1\n")
    released = threading.Event()

    def hang():
        released.wait()
        raise SystemExit  # so that the thread that was left behind writes nothing

    hanging = f"{home.project_skills}" if "listdir" in calls else f"{home.project_skills}/"
    intercept(monkeypatch, calls, hanging, hang)
    try:
        catalog = open_library(limits=WaitLimits(deadline=time.monotonic() + 1.5)).catalog
        assert str(home.project_skills) in catalog.late
        assert catalog.is_behind
        assert catalog.spelt("apiary") == ["apiary"]
        assert [shard.postings.documents for shard in catalog.shards()] == [1]
    finally:
        released.set()


def test_260_plugins_need_few_open_files(home):
    skills = {f"plugin{number}": {f"tool-{number}": ""} for number in range(260)}
    install_plugins(home, {**skills, "bees": {"apiary": BEES}})
    open_library()
    done = subprocess.run(
        [sys.executable, "-I", HOOK_SCRIPT],
        input=json.dumps(home.payload("UserPromptSubmit", prompt=BEES_PROMPT)).encode(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    assert b"bees:apiary" in done.stdout


@pytest.mark.parametrize(
    ("limits", "work"),
    [
        ("longest_stall_s=0.3", "time.sleep(60)"),
        ("longest_s=0.3", "[(time.sleep(0.01), detach.note_progress()) for _ in range(6000)]"),
        ("most_bytes=100 << 20", "[b'x' * (1 << 20) for _ in range(300)]; time.sleep(60)"),
    ],
)
def test_a_job_ends_at_its_limits(limits, work):
    start = f"import time; from skill_router.base import detach; detach.impose_limits({limits})"
    assert subprocess.run(
        [sys.executable, "-c", f"{start}; {work}"], capture_output=True
    ).returncode


@pytest.mark.parametrize("files_to_check", [0, SMALL_LIBRARY])
def test_a_read_error_is_not_kept(home, monkeypatch, capsys, files_to_check):
    path = home.skill("apiary", BEES)
    with monkeypatch.context() as failing:
        intercept(failing, ["open"], path, fail)
        for _ in range(2):
            assert main(["index"]) == 0
            said = capsys.readouterr()
            assert f"{path}: cannot be read (Input/output error)" in said.err
            assert "1 could not be read" in said.out
    limits = WaitLimits(files_to_check, time.monotonic() + 60)
    catalog = open_library(limits=limits).catalog
    assert (catalog.skill("apiary").description, catalog.unreadable) == (BEES, {})
    assert "apiary" in deliveries(home.context(BEES_PROMPT))


def test_a_folder_that_cannot_be_listed_is_reported_and_loses_nothing(home, monkeypatch):
    home.skill("apiary", BEES)
    open_library()
    home.skill("newcomer")
    with monkeypatch.context() as failing:
        intercept(failing, ["listdir", "scandir"], home.skills, fail)
        catalog = open_library().catalog
        assert catalog.unreadable == {str(home.skills): "Input/output error"}
        assert catalog.names() == ["apiary"]
    catalog = open_library(limits=WaitLimits(files_to_check=0)).catalog
    assert (catalog.names(), catalog.problems) == (["apiary", "newcomer"], ())


def test_a_read_error_in_the_settings_or_a_manifest_is_not_kept(home, monkeypatch):
    home.skill("apiary", BEES)
    config = home.config("quiet: true\n")
    manifest = home.manifest("version: 1\nskills:\n  apiary:\n    aliases: [hives]\n")
    with monkeypatch.context() as failing:
        intercept(failing, ["open"], config, fail)
        intercept(failing, ["open"], manifest, fail)
        assert not load_settings().quiet
        assert open_library().catalog.spelt("hives") == []
    assert load_settings().quiet
    assert open_library().catalog.spelt("hives") == ["apiary"]


def lasting_files(home):
    return {path.name for path in home.cache.iterdir() if not path.name.startswith("pruned-")}


def test_index_prunes_deleted_projects_and_older_formats(home, tmp_path):
    home.install_starter()
    home.cli("index")
    before = lasting_files(home)
    project = make_project(tmp_path / "tree")
    write(project / ".claude/skills/manifest.yaml", "skills:\n  apiary:\n    triggers: [bees]\n")
    open_library(str(project)).catalog.shards()
    assert json.loads(home.cli("index", "--json").stdout)["pruned"] == 0
    shutil.rmtree(project)
    old = "index-0123456789abcdef"
    for name in (old, f"{old}.lock", f"{old}.abc.segment", f"manifest-{old[6:]}", "indexing.lock"):
        write(home.cache / name, "of an older release")
    write(home.cache / "notes.txt", "not ours")
    assert "already up to date).\nRemoved " in home.cli("index").stdout
    assert lasting_files(home) == before | {"notes.txt"}


def test_index_prunes_all_that_the_hook_kept_of_a_deleted_project(home, tmp_path):
    home.install_starter()
    home.context(BEES_PROMPT)
    home.cli("index")
    before = lasting_files(home)
    project = make_project(tmp_path / "tree")
    assert home.hook(home.payload("UserPromptSubmit", "s2", prompt=BEES_PROMPT, cwd=str(project)))
    home.wait_for_background_work()
    shutil.rmtree(project)
    home.cli("index")
    assert lasting_files(home) == before


def test_the_background_prunes_but_spares_what_may_be_in_use(home, tmp_path):
    home.skill("a-skill")
    open_library().catalog.shards()
    write(home.cache / "index-0123456789abcdef", "of another release that is in use")
    busy = write(home.cache / "index-fedcba9876543210.lock", "")
    os.utime(busy, (0, 0))
    before = lasting_files(home)
    project = make_project(tmp_path / "tree")
    open_library(str(project))
    shutil.rmtree(project)
    os.utime(write(home.cache / "index-aaaaaaaaaaaaaaaa", "of a release long gone"), (0, 0))
    background.start_pruning()
    assert home.background_processes() == []
    two_days_ago = time.time() - 2 * 24 * 3600
    next(home.cache.glob("pruned-[0-9a-f]*")).write_bytes(cache.pack((two_days_ago, 0)))
    with busy.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        background.start_pruning()
        home.wait_for_background_work()
    assert lasting_files(home) == before
