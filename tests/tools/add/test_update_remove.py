import json
import os
import shutil

import pytest

from tests.support.home import write
from tests.tools.add.sources import fill, link, names_in, skill_text, snapshot

MINE = "# Mine.\ntasks:\n  blog:  # weekly\n    skills: [notes]\n"


@pytest.fixture(autouse=True)
def added(run, home, source):
    home.skill("notes")
    home.manifest(MINE)
    before = snapshot(home.cfg)
    run("add", source, "--yes")
    return before


def replace_in(path, old, new):
    assert old in path.read_text()
    write(path, path.read_text().replace(old, new))


def test_update_shows_the_change_and_asks(run, home, source):
    replace_in(source / "skills/db/SKILL.md", "The body", "A new body")
    (source / "skills/db/notes/tuning.md").unlink()
    before = snapshot(home.cfg)
    said = run("update", status=1)
    assert "-The body of db.\n  +A new body of db." in said
    assert snapshot(home.cfg) == before
    run("update", "--yes")
    assert os.listdir(home.skills / "db") == ["SKILL.md"]
    assert "up to date" in run("update")


def test_local_edits_stop_only_their_own_skill_until_forced(run, home, source):
    fill(source / "skills", {"db/SKILL.md": "New db.", "web/SKILL.md": "New web."})
    edited = write(home.skills / "db/notes/tuning.md", "Mine.")
    assert "local edits (notes/tuning.md)" in run("update", "--yes", status=1)
    run("add", source, "--yes", status=1)
    assert edited.read_text() == "Mine."
    assert (home.skills / "web/SKILL.md").read_text() == "New web."
    assert "will be lost" in run("update", "db", "--yes", "--force")
    assert edited.read_text() == "Vacuum.\n"


def test_edits_are_no_problem_while_the_source_stands_still(run, home):
    edited = write(home.skills / "db/SKILL.md", "Mine.")
    assert "edits to it are kept" in run("update", "--yes")
    assert edited.read_text() == "Mine."


def test_windows_line_ends_are_not_edits(run, home, source):
    write(home.skills / "web/SKILL.md", skill_text("web").replace("\n", "\r\n"))
    write(source / "skills/web/SKILL.md", "New.")
    run("update", "--yes")
    assert (home.skills / "web/SKILL.md").read_text() == "New."


def test_the_users_own_files_survive_update_and_remove(run, home, source):
    mine = write(home.skills / "web/mine.txt", "Mine.")
    write(source / "skills/web/SKILL.md", "New.")
    run("update", "--yes")
    write(source / "skills/web/mine.txt", "Theirs.")
    run("update", "--yes", status=1)
    run("remove", "web", "--yes")
    assert snapshot(mine.parent) == {"mine.txt": b"Mine."}


@pytest.mark.skipif(os.name != "posix", reason="uses links")
def test_nothing_is_written_or_deleted_through_a_link(run, home, source, tmp_path):
    outside = fill(tmp_path / "outside", {"tuning.md": "Vacuum.\n", "SKILL.md": skill_text("web")})
    before = snapshot(outside)
    for path in ("db/notes", "web"):
        shutil.rmtree(home.skills / path)
        link(home.skills / path, outside)
    fill(source / "skills", {"db/notes/tuning.md": "New.", "web/SKILL.md": "New."})
    run("update", "--yes", "--force", status=1)
    run("remove", "db", "web", "--yes", "--force")
    assert snapshot(outside) == before
    assert (home.skills / "web").is_symlink()


def test_update_brings_new_dependencies_and_keeps_manifest_edits(run, home, source):
    manifest = home.skills / "manifest.yaml"
    replace_in(manifest, "An online shop", "My shop")
    write(source / "skills/cache/SKILL.md", skill_text("cache"))
    replace_in(source / "skills/manifest.yaml", "[base],", "[base, cache],")
    replace_in(source / "skills/manifest.yaml", "An online shop", "Their shop")
    run("update", "--yes")
    assert "cache" in names_in(home.skills)
    assert "depends_on: [base, cache]" in manifest.read_text()
    assert "My shop" in manifest.read_text()


def test_update_does_not_bring_back_a_task_that_the_user_deleted(run, home):
    home.manifest(MINE)
    run("update", "--yes")
    assert (home.skills / "manifest.yaml").read_text() == MINE


