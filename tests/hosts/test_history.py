"""What a prompt that is sent again in Claude Code's terminal interface puts in doubt."""

import json

import pytest

from skill_router.hosts import load_host
from skill_router.hosts.host import Event
from tests.support.home import write


@pytest.mark.parametrize("listed_at_ms", [3000, 3100, 3101, 3150])
def test_a_resent_prompts_whole_turn_is_doubted(home, monkeypatch, listed_at_ms):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
    rows = [
        ("first", "user", "01.000"),
        ("its answer", "assistant", "02.000"),
        ("second", "user", "03.000"),
        ("its context", "attachment", "03.100"),
        ("last answer", "assistant", "04.000"),
    ]
    lines, parent = [], None
    for name, kind, second in rows:
        row = {"uuid": name, "type": kind, "timestamp": f"1970-01-01T00:00:{second}Z"}
        row["message"] = {"content": name}
        lines.append(json.dumps({"parentUuid": parent, **row}) + "\n")
        parent = name
    transcript = write(home.path / "s1.jsonl", "".join(lines))
    typed = {"display": "apply it to the parser", "timestamp": listed_at_ms, "sessionId": "s1"}
    write(home.cfg / "history.jsonl", json.dumps(typed) + "\n")

    event = Event("prompt", "", "", transcript_path=str(transcript))
    event = event.replace(session="s1", text="apply it to the lexer")
    assert [message.id for message in load_host().history(event)] == ["its answer"]
