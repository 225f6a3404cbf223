"""Pinned and required skills in the published clients: what is sent, and what is run."""

import pytest

from tests.support.home import write_skill
from tests.support.model_api import text_of
from tests.support.other_clients import other_client

pytestmark = pytest.mark.real_client
STYLE = "The body of house-style."
RULES = "The body of file-rules."
MANIFEST = """\
skills:
  house-style: {always: true}
  file-rules: {commands: [touch], paths: ["*.tf"], required: true}
"""


def install(home, folder):
    write_skill(folder, "house-style")
    write_skill(folder, "file-rules")
    home.manifest(MANIFEST)


def touch(name):
    return "Bash", {"command": f"sh -c 'touch {name}'"}


def agent(prompt, **more):
    return "Agent", {"prompt": prompt, "description": "d", "run_in_background": False, **more}


def made(home):
    return sorted(path.name for path in home.project.iterdir() if path.is_file())


def test_a_pin_reaches_the_conversation_and_the_subagents_that_work(home, claude):
    home.cli("setup")
    install(home, home.skills)
    calls = [agent("Tidy the plugh."), agent("Find the plover.", subagent_type="Explore")]
    with claude.session() as session:
        session.send("ok", tools=calls[:1])
        last = session.send("go on", tools=calls[1:])
        count = len(claude.api.requests)
        session.send("/compact")
        assert session.send("ok").count(STYLE) == 1

    requests = [text_of(request["messages"]) for request in claude.api.requests[:count]]
    assert [text.count(STYLE) for text in requests] == [1, 1, 1, 1, 0, 1]
    assert "plugh" in requests[1] and "plover" in requests[4] and RULES not in last


def test_a_round_of_calls_waits_for_the_skill_and_the_retry_runs(home, claude):
    home.cli("setup")
    install(home, home.skills)
    write_file = ("Write", {"file_path": str(home.project / "early.tf"), "content": "x"})
    first = [touch("early"), ("Bash", {"command": "echo x > unrelated"}), write_file]
    with claude.session("--permission-mode", "acceptEdits") as session:
        session.send("hello", tools=[first, [touch("one"), touch("two")], touch("three")])
        last = session.send("once more", tools=[touch("then")])

    assert made(home) == ["one", "then", "three", "two", "unrelated"]
    assert RULES in text_of(claude.api.requests[1]) and last.count(RULES) == 1


def test_a_subagents_round_waits_too(home, claude):
    home.cli("setup")
    install(home, home.skills)
    with claude.session() as session:
        calls = [agent("Tidy up."), [touch("early"), touch("too-early")], touch("late")]
        parents = session.send("hello", tools=calls)

    assert made(home) == ["late"] and RULES not in parents


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot", "opencode"])
def test_the_other_hosts(home, host):
    def run(command):
        if host == "codex":
            return "exec_command", {"cmd": command}
        tool = "run_shell_command" if host == "gemini" else "bash"
        return tool, {"command": command, "description": "d"}

    with other_client(host, home) as client:
        home.cli("setup", "--host", host)
        install(home, home.path / ".agents" / "skills")
        client.api.tool_calls[:] = [run("touch early"), run("touch late")]
        client.ask("ok")
        client.api.tool_calls[:] = [run("touch later")]
        client.ask("ok", resume=True)

    requests = [text_of(request) for request in client.api.requests]
    assert made(home) == ["late", "later"]
    assert [(text.count(STYLE), text.count(RULES)) for text in requests] == [(1, 0)] + [(1, 1)] * 4
