"""Subagents, plans and files in the published clients: what is in which request to the model."""

import json
import re
import shutil
from pathlib import Path

import pytest

from skill_router.base import places
from skill_router.core.state.history import kept_traces
from skill_router.hosts import load_host
from skill_router.hosts.host import Event
from tests.support.home import HOOK_SCRIPT, REPO, write, write_skill
from tests.support.model_api import text_of
from tests.support.other_clients import other_client
from tests.support.plugins import commit_all, update_json

pytestmark = pytest.mark.real_client
BASE, POSTGRES, LAMBDA = "# Terraform on AWS", "# PostgreSQL on RDS", "The body of deploy-steps."
TASK = "Add the database. Use rds-postgres."
MANIFEST = """\
skills:
  rds-postgres: {paths: ["db/**/*.sql"], depends_on: [terraform-base]}
  deploy-steps: {commands: [touch]}
"""
OTHER_HOSTS = ["codex", "gemini", "copilot", "opencode"]


@pytest.fixture(autouse=True)
def schema(home):
    for folder in (home.skills, home.path / ".agents" / "skills"):
        for name in ("rds-postgres", "terraform-base"):
            shutil.copytree(REPO / "skills" / name, folder / name)
        write_skill(folder, "deploy-steps")
    home.manifest(MANIFEST)
    path = write(home.project / "db" / "v1" / "schema.sql", "select 1;\n")
    commit_all(home.project)
    return str(path)


@pytest.fixture
def client(home, host):
    shutil.rmtree(home.skills / "deploy-steps")  # or OpenCode, which reads both, picks either
    with other_client(host, home) as client:
        assert home.cli("setup", "--host", host).returncode == 0
        yield client


def agent_call(prompt):
    return "Agent", {"prompt": prompt, "description": "work", "run_in_background": False}


def test_a_subagent_gets_its_own_copy_once_and_the_parent_sees_none_of_it(home, claude, schema):
    home.cli("setup")
    with claude.session() as session:
        calls = [agent_call(TASK), ("Read", {"file_path": schema})]
        parents = session.send("use rds-postgres for xyzzy", tools=calls)

    first, second = (text_of(request["messages"]) for request in claude.api.requests[1:3])
    assert TASK in first and "xyzzy" not in first
    assert 0 < first.index(BASE) < first.index(POSTGRES)
    assert "select 1;" in second and second.count(POSTGRES) == parents.count(POSTGRES) == 1


@pytest.mark.parametrize("version", ["", "2.1.358"])
def test_a_file_and_a_command_deliver_in_the_next_request(home, claude, schema, version):
    update_json(home.cfg / ".claude.json", lastOnboardingVersion=version)
    home.cli("setup")
    calls = [("Read", {"file_path": schema})] * 2 + [("Bash", {"command": "ls && touch made"})]
    with claude.session() as session:
        last = session.send("hello", tools=calls)

    before, after_read = (text_of(request["messages"]) for request in claude.api.requests[:2])
    assert POSTGRES not in before and 0 < after_read.index(BASE) < after_read.index(POSTGRES)
    assert LAMBDA not in after_read and (last.count(POSTGRES), last.count(LAMBDA)) == (1, 1)
    assert session.messages[0].startswith("skill-router: loaded terraform-base, rds-postgres, ")
    assert session.messages[0].endswith("(for db/v1/schema.sql)")


def test_an_approved_plan_delivers_for_each_step(home, claude):
    approval = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    plan = "# Plan\n1. Add the database with the rds-postgres skill.\n2. Follow deploy-steps.\n"
    approval["decision"]["updatedInput"] = {}
    user = {
        "type": "command",
        "command": f"printf %s '{json.dumps({'hookSpecificOutput': approval})}'",
    }
    update_json(home.cfg / "settings.json", hooks={"PermissionRequest": [{"hooks": [user]}]})
    home.cli("setup")

    def write_plan(request):
        return "Write", {"file_path": re.search(r"/\S+/plans/\S+\.md", request)[0], "content": plan}

    options = ("--permission-mode", "plan", "--permission-prompt-tool", "stdio")
    with claude.session(*options) as session:
        request = session.send("hello", tools=[write_plan, ("ExitPlanMode", {})])

    assert "approved" in request and (request.count(POSTGRES), request.count(LAMBDA)) == (1, 1)


def test_a_read_skill_file_counts_only_if_the_read_was_allowed(home, claude):
    allowed = write_skill(home.project_skills, "in-project")
    refused = home.skills / "deploy-steps" / "SKILL.md"
    home.cli("setup")
    with claude.session() as session:
        session.send("hello", tools=[("Read", {"file_path": str(p)}) for p in (allowed, refused)])
        request = session.send("use in-project and deploy-steps")

    assert (request.count("The body of in-project."), request.count(LAMBDA)) == (1, 1)


def test_nested_and_path_bound_skills_join_when_the_host_adds_them(home, claude, schema):
    write_skill(home.project / "db" / ".claude" / "skills", "migration-rules")
    home.skill("sql-style", front="paths: ['**/*.sql']\n")
    home.cli("setup")
    with claude.session() as session:
        assert "skill_context" not in session.send("use migration-rules")
        after_read = session.send("hello", tools=[("Read", {"file_path": schema})])
        assert "The body of migration-rules." in session.send("use migration-rules")

    assert re.search('name="sql-style"[^>]*suggested', after_read)
    assert 'call the Skill tool with "sql-style"' in after_read


