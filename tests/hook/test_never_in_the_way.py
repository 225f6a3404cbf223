import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.context import deliveries
from tests.support.home import HOOK_SCRIPT, write

HOOK = [sys.executable, "-I", str(HOOK_SCRIPT)]
_FIELDS = [
    "prompt",
    "session_id",
    "cwd",
    "hook_event_name",
    "source",
    "tool_input",
    "tool_response",
    "tool_name",
    "tool_calls",
    "agent_id",
    "transcript_path",
]
_VALUES = st.recursive(
    st.sampled_from(
        [
            "use a-skill",
            "UserPromptSubmit",
            "SessionStart",
            "PostToolUse",
            "PostToolBatch",
            "\0",
            "\ud800",
        ]
    )
    | st.text()
    | st.none()
    | st.integers(),
    lambda inner: st.lists(inner) | st.dictionaries(st.just("skill"), inner),
    max_leaves=3,
)


@pytest.fixture(autouse=True)
def library(home):
    home.skill("a-skill")


@settings(max_examples=50)
@given(st.binary() | st.dictionaries(st.sampled_from(_FIELDS), _VALUES))
def test_any_stdin_exits_0_with_json_or_silence(home, stdin):
    output = home.hook(stdin)
    assert output is None or "a-skill" in output["systemMessage"]


@pytest.mark.parametrize(
    "prompt",
    [
        "use a-skill \ud83d",
        "use a-skill\n" + "lorem ipsum dolor " * 300_000,
        "use a-skill\n" + "```\n" * 1_000_000,
        "use a-skill\n" + "数据库" * 300_000,
        "use a-skill\n" + "<pasted_content" * 300_000,
    ],
    ids=["lone surrogate", "5 MB", "fences", "CJK", "pastes"],
)
def test_awkward_prompts_still_route(home, prompt):
    assert deliveries(home.context(prompt)) == {"a-skill": "inline"}


def test_a_payload_past_the_limit_is_drained_and_ignored(home):
    assert home.prompt("use a-skill " + "x" * (33 << 20)) is None


@pytest.mark.parametrize("args", [["--nonsense"], ["--host"], ["--host", "nobody"]])
def test_bad_arguments_never_exit_2(home, args):
    done = home.cli("hook", *args, stdin="{}")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("seconds", ["", "2", "soon", "inf", "nan", "-1"])
def test_a_stdin_that_never_closes_is_given_up_on(home, monkeypatch, seconds):
    monkeypatch.setenv("SKILL_ROUTER_DEADLINE_S", seconds)
    with subprocess.Popen(HOOK, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert hook.wait(timeout=60) == 0
        assert hook.stdout.read() == b""
    assert not (home.state / "last-error.txt").exists()


def test_without_a_home_it_still_routes_and_writes_nothing_in_the_project(home, tmp_path):
    # With HOME unset, Python would turn to the account's real home; XDG keeps us out of it.
    moved = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CACHE", "STATE", "CONFIG")}
    env = {"CLAUDE_CONFIG_DIR": str(home.cfg), **moved}
    payload = json.dumps(home.payload("UserPromptSubmit", prompt="use a-skill"))
    done = subprocess.run(HOOK, input=payload, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "The body of a-skill." in done.stdout
    assert os.listdir(home.project) == [".git"]


def test_a_disk_that_takes_no_folders_costs_only_memory(home):
    blocked = str(write(home.path / "a-file", "") / "below")
    env = {"XDG_CACHE_HOME": blocked, "XDG_STATE_HOME": blocked}
    assert deliveries(home.context("use a-skill", env=env)) == {"a-skill": "inline"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
def test_a_disk_that_takes_no_bytes_leaves_no_litter(home):
    payload = json.dumps(home.payload("UserPromptSubmit", prompt="use a-skill"))
    limited = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *HOOK]
    done = subprocess.run(limited, input=payload, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "The body of a-skill." in done.stdout
    assert not list(home.path.rglob("*.tmp"))


def test_a_broken_manifest_costs_only_the_broken_part_and_is_told_once(home):
    path = home.manifest("skills:\n  a-skill: {aliases: [zorp]}\n  broken: [\n")
    assert home.prompt("yes, go ahead") is None
    first, second = home.prompt("use zorp"), home.prompt("use zorp", "s2")
    assert f"{path}:3" in first["systemMessage"]
    assert "\n" not in first["systemMessage"]
    assert second["systemMessage"] == "skill-router: loaded a-skill, because the request names it"


def test_so_is_a_cycle(home):
    home.skill("b-skill")
    home.manifest(
        "skills:\n  a-skill: {depends_on: [b-skill]}\n  b-skill: {depends_on: [a-skill]}\n"
    )
    first, second = home.prompt("use a-skill"), home.prompt("use b-skill", "s2")
    assert "a-skill -> b-skill -> a-skill" in first["systemMessage"]
    assert (
        second["systemMessage"]
        == "skill-router: loaded a-skill, b-skill, because the request names it"
    )


def test_disable_and_quiet(home):
    assert home.prompt("use a-skill", env={"SKILL_ROUTER_DISABLE": "1"}) is None
    assert list(home.prompt("use a-skill", env={"SKILL_ROUTER_QUIET": "1"})) == [
        "hookSpecificOutput"
    ]


def test_the_warm_path_imports_nothing_slow(home):
    home.install_starter()
    home.config("sensitivity: eager\n")
    payload = json.dumps(home.payload("UserPromptSubmit", prompt="provision a PostgreSQL database"))
    home.context("provision a PostgreSQL database", "warming")

    def imported(command):
        timed = [command[0], "-X", "importtime", *command[1:]]
        done = subprocess.run(timed, input=payload, capture_output=True, text=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}, done.stdout

    modules, output = imported(HOOK)
    modules -= imported([sys.executable, "-I", "-c", "pass"])[0]
    assert "rds-postgres" in output
    slow = "yaml filelock ssl argparse anthropic orjson re json typing dataclasses pathlib"
    assert modules.isdisjoint(
        [*slow.split(), "collections", "subprocess", "skill_router.tools.find"]
    )
