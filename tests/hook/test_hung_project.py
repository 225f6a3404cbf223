"""A project on a dead drive costs only its own skills."""

import json
import subprocess
import sys

import pytest

from skill_router.state.history import log_events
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


def ask_while_hanging(home, prompt, path, calls):
    done = subprocess.run(
        [sys.executable, "-I", "-c", HANGING_HOOK, HOOK_SCRIPT, path, *calls],
        input=json.dumps(home.payload("UserPromptSubmit", "hung", prompt=prompt)).encode(),
        capture_output=True,
        check=True,
    )
    return deliveries(json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"])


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
