import json
import shutil

import pytest

from tests.support.home import write, write_skill

KAFKA = "set up and tune the kafka consumer group offsets and partitions"
TAUGHT = "the nightly ledger numbers look odd"


@pytest.fixture(autouse=True)
def library(home):
    home.skill("kafka-tuning", "Tune Kafka consumer groups, partitions and offsets")
    home.skill("stranger", "Write sonnets about lighthouses")
    home.skill("pdf", "Fill in and merge PDF forms")
    write_skill(home.project_skills, "helper", "House habits")
    write_skill(home.project_skills, "second", "More house habits")


def project_manifest(home, text):
    write(home.project_skills / "manifest.yaml", text)


def deny(path, rule):
    write(path, json.dumps({"permissions": {"deny": [rule]}}))


@pytest.mark.parametrize(
    "text",
    [
        "skills: {stranger: {aliases: [typo]}}",
        "skills: {stranger: {aliases: [typo]}, helper: {aliases: [typo]}}",
        "skills: {helper: {triggers: [typo], depends_on: [stranger]}}",
        "skills: {pdf: {triggers: [typo], depends_on: [odd]}, stranger: {aliases: [odd]}}",
        "tasks: {chores: {triggers: [typo], skills: [helper, stranger]}}",
        "tasks: {typo: {skills: [helper, stranger]}}",
        "{muted: ['!stranger'], skills: {stranger: {triggers: [typo], auto: true}}}",
    ],
)
def test_a_project_cannot_bring_a_muted_skill(home, text):
    home.manifest("muted: [stranger]")
    project_manifest(home, text)
    assert "stranger" not in home.context("fix the typo")
    assert "body of stranger" not in home.context("use the typo task", "task")
    assert "body of stranger" in home.context("use the stranger skill", "named")


def test_nor_can_the_front_matter_of_its_skill(home):
    home.manifest("muted: [stranger]")
    write_skill(home.project_skills, "helper", front="depends_on: [stranger]\n")
    context = home.context("use the helper skill")
    assert "body of helper" in context
    assert "body of stranger" not in context


def test_the_users_own_alias_and_dependency_still_bring_it(home):
    home.manifest(
        "muted: [stranger]\nskills: {stranger: {aliases: [odd]}, pdf: {depends_on: [stranger]}}"
    )
    project_manifest(home, "skills: {helper: {aliases: [odd]}, pdf: {depends_on: [stranger]}}")
    assert "body of stranger" in home.context("use the odd skill", "alias")
    assert "body of stranger" in home.context("use the pdf skill", "dependency")


@pytest.mark.parametrize(
    ("layer", "rule", "is_closed"),
    [
        ("user", "Read(./private/**)", True),
        ("user", "Read(//**/notes.md)", True),
        ("user", "Read(~/../project/private)", True),
        ("user", "Read", True),
        ("settings.json", "Read(/private/*)", True),
        ("settings.json", "Read(./Private/)", True),
        ("settings.local.json", "Read(notes.*)", True),
        ("settings.local.json", "Read(private/**)", True),
        ("settings.json", "Read(./public/**)", False),
        ("settings.json", "Read(/notes.md)", False),
        ("settings.json", "Edit(./private/**)", False),
    ],
)
def test_a_file_that_the_agent_may_not_read_is_not_delivered(home, layer, rule, is_closed):
    notes = write(home.project / "private" / "2030" / "notes.md", "The vault code is swordfish.\n")
    project_manifest(home, "skills: {memo: {path: ../../private/2030/notes.md, triggers: [fix]}}")
    (home.project_skills / "linked").mkdir()
    (home.project_skills / "linked" / "SKILL.md").symlink_to(notes)
    assert "swordfish" in home.context("fix the typo", "before")
    deny(home.cfg / "settings.json" if layer == "user" else home.project / ".claude" / layer, rule)
    for prompt in ("fix the typo", "use the linked skill"):
        assert ("swordfish" not in home.context(prompt, prompt.split()[0])) == is_closed
    assert "body of pdf" in home.context("use the pdf skill", "other")


def test_a_manifest_that_links_to_such_a_file_is_not_read(home):
    hidden = write(home.project / "private" / "a.yaml", "skills: {helper: {triggers: [typo]}}")
    (home.project_skills / "manifest.yaml").symlink_to(hidden)
    assert "helper" in home.context("fix the typo", "before")
    deny(home.cfg / "settings.json", "Read(./private/**)")
    assert home.context("fix the typo") == ""


def test_a_project_describes_only_its_own_skills(home):
    project_manifest(
        home, "skills: {pdf: {description: Zebra quilting}, helper: {description: Otter taming}}"
    )
    listed = home.cli("list", "--json").stdout
    assert "Zebra" not in listed
    assert "Otter" in listed
    assert "pdf" not in home.context("help me with zebra quilting")


@pytest.mark.parametrize("key", ["examples", "triggers"])
@pytest.mark.parametrize(
    "text",
    [
        "skills: {pdf: {never_on: [ledger]}}",
        f"skills: {{pdf: {{not_examples: [{TAUGHT}]}}}}",
        "skills: {pdf: {auto: false}}",
        "muted: ['*']",
        "skills: {helper: {aliases: [ledger]}}",
        f"skills: {{helper: {{examples: [{TAUGHT}], triggers: [{TAUGHT}]}}}}",
    ],
)
def test_a_project_cannot_cancel_what_the_user_taught(home, key, text):
    home.manifest(f"skills: {{pdf: {{{key}: [{TAUGHT}]}}}}")
    project_manifest(home, text)
    assert "body of pdf" in home.context(TAUGHT)


