import json

import pytest
import yaml

from tests.support.home import write

BROCHURE = "put the brochure online"
KAFKA = "tune the kafka consumer group offsets and partitions"


@pytest.fixture(autouse=True)
def library(home):
    home.skill("kafka-tuning", "Tune Kafka consumer groups, partitions and offsets")
    home.skill("s3-hosting", "Serve static files from a bucket behind a CDN")


def teach(home, *args, status=0, **options):
    done = home.cli("teach", *args, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def entry(folder, name="s3-hosting"):
    return yaml.safe_load((folder / "manifest.yaml").read_text())["skills"][name]


def test_one_example_is_enough_and_fires_on_nothing_else(home):
    path = home.manifest("# ours\nskills:\n  s3-hosting:  # the site\n    aliases: [s3]\n")
    text = teach(home, "s3", BROCHURE)
    assert "Before  nothing\nAfter   loads s3-hosting\n" in text
    assert path.read_text().startswith("# ours\nskills:\n  s3-hosting:  # the site\n")
    assert "The body of s3-hosting" in home.context("can you put our brochure online")
    route = home.route("can you put our brochure online")
    assert route["route_type"] == "ranked"
    assert "example" in route["candidates"][0]["evidence"][0]
    for prompt in ("is the printer online?", "proofread the brochure", f"don't {BROCHURE}"):
        assert home.route(prompt)["candidates"] == []
    assert "Already taught" in teach(home, "s3", "Put the brochure online!")


def test_an_example_against_bars_only_such_prompts(home):
    home.manifest("skills: {kafka-tuning: {triggers: [consumer group]}}")
    assert "After   nothing" in teach(home, "kafka-tuning", "--not", KAFKA, "--project")
    assert entry(home.project_skills, "kafka-tuning") == {"not_examples": [KAFKA]}
    assert home.route(f"could you {KAFKA} please")["route_type"] == "none"
    assert home.route("why does my consumer group lag")["skills"] == ["kafka-tuning"]
    assert home.route(f"use kafka-tuning. {KAFKA}")["skills"] == ["kafka-tuning"]


def test_teaching_the_opposite_replaces_the_example(home):
    teach(home, "s3-hosting", BROCHURE)
    teach(home, "--not", "s3-hosting", BROCHURE)
    assert entry(home.skills) == {"not_examples": [BROCHURE]}


def test_an_example_beats_another_skills_trigger_but_not_a_name(home):
    home.manifest("skills: {kafka-tuning: {triggers: [online]}}")
    assert "Before  loads kafka-tuning\nAfter   loads s3-hosting" in teach(
        home, "s3-hosting", BROCHURE
    )
    assert "did not take: the names tier" in teach(home, "s3-hosting", "use kafka-tuning", status=1)


@pytest.mark.parametrize("manifest", ["muted: ['s3-*']", "skills: {s3-hosting: {auto: false}}"])
def test_it_says_when_the_skill_is_switched_off(home, manifest):
    home.manifest(manifest)
    text = teach(home, "s3-hosting", BROCHURE, status=1)
    assert "did not take" in text
    assert text.endswith("  skill-router unmute s3-hosting\n")


def test_last_is_the_last_request_of_the_conversation_without_its_secrets(home):
    home.prompt(f"{BROCHURE} with token=ghp_abcdefghij0123456789", "a")
    home.prompt("thanks", "a")
    reply = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Shall I?"}]}}
    (home.path / "a.jsonl").write_text(json.dumps(reply) + "\n")
    home.prompt("yes", "a")
    home.prompt("/compact", "a")
    home.prompt(KAFKA, "b")
    assert "left out" in teach(home, "s3-hosting", "--last", "--session=a")
    assert entry(home.skills) == {"examples": [f"{BROCHURE} with token=[removed]"]}
    teach(home, "kafka-tuning", "--last", "--not")
    assert entry(home.skills, "kafka-tuning") == {"not_examples": [KAFKA]}
    assert "this conversation" in teach(home, "s3-hosting", "--last", "--session=c", status=1)


def test_a_long_last_prompt_fits_its_whole_self(home):
    words = "amber basil cedar dune ember fern grove heath iris jade kelp larch moss nettle oak"
    prompt = " ".join(f"rename the {word} swatch to {word}ish," for word in words.split())
    home.prompt(prompt, "a")
    assert "first 300 characters" in teach(home, "s3-hosting", "--last")
    assert home.route(prompt)["skills"] == ["s3-hosting"]


def test_last_does_not_fall_back_on_an_older_prompt(home):
    home.prompt(KAFKA)
    home.prompt(BROCHURE, env={"SKILL_ROUTER_TRACE_PROMPTS": "false"})
    assert "trace_prompts" in teach(home, "s3-hosting", "--last", status=1)
    assert not (home.skills / "manifest.yaml").exists()


@pytest.mark.parametrize(
    ("args", "status", "fragment"),
    [
        (("s3-hosting", "yes"), 1, "acknowledgement"),
        (("s3-hostin", BROCHURE), 1, "Did you mean"),
        (("s3-hosting", "word " * 400), 1, "1,000 characters"),
        (("s3-hosting",), 2, "--last"),
        (("s3-hosting", BROCHURE, "--last"), 2, "--last"),
        (("s3-hosting", "--command", "git", "commit"), 2, "in quotes"),
        (("s3-hosting", "--command", "make && make install"), 1, "one command"),
        (("s3-hosting", "--on", "ghp_abcdefghij0123456789"), 1, "a key or a password"),
        (("s3-hosting", "--on", "please"), 1, "filler"),
    ],
)
def test_what_cannot_be_taught_is_not_written(home, args, status, fragment):
    assert fragment in teach(home, *args, status=status)
    assert not (home.skills / "manifest.yaml").exists()


def test_any_text_stays_text(home):
    prompt = "publish: \"the\" [brochure] # 宣传册, 'now' & *online"
    report = json.loads(teach(home, "s3-hosting", "-", "--json", stdin=prompt))
    assert (report["took"], entry(home.skills)) == (True, {"examples": [prompt]})


@pytest.mark.parametrize(
    ("example", "prompt"),
    [
        ("把宣传册放到网上", "请帮我把我们的宣传册放到网上吧"),
        ("パンフレットを公開して", "パンフレットを公開してもらえますか"),
        ("브로슈어를 온라인에 올려줘", "우리 브로슈어 온라인에 올려줄래?"),
        ("what is this", "ok what is this?"),
        ("ship it", "looks good, ship it"),
    ],
)
def test_the_hook_finds_an_example_among_many(home, example, prompt):
    others = [f"ship the {number}th brochure" for number in range(100)]
    home.manifest(json.dumps({"skills": {"s3-hosting": {"examples": [*others, example]}}}))
    assert "The body of s3-hosting" in home.context(prompt)


def test_the_telling_word_is_proposed_and_carries_to_other_wordings(home):
    home.skill("k8s-care", "Look after workloads on a cluster")
    prompt = "the gateway pod is in CrashLoopBackOff"
    command = "skill-router teach k8s-care --on CrashLoopBackOff\n"
    assert command in home.cli("route", prompt, "--why-not", "k8s-care").stdout
    assert teach(home, "k8s-care", prompt).endswith(command)
    teach(home, *command.split()[2:])
    assert "The body of k8s-care" in home.context("why is my router stuck in CrashLoopBackOff?")
    assert "--on" not in teach(home, "k8s-care", "the worker went into CrashLoopBackOff")


@pytest.mark.parametrize(
    "prompt",
    [
        "make the tests pass and update the README",
        "log in with password=HunterTwoSecret",
        "look at commit 3fa9c1e in src/MyWidget.tsx",
        "put the kafka offsets on the page",
    ],
)
def test_no_ordinary_word_no_secret_and_no_other_skills_word_is_proposed(home, prompt):
    assert "--on" not in teach(home, "s3-hosting", prompt)


def test_triggers_paths_and_commands_are_written(home):
    site = f"{home.project}/site/**"
    teach(home, "s3-hosting", "--path", site, "--command", "aws  s3 sync", "--required")
    assert "fires on almost everything" in teach(home, "s3-hosting", "--on", "fix")
    teach(home, "s3-hosting", "--not", "--on", "fix")
    home.prompt("/skill-router:teach s3-hosting --on flyer site --command git push --force")
    assert entry(home.skills) == {
        "paths": ["site/**"],
        "commands": ["aws s3 sync", "git push --force"],
        "required": True,
        "never_on": ["fix"],
        "triggers": ["flyer site"],
    }


def test_what_was_taught_for_one_projects_skill_is_no_fault_in_another(home, tmp_path):
    for name in ("pod-doctor", "house-style"):
        text = f"---\ndescription: All about {name}\n---\nDo it well.\n"
        write(home.project / ".claude" / "skills" / name / "SKILL.md", text)
    teach(home, "pod-doctor", "--on", "CrashLoopBackOff")
    assert home.cli("pin", "house-style").returncode == 0
    other = tmp_path / "other"
    other.mkdir()
    assert "unknown skill" not in home.cli("validate", cwd=other).stdout

    home.manifest("skills:\n  ghost: {triggers: [CrashLoopBackOff]}\n")
    assert "error: unknown skill 'ghost'" in home.cli("validate", cwd=other).stdout
