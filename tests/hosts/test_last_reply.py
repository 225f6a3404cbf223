import json
import os
import tracemalloc

import pytest

from skill_router.hosts import load_host
from skill_router.hosts.host import Event
from skill_router.hosts.last_reply import KEPT_CHARACTERS
from tests.support.home import write


def answer(*blocks, **fields):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"type": "assistant", "message": {"role": "assistant", "content": content}, **fields}


def transcript(home, *rows, end=""):
    return write(home.path / "t.jsonl", "".join(json.dumps(row) + "\n" for row in rows) + end)


def reply_in(path):
    return load_host().last_reply(Event("prompt", "", "", transcript_path=str(path)))


def test_it_is_the_last_text_of_the_main_agent(home):
    rows = [answer("Old."), {"type": "user"}, answer("First."), answer("Shall I?")]
    rows += [answer({"type": "tool_use"}), answer("Aside.", isSidechain=True)]
    rows += [
        answer("API Error", isApiErrorMessage=True),
        {"type": "api-request", "x": answer("No")},
    ]

    assert (
        reply_in(transcript(home, *rows, end='{"type":"assistant","mess')) == "First.\n\nShall I?"
    )


def test_only_its_end_is_kept(home):
    reply = reply_in(transcript(home, answer("é" * 100_000 + "Shall I?")))
    assert len(reply) == KEPT_CHARACTERS and reply.endswith("éShall I?")


def test_large_rows_after_it_are_passed_over_in_little_memory(home):
    snapshot = {"type": "prompt_snapshot", "x": answer("x" * 4_000_000)}
    path = transcript(home, answer("Shall I?"), snapshot, snapshot)

    tracemalloc.start()
    try:
        assert reply_in(path) == "Shall I?" and tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_an_answer_far_from_the_end_is_not_looked_for(home):
    path = transcript(home, answer("Shall I?"))
    os.truncate(path, 1 << 30)
    assert reply_in(path) == ""


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_what_is_no_transcript_gives_nothing(home):
    os.mkfifo(home.path / "pipe")
    paths = ["", "a\0b", home.path, home.path / "pipe", write(home.path / "x", b"\xff\n[]\n")]
    assert {reply_in(path) for path in paths} == {""}
