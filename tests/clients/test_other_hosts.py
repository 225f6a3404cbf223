"""Codex, Gemini CLI and Copilot CLI, through the command that `setup` registers."""

import json
import re
import shutil

import pytest

from tests.support.home import REPO, write, write_skill
from tests.support.other_clients import other_client
from tests.support.plugins import commit_all, update_json

pytestmark = pytest.mark.real_client
HOSTS = ["codex", "gemini", "copilot"]
BASE, POSTGRES = "# Terraform on AWS", "# PostgreSQL on RDS"


@pytest.fixture
def skills(home):
    return shutil.copytree(REPO / "skills", home.path / ".agents" / "skills")


@pytest.fixture
def client(home, host):
    commit_all(write(home.project / "README.md", "A project.\n").parent)
    with other_client(host, home) as client:
        yield client


def set_up(home, *options):
    done = home.cli("setup", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("host", HOSTS)
def test_skills_arrive_in_order_and_once(home, skills, host, client):
    set_up(home, "--host", host)

    assert "skill_context" not in client.ask("yes, go ahead")
    first = client.ask("use rds-postgres", resume=True)
    assert 0 < first.index(BASE) < first.index(POSTGRES)
    assert client.ask("use rds-postgres for reports too", resume=True).count(POSTGRES) == 1


@pytest.mark.parametrize("host", HOSTS)
def test_a_project_registration_delivers_a_body_at_the_cap_whole(home, skills, host, client):
    size = 3000 if host == "codex" else 29_000
    write_skill(skills, "long-text", body="语" * size)
    write_skill(skills, "too-long", body="言" * (size + 1000))
    set_up(home, "--host", host, "--project")

    request = client.ask("use long-text and too-long")
    assert "语" * size in request
    assert "言" not in request and str(skills / "too-long" / "SKILL.md") in request


@pytest.mark.parametrize(
    ("host", "call"),
    [
        ("gemini", ("activate_skill", {"name": "rds-postgres"})),
        ("copilot", ("skill", {"skill": "rds-postgres"})),
    ],
)
def test_what_the_agent_loaded_counts_as_loaded(home, skills, host, client, call):
    set_up(home, "--host", host)
    client.api.tool_calls.append(call)

    assert POSTGRES in client.ask("hello")
    request = client.ask("use rds-postgres", resume=True)
    assert (request.count(BASE), request.count(POSTGRES)) == (1, 1)


@pytest.mark.parametrize("host", HOSTS)
def test_the_router_sees_the_skills_that_the_host_lists(home, host, client):
    inner, shared = home.project / "inner", home.path / ".agents" / "skills"

    def add(folder, name):
        return write_skill(folder, name, f"Described-{name}.")

    for place, base in {"user": home.path, "top": home.project, "inner": inner}.items():
        for folder in ("agents", "claude", "codex", "gemini", "github", "copilot"):
            add(base / f".{folder}" / "skills", f"{place}-{folder}")
    add(shared / "group", "grouped")
    add(shared, "off")
    add(shared, "declared").parent.rename(shared / "differs")
    with_path = f'[[skills.config]]\npath = "{add(shared, "off")}"\nenabled = false\n'
    with_name = '[[skills.config]]\nname = "declared"\nenabled = false\n'
    if host == "codex":
        config = home.path / ".codex" / "config.toml"
        write(config, config.read_text() + with_path + with_name)
        policy = add(shared, "explicit").parent / "agents" / "openai.yaml"
        write(policy, "policy:\n  allow_implicit_invocation: false\n")
    update_json(home.path / ".gemini" / "settings.json", skills={"disabled": ["off", "declared"]})
    update_json(home.path / ".copilot" / "settings.json", disabledSkills=["off", "declared"])

    listed = r"- ([\w-]+): .*/SKILL.md" if host == "codex" else r"Described-([\w-]+)"
    theirs = set(re.findall(listed, client.ask("hello", cwd=inner)))
    theirs -= {path.name for path in home.path.glob(".codex/skills/.system/*")}
    ours = json.loads(home.cli("list", "--json", "--host", host, cwd=inner).stdout)["skills"]
    assert {"user-agents", "inner-agents"} <= theirs == {skill["name"] for skill in ours}


@pytest.mark.parametrize("host", ["codex"])
def test_codex_needs_the_trust_that_setup_asks_for(home, skills, client):
    assert "trust" in set_up(home, "--host", "codex")
    client.is_trusting = False

    assert "skill_context" not in client.ask("use rds-postgres")


@pytest.mark.parametrize("host", ["codex"])
def test_a_skill_that_codex_loads_by_mention_comes_once(home, skills, client):
    set_up(home, "--host", "codex")

    assert client.ask("use $rds-postgres").count(POSTGRES) == 1


@pytest.mark.parametrize("host", ["copilot"])
def test_copilot_running_claude_codes_hook_too_gets_each_skill_once(home, skills, client):
    home.install_starter()
    set_up(home, "--project")
    set_up(home, "--host", "copilot")

    request = client.ask("use rds-postgres")
    assert (request.count("<skill_context"), request.count(POSTGRES)) == (1, 1)
    assert not list(home.state.glob("conversations/claude-*"))
