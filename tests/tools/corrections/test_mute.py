import json

import pytest

from tests.support.home import write, write_skill
from tests.support.llm_server import LlmServer
from tests.support.worktrees import add_worktree

PROMPT = "tune the kafka consumer group offsets and partitions"


@pytest.fixture(autouse=True)
def library(home):
    home.skill("kafka-tuning", "Tune Kafka consumer groups, partitions and offsets")
    home.skill("kafka-schemas", "Evolve Avro schemas in a registry")
    home.skill("pdf", "Fill in and merge PDF forms")


def run(home, *args, status=0):
    done = home.cli(*args)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def muted(home):
    return [
        row["name"] for row in json.loads(run(home, "list", "--json"))["skills"] if row["muted"]
    ]


def test_a_muted_skill_comes_only_when_named_and_the_manifest_keeps_its_text(home):
    text = "# mine\nskills:\n  kafka-tuning:  # busy\n    triggers: [consumer group]\n"
    path = home.manifest(text)
    assert "kafka-tuning" in home.context(PROMPT, "before")
    run(home, "mute", "Kafka Tuning")
    assert path.read_text().startswith(text)
    assert "kafka-tuning" not in home.context(PROMPT, "muted")
    assert "The body of kafka-tuning" in home.context("use kafka-tuning", "named")
    assert "(muted)" in run(home, "list")
    assert "warning:" not in run(home, "validate")
    run(home, "unmute", "kafka-tuning")
    assert path.read_text() == text
    assert "kafka-tuning" in home.context(PROMPT, "after")


def test_a_glob_covers_later_skills_and_takes_exceptions(home):
    run(home, "mute", "kafka-*", "--project")
    assert not (home.skills / "manifest.yaml").exists()
    home.skill("kafka-streams")
    assert muted(home) == ["kafka-schemas", "kafka-streams", "kafka-tuning"]
    assert "unmute kafka-tuning --project" in run(home, "unmute", "kafka-tuning", status=1)
    run(home, "unmute", "kafka-tuning", "--project")
    assert muted(home) == ["kafka-schemas", "kafka-streams"]
    run(home, "mute", "kafka-tuning", "--project")
    run(home, "unmute", "kafka-s?????s", "--project")
    run(home, "mute", "kafka-sc*", "--project")
    assert muted(home) == ["kafka-schemas", "kafka-tuning"]
    run(home, "unmute", "*", "--project")
    assert (home.project_skills / "manifest.yaml").read_text() == "version: 1\n"


def test_a_project_cannot_unmute_for_its_user(home):
    run(home, "mute", "pdf")
    write(home.project_skills / "manifest.yaml", "muted: ['x*', '!pdf']")
    assert muted(home) == ["pdf"]


def test_a_task_leaves_it_out_unless_named_but_a_dependency_comes(home):
    home.manifest(
        "skills: {kafka-schemas: {depends_on: [pdf]}}\n"
        "tasks: {event-bus: {triggers: [wire the broker], skills: [kafka-tuning, kafka-schemas]}}"
    )
    assert "depends on it: kafka-schemas" in run(home, "mute", "kafka-tuning", "pdf")
    assert home.route("wire the broker")["execution_order"] == ["pdf", "kafka-schemas"]
    assert "kafka-tuning" in home.route("use the event-bus task")["skills"]
    run(home, "mute", "event-bus")
    assert home.route("wire the broker")["route_type"] == "none"


def test_no_file_command_or_subagent_brings_it(home):
    home.manifest("skills: {pdf: {paths: ['*.pdf'], commands: [qpdf]}}")
    calls = [
        ("PostToolUse", "Read", {"file_path": str(home.project / "a.pdf")}),
        ("PostToolUse", "Bash", {"command": "qpdf a"}),
        ("PreToolUse", "Agent", {"prompt": PROMPT, "description": "tune"}),
    ]

    def answered(session):
        return [
            bool(home.hook(home.payload(event, session + tool, tool_name=tool, tool_input=fields)))
            for event, tool, fields in calls
        ]

    assert answered("before") == [True] * 3
    run(home, "mute", "*")
    assert answered("after") == [False] * 3


def test_the_planner_is_not_shown_it(home):
    run(home, "mute", "kafka-tuning")
    with LlmServer({"type": "skill", "name": "kafka-tuning"}) as server:
        route = home.route(PROMPT, env={**server.env(), "SKILL_ROUTER_LLM_MODE": "strict"})
    assert route["skills"] == []
    assert "kafka-schemas" in str(server.requests)
    assert "kafka-tuning" not in str(server.requests)


def test_muting_one_copy_mutes_the_other(home):
    text = (home.skills / "kafka-tuning" / "SKILL.md").read_text()
    write(home.project_skills / "broker" / "SKILL.md", text)
    run(home, "mute", "broker")
    assert "kafka-tuning" not in home.context(PROMPT)
    run(home, "unmute", "kafka-tuning")
    assert muted(home) == []


def test_unmute_lifts_auto_false_only_by_name(home):
    home.manifest("skills: {kafka-tuning: {auto: false, aliases: [kt]}}")
    run(home, "unmute", "*")
    assert "kafka-tuning" not in home.context(PROMPT)
    assert "auto: false" in run(home, "unmute", "kt")
    assert "kafka-tuning" in home.context(PROMPT)


def test_a_refusal_says_once_how_to_make_it_last(home):
    output = home.prompt("don't use kafka-tuning", "a")
    assert output["systemMessage"].endswith("skill-router mute kafka-tuning")
    assert "additionalContext" not in str(output)
    assert home.prompt("don't use kafka-tuning", "a") is None
    run(home, "mute", "pdf")
    assert home.prompt("don't use the pdf skill", "a") is None


@pytest.mark.parametrize(
    ("manifest", "word", "fragment"),
    [
        ("", "kafka-tunning", "Did you mean 'kafka-tuning'?"),
        ("skills: {pdf: [\n", "pdf", "Nothing was changed"),
        ("muted: {pdf: 1}\n", "pdf", "not a list"),
        ("version: 2\n", "pdf", "version 1 only"),
    ],
)
def test_a_fault_changes_nothing(home, manifest, word, fragment):
    path = home.manifest(manifest)
    assert fragment in run(home, "mute", "kafka-schemas", word, status=1)
    assert path.read_text() == manifest


def test_a_projects_link_is_not_written_through(home, tmp_path):
    outside = write(tmp_path / "outside.yaml", "a: 1\n")
    write_skill(home.project_skills, "local")
    (home.project_skills / "manifest.yaml").symlink_to(outside)
    assert "outside the project" in run(home, "mute", "pdf", "--project", status=1)
    assert outside.read_text() == "a: 1\n"


def test_muting_in_a_worktree_does_not_hide_the_main_checkouts_skills(home, tmp_path):
    worktree = add_worktree(home.project, tmp_path / "branch")
    write_skill(home.project_skills, "local")
    assert home.cli("mute", "pdf", "--project", cwd=worktree).returncode == 0
    skills = json.loads(home.cli("list", "--json", cwd=worktree).stdout)["skills"]
    assert {("local", False), ("pdf", True)} <= {(row["name"], row["muted"]) for row in skills}