def test_the_last_answer_is_in_the_transcript_at_the_next_prompt(home, claude):
    claude.api.reply = "Shall I cut the release?"
    with claude.session() as session:
        session.send("hello")

    event = Event("prompt", "", "", transcript_path=str(session.transcript))
    assert load_host().last_reply(event) == claude.api.reply


def calls_of(host, schema):
    """A read of the file, a command and a handover, as this host's model would make them."""
    run = {"command": "touch made", "description": "d"}
    task = {"prompt": TASK, "description": "d"}
    return {
        "codex": [
            ("exec_command", {"cmd": f"cat {schema}"}),
            ("exec_command", {"cmd": "touch made"}),
            ("multi_agent_v1.spawn_agent", {"message": TASK}),
        ],
        "gemini": [
            ("read_file", {"file_path": schema}),
            ("run_shell_command", run),
            ("invoke_agent", {"agent_name": "generalist", "prompt": TASK}),
        ],
        "copilot": [
            ("view", {"path": schema}),
            ("bash", run),
            ("task", {**task, "name": "n", "agent_type": "general-purpose", "mode": "sync"}),
        ],
        "opencode": [
            ("read", {"filePath": schema}),
            ("bash", run),
            ("task", {**task, "subagent_type": "general"}),
        ],
    }[host]


@pytest.mark.parametrize("host", OTHER_HOSTS)
def test_files_commands_and_subagents_in_the_other_hosts(home, host, client, schema):
    client.api.tool_calls[:] = calls_of(host, schema)
    if host == "codex":  # its subagent runs beside the parent, and ends with it
        client.api.tool_calls += [("exec_command", {"cmd": "sleep 8"})] * 2
    client.ask("xyzzy")

    requests = [text_of(request) for request in client.api.requests]
    parents = [text for text in requests if "xyzzy" in text]
    assert [text.count(POSTGRES) for text in parents[:3]] == [0, 1, 1]
    assert [text.count(LAMBDA) for text in parents[:3]] == [0, 0, 1]
    own = next(text for text in requests if TASK in text and "xyzzy" not in text)
    assert 0 < own.index(BASE) < own.index(POSTGRES)
    assert [trace.source for trace in kept_traces(of_prompts=False)] == ["file", "command", "task"]


@pytest.mark.parametrize("host", OTHER_HOSTS)
def test_the_other_hosts_give_the_last_answer(home, host, client):
    # The real hook, with a witness of what it was told.
    witness = home.path / "witness.py"
    seen = home.path / "seen"
    write(
        witness,
        "import json, sys\nfrom skill_router.hosts import load_host\n"
        f"host = load_host({host!r})\nevent = host.read_event(json.load(sys.stdin))\n"
        "if event and event.kind == 'prompt':\n"
        f"    open({str(seen)!r}, 'w').write(host.last_reply(event))\n",
    )
    for launcher in Path(places.program_dir()).glob("launcher*"):
        write(launcher, launcher.read_text().replace(str(HOOK_SCRIPT), str(witness)))
    client.api.reply = "Shall I cut the release?"
    client.ask("xyzzy")
    client.ask("yes", resume=True)

    assert seen.read_text() == client.api.reply


@pytest.mark.parametrize("host", ["copilot"])
def test_copilots_approved_plan_delivers(client):
    approving = ["--plan", "--mode", "autopilot", "--max-autopilot-continues", "0"]
    client.arguments = lambda prompt, _resume: ["--allow-all", *approving, "-p", prompt]
    client.api.tool_calls.append(("exit_plan_mode", {"summary": f"- {TASK}\n- Use deploy-steps."}))

    request = client.ask("xyzzy")
    assert (request.count(POSTGRES), request.count(LAMBDA)) == (1, 1)


@pytest.mark.parametrize("host", ["opencode"])
def test_opencode_routes_prompts_and_outlives_a_hook_that_cannot_start(home, client):
    first = client.ask("use rds-postgres")
    assert 0 < first.index("use rds-postgres") < first.index(BASE) < first.index(POSTGRES)
    assert client.ask("use rds-postgres again", resume=True).count(POSTGRES) == 1

    no_program = write(home.path / "python", "")
    write(Path(places.program_dir(), "launcher.txt"), f"{no_program}\n{HOOK_SCRIPT}\n")
    assert "skill_context" not in client.ask("use rds-postgres")


@pytest.mark.parametrize("host", ["opencode"])
def test_the_router_sees_the_skills_that_opencode_lists(home, client):
    inner, own = home.project / "inner", home.path / ".config" / "opencode"
    for place, base in {"user": home.path, "top": home.project, "inner": inner}.items():
        for folder in ("agents", "claude", "opencode", "codex"):
            write_skill(base / f".{folder}" / "skills", f"{place}-{folder}")
    for name in ("x-denied", "x-allowed", "declared"):
        write_skill(own / "skill" / "group", name)
    (own / "skill/group/declared").rename(own / "skill/group/differs")
    write(own / "skills" / "nameless" / "SKILL.md", "---\ndescription: None.\n---\nText.\n")
    write_skill(home.path / "elsewhere", "by-path")
    update_json(own / "opencode.json", skills={"paths": ["~/elsewhere"]})
    rules = '{"permission": {"skill": {"x-*": "deny", /* but */ "x-allowed": "allow",}}}'
    write(home.project / "opencode.jsonc", rules)

    theirs = set(re.findall("<name>(.*)</name>", client.ask("hello", cwd=inner)))
    ours = json.loads(home.cli("list", "--json", "--host", "opencode", cwd=inner).stdout)["skills"]
    assert {"declared", "x-allowed", "by-path", "top-opencode"} <= theirs
    assert theirs - {"customize-opencode"} == {skill["name"] for skill in ours}
