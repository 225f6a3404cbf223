"""What the agent holds, through the real hook: transcripts, compaction and subagents."""

import json

import pytest

from tests.support.context import deliveries
from tests.support.home import write, write_skill
from tests.support.imports import modules_of_hook
from tests.support.plugins import write_json

USE = "use the-app"


@pytest.fixture(autouse=True)
def library(home):
    for name in ("the-app", "the-base", "the-tool"):
        home.skill(name, body=f"# About {name}\n\nRun <it> with $ARGUMENTS.\nLast of {name}.\n")


class Transcript:
    """Writes rows as Claude Code does, each with the one before as its parent."""

    def __init__(self, home, session="s1", version="2.1.358"):
        self.home, self.session, self.version = home, session, version
        self.last = None
        self.count = 0

    def add(self, kind, **fields):
        self.count += 1
        row = {"parentUuid": self.last, "type": kind, "uuid": f"u{self.count}", **fields}
        with (self.home.path / f"{self.session}.jsonl").open("a") as file:
            print(json.dumps({**row, "version": self.version}), file=file)
        self.last = row["uuid"]

    def turn(self, prompt, *, answer="Done."):
        context = self.home.context(prompt, self.session)
        self.add("user", message={"content": prompt})
        if context:
            attachment = {"type": "hook_additional_context", "content": [context]}
            self.add("attachment", attachment=attachment)
        if answer:
            self.add("assistant", message={"content": [{"type": "text", "text": answer}]})
        return deliveries(context) if context else {}


def given(output):
    specific = (output or {}).get("hookSpecificOutput", {})
    context = specific.get("additionalContext") or specific.get("updatedInput", {}).get("prompt")
    return deliveries(context[context.index("<skill_context") :]) if context else {}


def test_a_body_is_held_only_once_answered_and_on_the_live_branch(home):
    transcript = Transcript(home)
    transcript.turn("hello")
    start = transcript.last
    assert transcript.turn(USE, answer="") == transcript.turn(USE) == {"the-app": "inline"}
    assert transcript.turn(USE) == {"the-app": "loaded"}
    transcript.last = start
    transcript.turn("thanks")
    assert transcript.turn(USE) == {"the-app": "inline"}


def test_a_file_brings_its_skill_again_after_a_rewind(home):
    home.manifest("skills: {the-tool: {commands: [make]}}")
    calls = [{"tool_name": "Bash", "tool_input": {"command": "make"}}]
    transcript = Transcript(home)
    for _ in range(2):
        transcript.turn("explain the parser of this project")
        for expected in ({"the-tool": "inline"}, {}):
            assert given(home.hook(home.payload("PostToolBatch", tool_calls=calls))) == expected
        transcript.last = None


def test_a_long_transcript_is_read_only_from_where_it_was_last_checked(home):
    transcript = Transcript(home)
    transcript.turn(USE)
    for megabytes, expected in ((0, "loaded"), (6, "loaded"), (6, "loaded"), (10, "inline")):
        for _ in range(megabytes):
            transcript.turn("ok", answer="x" * 1_000_000)
        assert transcript.turn(USE) == {"the-app": expected}


def test_a_client_that_stores_no_hook_context_is_taken_to_have_it(home):
    home.context(USE)
    transcript = Transcript(home, version="2.1.90")
    transcript.turn("hello")
    assert transcript.turn(USE) == {"the-app": "loaded"}


def test_a_fork_of_an_unknown_parent_has_what_its_transcript_shows(home):
    Transcript(home).turn(USE)
    (home.path / "s1.jsonl").rename(home.path / "s2.jsonl")
    home.hook(home.payload("SessionStart", "s2", source="fork"))
    found = deliveries(home.context("use the-app and the-base", "s2"))
    assert found == {"the-app": "loaded", "the-base": "inline"}


def test_with_no_state_folder_a_pin_does_not_come_with_every_prompt(home):
    home.manifest("skills: {the-app: {always: true}}")
    write(home.state, "not a folder")
    transcript = Transcript(home)
    assert [transcript.turn("ok") for _ in "12"] == [{"the-app": "inline"}, {}]


def test_a_prompt_that_concerns_no_given_skill_searches_nothing(home):
    Transcript(home).turn(USE)
    for prompt, is_searched in (
        ("why is the sky blue", False),
        ("use the-base", False),
        (USE, True),
    ):
        modules, _ = modules_of_hook(json.dumps(home.payload("UserPromptSubmit", prompt=prompt)))
        assert ("skill_router.hook.holdings" in modules) == is_searched
        assert not modules & {"re", "json", "typing", "subprocess"}


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("cat in '{path}' was blocked.", "inline"),
        ("1\t# About the-app\n2\t\n3\tRun <it> with $ARGUMENTS.", "inline"),
        ("1\t# About the-app\n2\t\n3\tRun <it> with $ARGUMENTS.\n4\tLast of the-app.", "loaded"),
    ],
)
def test_a_printed_file_counts_only_if_the_result_holds_all_of_it(home, shown, expected):
    path = home.skills / "the-app" / "SKILL.md"
    call = {"tool_name": "Bash", "tool_input": {"command": f"cat {path}"}}
    home.hook(home.payload("PostToolBatch", tool_calls=[{**call, "tool_response": shown}]))
    assert deliveries(home.context(USE)) == {"the-app": expected}


