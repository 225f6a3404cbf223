"""Repositories as people publish them."""

import json
import os
import shlex
import shutil

import pytest

from tests.support.home import write, write_skill
from tests.tools.add.sources import commit, fill, link, names_in, skill_text, snapshot, zip_of

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links")
ROOT_AND_OTHERS = {
    "SKILL.md": skill_text("kit"),
    "notes.md": "Notes.",
    "templates/blank/SKILL.md": skill_text("blank"),
    "shipping/SKILL.md": skill_text("shipping"),
    "shipping/rates.md": "Rates.",
    "money/billing/SKILL.md": skill_text("billing"),
}
INTERNAL = "---\nname: release\nmetadata:\n  internal: true\n---\nFor us.\n"


@pytest.fixture(params=["folder", "git", "archive"])
def publish(request, tmp_path):
    """Make a source of each kind from files, or change it."""

    def publish(files):
        if request.param == "archive":
            wrapped = {f"pack-{len(files)}/{path}": text for path, text in files.items()}
            return write(tmp_path / "pack.zip", zip_of(wrapped))
        if request.param == "git":
            commit(tmp_path / "pack", files)
            return (tmp_path / "pack").as_uri()
        return fill(tmp_path / "pack", files)

    return publish


def listed(run, source):
    return [skill["name"] for skill in run("add", source, "--list", "--json")["skills"]]


def suggested(said):
    """The arguments of the command that the output ends a line with."""
    line = next(line for line in said.splitlines() if ": skill-router " in line)
    return shlex.split(line.rpartition(": skill-router ")[2])


def test_a_root_skill_does_not_swallow_those_beside_it(run, home, publish):
    source = publish(ROOT_AND_OTHERS)
    assert listed(run, source) == ["billing", "kit", "shipping"]
    run("add", source, "--yes")
    assert names_in(home.skills) == ["billing", "kit", "shipping"]
    assert set(snapshot(home.skills / "kit")) == {
        "SKILL.md",
        "notes.md",
        "templates/blank/SKILL.md",
    }
    assert set(snapshot(home.skills / "shipping")) == {"SKILL.md", "rates.md"}


def test_a_root_skill_that_was_recorded_with_the_others_inside_is_restored(run, home, tmp_path):
    source = fill(tmp_path / "pack", ROOT_AND_OTHERS)
    run("add", source, "--yes")
    path = home.skills / "skill-router.lock.json"
    skills = json.loads(path.read_text())["skills"]
    for inner in (skills["shipping"], skills["billing"]):
        skills["kit"]["files"] |= {f"{inner['path']}/{p}": h for p, h in inner["files"].items()}
    shutil.rmtree(home.skills)
    write(path, json.dumps({"version": 1, "skills": {"kit": skills["kit"]}, "manifest": {}}))
    run("add", "--yes")
    assert snapshot(home.skills / "kit") == snapshot(source)
    assert f"possibly new, in {source}: billing, shipping." in run("update", "--dry-run")


def test_folders_of_one_name_take_their_own_names(run, home, publish):
    files = {f"{cloud}/deploy/SKILL.md": skill_text(f"{cloud}-deploy") for cloud in ("aws", "gcp")}
    run("add", publish(files), "--yes")
    assert names_in(home.skills) == ["aws-deploy", "gcp-deploy"]


def test_an_installed_skill_keeps_its_name_when_a_namesake_appears(run, home, publish):
    files = {"gcp/deploy/SKILL.md": skill_text("gcp-deploy"), "README.md": ""}
    run("add", publish(files), "--yes")
    source = publish(
        {"gcp/deploy/SKILL.md": "New.", "aws/deploy/SKILL.md": "AWS.", "README.md": ""}
    )
    run("update", "--yes")
    assert "aws/deploy" in run("add", source, "--yes")
    assert (home.skills / "deploy/SKILL.md").read_text() == "New."


