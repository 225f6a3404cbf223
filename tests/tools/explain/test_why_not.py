import json
import re
import shlex

import pytest
import yaml

from tests.support.home import write, write_skill
from tests.support.llm_server import LlmServer

KAFKA = "Tune Kafka consumer groups, partitions and offsets"
PROMPT = "tune the kafka consumer group offsets and partitions"


@pytest.fixture(autouse=True)
def library(home):
    home.skill("kafka-tuning", KAFKA)
    home.skill("queue-basics", "Choose between message queues: SQS, RabbitMQ, Kafka and others")
    home.skill("pdf", "Fill in and merge PDF forms")
    home.skill("sourdough", "Bake bread with a wild yeast starter")


def why_not(home, prompt, name, *args, **options):
    return home.route(prompt, "--why-not", name, *args, **options)["why_not"]


def merged(into, lines):
    for key, value in lines.items():
        into[key] = merged(into.get(key) or {}, value) if isinstance(value, dict) else value
    return into


def paste(answer):
    assert answer["edits"]
    for edit in answer["edits"]:
        with open(edit["path"], "a+", encoding="utf-8") as file:
            file.seek(0)
            document = merged(yaml.safe_load(file) or {}, yaml.safe_load(edit["lines"]))
            file.truncate(0)
            yaml.safe_dump(document, file)


TASK = "tasks: {streams: {triggers: [kafka consumer], skills: [kafka-tuning]}}"


@pytest.mark.parametrize(
    ("manifest", "prompt", "name", "outcomes"),
    [
        ("skills: {kafka-tuning: {auto: false}}", PROMPT, "kafka-tuning", "auto_false"),
        ("skills: {kafka-tuning: {never_on: [offset, x]}}", PROMPT, "kafka-tuning", "never_on"),
        ("skills: {pdf: {auto: false, never_on: [kafka]}}", PROMPT, "pdf", "never_on"),
        ("", "use kafka-tuning on this", "queue-basics", "earlier_tier"),
        (TASK, PROMPT, "queue-basics", "earlier_tier"),
        (TASK, "kafka consumer", "queue-basics", "earlier_tier"),
        (
            "skills: {pdf: {triggers: [yearly tax return]}}",
            "return the value from the loop",
            "pdf",
            "trigger_cover",
        ),
        (TASK, "my consumer lags behind", "streams", "trigger_cover"),
        ("", PROMPT, "queue-basics", "outranked suggested"),
        ("", "a wild guess on why my regex misses unicode emails", "sourdough", "below_band"),
        ("", "plan my holiday: Zürich, 3.10 o'clock", "pdf", "no_match"),
        ("", "修复数据库连接", "pdf", "no_match"),
        (
            "skills: {pdf: {triggers: [tax return]}, sourdough: {triggers: [tax return]}}",
            "file the tax return today",
            "pdf",
            "tied",
        ),
    ],
)
def test_the_lines_that_it_gives_bring_the_skill_in(home, manifest, prompt, name, outcomes):
    if manifest:
        home.manifest(manifest)
    answer = why_not(home, prompt, name)
    assert answer["outcome"] in outcomes.split()
    paste(answer)
    route = home.route(prompt)
    assert name in (*route["execution_order"], route["matched"])


def test_a_bar_is_lifted_in_every_manifest_that_sets_it(home):
    for folder in (home.skills, home.project_skills):
        write(folder / "manifest.yaml", "skills: {kafka-tuning: {auto: no, never_on: [mysql]}}")
    answer = why_not(home, PROMPT, "kafka-tuning")
    assert len(answer["edits"]) == 2
    paste(answer)
    assert "kafka-tuning" in home.route(PROMPT)["skills"]


def test_it_says_what_a_trigger_lacked_and_proposes_no_other(home):
    home.manifest("skills: {pdf: {triggers: [yearly tax return]}}")
    text = home.cli("route", "send my tax bill", "--why-not", "pdf").stdout
    assert '33% of "yearly tax return"' in text
    assert "missing: yearly, return" in text
    assert text.endswith("  skill-router teach pdf 'send my tax bill'\n")


def test_it_never_offers_a_cycle(home):
    home.manifest("skills: {queue-basics: {depends_on: [kafka-tuning]}}")
    assert why_not(home, "use kafka-tuning", "queue-basics")["edits"] == []


def test_no_secret_becomes_an_example(home):
    answer = why_not(home, "password=hunter2000 ghp_abcdefghij0123456789 rotate it", "pdf")
    assert answer["edits"]
    assert not re.search("hunter|ghp", answer["edits"][0]["lines"] + answer["commands"][0])


@pytest.mark.parametrize(
    ("prompt", "outcome"),
    [
        ("don't use kafka-tuning for the consumer", "negated"),
        ("yes, go ahead", "gated"),
        ("use kafka-tuning", "delivered"),
    ],
)
def test_what_no_manifest_would_change(home, prompt, outcome):
    answer = why_not(home, prompt, "Kafka Tuning")
    assert (answer["name"], answer["outcome"], answer["edits"]) == ("kafka-tuning", outcome, [])


def test_a_hidden_skill(home):
    write(home.cfg / "settings.json", '{"skillOverrides": {"kafka-tuning": "off"}}')
    answer = why_not(home, PROMPT, "kafka-tuning")
    assert answer["outcome"] == "hidden"
    assert "skillOverrides" in answer["reason"]


def test_a_skill_that_is_not_installed(home):
    done = home.cli("route", PROMPT, "--why-not", "kafka-tunning")
    assert done.returncode == 1
    assert "Did you mean 'kafka-tuning'?" in done.stdout
    write_skill(home.skills / "group", "nested")
    assert "up one level" in home.cli("route", PROMPT, "--why-not", "nested").stdout


