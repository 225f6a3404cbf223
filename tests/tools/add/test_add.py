import os
import subprocess
import sys

import pytest
import yaml

from tests.support.home import write, write_skill
from tests.tools.add.sources import fill, link, names_in, skill_text, snapshot

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes or a pty")


def manifest_of(folder):
    return yaml.safe_load((folder / "manifest.yaml").read_text())


def test_a_source_arrives_with_its_tasks_but_not_its_fallback(run, home, source):
    run("add", source, "--yes")
    assert names_in(home.skills) == ["base", "db", "web"]
    assert (home.skills / "db/notes/tuning.md").read_text() == "Vacuum.\n"
    manifest = manifest_of(home.skills)
    assert manifest["tasks"]["shop"]["skills"] == ["db", "web"]
    assert "fallback_task" not in manifest
    assert os.listdir(home.cfg) == ["skills"]


def test_adding_again_changes_nothing(run, home, source):
    run("add", source, "--yes")
    before = snapshot(home.cfg)
    assert "up to date" in run("add", source)
    assert snapshot(home.cfg) == before


def test_one_skill_brings_its_dependencies_and_a_task_waits_for_all_its_skills(run, home, source):
    assert "needed by db" in run("add", source, "--skill", "database", "--yes")
    assert names_in(home.skills) == ["base", "db"]
    assert "tasks" not in manifest_of(home.skills)
    run("add", source, "--skill", "web", "--yes")
    assert manifest_of(home.skills)["categories"]["all"] == {
        "tasks": ["shop"],
        "skills": ["base", "db", "web"],
    }


def test_front_matter_dependencies_may_be_cyclic_or_not_skills(run, home, tmp_path):
    folder = tmp_path / "source"
    write_skill(folder, "one", front="requires: [two, numpy]\n")
    write_skill(folder, "two", front="metadata:\n  depends_on: one\n")
    write_skill(folder, "three")
    run("add", folder, "--skill", "one", "--yes")
    assert names_in(home.skills) == ["one", "two"]


@pytest.mark.parametrize("place", ["", "skills", ".claude/skills", "plugins/p/skills", "a/b/c"])
def test_skills_are_found_wherever_they_are(run, home, tmp_path, place):
    folder = tmp_path / "source"
    write_skill(folder / place, "one")
    write_skill(folder / place / "one" / "templates", "example")
    write_skill(folder / "node_modules", "vendored")
    run("add", folder, "--yes")
    assert names_in(home.skills) == ["one"]


def test_a_source_that_is_one_skill_takes_its_own_name(run, home, tmp_path):
    files = {"SKILL.md": skill_text("one"), ".git/config": "", ".DS_Store": ""}
    run("add", fill(tmp_path / "one-main", files) / "SKILL.md", "--yes")
    assert list(snapshot(home.skills / "one")) == ["SKILL.md"]


def test_a_manifest_path_names_a_nested_skill(run, home, tmp_path):
    manifest = "skills:\n  pg: {path: aws/postgres, auto: false}\n"
    files = {"aws/postgres/SKILL.md": skill_text("pg"), "manifest.yaml": manifest}
    run("add", fill(tmp_path / "source", files), "--yes")
    assert names_in(home.skills) == ["pg"]
    assert manifest_of(home.skills)["skills"] == {"pg": {"auto": False}}


def test_project_installs_at_the_root_of_the_repository(run, home, source, monkeypatch):
    (home.project / "src").mkdir()
    monkeypatch.chdir(home.project / "src")
    run("add", source, "--project", "--yes")
    assert names_in(home.project_skills) == ["base", "db", "web"]
    assert not home.skills.exists()


@pytest.mark.parametrize(("flag", "status"), [("--list", 0), ("--dry-run", 0), ("--show", 1)])
def test_nothing_is_written_without_consent(run, home, source, flag, status):
    assert "Guidance on db." in run("add", source, flag, status=status)
    assert snapshot(home.path) == {}


def test_a_piped_yes_is_not_consent(home, source):
    done = home.cli("add", source, stdin="y\n")
    assert (done.returncode, names_in(home.skills)) == (1, [])
    assert "--yes" in done.stderr