def test_a_clash_is_reported_and_can_be_renamed(run, home, publish):
    files = {f"{cloud}/deploy/SKILL.md": f"For {cloud}." for cloud in ("aws", "gcp")}
    command = suggested(run("add", publish(files), "--yes"))
    assert names_in(home.skills) == ["deploy"]
    run(*command[:-1], "on-gcp", "--yes")
    assert (home.skills / "on-gcp/SKILL.md").read_text() == "For gcp."
    publish(files | {"gcp/deploy/SKILL.md": "Newer.", "README.md": ""})
    run("update", "--yes")
    shutil.rmtree(home.skills / "on-gcp")
    run("add", "--yes")
    assert (home.skills / "on-gcp/SKILL.md").read_text() == "Newer."
    assert (home.skills / "deploy/SKILL.md").read_text() == "For aws."


def test_a_new_name_avoids_the_users_own_skill_and_carries_the_manifest(run, home, source):
    home.skill("db", body="Mine.")
    run("add", source, "--skill", "db", "--as", "their-db", "--yes")
    assert names_in(home.skills) == ["base", "db", "their-db"]
    assert "their-db:\n    depends_on: [base]" in (home.skills / "manifest.yaml").read_text()
    assert "already installed" in run("add", source, "--skill", "web", "--as", "base", status=1)
    run("add", source, "--as", "all", status=2)
    run("add", source, "--skill", "web", "--as", "../up", status=2)


def test_copies_for_other_agents_are_one_skill(run, home, tmp_path):
    files = {f"{place}/one/SKILL.md": skill_text("one") for place in ("skills", ".cursor/skills")}
    assert "Warnings" not in run("add", fill(tmp_path / "pack", files), "--yes")
    assert names_in(home.skills) == ["one"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("skills/release/SKILL.md", INTERNAL),
        ("tests/fixtures/release/SKILL.md", "Broken on purpose."),
        ("packages/cli/test/repo/skills/release/SKILL.md", "Broken on purpose."),
        ("src/__fixtures__/release/SKILL.md", "Broken on purpose."),
        ("pkg/testdata/release/SKILL.md", "Broken on purpose."),
    ],
)
def test_internal_skills_and_fixtures_come_only_by_name(run, home, publish, path, text):
    public = {"skills/test/unit/SKILL.md": "Unit.", "skills/fixtures/SKILL.md": "Pytest."}
    source = publish({path: text} | public)
    assert listed(run, source) == ["fixtures", "unit"]
    run("add", source, "--yes")
    assert names_in(home.skills) == ["fixtures", "unit"]
    run("add", source, "--skill", "release", "--yes")
    assert (home.skills / "release/SKILL.md").read_text() == text


def test_a_fixture_takes_no_name_from_a_published_skill(run, home, tmp_path):
    files = {"a/b/c/pdf/SKILL.md": skill_text("fill-pdf"), "tests/pdf/SKILL.md": skill_text("x")}
    run("add", fill(tmp_path / "pack", files), "--yes")
    assert (home.skills / "pdf/SKILL.md").read_text() == skill_text("fill-pdf")


@posix_only
@pytest.mark.parametrize("kind", ["folder", "git"])
def test_links_within_the_source_are_copied(run, home, tmp_path, kind):
    source = fill(tmp_path / "pack", {"shared/setup.md": "Set up.", "g.md": skill_text("guide")})
    link(source / "common", "shared")
    link(source / "skills/guide/SKILL.md", "../../g.md")
    link(source / "skills/guide/setup.md", "../../shared/setup.md")
    link(source / "skills/guide/more", "../../common")
    link(source / "shared/back", "../skills/guide")
    if kind == "git":
        commit(source, {})
        source = source.as_uri()
    assert "Guidance on guide." in run("add", source, "--list")
    run("add", source, "--yes")
    assert snapshot(home.skills / "guide") == {
        "SKILL.md": skill_text("guide").encode(),
        "setup.md": b"Set up.",
        "more/setup.md": b"Set up.",
    }
    assert not any(path.is_symlink() for path in home.skills.rglob("*"))


