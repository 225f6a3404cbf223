"""The provider `host`: the real Claude Code, on a login of which the hook is given nothing."""

import json
import sys
import time

import pytest

from tests.support.claude_code import claude_code
from tests.support.model_api import text_of
from tests.support.plugins import update_json, write_json

pytestmark = pytest.mark.real_client
PROMPT = "I need a way for customers to log in"
PLAN = json.dumps({"decision": "select", "type": "skill", "name": "rds-postgres"})
PLANNED = 'route="discovery" matched="rds-postgres"'
LOCAL = 'route="ranked"'
BEFORE_MODS = "2.1.280"
FIRST_WITH_MODS = "2.1.287"


@pytest.fixture(autouse=True)
def set_up(home):
    home.install_starter()
    switch(home, "assist")


@pytest.fixture
def claude(claude):
    claude.use_subscription()
    claude.api.completion = PLAN
    claude.env["SKILL_ROUTER_TIMEOUT_S"] = "12"
    return claude


def switch(home, mode):
    done = home.cli("setup", "--llm", mode, "--provider", "host")
    assert done.returncode == 0, done.stderr


def blocks_in(request):
    return [block.partition(">")[0] for block in request.split("<skill_context")[1:]]


def provider_finding(home):
    findings = json.loads(home.cli("doctor", "--json").stdout)["findings"]
    return next(found for found in findings if found["check"] == "provider")


def test_the_sessions_own_model_chooses_and_the_prompt_gets_one_block(home, claude):
    assert "has not run yet" in provider_finding(home)["message"]
    with claude.session() as session:
        [block] = blocks_in(session.send(PROMPT))
        assert PLANNED in block
        session.send("use auth-cognito")
        assert len(claude.api.completions) == 1

        claude.api.completion = '{"decision": "none"}'
        assert len(blocks_in(session.send(f"{PROMPT} to the shop"))) == 2

    first, second = claude.api.completions
    assert "haiku" in first["model"] and "made-up-login" in str(first["headers"])
    library, turn = second["messages"][0]["content"][-2:]
    assert "cache_control" in library and library in first["messages"][0]["content"]
    assert "use auth-cognito" in turn["text"] and '"rds-postgres"' in turn["text"]
    assert provider_finding(home)["status"] == "ok"
    assert json.loads(home.cli("stats", "--json").stdout)["llm"]["input_tokens"] == 1800


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_in_the_terminal(claude):
    [block] = blocks_in(claude.ask_in_terminal(PROMPT))
    assert PLANNED in block


@pytest.mark.parametrize("completion", ["", None, 400, "Sure!", '{"name": "made-up"}'], ids=repr)
def test_a_refusal_a_slow_model_or_a_wrong_reply_gives_the_local_result(claude, completion):
    claude.api.completion = completion
    claude.env["SKILL_ROUTER_TIMEOUT_S"] = "1"
    [block] = blocks_in(claude.ask(PROMPT))
    assert LOCAL in block and claude.api.completions


def test_a_client_from_before_mods_gives_the_local_result(home):
    with claude_code(home, BEFORE_MODS) as claude:
        [block] = blocks_in(claude.ask(PROMPT))
    assert LOCAL in block and not claude.api.completions
    assert "2.1.287" in provider_finding(home)["message"]


def test_the_first_client_with_mods_is_asked_in_a_form_that_it_knows(home):
    with claude_code(home, FIRST_WITH_MODS) as claude:
        claude.api.completion = PLAN
        [block] = blocks_in(claude.ask(PROMPT))
    assert PLANNED in block and len(claude.api.completions) == 1


def test_three_failures_pause_the_calls_and_doctor_names_them(home, claude):
    claude.api.completion = 400
    with claude.session() as session:
        for _ in range(4):
            session.send(PROMPT)
    assert len(claude.api.completions) == 3 and "paused" in "".join(session.messages)
    assert "last call failed" in provider_finding(home)["message"]


def test_with_the_mod_off_even_strict_gives_the_local_result(home, claude):
    switch(home, "strict")
    claude.command("plugin", "disable", "skill-router-planner@skills-dir")
    with claude.session() as session:
        [block] = blocks_in(session.send(PROMPT))
    assert LOCAL in block and not claude.api.completions
    assert "skill-router doctor" in session.messages[0]
    assert "did not run" in provider_finding(home)["message"]


def test_a_mod_whose_python_is_gone_costs_the_prompt_nothing(home, claude):
    words = home.path / ".local/share/skill-router/launcher.txt"
    words.write_text(f"/gone{words.read_text()}")
    [block] = blocks_in(claude.ask(PROMPT))
    assert LOCAL in block and "upgraded or removed" in home.cli("doctor").stdout


def test_strict_and_shadow(home, claude):
    with claude.session() as session:
        switch(home, "strict")
        assert PLANNED in blocks_in(session.send("use auth-cognito"))[0]

        switch(home, "shadow")
        assert 'matched="aws-lambda"' in blocks_in(session.send("use aws-lambda"))[1]
        deadline = time.monotonic() + 60
        while '"shadow"' not in (log := (home.state / "log.jsonl").read_text()):
            assert time.monotonic() < deadline
            time.sleep(0.05)

    shadow = next(json.loads(line) for line in log.splitlines() if '"shadow"' in line)
    assert (shadow["local"], shadow["planned"]) == (["aws-lambda"], ["rds-postgres"])
    assert "use aws-lambda" in text_of(claude.api.completions[1]["messages"])


def test_a_projects_settings_cannot_switch_it_on(home, claude):
    home.config("provider: host\nllm_mode: off\n")
    variables = {"SKILL_ROUTER_LLM_MODE": "assist", "SKILL_ROUTER_PROVIDER": "host"}
    write_json(home.project / ".claude" / "settings.json", {"env": variables})
    [block] = blocks_in(claude.ask(PROMPT))
    assert LOCAL in block and not claude.api.completions


def test_nothing_is_spent_where_the_hook_does_not_run(home, claude):
    update_json(home.cfg / "settings.json", hooks={})
    assert not blocks_in(claude.ask(PROMPT)) and not claude.api.completions


def test_the_host_finds_the_mod_valid_and_removal_leaves_nothing(home, claude):
    folder = home.skills / "skill-router-planner"
    claude.command("plugin", "validate", "--strict", folder)
    claude.ask(PROMPT)
    home.cli("setup", "--remove")
    assert not folder.exists()
