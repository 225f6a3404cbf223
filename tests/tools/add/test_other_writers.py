"""Another program writes between our reading a file and our replacing it."""

import json

import pytest

from skill_router.tools.add import transaction
from tests.support.home import write
from tests.tools.add.sources import names_in, skill_text, snapshot


def before(monkeypatch, function, action, times=1):
    original, left = getattr(transaction, function), list(range(times))

    def interrupted(*arguments):
        if left:
            action(left.pop())
        return original(*arguments)

    monkeypatch.setattr(transaction, function, interrupted)


@pytest.mark.parametrize("moment", ["_stage_folder", "swap"])
@pytest.mark.parametrize("exists", [True, False])
def test_a_write_to_the_manifest_is_kept(run, home, source, monkeypatch, moment, exists):
    if exists:
        home.manifest("# Mine.\n")
    before(monkeypatch, moment, lambda _: home.manifest("# Just saved.\n"))
    run("add", source, "--yes")
    text = (home.skills / "manifest.yaml").read_text()
    assert text.startswith("# Just saved.\n") and "shop:" in text
    assert names_in(home.skills) == ["base", "db", "web"]


@pytest.mark.parametrize("moment", ["_stage_folder", "swap", "put"])
def test_a_write_to_the_record_is_kept(run, home, source, monkeypatch, moment):
    run("add", source, "--yes")
    path = home.skills / "skill-router.lock.json"
    record = json.loads(path.read_text())
    record["skills"]["pulled"] = record["skills"]["base"]
    before(monkeypatch, moment, lambda _: write(path, json.dumps(record)))
    run("remove", "web", "--yes")
    assert list(json.loads(path.read_text())["skills"]) == ["base", "db", "pulled"]
    assert names_in(home.skills) == ["base", "db"]
    assert "web" not in (home.skills / "manifest.yaml").read_text()


@pytest.mark.parametrize("moment", ["_stage_folder", "swap"])
def test_an_edit_to_a_skill_is_kept(run, home, source, monkeypatch, moment):
    run("add", source, "--yes")
    for name in ("base", "web"):
        write(source / "skills" / name / "SKILL.md", "Theirs.")
    before(monkeypatch, moment, lambda _: write(home.skills / "web/SKILL.md", "Mine."))
    assert "changed since the review" in run("update", "--yes", status=1)
    assert (home.skills / "web/SKILL.md").read_text() == "Mine."
    assert (home.skills / "base/SKILL.md").read_text() == skill_text("base")


def test_a_file_that_never_rests_is_left_alone(run, home, source, monkeypatch):
    before(monkeypatch, "_stage_folder", lambda n: home.manifest(f"# {n}\n"), times=99)
    assert "keeps changing it" in run("add", source, "--yes", status=1)
    assert list(snapshot(home.cfg)) == ["skills/manifest.yaml"]