def test_update_names_what_is_new_but_not_what_was_passed_over(run, home, publish):
    files = {f"skills/{name}/SKILL.md": skill_text(name) for name in ("one", "two")}
    run("add", publish(files), "--skill", "one", "--yes")
    assert "two" not in run("update").replace(str(home.path.parent), "")
    publish(files | {"skills/three/SKILL.md": "New.", "skills/release/SKILL.md": INTERNAL})
    assert [new["name"] for new in run("update", "--json")["new"]] == ["three"]
    said = run("update", "--yes")
    assert names_in(home.skills) == ["one"]
    run(*suggested(said), "--yes")
    assert names_in(home.skills) == ["one", "three"]
    assert "New in" not in run("update")


def test_remove_takes_a_glob_or_a_source(run, home, source, tmp_path):
    home.skill("aws-mine")
    for name in ("aws-s3", "aws-iam", "gcp"):
        write_skill(tmp_path / "cloud", name)
    run("add", source, "--yes")
    run("add", tmp_path / "cloud", "--yes")
    run("remove", "aws-*", "--yes")
    assert names_in(home.skills) == ["aws-mine", "base", "db", "gcp", "web"]
    assert "not installed by add" in run("remove", "aws-*", "--yes", status=1)
    run("remove", "", "--yes", status=1)
    shutil.rmtree(source)
    run("remove", source, "--yes")
    assert names_in(home.skills) == ["aws-mine", "gcp"]


def test_many_skills_get_a_summary_with_the_warnings_together(run, home, tmp_path):
    for number in range(60):
        front = "allowed-tools: Bash\n" if number % 10 == 0 else ""
        body = f"Run !`command-{number}`\n" if number % 4 == 0 else ""
        write_skill(tmp_path / "pack", f"skill-{number}", front=front, body=body)
    said = run("add", tmp_path / "pack", "--dry-run")
    before, _, warnings = said.partition("Warnings:")
    assert "Add 60 skills" in before and "!" not in before
    assert all(f"command-{number}\n" in warnings for number in range(0, 60, 4))
    assert "skill-0, skill-10, skill-20, skill-30, skill-40, skill-50: Bash" in warnings
    assert "Reading skills: 100%" in said and said.count("\n") < 45
    assert run("add", tmp_path / "pack", "--dry-run", "--details").count(" B  SKILL.md") == 60
    assert "Added 60 skills" in run("add", tmp_path / "pack", "--yes")
    assert run("remove", "*", "--yes").count("\n") < 25
    assert names_in(home.skills) == []


def test_an_archive_that_now_holds_another_skill_does_not_replace_the_first(run, home, tmp_path):
    for name in ("one", "two"):
        run("add", write(tmp_path / "skill.zip", zip_of({"SKILL.md": skill_text(name)})), "--yes")
    assert names_in(home.skills) == ["one", "two"]


def test_a_renamed_skill_at_the_top_is_updated(run, home, publish):
    run("add", publish({"SKILL.md": skill_text("one")}), "--as", "mine", "--yes")
    publish({"SKILL.md": skill_text("one"), "more.md": "More."})
    run("update", "--yes")
    assert (names_in(home.skills), (home.skills / "mine/more.md").exists()) == (["mine"], True)


def test_a_path_to_a_file_that_is_not_installed_is_pointed_out(run, tmp_path):
    text = "Read ../../shared/setup.md, ../two/notes.md and ../../README.md."
    others = ("shared/setup.md", "README.md", "skills/two/SKILL.md", "skills/two/notes.md")
    source = fill(tmp_path / "pack", {"skills/one/SKILL.md": text} | dict.fromkeys(others, "x"))
    assert "one refers to ../../shared/setup.md, outside" in run("add", source, "--dry-run")
