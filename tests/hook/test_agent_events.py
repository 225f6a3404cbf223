"""Subagents, plans, files and commands, through the real hook."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from skill_router.core.state.history import kept_traces, log_events, read_trace
from tests.support.context import deliveries
from tests.support.home import write, write_skill
from tests.support.imports import modules_of_hook

MANIFEST = """\
skills:
  infra-rules: {paths: ["infra/**/*.tf"], commands: [terraform], depends_on: [base-rules]}
"""
BOTH = {"base-rules": "inline", "infra-rules": "inline"}


@pytest.fixture(autouse=True)
def library(home):
    for name in ("infra-rules", "base-rules", "other-rules"):
        home.skill(name)
    home.manifest(MANIFEST)


def read(path, **more):
    return {"tool_name": "Read", "tool_input": {"file_path": str(path), **more}}


def run(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def given(output):
    return deliveries(output["hookSpecificOutput"]["additionalContext"]) if output else {}


def after_round(home, *calls, env=None, **fields):
    return given(home.hook(home.payload("PostToolBatch", tool_calls=calls, **fields), env=env))


def hand_over(home, task, call="call-1", env=None):
    tool_input = {"prompt": task, "description": "d", "unknown": [1.5, None]}
    payload = home.payload("PreToolUse", tool_name="Agent", tool_input=tool_input, tool_use_id=call)
    return home.hook(payload, env=env)


def approve(home, plan):
    fields = {"tool_name": "ExitPlanMode", "tool_input": {}, "tool_response": {"plan": plan}}
    return given(home.hook(home.payload("PostToolUse", **fields)))


def test_a_task_only_grows_and_each_subagent_gets_what_the_parent_has(home):
    home.context("use infra-rules")
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda call: hand_over(home, "Use infra-rules.", call), "abc"))

    for output in outputs:
        assert set(output["hookSpecificOutput"]) == {"hookEventName", "updatedInput"}
        changed = output["hookSpecificOutput"]["updatedInput"]
        task, _, context = changed.pop("prompt").partition("\n\n")
        assert (task, deliveries(context)) == ("Use infra-rules.", BOTH)
        assert changed == {"description": "d", "unknown": [1.5, None]}
    assert hand_over(home, "Count the lines of every file.") is None


def test_a_subagent_has_its_own_record_which_starts_from_its_task(home):
    hand_over(home, "Use infra-rules.")
    write(home.path / "s1" / "subagents" / "agent-a1.meta.json", '{"toolUseId": "call-1"}')

    assert after_round(home, run("terraform plan"), agent_id="a1") == {}
    assert after_round(home, run("terraform plan"), agent_id="a2") == BOTH
    assert after_round(home, run("terraform plan"), agent_id="a2") == {}
    assert after_round(home, run("terraform plan")) == BOTH


def test_subagents_can_be_switched_off(home):
    off = {"SKILL_ROUTER_SUBAGENTS": "false"}
    assert hand_over(home, "Use infra-rules.", env=off) is None
    assert after_round(home, run("terraform plan"), agent_id="a1", env=off) == {}
    assert after_round(home, run("terraform plan"), env=off) == BOTH


def test_what_the_user_turned_down_stays_out(home):
    home.context("do not use infra-rules, use other-rules")
    assert after_round(home, run("terraform plan")) == {}


def test_a_plan_is_routed_step_by_step_and_never_asks(home):
    home.manifest(MANIFEST + "tasks:\n  a: {triggers: [zorp], skills: [base-rules]}\n"
                  "  b: {triggers: [zorp], skills: [other-rules]}\n")  # fmt: skip
    filler = "".join(
        f"{n}. Look at part {n} of the code. {'More words. ' * 30}\n" for n in range(90)
    )

    assert "<option" not in json.dumps(hand_over(home, "Now zorp it."))
    assert approve(home, f"# Plan\n{filler[:15000]}\n1. Use infra-rules.\n{filler}") == BOTH
    assert approve(home, "1. Now zorp it.\n2. Rest.") == {"other-rules": "reference"}
    assert "skill_context" not in home.context("1")


def test_a_file_delivers_once_until_a_reset_and_a_manifest_edit_is_enough(home):
    main, notes = home.project / "infra" / "net" / "main.tf", home.project / "notes.md"
    outside = home.path / "infra" / "main.tf"
    refused = {**read(main), "tool_response": "File does not exist."}

    assert after_round(home, read(notes), read(outside), refused, run("echo terraform")) == {}
    assert after_round(home, read(notes), read(main), cwd=str(main.parent)) == BOTH
    assert after_round(home, read(main), run("terraform plan")) == {}
    write(home.project_skills / "manifest.yaml", "skills: {other-rules: {paths: ['*.md']}}")
    assert after_round(home, read(notes)) == {"other-rules": "inline"}
    home.hook(home.payload("SessionStart", source="clear"))
    assert after_round(home, run("cd infra && TF_LOG=1 terraform plan")) == BOTH


def test_a_skill_that_is_not_automatic_or_is_hidden_never_comes_by_a_command(home):
    home.skill("other-rules", front="disable-model-invocation: true\n")
    home.manifest(
        "skills:\n  base-rules: {commands: [ls], auto: false}\n  other-rules: {commands: [ls]}"
    )
    assert after_round(home, run("ls")) == {}


@pytest.mark.parametrize(
    ("call", "counts"),
    [
        (read, True),
        (lambda path: run(f"cd {path.parent} && sed -n '1,220p' SKILL.md"), True),
        (lambda path: run("cat ~/.claude/skills/other-rules/SKILL.md"), True),
        (lambda path: read(path, limit=3), False),
        (lambda path: run(f"cat {path} | wc -l; grep x {path}"), False),
        (lambda path: read(write_skill(path.parents[2] / "copy", "other-rules")), False),
    ],
)
def test_reading_a_skills_file_is_a_load(home, call, counts):
    after_round(home, call(home.skills / "other-rules" / "SKILL.md"))

    loads = [(r["name"], r["session"], r["project"]) for r in log_events() if "name" in r]
    assert loads == ([("other-rules", "s1", str(home.project))] if counts else [])
    delivery = deliveries(home.context("use other-rules"))["other-rules"]
    assert delivery == ("loaded" if counts else "inline")


def test_the_last_trace_is_still_the_prompts(home):
    home.context("use other-rules")
    hand_over(home, "Use infra-rules.")
    after_round(home, run("terraform apply -var password=hunter2"), agent_id="a2")

    events = kept_traces(of_prompts=False)
    assert read_trace().prompt == "use other-rules" and read_trace(events[0].id) == events[0]
    assert [(t.source, t.agent) for t in events] == [("task", "call-1"), ("command", "a2")]
    assert "hunter2" not in repr(events)


def test_a_round_with_nothing_to_deliver_imports_no_router(home):
    home.context("use other-rules")
    calls = [run("terraform plan"), run("cat README.md"), read(home.project / "a" / "b.py")]
    payload = json.dumps(home.payload("PostToolBatch", tool_calls=calls))

    after_round(home, run("terraform plan"))
    modules, _ = modules_of_hook(payload, "-S")
    assert "skill_router.hook.tool_round" in modules
    assert modules.isdisjoint(["re", "skill_router.core.settings", "skill_router.core.skills"])


def test_gemini_does_not_take_a_subagents_skill_for_the_parents(home):
    for name in ("infra-rules", "base-rules"):
        write_skill(home.path / ".agents" / "skills", name)

    def send(event, tool, **tool_input):
        payload = home.payload(event, tool_name=tool, tool_input=tool_input)
        return home.hook(payload, "--host", "gemini")

    send("BeforeTool", "invoke_agent", prompt="Look around.")
    assert given(send("AfterTool", "write_file", file_path="infra/a.tf")) == BOTH
    send("AfterTool", "invoke_agent")
    assert given(send("AfterTool", "write_file", file_path="infra/a.tf")) == BOTH


def test_gemini_gets_the_whole_input_of_a_handover_back(home):
    write_skill(home.path / ".agents" / "skills", "other-rules")
    tool_input = {"agent_name": "generalist", "prompt": "/other-rules: use other-rules."}
    payload = home.payload("BeforeTool", tool_name="invoke_agent", tool_input=tool_input)
    changed = home.hook(payload, "--host", "gemini")["hookSpecificOutput"]["tool_input"]

    assert changed["agent_name"] == "generalist" and "The body of other-rules." in changed["prompt"]


def test_geminis_approved_plan_is_read_from_its_file(home):
    write_skill(home.path / ".agents" / "skills", "other-rules")
    plan = write(home.path / "plan.md", "1. Use other-rules.\n")
    answers = [
        home.payload("AfterTool", tool_name="exit_plan_mode", tool_response={"returnDisplay": text})
        for text in ("Rejected (no feedback)", f"Plan approved: {plan}")
    ]
    outputs = [given(home.hook(payload, "--host", "gemini")) for payload in answers]
    assert outputs == [{}, {"other-rules": "inline"}]


def test_copilot_gets_its_status_as_a_line_before_the_answer(home):
    write_skill(home.path / ".agents" / "skills", "other-rules")
    payload = {"sessionId": "s1", "cwd": str(home.project), "prompt": "use other-rules"}
    printed = home.cli("hook", "--host", "copilot", stdin=json.dumps(payload)).stdout

    status, answer = map(json.loads, printed.splitlines())
    assert status == {
        "type": "progress",
        "message": "skill-router: loaded other-rules, because the request names it",
    }
    assert list(answer) == ["additionalContext"]
