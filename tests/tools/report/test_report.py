import json
import shlex

import pytest

from tests.support.browser import browse
from tests.support.claude_code import claude_code
from tests.support.home import write, write_skill
from tests.support.plugins import write_marketplace, write_plugin

HOSTILE = "</p></script><img src=//x.invalid onerror=document.title=1>\"' {{ 7*7 }} \u202e"
SHOWN = """[...document.querySelectorAll("#skills tbody tr")]
    .filter((row) => row.offsetHeight).map((row) => row.querySelector("b").textContent)"""


@pytest.fixture
def library(home):
    home.skill("kafka", "Tune consumer groups", body="Long. " * 3000, front="depends_on: base\n")
    home.skill("base", "House rules", front="depends_on: kafka\n")
    write(home.skills / "p" / ".claude-plugin" / "plugin.json", '{"name": "idle"}')
    write_skill(home.skills / "p" / "skills", "sourdough", "Bake bread with wild yeast")


def report(home, *options):
    done = home.cli("report", "--out", "page.html", *options)
    assert (done.returncode, done.stderr) == (0, "")
    return (home.project / "page.html").read_text("utf-8")


def facts(home):
    return json.loads(home.cli("report", "--json").stdout)


def test_with_no_skills_and_no_log(home):
    done = home.cli("report")
    assert str(home.state / "report.html") in done.stdout
    assert "skill-router add starter" in (home.state / "report.html").read_text("utf-8")
    assert len(facts(home)["findings"]) == 3


def test_the_page_the_terminal_and_json_share_their_facts(home, library):
    home.cli("mute", "base")
    home.prompt("use the kafka skill")
    found = facts(home)
    assert found.items() >= json.loads(home.cli("stats", "--json").stdout).items()
    rows = {row["name"]: row for row in found["skills"]}
    assert (rows["kafka"]["arrival"], rows["kafka"]["offered"]) == ("pointer", 1)
    assert (rows["base"]["arrival"], rows["base"]["muted"]) == ("body", True)
    command = "claude plugin disable idle@skills-dir"
    assert command not in str(found["findings"])  # one prompt says too little
    assert command in report(home) and command in home.cli("stats").stdout
    log = home.state / "log.jsonl"
    write(log, log.read_text() * 20)
    assert facts(home)["findings"][0]["command"] == command


def test_it_quotes_a_prompt_only_when_asked(home, library):
    home.prompt("polish the zanzibar brochure", env={"SKILL_ROUTER_DEBUG": "1"})
    home.hook(home.payload("PostToolUse", tool_name="Skill", tool_input={"skill": "base"}))
    assert "zanzibar" not in report(home) + json.dumps(facts(home))
    assert "zanzibar" in report(home, "--prompts")


def test_in_a_browser_it_sorts_and_searches_and_a_skills_text_stays_text(home, library, tmp_path):
    home.skill("zz-hostile", json.dumps(HOSTILE + "x" * 300))
    home.manifest(json.dumps({"tasks": {'<svg onload="document.title=1">': {"skills": ["base"]}}}))
    home.prompt("use the kafka skill")
    report(home)
    with browse(home.project / "page.html", tmp_path / "profile") as page:
        assert page.run(SHOWN) == ["base", "kafka", "idle:sourdough", "zz-hostile"]
        size = 'document.querySelectorAll("#skills th")[4].click();'
        assert page.run(size + SHOWN)[0] == page.run(size + SHOWN)[-1] == "kafka"
        page.run('document.getElementById("search").focus()')
        page.call("Input.insertText", text="YEAST bread")
        assert page.run(SHOWN) == ["idle:sourdough"]
        page.run('document.querySelector("tr:not(.unused) .plugin").click()')
        assert sorted(page.run(SHOWN)) == ["base", "kafka", "zz-hostile"]

        text = page.run("document.body.textContent")
        assert HOSTILE.replace("\u202e", "\\u202e") in text and "<svg onload" in text
        assert page.run('document.querySelectorAll("img, [onload], script").length') == 1
        assert page.run('document.querySelectorAll(".edge").length') == 3
        assert page.run("document.documentElement.scrollWidth <= innerWidth")
        assert len(page.seen("Network.requestWillBeSent")) == 1
        assert not page.seen("Runtime.exceptionThrown") and not page.seen("Log.entryAdded")


@pytest.mark.real_client
def test_the_commands_that_disable_plugins_work(home, library):
    market = write_marketplace(home.path / "m", "shop", [{"name": "kit", "source": "./kit"}])
    write_plugin(market / "kit", "kit", ["lint"])
    with claude_code(home) as claude:
        claude.command("plugin", "marketplace", "add", market)
        claude.command("plugin", "install", "kit@shop")
        commands = [row["disable"] for row in facts(home)["plugins"] if row["disable"]]
        assert len(commands) == 2
        for command in commands:
            claude.command(*shlex.split(command)[1:])
    assert [row["name"] for row in facts(home)["plugins"]] == ["user skills"]


@pytest.mark.real_client
def test_uptake_follows_a_real_client_into_its_subagent(home):
    for name in ("okapi", "ibex"):
        home.skill(name, body="Too long for a task as well. " * 4000)
    home.cli("setup")
    task = {
        "description": "Climb",
        "prompt": "use the ibex skill",
        "run_in_background": False,
    }
    calls = [("Skill", {"skill": "okapi"}), ("Agent", task), ("Skill", {"skill": "ibex"})]
    with claude_code(home) as claude, claude.session() as session:
        session.send("use the okapi skill", tools=calls)
    assert facts(home)["uptake"]["sure"] == {"offered": 2, "loaded": 2}