def compact(home):
    return home.hook(home.payload("SessionStart", source="compact"))


def test_a_compaction_gives_the_room_to_the_last_used_and_points_to_the_rest(home):
    for name in ("the-app", "the-base"):
        home.skill(name, body=f"{name} " * 700)
        home.context(f"use {name}")
    load = {"tool_name": "Skill", "tool_input": {"skill": "the-tool"}}
    home.hook(home.payload("PostToolUse", **load))

    for _ in range(2):
        output = compact(home)
        assert given(output) == {"the-base": "inline", "the-app": "reference"}
        assert output["hookSpecificOutput"]["hookEventName"] == "SessionStart"
        assert len(output["hookSpecificOutput"]["additionalContext"]) <= 10_000


def test_a_compaction_brings_a_muted_skill_back_only_if_it_was_named_since(home):
    home.context("use the-tool")
    home.manifest("muted: [the-*]")
    home.context(USE)
    assert given(compact(home)) == given(compact(home)) == {"the-app": "inline"}


def test_a_compaction_leaves_out_what_was_turned_down_or_is_long_out_of_use(home):
    home.context(USE)
    for number in range(11):
        home.context(f"explain line {number} of the parser")
    home.context("use the-base and the-tool")
    home.context("don't use the-tool")
    assert given(compact(home)) == {"the-base": "inline"}


def test_a_conversation_that_a_release_stored_gets_its_bodies_back(home):
    home.context(USE)
    (path,) = home.state.glob("conversations/*.json")
    write_json(path, {"version": 1, "loaded": {"the-app": "1f", "the-base": "host"}})
    assert given(compact(home)) == {"the-app": "inline"}


def test_where_a_compaction_cannot_be_answered_the_next_tool_call_is(home):
    write_skill(home.path / ".agents" / "skills", "ship-it")

    def send(**fields):
        payload = {"sessionId": "s1", "cwd": str(home.project), **fields}
        return json.dumps(home.hook(payload, "--host", "copilot", env={"SKILL_ROUTER_QUIET": "1"}))

    call = {"toolName": "bash", "toolArgs": {"command": "ls"}}
    call["toolResult"] = {"resultType": "success"}
    send(prompt="use ship-it")
    answers = [send(**call), send(trigger="auto"), send(**call), send(**call)]
    assert ["body of ship-it" in answer for answer in answers] == [False, False, True, False]


def test_geminis_rewind_and_compression_take_a_skill_away(home):
    write_skill(home.path / ".agents" / "skills", "ship-it")
    rows = []

    def ask():
        write(home.path / "s1.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        output = home.hook(home.payload("BeforeAgent", prompt="use ship-it"), "--host", "gemini")
        context = output["hookSpecificOutput"]["additionalContext"]
        rows.append({"id": f"m{len(rows)}", "type": "user", "content": [{"text": context}]})
        return deliveries(context)["ship-it"]

    assert [ask(), ask()] == ["inline", "loaded"]
    rows.append({"$rewindTo": "m0"})
    assert [ask(), ask()] == ["inline", "loaded"]
    rows.append({"$patch": {"removeIds": ["m3"]}})
    assert ask() == "inline"


@pytest.mark.parametrize(
    ("place", "agent_type", "front", "expected"),
    [
        ("user", "helper", "skills: the-base, the-tool", ("loaded", "inline")),
        ("project", "Helper", "skills:\n- the-tool\n- 'the-base'  # ours", ("loaded", "inline")),
        ("plugin", "kit:helper", "skills: [the-base]", ("loaded", "inline")),
        ("user", "helper", "tools: Read, Bash(git diff:*)", ("inline", "inline")),
        ("user", "helper", "tools:\n  - Read\n  - Grep", ("reference", "reference")),
        ("user", "helper", "disallowedTools: Write, Edit, Bash", ("reference", "reference")),
        ("user", "other", "tools: Read\nskills: the-base", ("inline", "inline")),
    ],
)
def test_an_agent_file_says_what_its_subagent_needs(home, place, agent_type, front, expected):
    bases = {"user": home.cfg, "project": home.project / ".claude", "plugin": home.skills / "kit"}
    write_json(home.skills / "kit" / ".claude-plugin" / "plugin.json", {"name": "kit"})
    text = f"---\nname: helper\n{front}\ndescription: Helps.\n---\nHelp.\n"
    write(bases[place] / "agents" / "any" / "file.md", text)
    task = {"prompt": "Use the-base and the-app.", "subagent_type": agent_type}

    payload = home.payload("PreToolUse", tool_name="Agent", tool_input=task, tool_use_id="c1")
    found = given(home.hook(payload))
    assert (found["the-base"], found["the-app"]) == expected


def test_a_pin_comes_again_after_esc_and_with_a_compaction(home):
    home.manifest("skills: {the-tool: {always: true}}")
    transcript = Transcript(home)
    assert transcript.turn("ok", answer="") == transcript.turn("ok") == {"the-tool": "inline"}
    assert transcript.turn("ok") == {}
    assert given(compact(home)) == {"the-tool": "inline"}
