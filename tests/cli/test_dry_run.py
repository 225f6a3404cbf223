import json
import os
import subprocess
import sys

import pytest

import skill_router
from skill_router.cli.main import COMMANDS

PROMPT = "build a customer portal"


def test_json_python_and_the_hook_agree(home):
    home.install_starter()
    printed = home.route(PROMPT)
    assert list(printed) == [
        *("route_type", "matched", "skills", "execution_order"),
        *("suggested", "options", "candidates"),
    ]
    assert printed == skill_router.route(PROMPT).as_dict()
    shown = home.cli("route", "--context", PROMPT).stdout
    assert not home.state.exists()
    assert shown == home.context(PROMPT) + "\n"


def test_the_plain_view_shows_tier_words_scores_tree_and_delivery(home):
    shown = home.cli("route", "--starter", PROMPT).stdout
    for part in (
        "✓ triggers",
        "build, customer, portal",
        "Candidates",
        "└─ terraform-base",
        "inline",
    ):
        assert part in shown
    assert "\x1b" not in shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_colour_is_for_terminals():
    reader, writer = os.openpty()
    subprocess.run([sys.executable, "-I", "-m", "skill_router", "route", "ok"], stdout=writer)
    assert b"\x1b[" in os.read(reader, 4096)


def test_a_batch_keeps_its_lines_aligned_past_a_bad_one(home):
    lines = [json.dumps({"prompt": PROMPT}), "oops", json.dumps({"prompt": f"{PROMPT} \ud800"})]
    done = home.cli("route", "--batch", "--starter", stdin="\n".join(lines))
    kinds = [json.loads(line)["route_type"] for line in done.stdout.splitlines()]
    assert (done.returncode, kinds) == (1, ["task", "none", "task"])
    assert "stdin:2" in done.stderr


def test_list_groups_by_category_and_prints_no_control_character(home):
    home.install_starter()
    home.skill("odd-one", '"clears \\e[2J the screen"')
    home.skill("kept-back", front="disable-model-invocation: true\n")
    shown = home.cli("list").stdout
    assert shown.index("foundations") < shown.index("terraform-base") < shown.index("odd-one")
    assert "\x1b" not in shown
    assert "kept-back" not in shown
    listed = json.loads(home.cli("list", "--all", "--json").stdout)
    assert {row["name"]: row for row in listed["skills"]}["kept-back"]["hidden"]


def test_index_shows_progress_and_says_when_it_cannot_write(home):
    home.skill("a-skill")
    done = home.cli("index")
    assert ("Indexing: 100%" in done.stderr, "Indexed 1 skill " in done.stdout) == (True, True)
    assert "already up to date" in home.cli("index").stdout
    assert "1 read" in home.cli("index", "--rebuild").stdout
    done = home.cli("index", env={"XDG_CACHE_HOME": str(home.skills / "a-skill" / "SKILL.md")})
    assert (done.returncode, "could not be written" in done.stderr) == (1, True)


@pytest.mark.parametrize("args", [[], ["route"], ["nonsense"], ["route", "--batch", "x"]])
def test_usage_errors_exit_2(home, args):
    assert home.cli(*args).returncode == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_examples(home, command):
    done = home.cli(command, "--help")
    assert (done.returncode, "examples:" in done.stdout) == (0, True)