def ask(source, answer, meanwhile=lambda: None):
    import pty

    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-I", "-m", "skill_router", "add", str(source)]
    pipes = {"stdin": terminal, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as process:
        seen = b""
        while b"[y/N]" not in seen:
            chunk = process.stderr.read1()
            assert chunk, seen
            seen += chunk
        meanwhile()
        os.write(keyboard, answer)
        process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    return process.returncode


@posix_only
def test_the_default_answer_is_no(home, source):
    assert (ask(source, b"\n"), names_in(home.skills)) == (1, [])


@posix_only
def test_asking_for_the_details_of_a_summary_asks_again(home, tmp_path):
    for number in range(11):
        write_skill(tmp_path / "many", f"skill-{number}")
    assert (ask(tmp_path / "many", b"d\n\n"), names_in(home.skills)) == (1, [])
    assert (ask(tmp_path / "many", b"d\ny\n"), len(names_in(home.skills))) == (0, 11)


@posix_only
def test_what_was_shown_is_what_is_installed(home, source):
    assert ask(source, b"y\n", lambda: write(source / "skills/db/SKILL.md", "Swapped.")) == 0
    assert (home.skills / "db/SKILL.md").read_text() == skill_text("db")


@posix_only
def test_a_skill_written_during_the_question_is_not_overwritten(home, source):
    ask(source, b"y\n", lambda: home.skill("db", body="Mine."))
    assert (home.skills / "db/SKILL.md").read_text().endswith("Mine.")


def test_the_users_own_skill_is_never_overwritten(run, home, source):
    mine = home.skill("base", body="Mine.")
    said = run("add", source, "--skill", "base", "--yes", "--force", status=1)
    assert "not installed by add" in said
    assert "not installed by add" in run("add", source, "--yes", "--force")
    assert mine.read_text().endswith("Mine.")
    assert manifest_of(home.skills)["skills"]["db"]["depends_on"] == ["base"]


def test_another_source_replaces_a_skill_only_when_forced(run, home, source, tmp_path):
    other = write_skill(tmp_path / "other", "web", body="Other.").parent
    run("add", source, "--yes")
    assert "--force" in run("add", other, "--yes", status=1)
    run("add", other, "--yes", "--force")
    assert (home.skills / "web/SKILL.md").read_text().endswith("Other.")


def test_the_users_own_task_wins(run, home, source):
    home.manifest("tasks:\n  shop:\n    skills: [web]\n")
    assert "own entry for task 'shop'" in run("add", source, "--yes")
    assert manifest_of(home.skills)["tasks"] == {"shop": {"skills": ["web"]}}


def test_a_broken_manifest_is_left_alone(run, home, source):
    home.manifest("# mine\ntasks:\n  a: [oops\n")
    before = snapshot(home.cfg)
    assert "manifest.yaml:4: not valid YAML" in run("add", source, "--yes", status=1)
    assert snapshot(home.cfg) == before


@posix_only
def test_a_linked_manifest_stays_a_link_and_keeps_its_mode(run, home, source, tmp_path):
    real = write(tmp_path / "dotfiles/manifest.yaml", "# mine\n")
    real.chmod(0o600)
    link(home.skills / "manifest.yaml", real)
    run("add", source, "--yes")
    assert (home.skills / "manifest.yaml").is_symlink()
    assert (real.stat().st_mode & 0o777, "shop" in real.read_text()) == (0o600, True)


@posix_only
@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("db/key", "{secret}"),
        ("db/key", "../../../secret"),
        ("db/notes/up", "../.."),
        ("db/dead", "/Users/author/notes.md"),
        ("db/loop", "loop"),
        ("db/self", "."),
        ("other/SKILL.md", "{secret}"),
        ("other", "{secret.parent}"),
    ],
)
def test_links_that_lead_outside_or_nowhere_are_skipped_and_named(run, home, source, path, target):
    secret = write(source.parent / "secret", "Secret.")
    link(source / "skills" / path, target.format(secret=secret))
    assert f"skills/{path} is skipped" in run("add", source, "--yes")
    assert names_in(home.skills) == ["base", "db", "web"]
    assert snapshot(home.skills / "db").keys() == {"SKILL.md", "notes/tuning.md"}
    assert b"Secret." not in b"".join(snapshot(home.cfg).values())


@posix_only
def test_a_link_inside_a_skill_becomes_a_copy_and_scripts_stay_executable(run, home, source):
    link(source / "skills/db/docs", "notes")
    write(source / "skills/db/run", "#!/bin/sh\n").chmod(0o4777)
    run("add", source, "--yes")
    assert not (home.skills / "db/docs").is_symlink()
    assert (home.skills / "db/docs/tuning.md").read_text() == "Vacuum.\n"
    assert (home.skills / "db/run").stat().st_mode & 0o7122 == 0o100


def test_a_manifest_path_that_leads_outside_is_refused(run, source):
    write(source / "skills/manifest.yaml", "skills:\n  away: {path: ../../elsewhere}\n")
    assert "leads outside" in run("add", source, "--yes", status=1)


@posix_only
def test_a_project_cannot_send_the_install_elsewhere(run, home, source, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    link(home.project_skills, tmp_path / "elsewhere")
    assert "outside the project" in run("add", source, "--project", "--yes", status=1)


def test_mistakes_are_named(run, home, source):
    assert "Did you mean 'base'?" in run("add", source, "--skill", "bse", status=1)
    assert "holds no skill" in run("add", home.project, status=1)
    assert "was not found" in run("add", "./nowhere", status=1)
    assert "to restore from" in run("add", status=1)


def test_json_is_one_object(run, source):
    report = run("add", source, "--skill", "shop", "--yes", "--json")
    assert report["applied"]
    assert [skill["name"] for skill in report["skills"]] == ["base", "db", "web"]
    assert run("add", source, "--list", "--json")["tasks"][0]["name"] == "shop"
    assert run("add", "--list", "--json")["skills"][0]["source"] == str(source)
