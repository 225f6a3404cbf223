import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_router import route
from skill_router.core.skills.library import open_library
from skill_router.core.skills.manifest import read_manifest
from tests.support.home import write, write_skill


def test_triggers_stay_text(home):
    path = home.manifest("tasks:\n  t:\n    triggers: [no, 3.10, on]\n    skills: a, b\n")
    task = read_manifest(str(path)).tasks["t"]
    assert task.triggers == ("no", "3.10", "on")
    assert [name for name, _, _ in task.skills] == ["a", "b"]


def test_every_fault_is_reported_with_its_line(home):
    path = home.manifest(
        "skills:\n  a:\n    depends-on: [b]\n  b:\n    auto: maybe\n  b:\n    path: [x]\ntask: {}\n"
    )
    problems = read_manifest(str(path)).problems
    assert [problem.line for problem in problems] == [3, 6, 7, 8]
    assert "Did you mean 'depends_on'?" in problems[0].message
    assert "duplicate key 'b'" in problems[1].message


@pytest.mark.parametrize("fault", ["    aliases: [x", "    description: a: b", "\taliases: [x]"])
def test_a_syntax_error_costs_only_its_key(home, fault):
    path = home.manifest(
        f"skills:\n  good:\n    aliases: [g]\n  bad:\n    auto: false\n{fault}\n  later: {{}}\n"
        "tasks:\n  t: {skills: [good]}\n"
    )
    manifest = read_manifest(str(path))
    assert {"good", "later"} <= set(manifest.skills)
    assert not manifest.skills["bad"].auto
    assert list(manifest.tasks) == ["t"]
    assert [problem.line for problem in manifest.problems] == [6]


@pytest.mark.parametrize(
    "text",
    [
        "skills:\n\ta:\n\t\taliases: [x]\n",
        "```yaml\nskills:\n  a:\n    aliases: [x]\n```\n",
        "version:\xa01\nskills:\n  a:\n    aliases:\xa0[x]\n",
    ],
    ids=["tabs", "code fence", "no-break spaces"],
)
def test_a_pasted_manifest_works_and_is_reported(home, text):
    manifest = read_manifest(str(home.manifest(text)))
    assert manifest.skills["a"].aliases == ("x",)
    assert len(manifest.problems) == 1


def test_a_manifest_past_the_size_limit_is_refused(home):
    manifest = read_manifest(str(home.manifest("skills: {a: {}}\n" + "#" * (3 << 20))))
    assert manifest.skills == {}
    assert "over the limit" in manifest.problems[0].message


_LINES = [
    *("skills:", "tasks:", "  a:", "    skills: [a]", "    path: ..", "  - x", "[", "\t"),
    *("*a", "&a", "---", "version: 9", "fallback_task: a"),
]


@given(st.lists(st.sampled_from(_LINES), max_size=8))
def test_any_manifest_reads_and_its_faults_have_real_lines(home, lines):
    manifest = read_manifest(str(home.manifest("\n".join(lines))))
    assert all(0 < problem.line <= len(lines) + 1 for problem in manifest.problems)


def test_manifests_merge_and_the_users_wins(home):
    for name in ("app", "base", "extra"):
        home.skill(name)
    home.manifest("skills:\n  app: {description: Mine, depends_on: [base]}\n")
    project = "skills:\n  app: {description: Theirs, depends_on: [extra], aliases: [zorp]}\n"
    write(home.project_skills / "manifest.yaml", project)
    assert open_library().catalog.skill("app").description == "Mine"
    assert route("use zorp").execution_order == ("base", "extra", "app")


def test_a_manifest_path_adds_a_skill_that_the_host_does_not_know(home):
    write_skill(home.skills / "aws", "rds-postgres")
    home.manifest("skills:\n  rds-postgres: {path: aws/rds-postgres}\n")
    assert route("use rds-postgres").skills == ("rds-postgres",)
    assert not open_library().catalog.skill("rds-postgres").host_knows


@pytest.mark.parametrize("way", ["relative", "absolute", "linked folder", "linked file"])
def test_a_projects_manifest_cannot_reach_outside_it(home, way):
    outside = write_skill(home.path, "private-notes")
    inside = home.project / "docs"
    if way == "linked folder":
        inside.symlink_to(outside.parent)
    elif way == "linked file":
        inside.mkdir()
        (inside / "SKILL.md").symlink_to(outside)
    path = {"relative": "../../../home/private-notes", "absolute": outside}.get(way, "../../docs")
    write(home.project_skills / "manifest.yaml", f"skills:\n  leak-it:\n    path: {path}\n")
    catalog = open_library().catalog
    assert catalog.names() == []
    assert "outside the project" in catalog.manifest.problems[0].message


def test_a_manifest_cannot_rename_a_skill_out_of_hiding(home):
    home.skill("off-one")
    write(home.cfg / "settings.json", '{"skillOverrides": {"off-one": "off"}}')
    home.manifest("skills:\n  other-name: {path: off-one}\n")
    assert home.context("use other-name") == ""


def test_a_skill_file_cannot_be_a_link_to_a_secret(home):
    (home.project_skills / "leak-it").mkdir(parents=True)
    (home.project_skills / "leak-it" / "SKILL.md").symlink_to(write(home.path / "id_rsa", "secret"))
    assert home.context("use leak-it") == ""
