"""In each published client, doing just what a pointer says loads the skill."""

import re
import shutil

import pytest

from tests.support.home import write, write_skill
from tests.support.model_api import text_of
from tests.support.other_clients import other_client
from tests.support.plugins import commit_all

pytestmark = pytest.mark.real_client
LONG = "The long text. " * 2100
POINTER = re.compile(
    r"Load the skill (\S+) before you start, because the request names it\. To load it, "
    r'(?:call the (\w+) tool with "(.*?)", or if you have no such tool, )?read (.*)'
)


def test_claude_code_gets_as_a_body_what_loses_nothing(home, claude):
    front = "allowed-tools: Bash(git:*)\nmodel: haiku\narguments: [issue]\n"
    home.skill("fix-issue", body="Fix $issue with $ARGUMENTS", front=front)
    home.cli("setup")

    request = claude.ask("use fix-issue")
    assert "Follow the skill fix-issue below, because the request names it." in request
    assert "Fix [issue, from the request] with [arguments, from the request]" in request


def test_claude_code_loads_by_the_pointer_what_a_body_would_lose(home, claude):
    plugin = home.skills / "kit"
    write(plugin / ".claude-plugin" / "plugin.json", '{"name": "kit"}')
    write_skill(plugin / "skills", "too-long", body=LONG)
    home.skill("with-file", body="See @notes.md")
    write(home.project / "notes.md", "The attached text")
    home.skill("with-command", body="Sum: !`echo ran-$((1+1))`", front="allowed-tools: Bash\n")
    home.cli("setup")

    def follow(request):
        _, tool, name, _ = POINTER.findall(request)[-1]
        return tool, {"skill": name}

    loaded = {"too-long": LONG.strip(), "with-file": "The attached text", "with-command": "ran-2"}
    with claude.session() as session:
        for name, text in loaded.items():
            earlier = len(claude.api.requests)
            assert text in session.send(f"use {name}", [follow])
            assert text not in text_of(claude.api.requests[earlier])
    assert session.messages[0].endswith(
        "told the agent to load kit:too-long, because the request names it"
    )


def test_claude_code_without_its_skill_tool_can_read_the_file(home, claude):
    write_skill(home.project / ".claude" / "skills", "too-long", body="The text.\n" * 1100)
    home.cli("setup")

    def follow(request):
        return "Read", {"file_path": POINTER.search(request)[4]}

    with claude.session("--tools", "Read") as session:
        assert session.send("use too-long", [follow]).count("The text.") == 1100


@pytest.mark.parametrize(
    ("host", "tool", "field"),
    [
        ("codex", "", ""),
        ("gemini", "activate_skill", "name"),
        ("copilot", "skill", "skill"),
        ("opencode", "skill", "name"),
    ],
)
def test_another_host_takes_the_pointer_in_its_own_way(home, host, tool, field):
    skills = home.path / ".agents" / "skills"
    write_skill(skills, "too-long", body=LONG).parent.rename(skills / "other-folder")
    write_skill(skills, "fix-issue", body="Fix $ARGUMENTS", front="allowed-tools: Bash\n")
    commit_all(write(home.project / "README.md", "A project.\n").parent)
    with other_client(host, home) as client:
        assert home.cli("setup", "--host", host).returncode == 0
        if tool:
            client.api.tool_calls.append((tool, {field: "too-long"}))
        request = client.ask("use too-long and fix-issue")

    assert "Fix [arguments, from the request]" in request
    path = str(skills / "other-folder" / "SKILL.md")
    assert POINTER.search(request).groups("")[1:] == (tool, "too-long" if tool else "", path)
    if tool and (host != "opencode" or shutil.which("rg")):  # OpenCode's tool needs ripgrep
        assert "The long text. " * 10 in request
