"""Skills that the agent's own actions call for, with no manifest, through the real hook."""

import json

import pytest

from skill_router.base import shell
from skill_router.core.evidence.actions.claims import claims_of
from skill_router.core.evidence.actions.steps import actions_in
from skill_router.core.evidence.words.fields import Document
from skill_router.core.state.history import kept_traces, log_events
from skill_router.hosts.host import ToolUse
from tests.support.context import deliveries
from tests.support.home import write
from tests.support.imports import modules_of_hook

SKILLS = {
    "house-style": "Conventions for Go code in this repository.",
    "go-benchmark": "Benchmark Go code. Use when writing Go code that must be fast.",
    "commit-rules": "How to write commit messages here.",
    "git-commit": "Create a git commit.",
    "open-pr": "Open a pull request with our template.",
    "use-railway": "Operate services on Railway.",
    "linear": "Track work in Linear.",
    "seed-checks": "What to verify once the fixtures are in.",
}


@pytest.fixture
def library(home):
    for name, description in SKILLS.items():
        home.skill(name, description)
    home.context("xyzzy")


def call(tool, subject=""):
    field = "command" if tool == "Bash" else "file_path"
    return {"tool_name": tool, "tool_input": {field: subject}}


def after(home, *calls, env=None, **fields):
    output = home.hook(home.payload("PostToolBatch", tool_calls=calls, **fields), env=env)
    return list(deliveries(output["hookSpecificOutput"]["additionalContext"])) if output else []


def load(home, name, **fields):
    home.hook(home.payload("PostToolUse", tool_name="Skill", tool_input={"skill": name}, **fields))


def is_idle(home, *calls, **fields):
    payload = json.dumps(home.payload("PostToolBatch", tool_calls=calls, **fields))
    modules, output = modules_of_hook(payload)
    return not output and modules.isdisjoint(["re", "skill_router.core.settings"])


@pytest.mark.parametrize(
    ("name", "description", "body", "use", "is_called_for"),
    [
        ("python-conventions", "How we do things.", "", "edit a/b.py", True),
        ("uber-go-style", "Uber's guide to writing Go.", "", "edit b.go", True),
        ("coding-style", "Rust のコーディング規約。", "", "edit lib.rs", True),
        ("wire", "Field numbers. Use when editing `*.proto` files.", "", "edit a.proto", True),
        ("images", "Use when writing or changing a Dockerfile.", "", "edit Dockerfile", True),
        ("typescript-style", "Our style.", "", "edit b.js", False),
        ("go-test-conventions", "Conventions for Go tests.", "", "edit b.go", False),
        ("go-benchmark-style", "Benchmark conventions for Go.", "", "edit b.go", False),
        ("rpc", "Use when writing Go code that calls gRPC.", "", "edit b.go", False),
        ("writing-style", "Plain prose. Not for Python code style.", "", "edit b.py", False),
        ("commit", "コミットする。", "", "command cd a && git -C b add -p", True),
        ("git-rules", "Use when committing.", "", "command git diff --staged", True),
        ("commit", "Create a commit.", "", "command git status; git diff --cached --stat", False),
        ("commit", "Create a commit.", "", "command echo 'git add .'", False),
        ("commit", "Create a commit.", "", "command git add a && git rebase --continue", False),
        ("pre-commit", "Set up hooks that run before a commit.", "", "command git add .", False),
        ("commit-history", "Analyse commit messages.", "", "command git add .", False),
        ("create-pr", "Open a PR.", "", "command git push -u origin fix/a", True),
        ("create-pr", "Open a PR.", "", "command git push; git push origin main", False),
        ("review-pr", "Review a pull request.", "", "command git push -u origin fix/a", False),
        ("pr-feedback", "Answer reviewers.", "", "command gh api repos/a/pulls/1/comments", True),
        ("fix-ci", "Make it green.", "", "command gh run view 1 --log-failed", True),
        ("railway:deploy", "Ship the service.", "", "command npx -y railway@latest up", True),
        ("railway:deploy", "Ship the service.", "", "command npx @railway/cli@4 up", True),
        ("k8s-ops", "Operate our clusters with kubectl.", "", "command kubectl get pods", True),
        ("aws-lambda", "Functions.", "`aws lambda invoke`", "command aws lambda invoke", True),
        ("aws-lambda", "Functions.", "`aws lambda invoke`", "command aws s3 ls", False),
        ("release", "Cut a release with npm.", "`npm test`", "command npm test", False),
        ("find", "Find things.", "`find src`", "command find src", False),
        ("tickets", "File them with the Jira MCP server.", "", "mcp jira-server get", True),
        ("research", "Look things up.", "Call mcp__exa__search.", "mcp exa search", False),
    ],
)
def test_what_a_skills_text_claims(name, description, body, use, is_called_for):
    claims = claims_of(Document(name, description, (), body))
    actions = actions_in([ToolUse(*use.split(" ", 1))])
    assert bool(claims.keys() & actions) == is_called_for