def test_a_source_that_is_gone_costs_nothing(run, home, source):
    before = snapshot(home.cfg)
    shutil.rmtree(source / "skills/web")
    assert "web is no longer in" in run("update", "--yes")
    shutil.rmtree(source)
    run("update", "--yes", status=1)
    assert snapshot(home.cfg) == before


def test_remove_names_dependants_before_it_asks(run, home):
    home.skill("reports", front="depends_on: [db]\n")
    said = run("remove", "db", status=1)
    assert said.startswith("db is needed by: reports, the task shop\n")
    assert "db" in names_in(home.skills)


def test_removing_everything_leaves_what_was_there_before(run, home, added):
    run("remove", "base", "--yes")
    assert "base" not in (home.skills / "manifest.yaml").read_text().replace("database", "")
    run("remove", "db", "web", "--yes")
    assert snapshot(home.cfg) == added


def test_remove_spares_own_skills_and_unforced_edits(run, home):
    write(home.skills / "web/SKILL.md", "Mine.")
    before = snapshot(home.cfg)
    assert "not installed by add" in run("remove", "db", "notes", "--yes", "--force", status=1)
    run("remove", "..", "--yes", status=1)
    assert "local edits" in run("remove", "web", "--yes", status=1)
    assert snapshot(home.cfg) == before
    run("remove", "web", "--yes", "--force")
    assert not (home.skills / "web").exists()


def test_restore_mends_what_is_missing_and_checks_the_hashes(run, home, source):
    before = snapshot(home.cfg)
    (home.skills / "db/notes/tuning.md").unlink()
    shutil.rmtree(home.skills / "web")
    run("add", "--yes")
    assert snapshot(home.cfg) == before
    shutil.rmtree(home.skills / "web")
    write(source / "skills/web/SKILL.md", "Tampered with.")
    assert "recorded hashes" in run("add", "--yes", status=1)
    assert not (home.skills / "web").exists()


def test_a_source_inside_the_project_is_recorded_from_its_root(run, home):
    write(home.project / "tools/one/SKILL.md", skill_text("one"))
    run("add", "tools", "--project", "--yes")
    assert '"source": "./tools"' in (home.project_skills / "skill-router.lock.json").read_text()
    run("remove", "one", "--yes")
    assert snapshot(home.project_skills) == {}


@pytest.mark.parametrize(
    "tamper",
    [
        lambda record: record.update(version=2),
        lambda record: record.update(skills=[]),
        lambda record: record["skills"].update({"../notes": record["skills"]["web"]}),
        lambda record: record["skills"]["web"]["files"].update({"../notes/SKILL.md": "0" * 64}),
        lambda record: record["skills"]["web"].update(kind="git", source="ext::touch x"),
        lambda record: record["skills"]["web"].update(kind="git", source="--upload-pack=touch"),
        lambda record: record["skills"]["web"].update(commit="--upload-pack=touch"),
        lambda record: record["skills"]["web"].update(ref="--upload-pack=touch"),
        lambda record: record["skills"]["web"].update(source=7),
    ],
)
def test_a_record_is_not_trusted(run, home, tamper):
    path = home.skills / "skill-router.lock.json"
    record = json.loads(path.read_text())
    tamper(record)
    write(path, json.dumps(record))
    before = snapshot(home.cfg)
    for command in (["add"], ["update"], ["remove", "web"]):
        assert "cannot be used" in run(*command, "--yes", "--force", status=1)
    assert snapshot(home.cfg) == before


@pytest.mark.parametrize("asked", ["base", "db"])
def test_files_left_by_remove_do_not_pass_for_the_skill(run, home, source, asked):
    write(home.skills / "base/mine.txt", "Mine.")
    run("remove", "base", "--yes")
    assert "Added base" in run("add", source, "--skill", asked, "--yes")
    assert snapshot(home.skills / "base").keys() == {"SKILL.md", "mine.txt"}


@pytest.mark.parametrize("path", ["notes/tuning.md", "nested/SKILL.md"])
def test_a_folder_without_a_skill_file_still_loses_nothing(run, home, source, path):
    run("remove", "db", "--yes")
    write(home.skills / "db" / path, "Mine.")
    run("add", source, "--skill", "db", "--yes", status=1)
    assert snapshot(home.skills / "db") == {path: b"Mine."}
