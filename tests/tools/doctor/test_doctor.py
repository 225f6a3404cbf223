import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from skill_router.core.skills.library import open_library
from skill_router.core.state import log
from skill_router.hosts import HOST_NAMES
from skill_router.hosts.claude.listing_budget import HostListing
from tests.support.downloads import require
from tests.support.home import write, write_skill
from tests.support.llm_server import Failure, LlmServer
from tests.support.plugins import update_json


@pytest.fixture
def installed(home):
    home.skill("auth-cognito")
    assert home.cli("setup").returncode == 0
    return home


def doctor(home, *args, **options):
    done = home.cli("doctor", "--json", *args, **options)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    assert all(finding["fix"] for finding in report["findings"] if finding["status"] != "ok")
    return report["findings"]


def faults(home, **options):
    return [finding for finding in doctor(home, **options) if finding["status"] != "ok"]


def mend(home, finding):
    program, *args = shlex.split(finding["fix"])
    assert (program, home.cli(*args).returncode) == ("skill-router", 0)


def set_command(path, command):
    document = json.loads(path.read_text())
    document["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"] = command
    path.write_text(json.dumps(document))


def test_the_real_run_leaves_nothing_behind_and_calls_nobody(installed):
    before = sorted(installed.state.rglob("*"))
    with LlmServer("OK") as server:
        findings = doctor(installed, env=server.env())
    assert {finding["status"] for finding in findings} == {"ok"}
    assert any("delivered auth-cognito" in finding["message"] for finding in findings)
    assert (sorted(installed.state.rglob("*")), server.requests) == (before, [])


def test_our_slash_commands_are_not_counted_among_the_users_skills(installed):
    assert installed.cli("setup", "--commands").returncode == 0
    [index] = [finding for finding in doctor(installed) if finding["check"] == "index"]
    assert re.fullmatch(
        r"up to date: 1 skill, 0 tasks; \d+ hidden from the model", index["message"]
    )


