"""A skill that an action calls for reaches the model's next request, in the published clients."""

import json
import sys

import pytest

from tests.support import mcp_server
from tests.support.home import write, write_skill
from tests.support.model_api import text_of
from tests.support.other_clients import other_client
from tests.support.plugins import commit_all, update_json

pytestmark = pytest.mark.real_client
SERVER = {"command": sys.executable, "args": [mcp_server.__file__]}
SKILLS = {
    "go-style": "Our conventions for Go code.",
    "commit-rules": "How to write commit messages here.",
    "linear": "Track work in Linear.",
}


def install(folder):
    for name, description in SKILLS.items():
        write_skill(folder, name, description)


def pointers(request):
    return [name for name in SKILLS for _ in text_of(request).split(f'skill name="{name}"')[1:]]


@pytest.mark.parametrize("version", ["", "2.1.358"])
def test_an_edit_staging_and_an_mcp_call_each_bring_their_skill_once(home, claude, version):
    install(home.skills)
    main = str(write(home.project / "main.go", "package main\n"))
    commit_all(home.project)
    update_json(home.cfg / ".claude.json", lastOnboardingVersion=version)
    home.cli("setup")
    calls = [
        ("Read", {"file_path": main}),
        ("Edit", {"file_path": main, "old_string": "main", "new_string": "app"}),
        ("Write", {"file_path": main, "content": "package cmd\n"}),
        ("Bash", {"command": "git add -A"}),
        ("mcp__linear__get_issue", {}),
    ]
    servers = json.dumps({"mcpServers": {"linear": SERVER}})
    with claude.session(
        "--allowedTools", "Edit,Write,mcp__linear", "--mcp-config", servers
    ) as session:
        session.send("xyzzy", tools=calls)

    seen = [pointers(request["messages"]) for request in claude.api.requests[:6]]
    assert seen == [[], [], ["go-style"], ["go-style"], ["go-style", "commit-rules"], [*SKILLS]]


@pytest.mark.parametrize("host", ["codex", "gemini", "copilot", "opencode"])
def test_the_other_hosts_let_an_mcp_call_through(home, host):
    install(home.path / ".agents" / "skills")
    with other_client(host, home) as client:
        assert home.cli("setup", "--host", host).returncode == 0
        client.api.tool_calls.append((add_server(host, home.path), {}))
        last = client.ask("xyzzy")

    assert "The issue's text." in last
    assert 'skill name="linear"' in last


def add_server(host, home):
    """Register the server with the host, and return the host's name for its tool."""
    if host == "codex":
        config = home / ".codex" / "config.toml"
        fields = [f"{key} = {json.dumps(value)}" for key, value in SERVER.items()]
        write(config, "\n".join([config.read_text(), "[mcp_servers.linear]", *fields]))
        return "mcp__linear.get_issue"
    if host == "gemini":
        update_json(home / ".gemini" / "settings.json", mcpServers={"linear": SERVER})
        return "mcp_linear_get_issue"
    if host == "copilot":
        server = {**SERVER, "type": "local", "tools": ["*"]}
        update_json(home / ".copilot" / "mcp-config.json", mcpServers={"linear": server})
        return "linear-get_issue"
    server = {"type": "local", "command": [SERVER["command"], *SERVER["args"]]}
    update_json(home / ".config" / "opencode" / "opencode.json", mcp={"linear": server})
    return "linear_get_issue"
