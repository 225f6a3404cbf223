"""No stored file gives away a secret, nor with learning off any word."""

import sys

import pytest

from skill_router.core.evidence.situation import phrases_of
from tests.support.habits import SKILL, Transcript, stored_files, times_typed, use

PROMPTS = [
    "ship it to the harbour with password=kqzvx",
    'ship it to the harbour with password="kqzvx monkey river"',
    "ship it to the harbour with password ab/kqzvx.monkey",
    f"/{SKILL} harbour password=kqzvx",
]


def is_stored(home, word):
    (cue,) = phrases_of(word)
    forms = (word.encode(), str(cue).encode(), cue.to_bytes(4, sys.byteorder))
    stored = stored_files(home.state) | stored_files(home.cache)
    return any(form in data for data in stored.values() for form in forms)


@pytest.mark.parametrize("prompt", PROMPTS)
def test_the_hook_keeps_nothing_of_a_secret(home, prompt):
    use(home, prompt)
    assert times_typed(home, "harbour") == 1
    assert not is_stored(home, "kqzvx")
    assert not is_stored(home, "monkey")


def test_nor_does_learn(home):
    for prompt in PROMPTS:
        Transcript(home).prompt(prompt).load().save()
    assert "kqzvx" not in home.cli("learn", "--yes").stdout
    assert is_stored(home, "harbour")
    assert not is_stored(home, "kqzvx")


@pytest.mark.parametrize("prompt", [PROMPTS[0], PROMPTS[-1]])
def test_with_learning_off_no_word_is_hashed(home, prompt):
    home.config("learn: false\ntrace_prompts: false\n")
    use(home, prompt)
    assert not is_stored(home, "harbour")


def test_teach_writes_no_secret_into_the_project(home):
    home.prompt('ship it with password Tr0ub4dor and DB_PASSWORD="blue monkey river"')
    home.cli("teach", SKILL, "--last", "--project")
    written = b"".join(stored_files(home.project).values())
    assert b"ship it with password [removed]" in written
    assert b"Tr0ub4dor" not in written
    assert b"monkey" not in written
