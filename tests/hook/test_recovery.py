"""A missed deadline, a clock that is put back, and a registration that has fallen behind."""

import json
import os
import subprocess
import sys

import pytest

from skill_router.core.settings import Settings
from skill_router.core.state import log
from skill_router.core.state.history import kept_traces, log_events, read_trace
from skill_router.core.trace import Route, Trace
from tests.support.home import HOOK_SCRIPT, write, write_skill
from tests.support.plugins import update_json


def warnings(home, check, *args):
    findings = json.loads(home.cli("doctor", "--json", *args).stdout)["findings"]
    return [f["message"] for f in findings if f["check"] == check and f["status"] != "ok"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pipe that fills")
def test_a_missed_deadline_is_logged_and_doctor_reports_it(home):
    home.skill("a-skill")
    home.cli("index")
    # A host that does not read: the long task, which the answer repeats, fills the pipe.
    task = {"prompt": "Use a-skill.\n" + "word " * 100_000}
    payload = write(
        home.path / "in", json.dumps(home.payload("PreToolUse", tool_name="Agent", tool_input=task))
    )
    env = {**os.environ, "SKILL_ROUTER_DEADLINE_S": "4"}
    with payload.open() as stdin:
        command = [sys.executable, "-I", HOOK_SCRIPT]
        with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, env=env) as hook:
            assert hook.wait(timeout=60) == 0

    [row] = [row for row in log_events() if row["event"] == "deadline_missed"]
    assert (row["kind"], row["session"], row["project"]) == ("task", "s1", str(home.project))
    assert "missed its deadline 1 time" in warnings(home, "deadline")[0]


def test_after_the_clock_is_put_back_the_newest_trace_is_still_last(home):
    times = [2e9 + n for n in range(log.KEPT_TRACES)] + [1e9, 1e9 + 1]
    for number, time in enumerate(times):
        trace = Trace(f"{int(time * 1000):011x}0000", time, "claude", str(number), Route(), {})
        log.record_trace(trace, Settings())

    assert [trace.time for trace in kept_traces()] == times[2:]
    assert read_trace().time == times[-1]


def test_doctor_notices_the_releases_registration_and_setup_mends_it(home):
    update_json(home.cfg / ".claude.json", lastOnboardingVersion="2.1.358")
    home.cli("setup")
    settings = home.cfg / "settings.json"
    hooks = json.loads(settings.read_text())["hooks"]
    del hooks["PreToolUse"], hooks["PostToolBatch"]
    hooks["PostToolUse"][0]["matcher"] = "Skill"
    update_json(settings, hooks=hooks)

    [gap] = warnings(home, "hook")
    assert "PostToolUse on ExitPlanMode" in gap and "PreToolUse" in gap
    home.cli("setup")
    assert warnings(home, "hook") == []


def test_opencodes_plugin_file_is_kept_current_and_removed_without_a_trace(home):
    plugin = home.path / ".config" / "opencode" / "plugins" / "skill-router.js"
    home.cli("setup", "--host", "opencode")
    write(plugin, plugin.read_text() + "// older\n")

    assert "another release" in warnings(home, "hook")[0]
    assert "Registered" in home.cli("setup", "--host", "opencode").stdout
    assert "Already" in home.cli("setup", "--host", "opencode").stdout
    home.cli("setup", "--host", "opencode", "--remove")
    assert not (home.path / ".config").exists()

    write(plugin, "// the user's own\n")
    assert "left alone" in home.cli("setup", "--host", "opencode").stderr
    home.cli("setup", "--host", "opencode", "--remove")
    assert plugin.read_text() == "// the user's own\n"


def test_geminis_settings_may_have_comments_and_its_folder_must_be_trusted(home):
    folder = home.path / ".gemini"
    for name in ("kept", "off"):
        write_skill(folder / "skills", name)
    home.cli("setup", "--host", "gemini")
    added = '{ // mine\n"skills": {"disabled": ["off" /* for now */]}, "url": "http://a/*",'
    write(folder / "settings.json", (folder / "settings.json").read_text().replace("{", added, 1))

    listed = json.loads(home.cli("list", "--json", "--host", "gemini").stdout)["skills"]
    assert [skill["name"] for skill in listed] == ["kept"]
    [untrusted] = warnings(home, "hook")
    assert "does not trust" in untrusted
    write(folder / "trustedFolders.json", json.dumps({str(home.project.parent): "TRUST_FOLDER"}))
    assert warnings(home, "hook") == []