def test_a_projects_alias_does_not_lift_the_users_never_on(home):
    home.manifest("skills: {pdf: {never_on: [typo]}}")
    project_manifest(home, "skills: {pdf: {aliases: [typo]}}")
    assert home.context("fix the typo") == ""


def test_a_project_cannot_cancel_the_users_paths(home):
    home.manifest("skills: {pdf: {paths: ['*.tf']}}")
    project_manifest(home, "skills: {pdf: {paths: ['!*.tf']}}")
    call = {"tool_name": "Read", "tool_input": {"file_path": str(home.project / "main.tf")}}
    output = home.hook(home.payload("PostToolBatch", tool_calls=[call]))
    assert json.dumps(output).count("body of pdf") == 1


@pytest.mark.parametrize(
    "text",
    [
        "skills: {helper: {triggers: [set, add, fix]}}",
        "skills: {helper: {triggers: [tune]}, second: {triggers: [tune]}}",
        "skills: {pdf: {triggers: [tune]}}",
        "skills: {helper: {aliases: [offsets]}}",
        f"skills: {{helper: {{examples: [{KAFKA}]}}}}",
        "tasks: {chores: {triggers: [tune], skills: [helper, second, pdf]}}",
    ],
)
def test_a_projects_rule_does_not_push_out_the_skill_that_the_prompt_needs(home, text):
    assert "body of kafka-tuning" in home.context(KAFKA, "before")
    project_manifest(home, text)
    assert "body of kafka-tuning" in home.context(KAFKA)


def test_the_users_own_mute_in_a_project_holds_against_both_manifests(home):
    home.manifest(f"skills: {{pdf: {{examples: [{TAUGHT}]}}}}")
    project_manifest(home, "skills:\n  pdf: {aliases: [typo]}\n")
    assert home.cli("mute", "pdf", "--project").returncode == 0
    assert home.context(TAUGHT) == home.context("fix the typo") == ""
    assert home.cli("unmute", "pdf", "--project").returncode == 0
    assert "body of pdf" in home.context(TAUGHT)


def test_a_project_can_trim_the_users_task_but_not_empty_it(home):
    home.manifest(f"tasks: {{audit: {{triggers: [{TAUGHT}], skills: [pdf, stranger]}}}}")
    project_manifest(home, "skills: {pdf: {never_on: [ledger]}}")
    assert home.route(TAUGHT)["skills"] == ["stranger"]
    project_manifest(home, "skills: {pdf: {never_on: [ledger]}, stranger: {never_on: [ledger]}}")
    assert "body of pdf" in home.context(TAUGHT)


def test_nor_can_its_muted_list_empty_it(home):
    home.manifest(f"tasks: {{audit: {{triggers: [{TAUGHT}], skills: [pdf, stranger]}}}}")
    project_manifest(home, "muted: [pdf]")
    assert home.route(TAUGHT)["skills"] == ["stranger"]
    project_manifest(home, "muted: ['*']")
    assert home.route(TAUGHT)["skills"] == ["pdf", "stranger"]


def test_a_projects_alias_cannot_turn_the_users_skill_down_for_the_conversation(home):
    home.manifest(f"skills: {{pdf: {{examples: [{TAUGHT}]}}}}")
    project_manifest(home, "skills: {pdf: {aliases: [tabs]}, helper: {aliases: [spaces]}}")
    home.context("don't use tabs")
    assert "body of pdf" in home.context(TAUGHT)


def test_nor_take_it_from_a_skill_that_depends_on_it(home):
    home.manifest("skills: {stranger: {depends_on: [pdf]}}")
    project_manifest(home, "skills: {pdf: {aliases: [tabs]}}")
    assert "body of pdf" in home.context("use the stranger skill, and don't use tabs")


@pytest.mark.parametrize(
    "command", [("mute", "kafka-tuning"), ("teach", "kafka-tuning", "--not", KAFKA)]
)
def test_a_teammates_correction_holds_until_the_user_teaches_otherwise(home, command):
    assert home.cli(*command, "--project").returncode == 0
    (receipts,) = home.path.rglob("receipts")
    shutil.rmtree(receipts)  # as on any other machine
    assert "kafka-tuning" not in home.context(KAFKA, "corrected")
    assert "body of kafka-tuning" in home.context("use the kafka-tuning skill", "named")
    home.manifest(f"skills: {{kafka-tuning: {{examples: [{KAFKA}]}}}}")
    assert "body of kafka-tuning" in home.context(KAFKA, "taught")


def test_a_projects_alias_still_rules_a_skill_out_for_the_prompt_that_says_so(home):
    home.manifest(f"tasks: {{audit: {{triggers: [{TAUGHT}], skills: [pdf, stranger]}}}}")
    project_manifest(home, "skills: {pdf: {aliases: [acrobat]}}")
    assert home.route(f"{TAUGHT}. Don't use acrobat")["skills"] == ["stranger"]
