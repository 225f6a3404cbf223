import subprocess

import pytest

from skill_router.core.skills.project.binding import stacks_of_skill
from skill_router.core.skills.project.profile import project_key
from skill_router.core.skills.project.survey import survey
from tests.support.home import write, write_skill
from tests.support.plugins import commit_all

LOGGING = "add structured logging with correlation ids"


@pytest.fixture
def library(home):
    home.skill("python-observability", "Structured logging, correlation ids and tracing in Python")
    home.skill("pytest-patterns", "Write tests with pytest: fixtures, mocks and parametrising")
    home.skill("jest-patterns", "Write tests for JavaScript with Jest: mocks and snapshots")


def delivered(home, prompt):
    route = home.route(prompt)
    return route["skills"] + route["suggested"]


def test_a_skill_of_another_stack_stays_out_unless_the_prompt_asks_for_it(home, library):
    assert delivered(home, LOGGING) == ["python-observability"]
    assert delivered(home, f"{LOGGING}, this is golang not python") == []
    assert delivered(home, f"{LOGGING} in go") == []
    write(home.project / "go.mod", "module shop\n")
    assert delivered(home, LOGGING) == []
    assert delivered(home, f"{LOGGING} in python") == ["python-observability"]
    assert delivered(home, f"{LOGGING} to tools/sync.py") == ["python-observability"]
    write(home.project / "worker" / "pyproject.toml", "")
    assert delivered(home, LOGGING) == ["python-observability"]


@pytest.mark.parametrize(
    ("file", "skill"), [("pyproject.toml", "pytest-patterns"), ("package.json", "jest-patterns")]
)
def test_among_siblings_the_projects_own_wins(home, library, file, skill):
    write(home.project / file, "{}")
    assert delivered(home, "add tests for it") == [skill]


def test_in_a_monorepo_the_open_file_says_which(home, library):
    write(home.project / "api" / "pyproject.toml", "")
    write(home.project / "web" / "package.json", "{}")
    opened = (
        "<ide_opened_file>The user opened the file /w/web/cart.ts in the IDE.</ide_opened_file>"
    )
    assert delivered(home, f"{opened}add tests for it")[:1] == ["jest-patterns"]


def test_the_projects_own_name_is_no_evidence(home):
    project = home.project.with_name("zephyr-ledger")
    (project / ".git").mkdir(parents=True)
    write_skill(project / ".claude" / "skills", "audit", "Audit the zephyr ledger accounts")
    route = home.route("rename the zephyr ledger config flag", cwd=project)
    assert route["route_type"] == "none"
    assert home.route("audit the accounts", cwd=project)["route_type"] == "ranked"


@pytest.mark.parametrize(
    ("files", "stacks"),
    [
        ({}, set()),
        ({"main.py": ""}, {"python"}),
        ({"go.mod": "", "main.go": "", "tools/fix.py": ""}, {"go"}),
        ({"go.mod": "", "node_modules/a/package.json": "{}"}, {"go"}),
        ({"web/package.json": '{"dependencies": {"vue": "3"}}'}, {"javascript", "vue"}),
        ({"requirements.txt": "Django>=5\n", "App.csproj": ""}, {"python", "django", "dotnet"}),
    ],
)
def test_a_project_is_known_by_its_files(home, files, stacks):
    for name, text in files.items():
        write(home.project / name, text)
    assert survey(str(home.project))[0] == stacks


@pytest.mark.parametrize(
    ("name", "description", "stacks"),
    [
        ("errors", "Idiomatic error handling in Go.", {"go"}),
        ("go-live", "Go through the launch checklist.", set()),
        ("hooks", "Write React hooks.", {"react", "javascript"}),
        ("alerts", "How to react to an alert.", set()),
        ("pdf", "Fill in PDF forms using Python and pypdf.", set()),
        ("sdk", "Clients for Python, Java, Ruby and Rust.", set()),
    ],
)
def test_a_skill_is_bound_only_to_a_stack_that_it_is_about(name, description, stacks):
    assert stacks_of_skill(name, description) == stacks


def test_worktrees_are_one_project(tmp_path):
    main = commit_all(write(tmp_path / "main" / "a.txt", "a").parent)
    subprocess.run(["git", "worktree", "add", "-q", "../other"], cwd=main, check=True)
    assert project_key(str(tmp_path / "other")) == project_key(str(main)) == str(main.resolve())
