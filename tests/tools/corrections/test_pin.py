import json
import unicodedata

import pytest

from tests.support.home import write


@pytest.fixture(autouse=True)
def library(home):
    home.skill("house-style", body="s" * 1200, front="depends_on: [basics]\n")
    home.skill("basics", body="b" * 300)


def said(home, *args, status=0):
    done = home.cli(*args)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def pinned(home):
    skills = json.loads(said(home, "list", "--json"))["skills"]
    return [skill["name"] for skill in skills if skill["pinned"]]


def test_pin_says_the_cost_and_unpin_restores_the_file(home):
    text = "# mine\nskills:\n  house-style:\n    aliases: [style]  # short\n"
    path = home.manifest(text)
    assert "house-style: 1,500 characters" in said(home, "pin", "style")
    assert "always: true" in path.read_text() and pinned(home) == ["house-style"]
    assert "Unpinned house-style" in said(home, "unpin", "house-style")
    assert path.read_text() == text


def test_the_user_has_the_last_word(home):
    said(home, "pin", "basics", "--project")
    assert "unpin basics --project" in said(home, "unpin", "basics", status=1)
    for own in ("muted: [bas*]", "skills: {basics: {always: false}}"):
        home.manifest(own)
        assert "not given: basics" in said(home, "pin", "basics", "--project", status=1)
    home.manifest("skills: {basics: {always: true}}")
    theirs = "muted: ['*']\nskills: {basics: {always: false, auto: false}}"
    write(home.project_skills / "manifest.yaml", theirs)
    assert pinned(home) == ["basics"]


def test_what_cannot_be_given_is_not_pinned_and_validate_finds_it(home):
    home.skill("secret", front="disable-model-invocation: true\n")
    assert "never delivered" in said(home, "pin", "basics", "secret", status=1)
    assert not (home.skills / "manifest.yaml").exists()
    home.manifest("skills: {secret: {always: true}, basics: {required: yes}, gone: {always: on}}")
    report = home.cli("validate").stdout
    assert "never delivered" in report and "holds nothing back" in report
    assert "Unpinned gone" in said(home, "unpin", "gone")


def test_a_glob_mutes_a_name_that_is_stored_decomposed(home):
    home.skill(unicodedata.normalize("NFD", "résumé-writer"))
    assert len(json.loads(said(home, "mute", "résumé-*", "--json"))["muted"]) == 1
    assert "1 muted" in said(home, "list")
    said(home, "unmute", "résumé-writer")
    assert "1 muted" not in said(home, "list")
