"""Prompts as people type them in the middle of work, through the hook."""

import json
import re

import pytest

from tests.support.home import write

SKILLS = {
    "sherlock": "Use when something is broken or a test fails, to find the root cause first",
    "second-look": "Use when a reviewer has left comments on your changes, to weigh each one",
    "blueprint": "Use once the approach is agreed, to write a step-by-step implementation plan",
    "save-work": "Create a git commit with a conventional message",
    "send-off": "Open a pull request with a good description",
    "shipyard": "Cut a release: bump the version, update the changelog, tag and publish",
    "pdf-forms": "Fill in PDF forms and extract their fields",
}
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3, in f\nKeyError: 7'
FINDING = "Review findings:\n\n1. Medium: `retry.py:40` swallows the error. Consider raising it."


@pytest.fixture
def moments(home):
    for name, description in SKILLS.items():
        home.skill(name, description)


def offered(home, prompt, reply="", session="s1"):
    row = {"type": "assistant", "message": {"content": [{"type": "text", "text": reply}]}}
    write(home.path / f"{session}.jsonl", json.dumps(row) + "\n" if reply else "")
    context = home.context(prompt, session)
    return re.findall(r'<skill name="(.*?)" role="(?:primary|suggested)"', context)


@pytest.mark.parametrize(
    ("prompt", "skill"),
    [
        ("fix this bug: the worker hangs on shutdown", "sherlock"),
        (f"why is this failing\n{TRACEBACK}", "sherlock"),
        ("a reviewer left comments on the PR, address them", "second-look"),
        ("ok go with option 2, write up a plan", "blueprint"),
        ("commit this", "save-work"),
        ("make a pr", "send-off"),
        ("let's release 2.1", "shipyard"),
    ],
)
def test_a_kind_of_request_finds_the_skill_that_serves_it(home, moments, prompt, skill):
    assert offered(home, prompt, "Done.")[:1] == [skill]


@pytest.mark.parametrize("prompt", ["fix the typo", "don't commit yet", "make the button blue"])
def test_an_ordinary_turn_gets_nothing(home, moments, prompt):
    assert offered(home, prompt, "Done.") == []


@pytest.mark.parametrize(
    ("reply", "answer", "skills"),
    [
        ("All tests pass. Shall I cut the release?", "yes", ["shipyard"]),
        ("Want me to fill in the PDF form?", "go ahead", ["pdf-forms"]),
        ("Next?\n1. Rename the helper\n2. Open a pull request", "2", ["send-off"]),
        ("Next?\n1. Rename the helper\n2. Open a pull request", "1", []),
        ("Shall I cut the release?", "no", []),
        ("Shall I cut the release?", "thanks", []),
        ("Shall I cut the release?", "👍", ["shipyard"]),
        ("Shall I cut the release?", "sure thing", ["shipyard"]),
        ("Shall I cut the release?", "go back", []),
        ("Shall I hold off on the release?", "yes", []),
        ("Shall I skip the linter and cut the release?", "yes", ["shipyard"]),
        ("Did the release finish?", "yes", []),
        ("Shall I turn off the pdf-forms skill?", "yes", []),
        ("The release is out.", "yes", []),
        ("Shall I rename the variable?", "yes", []),
        ("", "yes", []),
    ],
)
def test_a_short_answer_means_what_the_agent_proposed(home, moments, reply, answer, skills):
    assert offered(home, answer, reply) == skills
    assert home.route(answer, "--after", reply)["route_type"] == ("ranked" if skills else "none")


def test_a_follow_up_takes_its_subject_from_the_turn_before(home):
    home.skill("ec2-alarms", "Alarms for EC2 instances")
    home.skill("rds-alarms", "Alarms for RDS databases")
    home.skill("rds-restore", "Restore an RDS database from a snapshot")
    assert offered(home, "add alarms for the ec2 instances") == ["ec2-alarms"]
    assert offered(home, "same for staging", "Done.") == []
    assert offered(home, "add alarms for the ec2 instances", session="s2") == ["ec2-alarms"]
    assert offered(home, "same for rds", "Done.", session="s2") == ["rds-alarms"]


def test_a_skill_in_the_conversation_earns_a_reminder_only_by_name(home):
    home.install_starter()
    assert offered(home, "provision a PostgreSQL database") == ["rds-postgres"]
    assert home.prompt("provision another PostgreSQL database") is None
    assert 'delivery="loaded"' in home.context("use rds-postgres")


def test_a_skill_that_is_edited_after_the_host_loaded_it_comes_again(home):
    home.skill("pdf-forms", SKILLS["pdf-forms"], "First text.")
    home.prompt("/pdf-forms")
    assert 'delivery="loaded"' in home.context("use pdf-forms")
    home.skill("pdf-forms", SKILLS["pdf-forms"], "Second text.")
    assert "Second text." in home.context("use pdf-forms")


@pytest.mark.parametrize(
    ("first", "again", "skill"),
    [
        (TRACEBACK, ["still flickers", "nope, same thing", TRACEBACK], "sherlock"),
        (FINDING, [FINDING.replace("retry", "upload"), FINDING], "second-look"),
    ],
)
def test_an_ignored_pointer_does_not_silence_the_next_such_request(home, first, again, skill):
    for name, description in SKILLS.items():
        home.skill(name, description, front="context: fork\n")  # never a body
    for prompt in (first, *again):
        assert offered(home, prompt, "Done.") == [skill], prompt
    assert offered(home, "make the button blue", "Done.") == []


def test_the_route_tells_its_evidence(home, moments):
    shown = home.cli("route", "commit this").stdout
    assert "this reads as a commit" in shown


@pytest.mark.parametrize("skill", ["rds-postgres", "any-database"])
def test_a_ruled_out_word_counts_against(home, skill):
    home.skill(skill, "Set up a PostgreSQL database with backups")
    assert offered(home, "set up a database with backups") == [skill]
    assert offered(home, "set up a database with backups, don't use postgres", session="s2") == []