def test_a_plain_line_has_the_actions_that_the_shells_reader_finds():
    starts = [*shell._KEYWORDS, *shell._RUNNERS, *shell._SHELLS, "A=1", "ls |", "a 2>&1 &&", ""]
    for line in [f"{start} {flag}railway up" for start in starts for flag in ("", "-c ")]:
        assert actions_in([ToolUse("command", line)]) == actions_in(
            [ToolUse("command", f"{line} # a comment")]
        )


def test_each_action_points_once_to_one_skill_and_later_rounds_are_idle(home, library):
    edit = call("Edit", "cmd/main.go")
    staging = call("Bash", "git add -A")
    assert is_idle(home, call("Read", "cmd/main.go"), call("Bash", "go test ./... && git status"))
    assert after(home, edit, staging) == ["commit-rules"]
    assert after(home, edit, staging) == ["house-style"]
    assert is_idle(home, edit, staging)
    assert after(home, call("Bash", "git push -u origin fix/login")) == ["open-pr"]
    assert after(home, call("Bash", "RAILWAY_TOKEN=hunter2 railway up")) == ["use-railway"]
    assert after(home, call("mcp__plugin_tools_linear-server__get_issue")) == ["linear"]
    assert after(home, edit, agent_id="a1") == ["house-style"]
    assert is_idle(home, edit, agent_id="a1")

    trace = next(trace for trace in kept_traces(of_prompts=False) if "railway" in trace.prompt)
    assert "its own text gives use-railway" in home.cli("explain", "--id", trace.id).stdout
    assert any(event.get("source") == "action" for event in log_events())
    stored = [path.read_bytes() for path in home.state.rglob("*") if path.is_file()]
    assert not any(b"hunter2" in data for data in stored)


def test_muted_refused_held_and_user_only_skills_stay_out(home, library):
    home.manifest("muted: [house-style]")
    home.skill("linear", SKILLS["linear"], front="disable-model-invocation: true\n")
    home.context("do not use use-railway")
    load(home, "git-commit")

    calls = [call("Edit", "a.go"), call("Bash", "git add . && railway up"), call("mcp__linear__x")]
    assert [after(home, *calls) for _ in calls] == [[], [], []]
    assert is_idle(home, *calls)
    assert after(home, call("Bash", "railway up"), agent_id="a1") == []


def test_a_manifest_says_when_its_skill_is_due(home, library):
    home.manifest("skills: {house-style: {paths: ['api/**']}}")
    assert after(home, call("Edit", "main.go")) == []
    assert after(home, call("Edit", "api/main.go"), call("Bash", "railway up")) == ["house-style"]


def test_a_frameworks_style_needs_a_project_that_uses_it(home):
    home.skill("rails-style", "How we write Rails.")
    assert after(home, call("Edit", "a.rb")) == []
    write(home.project / "Gemfile", 'gem "rails"\n')
    home.manifest("skills: {}")
    assert after(home, call("Edit", "a.rb")) == ["rails-style"]


def work_and_load(home, session, *earlier):
    after(home, *earlier, call("Bash", "make seed"), session_id=session)
    load(home, "seed-checks", session_id=session)


def test_an_action_that_came_before_two_loads_brings_the_skill(home, library):
    seeding = call("Bash", "make seed")
    work_and_load(home, "first", call("Bash", "npm test"))
    assert after(home, call("Bash", "npm test"), seeding, session_id="second") == []
    load(home, "seed-checks", session_id="second")

    assert is_idle(home, call("Bash", "npm test; make lint"), session_id="other")
    assert after(home, seeding, session_id="third") == ["seed-checks"]
    assert is_idle(home, seeding, session_id="third")
    assert after(home, seeding, session_id="off", env={"SKILL_ROUTER_LEARN": "false"}) == []
    home.cli("forget", "seed-checks", "--yes")
    assert after(home, seeding, session_id="fourth") == []


def test_a_habit_ends_when_its_pointers_are_passed_over(home, library):
    work_and_load(home, "first")
    work_and_load(home, "second")
    given = [after(home, call("Bash", "make seed"), session_id=f"s{n}") for n in range(2, 6)]
    assert given == [["seed-checks"]] * 3 + [[]]


def test_no_action_is_kept_while_learning_is_off(home, library):
    home.config("learn: false\n")
    work_and_load(home, "first")
    assert not (home.state / "habits" / "actions").exists()
