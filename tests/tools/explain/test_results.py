import json
from datetime import UTC, datetime

import pytest

from skill_router.base.errors import RouterError
from skill_router.core.trace import Route, Trace
from skill_router.tools.explain.results import MAX_COMMANDS, agent_results
from tests.support.claude_code import claude_code
from tests.support.home import write
from tests.support.llm_server import LlmServer
from tests.tools.explain.reasoner import faithful

KEY = "ghp_abcdefghij0123456789"


@pytest.mark.real_client
def test_results_from_a_transcript_that_the_real_client_wrote(home):
    for name in ("wanted-one", "passed-over"):
        home.skill(name, body="Works in ${CLAUDE_SESSION_ID}")
    with claude_code(home) as claude:
        home.cli("setup")
        with claude.session() as session:
            session.send("look around", tools=[("Bash", {"command": "echo before"})])
            tools = [
                ("Skill", {"skill": "wanted-one"}),
                ("Bash", {"command": f"echo {KEY}; seq 2000"}),
                ("Bash", {"command": "echo no such module >&2; exit 3"}),
            ]
            session.send("use wanted-one and passed-over", tools=tools)
            session.send("and once more", tools=[("Bash", {"command": "echo after"})])
    middle = json.loads(home.cli("explain", "--list", "--json").stdout)[1]["id"]
    with LlmServer(faithful) as server:
        args = "explain", "--id", middle, "--results", "--reason"
        done = home.cli(*args, "--json", env=server.env("openai"))
        text = home.cli(*args, env=server.env("openai")).stdout

    results = json.loads(done.stdout)["results"]
    assert [(result["kind"], result["subject"], result["status"]) for result in results] == [
        ("load", "wanted-one", "loaded"),
        ("command", "echo [removed]; seq 2000", "ok"),
        ("command", "echo no such module >&2; exit 3", "exit 3"),
        ("load", "passed-over", "not loaded"),
    ]
    assert results[1]["detail"].endswith("1999\n2000")
    assert len(results[1]["detail"]) < 700
    assert results[2]["detail"] == "no such module"
    assert "exit 3: Was exit 3." in text
    assert KEY not in text + done.stdout + server.requests[0].text


def row(kind, seconds, content, **fields):
    moment = datetime.fromtimestamp(1e9 + seconds, UTC).isoformat()
    return {"type": kind, "timestamp": moment, "message": {"content": content}, **fields}


def call(number, tool="Bash", **given):
    return {"type": "tool_use", "id": number, "name": tool, "input": given}


def results_of(home, *rows):
    lines = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in rows]
    path = write(home.path / "transcript.jsonl", b"\n".join(lines))
    trace = Trace("1", 1e9, "claude", "ours", Route(), {}, transcript_path=str(path))
    return [result.as_tuple() for result in agent_results(trace)]


def test_rows_that_it_does_not_know_are_skipped(home):
    answer = [{"type": "text", "text": "\x1b[31mred\x1b[0m \x07"}, {"type": "image"}]
    assert results_of(
        home,
        row("user", 0.5, "a prompt dated after the hook"),
        *(b"\xff", b"[]", b"3", {"type": "new"}, {"type": "user", "timestamp": 3}),
        row("assistant", 1, [None, {"type": []}, {"type": "tool_use", "input": 3}]),
        row("assistant", 1, [call(1, command="elsewhere")], isSidechain=True),
        row("assistant", 1, [call(2, command="ls"), call(3, "Read", file_path="/a/pdf/SKILL.md")]),
        row("user", 2, [{"type": "tool_result", "tool_use_id": 2, "content": answer}]),
        b'{"type": "assis',
    ) == [("command", "ls", "ok", "red \\x07"), ("load", "pdf", "unfinished", "")]


def test_a_prompt_that_got_no_answer_does_not_borrow_the_next_ones(home):
    later = row("user", 20, "next"), row("assistant", 21, [call(1, command="ls")])
    assert results_of(home, row("user", -0.1, "ours"), *later) == []
    with pytest.raises(RouterError, match="not in it"):
        results_of(home, *later)


@pytest.mark.parametrize("dated", [{}, {"timestamp": None}])
def test_rows_undated_or_by_another_clock_are_found_by_a_prompt_sent_once(home, dated):
    rows = [
        row(kind, seconds - 3600, content, **dated)
        for seconds, prompt in enumerate(["before", "ours", "ours, after"])
        for kind, content in (("user", prompt), ("assistant", [call(1, command=prompt)]))
    ]
    assert results_of(home, *rows) == [("command", "ours", "unfinished", "")]
    with pytest.raises(RouterError, match="not in it"):
        results_of(home, *rows, *rows)


def test_commands_past_the_limit_are_counted(home):
    calls = [call(number, command="ls") for number in range(MAX_COMMANDS + 5)]
    assert results_of(home, row("assistant", 1, calls))[MAX_COMMANDS:] == [
        ("command", "(5 more)", "not shown", "")
    ]


def test_a_missing_transcript_leaves_the_facts(home):
    home.prompt("rename this variable")
    done = home.cli("explain", "--results")
    assert done.returncode == 1
    assert "rename this variable" in done.stdout
    assert "s1.jsonl: does not exist" in done.stderr