def test_a_shadowed_skill_gets_another_name(home):
    write_skill(home.project_skills, "pdf", body="The project's own.")
    answer = why_not(home, "use the pdf skill", "pdf")
    assert answer["outcome"] == "shadowed"
    paste(answer)
    assert "The project's own." in home.context("use pdf-local")


def test_a_skill_withheld_for_lack_of_room(home):
    names = [f"part-{number:03}" for number in range(90)]
    for name in names:
        home.skill(name)
    home.manifest(f"skills: {{kafka-tuning: {{depends_on: [{', '.join(names)}]}}}}")
    answer = why_not(home, "use kafka-tuning", names[-1])
    assert answer["outcome"] == "withheld"
    assert "no room" in answer["reason"]


@pytest.mark.parametrize(
    ("prompt", "fragment"),
    [("print a pdf of kafka offsets", "needs a cue"), ("see docs/pdf/a.txt", "a path")],
)
def test_a_name_that_did_not_count(home, prompt, fragment):
    home.manifest(TASK.replace("kafka consumer", "kafka offsets, see"))
    assert fragment in why_not(home, prompt, "pdf")["tiers"][0]["detail"]


def test_the_planner_is_asked_only_for_the_route_itself(home):
    with LlmServer({"decision": "none"}) as server:
        env = {**server.env(), "SKILL_ROUTER_LLM_MODE": "strict"}
        answer = why_not(home, PROMPT, "kafka-tuning", env=env)
    assert (answer["outcome"], len(server.requests)) == ("planner", 1)
    assert "last word" in answer["advice"]


def run_advice(home, answer):
    assert answer["commands"]
    for command in answer["commands"]:
        done = home.cli(*shlex.split(command)[1:])
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("manifest", "prompt", "outcome"),
    [
        ("muted: ['p*']", "merge these pdf forms", "muted"),
        ("muted: [pdf]", 'send Bob\'s $5 "tax" bill', "muted"),
        ("skills: {pdf: {auto: false}}", "merge these pdf forms", "auto_false"),
        ("skills: {pdf: {not_examples: [merge pdf forms]}}", "merge pdf forms", "not_example"),
        ("", "-2 write tests, await it", "no_match"),
    ],
)
@pytest.mark.parametrize("scope", ["skills", "project_skills"])
def test_the_commands_that_it_gives_bring_the_skill_in(home, scope, manifest, prompt, outcome):
    write(getattr(home, scope) / "manifest.yaml", manifest)
    answer = why_not(home, prompt, "pdf")
    assert answer["outcome"] == outcome
    run_advice(home, answer)
    assert home.route(prompt)["skills"] == ["pdf"]


def test_it_names_no_file_of_a_plugin(home):
    root = home.cfg / "plugins" / "cache" / "market" / "kit" / "1.0"
    write_skill(root / "skills", "leaflets")
    write_skill(root / "skills", "posters")
    write(root / "skills" / "manifest.yaml", "skills: {'kit:posters': {auto: false}}")
    installed = {"kit@market": [{"scope": "user", "installPath": str(root), "version": "1.0"}]}
    record = json.dumps({"version": 2, "plugins": installed})
    write(home.cfg / "plugins" / "installed_plugins.json", record)
    write(home.cfg / "settings.json", '{"enabledPlugins": {"kit@market": true}}')
    answers = [why_not(home, "fold the brochure", f"kit:{it}") for it in ("leaflets", "posters")]
    assert [answer["outcome"] for answer in answers] == ["no_match", "auto_false"]
    assert str(root) not in json.dumps(answers)
    run_advice(home, answers[0])


def test_a_skill_for_another_stack(home):
    home.skill("python-testing", "Write Python unit tests with pytest fixtures")
    for name in ("go.mod", "main.go", "a.go", "b.go"):
        write(home.project / name, "")
    answer = why_not(home, "write unit tests with fixtures", "python-testing")
    assert (answer["outcome"], "for python" in answer["reason"]) == ("excluded", True)


def test_it_knows_the_conversation_and_the_last_reply(home):
    talk = "--conversation", "demo"
    home.route("don't use the pdf skill", *talk)
    assert "earlier in this" in why_not(home, "merge these pdf forms", "pdf", *talk)["reason"]
    home.route("use kafka-tuning", *talk)
    assert "already in this conversation" in why_not(home, PROMPT, "kafka-tuning", *talk)["reason"]
    answer = why_not(home, "yes", "sourdough", "--after", "Shall I merge the PDF forms?")
    assert (answer["outcome"] != "gated", answer["commands"]) == (True, [])


def test_a_past_prompt(home):
    home.prompt("send my tax bill")
    home.prompt("don't use the pdf skill")
    home.prompt("merge these pdf forms")
    home.prompt("thanks")
    first = json.loads(home.cli("explain", "--list", "--json").stdout)[0]["id"]

    def past(*args):
        return json.loads(home.cli("explain", "--json", "--why-not", "pdf", *args).stdout)[
            "why_not"
        ]

    assert "earlier in this conversation" in past("--last")["reason"]
    assert past("--id", first)["commands"] == ["skill-router teach pdf 'send my tax bill'"]
    run_advice(home, past("--id", first))
    assert "does get it" in past("--id", first)["advice"]


def test_the_words_that_the_description_of_ones_own_skill_lacks(home):
    prompt = "please fix the crumb of my loaf, its starter is sluggish; password: hunter2abc"
    lacking = why_not(home, prompt, "sourdough")["missing_words"]
    assert lacking[:3] == ["crumb", "loaf", "sluggish"] and "hunter2abc" not in lacking
    assert "crumb, loaf, sluggish" in home.cli("route", prompt, "--why-not", "sourdough").stdout
    home.cli("mute", "sourdough")
    assert not why_not(home, prompt, "sourdough")["missing_words"]