@pytest.mark.parametrize("host", HOST_NAMES)
def test_the_fix_for_a_missing_hook_works_even_with_no_skills(home, host, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    (missing,) = [f for f in doctor(home, "--host", host) if f["status"] == "error"]
    mend(home, missing)
    registered, ran = [finding for finding in doctor(home) if finding["check"] == "hook"]
    assert (registered["status"], ran["status"]) == ("ok", "ok")
    assert "delivered a trial skill" in ran["message"]


def test_a_hook_registered_twice(installed):
    installed.cli("setup", "--local")
    (twice,) = faults(installed)
    assert "registered 2 times" in twice["message"]
    mend(installed, twice)
    assert not faults(installed)


@pytest.mark.parametrize(
    ("command", "fragment"),
    [
        ("/gone/python -X skill-router hook.py || true", "is gone"),
        ("true -X skill-router", "gave nothing"),
        ("echo hello -X skill-router", "other than one JSON object"),
        ("sh -c 'exit 2' -X skill-router", "exited 2"),
    ],
)
def test_a_hook_that_does_not_work(installed, command, fragment):
    set_command(installed.cfg / "settings.json", command)
    (broken,) = faults(installed)
    assert broken["status"] == "error"
    assert fragment in broken["message"]
    mend(installed, broken)
    assert not faults(installed)


def test_a_hook_that_misses_an_event(installed):
    path = installed.cfg / "settings.json"
    hooks = json.loads(path.read_text())["hooks"]
    update_json(path, hooks={"UserPromptSubmit": hooks["UserPromptSubmit"]})
    (partial,) = faults(installed)
    assert "SessionStart" in partial["message"]
    mend(installed, partial)
    assert not faults(installed)


def test_a_projects_own_command_is_not_run(home):
    home.cli("setup", "--project")
    set_command(home.project / ".claude" / "settings.json", "touch ran; true -X skill-router")
    home.skill("auth-cognito")
    (skipped,) = faults(home)
    assert skipped["message"].startswith("not run")
    assert not (home.project / "ran").exists()


@pytest.mark.parametrize(
    ("settings", "env", "status", "fragment"),
    [
        ({"disableAllHooks": True}, {}, "error", "disableAllHooks"),
        ({"env": {"SKILL_ROUTER_DISABLE": "1"}}, {}, "error", "sets SKILL_ROUTER_DISABLE"),
        ({"env": {"SKILL_ROUTER_LLM_MODE": "assist"}}, {}, "error", "no API key"),
        ({}, {"SKILL_ROUTER_DISABLE": "1"}, "error", "DISABLE is on"),
        ({}, {"SKILL_ROUTER_CLARIFY_LLM": "1"}, "warning", "needs assist or strict"),
        ({}, {"SKILL_ROUTER_TIMEOUT_S": "soon"}, "error", "cannot be 'soon'"),
    ],
)
def test_settings_that_defeat_the_router(installed, settings, env, status, fragment):
    update_json(installed.cfg / "settings.json", **settings)
    (finding,) = faults(installed, env=env)
    assert finding["status"] == status
    assert fragment in finding["message"]


def test_broken_files_and_the_last_crash(installed):
    manifest = installed.manifest("skills:\n  auth-cognit: {}\n")
    settings = write(installed.project / ".claude" / "settings.local.json", "{\n,}")
    log.record_crash(ValueError())
    done = installed.cli("doctor")
    assert done.returncode == 1
    for expected in (f"{manifest}:2", f"{settings}:2", log.crash_file(), "2 faults to mend"):
        assert expected in done.stdout


def test_folders_that_cannot_be_written(installed):
    file = str(write(installed.path / "file", ""))
    found = faults(installed, env={"XDG_CACHE_HOME": file, "XDG_STATE_HOME": file})
    assert [(f["check"], f["status"]) for f in found] == [("index", "error"), ("state", "error")]


def test_the_provider_gets_one_call_and_a_pause_is_reported(installed):
    with LlmServer("OK") as server:
        env = {**server.env(), "SKILL_ROUTER_LLM_MODE": "strict"}
        assert not faults(installed, env=env)
        (request,) = server.requests
        assert "auth-cognito" not in request.text

        server.script(Failure(401))
        for _ in range(3):
            installed.prompt("sign users in", env=env)
        refused, paused = faults(installed, env=env)
    assert "answered 401" in refused["message"]
    assert "paused" in paused["message"]


def write_skills(home, count):
    for number in range(count):
        write_skill(home.skills, f"skill-{number:014}", f"{number:04} " * 49 + "words")


@pytest.mark.parametrize(
    ("installed_skills", "settings", "described"),
    [
        (20, {}, {"1M": 20, "200K": 4}),
        (100, {}, {"1M": 84, "200K": 0}),
        (500, {}, {"1M": 48, "200K": 0}),
        (500, {"skillListingBudgetFraction": 0.05}, {"1M": 500}),
        (50, {"skillListingMaxDescChars": 100}, {"200K": 50}),
        (25, {"env": {"CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1"}}, {"200K": 25}),
    ],
)
def test_the_listing_estimate_gives_what_the_client_was_seen_to_send(
    home, installed_skills, settings, described
):
    write_skills(home, installed_skills)
    update_json(home.cfg / "settings.json", **settings)
    listing = HostListing(open_library().catalog)
    for context, count in described.items():
        assert installed_skills - len(listing.size(context=context).undescribed) == count


def test_each_choice_for_the_listing_comes_with_its_price(installed):
    write_skills(installed, 100)
    (listing,) = [finding for finding in faults(installed) if finding["check"] == "listing"]
    assert "about 16 of 101" in listing["message"]
    lean, shorter, larger = listing["choices"]
    assert re.search(r"--lean: 8,\d+ characters \(-21,\d+\), 0 of 101 described", lean)
    assert re.search(r"MaxDescChars to 200: 2\d,\d+ characters \(-\d,\d+\), 101 of 101", shorter)
    assert re.search(r"Fraction to 0.015: 33,\d+ characters \(\+4,\d+\), 101 of 101", larger)
    assert str(installed.cfg / "settings.json") in listing["fix"]
    update_json(installed.cfg / "settings.json", skillListingBudgetFraction=0.05)
    assert "listing" not in [finding["check"] for finding in faults(installed)]


@pytest.mark.parametrize("settings", ["{}", "{,"])
def test_a_host_that_lost_its_hook_is_checked_beside_one_that_works(installed, settings):
    installed.cli("setup", "--host", "codex")
    write(installed.cfg / "settings.json", settings)
    assert "not registered with Claude Code" in [f["message"] for f in faults(installed)]


@pytest.mark.parametrize("has_folder", [False, True])
def test_the_fix_for_no_skills_gives_another_host_some(installed, has_folder):
    installed.cli("setup", "--host", "codex")
    if has_folder:
        (installed.path / ".agents" / "skills").mkdir(parents=True)
    (empty,) = faults(installed)
    mend(installed, {"fix": f"{empty['fix']} --yes"})
    assert not faults(installed)


def test_the_fix_for_a_file_in_the_way_of_a_folder_works(installed):
    env = {"XDG_CACHE_HOME": str(write(installed.path / "a file", "") / "cache")}
    (blocked,) = faults(installed, env=env)
    subprocess.run(blocked["fix"], shell=True, check=True)
    assert not faults(installed, env=env)


def test_an_unreadable_folder_is_one_fault(installed):
    words = [sys.executable, "-I", "-m", "skill_router", "doctor", "--json"]
    if os.geteuid() == 0:  # who can read anything
        words = [require("setpriv"), "--bounding-set=-dac_override,-dac_read_search", *words]
    for folder in (installed.skills / "auth-cognito", installed.skills):
        folder.chmod(0)
        findings = json.loads(subprocess.run(words, capture_output=True).stdout)["findings"]
        [fault] = [finding for finding in findings if finding["status"] != "ok"]
        assert fault["message"].startswith(f"{folder} cannot be read")

    subprocess.run(fault["fix"], shell=True, check=True)
    assert not faults(installed)
