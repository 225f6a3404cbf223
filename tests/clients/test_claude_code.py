"""The real Claude Code, through the command that `setup` registers."""

import re

import pytest

from tests.support.llm_server import Answer, LlmServer

pytestmark = pytest.mark.real_client
BASE, POSTGRES = "# Terraform on AWS", "# PostgreSQL on RDS"


@pytest.fixture(autouse=True)
def set_up(home):
    home.install_starter()
    assert home.cli("setup").returncode == 0


def test_a_skill_arrives_once_and_again_after_the_history_is_dropped(claude):
    with claude.session() as session:
        assert "<skill_context" not in session.send("yes, go ahead")
        first = session.send("use rds-postgres")
        assert 0 < first.index(BASE) < first.index(POSTGRES)
        assert session.messages == [
            "skill-router: loaded terraform-base, rds-postgres, because the request names it"
        ]

        assert session.send("yes, go ahead").count("<skill_context") == 1
        assert session.send("use rds-postgres for reports too").count(POSTGRES) == 1
        for command, copies in (("/compact", 1), ("/clear", 0)):
            session.send(command)
            assert session.send("thanks").count(POSTGRES) == copies
            assert session.send("use rds-postgres").count(POSTGRES) == 1


def test_a_resumed_conversation_is_not_given_a_skill_again(claude):
    claude.ask("use rds-postgres")

    assert claude.ask("use rds-postgres for reports too", "--continue").count(POSTGRES) == 1


@pytest.mark.parametrize(
    ("prompt", "tools"),
    [("hello", [("Skill", {"skill": "rds-postgres"})]), ("/rds-postgres", [])],
    ids=["agent", "user"],
)
def test_a_skill_loaded_through_the_host_counts_as_loaded(claude, prompt, tools):
    with claude.session() as session:
        assert session.send(prompt, tools).count(POSTGRES) == 1
        request = session.send("use rds-postgres")

    assert (request.count(BASE), request.count(POSTGRES)) == (1, 1)
    assert '<skill name="rds-postgres" role="primary" delivery="loaded"' in request


def test_the_host_never_has_to_cut_the_context(home, claude):
    home.skill("nearly-too-long", body="😀" * 4450)
    home.skill("too-long", body="😎" * 5000)

    request = claude.ask("use nearly-too-long and too-long")
    assert "😀" * 4450 in request and "<persisted-output>" not in request
    assert "😎" not in request and 'call the Skill tool with "too-long"' in request


def test_a_tie_is_put_to_the_user_and_the_reply_settles_it(home, claude):
    home.skill("blue-deploy")
    home.skill("green-deploy")
    trigger = "{triggers: [roll out the release]}"
    home.manifest(f"skills:\n  blue-deploy: {trigger}\n  green-deploy: {trigger}\n")

    with claude.session() as session:
        asked = session.send("roll out the release")
        assert 'route="ask"' in asked and "The body of" not in asked
        assert session.messages[0].index("blue-deploy") < session.messages[0].index("green-deploy")
        answered = session.send("the second pls")

    assert 'route="clarified"' in answered
    assert "The body of green-deploy" in answered and "The body of blue-deploy" not in answered


def test_setting_an_llm_mode_applies_from_the_next_prompt(home, claude):
    prompt = "set up a portal for our clients"
    with LlmServer(Answer('{"type": "task", "name": "customer-portal"}')) as planner:
        claude.env |= planner.env()
        with claude.session() as session:
            assert 'route="discovery"' not in session.send(prompt)
            assert home.cli("setup", "--llm", "strict").returncode == 0
            assert 'route="discovery" matched="customer-portal"' in session.send(prompt)


def test_lean_shortens_descriptions_and_removal_undoes_everything(home, claude):
    described = "- auth-cognito: Sets up"
    assert described in claude.ask("hello")

    home.cli("setup", "--lean")
    lean = claude.ask("use rds-postgres")
    assert re.search(r"^- auth-cognito: .{99}…$", lean, re.M) and POSTGRES in lean

    home.cli("setup", "--remove")
    plain = claude.ask("use rds-postgres")
    assert described in plain and POSTGRES not in plain


def test_registering_for_the_user_and_the_project_runs_one_hook(home, claude):
    home.cli("setup", "--project")

    assert claude.ask("use rds-postgres").count("<skill_context") == 1
