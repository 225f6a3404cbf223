"""`skill-router eval --history`."""

import json

import pytest

from tests.support.habits import PROMPT, SKILL, Transcript, stored_files, use

POSTGRES = "set up a postgres database with backups"


def scored(home):
    done = home.cli("eval", "--history", "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_reports_the_figures_the_misses_and_the_unused(home):
    Transcript(home).prompt(POSTGRES).load("rds-postgres").prompt("rename x to total").save()
    Transcript(home).prompt(POSTGRES).save()
    Transcript(home).prompt(f"{PROMPT} \x1b[2J").load().prompt("/aws-lambda").save()
    Transcript(home).prompt("add MFA").router("auth-cognito", "primary", "inline").save()
    score = scored(home)
    half = {"count": 1, "total": 2}
    assert score["counts"] == {"caught": half, "spoke": half}
    assert [(it["skill"], it["missed"]) for it in score["most_missed"]] == [(SKILL, 1)]
    assert "terraform-base" in score["never_used"]
    assert not {SKILL, "rds-postgres", "aws-lambda", "auth-cognito"} & set(score["never_used"])
    said = home.cli("eval", "--history").stdout
    assert all(text in said for text in ("Caught", "Spoke", "50.0%", PROMPT, "Never used"))
    assert "\x1b" not in said


def test_it_learns_as_it_goes_but_neither_uses_nor_changes_the_store(home):
    for days_ago in range(6, 0, -1):
        Transcript(home, days_ago=days_ago).prompt().load().save()
    first = scored(home)
    assert 3 <= first["counts"]["caught"]["count"] <= 5
    for _ in range(4):
        use(home)
    home.wait_for_background_work()
    before = stored_files(home.state), stored_files(home.cfg)
    assert scored(home) == first
    assert (stored_files(home.state), stored_files(home.cfg)) == before


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "--history"),
        (["--history", "cases.yaml"], 2, "neither"),
        (["--history", "--min-first", "5%"], 2, "neither"),
        (["--history", "--host", "gemini"], 1, "only Claude Code's"),
        (["--history"], 1, "no past conversations"),
    ],
)
def test_what_cannot_be_measured_is_refused(home, arguments, status, words):
    done = home.cli("eval", *arguments)
    assert (done.returncode, words in done.stderr) == (status, True)
