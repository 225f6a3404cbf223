"""What the agent holds after its history was cut, from the requests of the published clients."""

import json
import subprocess
import urllib.request

import pytest

from tests.support.claude_terminal import ESC, terminal
from tests.support.home import write, write_skill
from tests.support.model_api import text_of
from tests.support.other_clients import other_client
from tests.support.plugins import update_json

pytestmark = pytest.mark.real_client
ALPHA, BETA, GAMMA = (f"The body of {name}-rules." for name in ("alpha", "beta", "gamma"))
TASK = "Look for the parser. Use alpha-rules."
BLOCKER = {"type": "command", "command": "grep -q BLOCKED && echo no >&2 && exit 2; true"}


@pytest.fixture(autouse=True)
def library(home):
    for name in ("alpha", "beta", "gamma"):
        home.skill(f"{name}-rules")
        write_skill(home.path / ".agents" / "skills", f"{name}-rules")
    update_json(home.cfg / ".claude.json", lastOnboardingVersion="2.1.358")
    assert home.cli("setup").returncode == 0


def copies(request):
    return [request.count(body) for body in (ALPHA, BETA, GAMMA)]


def test_after_esc_and_after_a_rewind_the_skill_comes_again(claude):
    with terminal(claude) as screen:
        screen.send_and_interrupt("use alpha-rules")
        assert copies(screen.send("use alpha-rules")) == [1, 0, 0]
        screen.send_and_interrupt("use beta-rules")
        assert copies(screen.send("now follow beta-rules and alpha-rules for it")) == [1, 1, 0]

        screen.send("use gamma-rules")
        screen.rewind()
        assert copies(screen.send("apply gamma-rules to the parser instead"))[2] == 1
        screen.rewind(keys=ESC + ESC)
        assert copies(screen.send("apply gamma-rules to the lexer instead"))[2] == 1
        screen.rewind(keys=ESC + ESC)
        assert GAMMA not in screen.send("hello")
        assert copies(screen.send("back to gamma-rules, please"))[2] == 1
        assert copies(screen.send("use alpha-rules, beta-rules and gamma-rules")) == [1, 1, 1]


def test_a_prompt_that_another_hook_blocked_gave_nothing(home, claude):
    update_json(
        home.project / ".claude" / "settings.json",
        hooks={"UserPromptSubmit": [{"hooks": [BLOCKER]}]},
    )
    with claude.session() as session:
        for name, expected in (("alpha", [1, 0, 0]), ("beta", [1, 1, 0])):
            assert session.send(f"use {name}-rules BLOCKED", may_be_blocked=True) == ""
            assert copies(session.send(f"use {name}-rules")) == expected


def test_resuming_at_an_earlier_message_and_forking(claude):
    with claude.session() as session:
        session.send("use alpha-rules")
        first = next(event["uuid"] for event in session.events if event["type"] == "assistant")
        session.send("use beta-rules")
    both = "use alpha-rules and beta-rules"

    for start in (["--continue"], ["--resume", session.id]):
        with claude.session(*start, "--fork-session") as fork:
            assert [copies(fork.send(both)) for _ in "12"] == [[1, 1, 0]] * 2
    for fork in (["--fork-session"], []):
        with claude.session("--resume", session.id, "--resume-session-at", first, *fork) as cut:
            assert [copies(cut.send(both)) for _ in "12"] == [[1, 1, 0]] * 2


def test_only_a_file_that_was_shown_counts_as_read(home, claude):
    paths = [str(home.skills / f"{name}-rules" / "SKILL.md") for name in ("alpha", "beta")]
    calls = [("Bash", {"command": f"cat {paths[0]}"}), ("Read", {"file_path": paths[1]})]
    refusing = ("--permission-mode", "default", "--settings", '{"permissions": {"ask": ["Bash"]}}')
    for options, shown in ((refusing, [0, 0, 0]), (("--add-dir", str(home.skills)), [1, 1, 0])):
        with claude.session(*options) as session:
            assert copies(session.send("hello", tools=calls)) == shown
            assert copies(session.send("use alpha-rules and beta-rules")) == [1, 1, 0]


def test_a_compaction_in_mid_task_gives_back_ours_and_leaves_the_host_its_own(claude):
    def fill_the_window(_request):
        claude.api.input_tokens = [990_000]
        return "Bash", {"command": "true"}

    with claude.session() as session:
        session.send("use alpha-rules", tools=[("Skill", {"skill": "beta-rules"})])
        session.send("thanks")
        last = session.send("go on", tools=[fill_the_window])
        assert any(event.get("subtype") == "compact_boundary" for event in session.events)
        assert copies(last) == [1, 1, 0]
        assert copies(session.send("use alpha-rules and beta-rules")) == [1, 1, 0]


