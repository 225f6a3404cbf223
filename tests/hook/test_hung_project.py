"""A project or a plugin on a dead drive costs only its own skills."""

import json
import subprocess
import sys

import pytest

from skill_router.core.state.history import log_events
from tests.core.skills.test_copies import install_plugins
from tests.core.skills.test_index import BEES, BEES_PROMPT
from tests.support.context import deliveries
from tests.support.home import HOOK_SCRIPT, write

# The real hook, in which these functions of `os` never return for a path with this start.
HANGING_HOOK = """
import os, runpy, sys, time
script, start, *names = sys.argv[1:]

def hanging(real):
    def call(path, *args, **options):
        if str(path).startswith(start):
            time.sleep(600)
        return real(path, *args, **options)
    return call

for name in names:
    setattr(os, name, hanging(getattr(os, name)))
sys.argv = [script]
runpy.run_path(script)
"""
ALL_CALLS = ("stat", "lstat", "open", "listdir", "scandir", "access")


def answer_while_hanging(home, prompt, path, calls):
    done = subprocess.run(
        [sys.executable, "-I", "-c", HANGING_HOOK, HOOK_SCRIPT, path, *calls],
        input=json.dumps(home.payload("UserPromptSubmit", "hung", prompt=prompt)).encode(),
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout)


def ask_while_hanging(home, prompt, path, calls):
    answer = answer_while_hanging(home, prompt, path, calls)
    return deliveries(answer["hookSpecificOutput"]["additionalContext"])


@pytest.mark.parametrize(
    ("inner", "calls"),
    [
        ("", ALL_CALLS),
        (".git", ALL_CALLS),
        (".claude", ("listdir",)),
        (".claude/settings.json", ("open",)),
    ],
)
def test_the_users_skills_come_but_for_those_that_the_project_denies(home, inner, calls):
    home.skill("own-rules")
    home.skill("denied-rules")
    settings = {"permissions": {"deny": ["Skill(denied-rules)"]}}
    write(home.project / ".claude" / "settings.json", json.dumps(settings))
    home.hook(home.payload("SessionStart", source="startup"))

    prompt = "use own-rules and use denied-rules"
    assert ask_while_hanging(home, prompt, home.project / inner, calls) == {"own-rules": "inline"}
    (missed,) = [row for row in log_events() if row["event"] == "deadline_missed"]
    assert missed["late"] == [str(home.project)]


def test_a_project_that_never_answered_leaves_the_users_skills(home):
    home.skill("own-rules")
    found = ask_while_hanging(home, "use own-rules", home.project, ALL_CALLS)
    assert found == {"own-rules": "inline"}


@pytest.mark.parametrize(
    ("inner", "calls", "is_indexed"),
    [
        ("", ALL_CALLS, True),
        ("", ALL_CALLS, False),
        ("1/skills", ("listdir",), True),
        ("1/skills", ("listdir",), False),
        ("1/skills/knots", ("open",), False),
    ],
)
def test_a_slow_plugin_is_left_out_alone_and_named(home, monkeypatch, inner, calls, is_indexed):
    monkeypatch.setenv("SKILL_ROUTER_DEADLINE_S", "4")
    install_plugins(home, {"early": {"maps": ""}, "stuck": {"knots": ""}, "bees": {"apiary": BEES}})
    if is_indexed:
        home.cli("index")
    folder = home.cfg / "plugins/cache/market/stuck" / inner

    answer = answer_while_hanging(home, BEES_PROMPT, folder, calls)
    assert list(deliveries(answer["hookSpecificOutput"]["additionalContext"])) == ["bees:apiary"]
    assert "plugin stuck: is left out" in answer["systemMessage"]
    assert "early" not in answer["systemMessage"]
    home.wait_for_background_work()
    assert "stuck:knots" in deliveries(home.context("use the knots skill"))
