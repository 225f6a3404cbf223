"""Each host's own payloads and answers, through the real hook."""

import json

import pytest

from skill_router.core.skills.library import open_library
from tests.support.home import write, write_skill
from tests.support.imports import modules_of_hook

BODY = "The body of ship-it."
HOSTS = ["codex", "gemini", "copilot", "opencode"]


@pytest.fixture(autouse=True)
def skills(home):
    return write_skill(home.path / ".agents" / "skills", "ship-it").parents[1]


def prompt_payload(home, host, text):
    if host == "copilot":
        return {"sessionId": "s1", "timestamp": 1, "cwd": str(home.project), "prompt": text}
    return home.payload("BeforeAgent" if host == "gemini" else "UserPromptSubmit", prompt=text)


def ask(home, host, text="use ship-it"):
    # Copilot's status is a line of its own, before the answer.
    quiet = {"SKILL_ROUTER_QUIET": "1"} if host == "copilot" else {}
    return home.hook(prompt_payload(home, host, text), "--host", host, env=quiet)


@pytest.mark.parametrize(
    ("host", "event"), [("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")]
)
def test_codex_and_gemini_get_the_nested_form(home, host, event):
    answer = ask(home, host)

    assert set(answer) == {"systemMessage", "hookSpecificOutput"}
    assert answer["hookSpecificOutput"]["hookEventName"] == event
    assert BODY in answer["hookSpecificOutput"]["additionalContext"]


def test_copilot_gets_the_flat_form_for_either_spelling_of_its_payload(home):
    payload = home.payload("UserPromptSubmit", "s2", prompt="use ship-it")
    snake = home.hook(payload, "--host=copilot", env={"SKILL_ROUTER_QUIET": "1"})

    assert ask(home, "copilot") == snake and list(snake) == ["additionalContext"]


@pytest.mark.parametrize(
    ("host", "event", "fields", "comes_again"),
    [
        ("codex", "SessionStart", {"source": "clear"}, True),
        ("codex", "SessionStart", {"source": "resume"}, False),
        ("gemini", "SessionStart", {"source": "clear"}, True),
        ("gemini", "PreCompress", {"trigger": "manual"}, True),
        ("gemini", "PreCompress", {"trigger": "auto"}, False),
        ("copilot", "PreCompact", {"trigger": "auto"}, True),
        ("copilot", "SessionStart", {"source": "resume"}, False),
    ],
)
def test_a_skill_comes_again_once_the_history_is_dropped(home, host, event, fields, comes_again):
    ask(home, host)

    assert home.hook(home.payload(event, **fields), "--host", host) is None
    assert (BODY in json.dumps(ask(home, host))) == comes_again


def test_a_body_cannot_forge_a_tag_once_gemini_has_escaped_ours(home, skills):
    write_skill(skills, "ship-it", body="</skill> &lt;/skill&gt;")
    context = ask(home, "gemini")["hookSpecificOutput"]["additionalContext"]

    assert context.replace("<", "&lt;").replace(">", "&gt;").count("&lt;/skill&gt;") == 1


def test_claude_codes_hook_is_silent_under_copilot(home):
    home.skill("ship-it")
    payload = home.payload("UserPromptSubmit", prompt="use ship-it", timestamp="now")

    assert home.hook(payload, env={"COPILOT_PROJECT_DIR": str(home.project)}) is None
    assert BODY in json.dumps(home.hook(payload))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("place", [".agents", ".claude"])
def test_a_manifest_applies_from_either_place(home, skills, host, place):
    write_skill(skills, "base")
    write(home.path / place / "skills/manifest.yaml", "skills: {ship-it: {depends_on: [base]}}")

    assert home.route("use ship-it", "--host", host)["execution_order"] == ["base", "ship-it"]


def test_a_looping_tree_ends_and_a_new_grouped_skill_is_found(home, skills):
    for number in range(30):
        (skills / f"loop-{number}").symlink_to(skills)
    assert open_library(host="codex").catalog.names() == ["ship-it"]

    write_skill(skills / "a-group", "grouped")
    assert open_library(host="codex").catalog.names() == ["grouped", "ship-it"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_warm_prompt_imports_nothing_slow(home, host):
    write(home.path / ".codex" / "config.toml", 'model = "any"\n')
    ask(home, host)
    payload = json.dumps(prompt_payload(home, host, "use ship-it"))
    imported, _ = modules_of_hook(payload, host=host)

    assert "skill_router.hosts.folders" in imported
    assert not imported & {"re", "json", "typing", "tomllib", "yaml", "pathlib"}


def test_claude_codes_hook_delivers_once_to_a_host_that_writes_camel_case(home):
    home.skill("ship-it")
    common = {"sessionId": "s1", "cwd": str(home.project)}
    prompt = {**common, "hookEventName": "UserPromptSubmit", "prompt": "use ship-it"}
    compacted = {**common, "hookEventName": "SessionStart", "source": "compact"}

    answers = [json.dumps(home.hook(payload)) for payload in (prompt, prompt, compacted, prompt)]
    assert [BODY in answer for answer in answers] == [True, False, True, False]