def test_what_a_compaction_leaves_in_place_does_not_come_twice(home, claude):
    def fill_the_window(_request):
        claude.api.input_tokens = [990_000]
        return "Bash", {"command": "true"}

    home.manifest("skills: {gamma-rules: {commands: ['true']}}")
    with claude.session() as session:
        session.send("use beta-rules")
        claude.api.input_tokens = [990_000]
        session.send("hello")
        assert [copies(session.send("use alpha-rules")) for _ in "12"] == [[1, 1, 0]] * 2
        assert copies(session.send("go on", tools=[fill_the_window])) == [1, 1, 1]
        assert copies(session.send("use gamma-rules")) == [1, 1, 1]
        assert sum(event.get("subtype") == "compact_boundary" for event in session.events) == 2


@pytest.mark.parametrize(
    ("agent", "expected"), [("writer", [1, 1, 0]), ("reader", [1, 0, 0]), ("Explore", [0, 0, 0])]
)
def test_a_subagent_gets_only_the_bodies_that_it_lacks_and_can_use(home, claude, agent, expected):
    for name, tools in (("writer", "Read, Edit"), ("reader", "Read, Grep")):
        front = f"name: {name}\ndescription: Helps.\ntools: {tools}\nskills: [alpha-rules]\n"
        write(home.cfg / "agents" / f"{name}.md", f"---\n{front}---\nHelp.\n")
    task = {"prompt": "Use alpha-rules and beta-rules.", "description": "work"}
    with claude.session() as session:
        session.send(
            "hello", [("Agent", {**task, "subagent_type": agent, "run_in_background": False})]
        )

    assert copies(text_of(claude.api.requests[1])) == expected


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_blocked_prompt_in_the_other_hosts_that_can_block(home, host):
    with other_client(host, home) as client:
        home.cli("setup", "--host", host)
        path = home.path / f".{host}" / ("hooks.json" if host == "codex" else "settings.json")
        hooks = json.loads(path.read_text())["hooks"]
        hooks["UserPromptSubmit" if host == "codex" else "BeforeAgent"].append({"hooks": [BLOCKER]})
        update_json(path, hooks=hooks)

        client.ask("use alpha-rules")
        with pytest.raises(AssertionError):  # no request is sent
            client.ask("use beta-rules BLOCKED", resume=True)
        assert copies(client.ask("use alpha-rules and beta-rules", resume=True)) == [1, 1, 0]


@pytest.mark.parametrize(
    ("host", "call"),
    [("codex", ("exec_command", {"cmd": "true"})), ("opencode", ("bash", {"command": "true"}))],
)
def test_a_compaction_in_mid_task_in_the_other_hosts(home, host, call):
    with other_client(host, home) as client:
        home.cli("setup", "--host", host)
        client.api.input_tokens = [990_000]
        client.api.tool_calls[:] = [call] * 3
        last = client.ask("use alpha-rules")

    assert copies(last) == [1, 0, 0] and "in use before the compaction" in last


@pytest.mark.parametrize(
    ("host", "call"),
    [
        ("codex", ("multi_agent_v1.spawn_agent", {"message": TASK, "agent_type": "explorer"})),
        ("gemini", ("invoke_agent", {"agent_name": "codebase_investigator", "prompt": TASK})),
        (
            "copilot",
            (
                "task",
                {
                    "description": "d",
                    "prompt": TASK,
                    "name": "n",
                    "agent_type": "explore",
                    "mode": "sync",
                },
            ),
        ),
        ("opencode", ("task", {"description": "d", "prompt": TASK, "subagent_type": "explore"})),
    ],
)
def test_the_other_hosts_searching_subagents_get_a_pointer(home, host, call):
    with other_client(host, home) as client:
        home.cli("setup", "--host", host)
        client.api.tool_calls[:] = [call]
        if host == "codex":  # its subagent runs beside the parent, and ends with it
            client.api.tool_calls += [("exec_command", {"cmd": "sleep 3"})] * 2
        client.ask("xyzzy")

    requests = map(text_of, client.api.requests)
    own = next(text for text in requests if TASK in text and "xyzzy" not in text)
    assert ALPHA not in own and "Load the skill alpha-rules" in own


def test_opencodes_undo(home):
    with other_client("opencode", home) as client:
        home.cli("setup", "--host", "opencode")
        command = [client.program, "serve", "--hostname", "127.0.0.1", "--port", "0"]
        options = {"env": client.env, "cwd": home.project, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **options) as server:

            def post(path, **body):
                headers = {"Content-Type": "application/json"}
                request = urllib.request.Request(url + path, json.dumps(body).encode(), headers)
                with urllib.request.urlopen(request, timeout=120) as answer:
                    return json.load(answer)

            try:
                url = next(line for line in server.stdout if "http://" in line).split()[-1]
                session = "/session/" + post("/session", title="test")["id"]
                parts = [{"type": "text", "text": "use alpha-rules"}]
                first = post(f"{session}/message", parts=parts)["info"]["parentID"]
                post(f"{session}/revert", messageID=first)
                post(f"{session}/message", parts=parts)
            finally:
                server.kill()

    assert [copies(text_of(request)) for request in client.api.requests] == [[1, 0, 0]] * 2
