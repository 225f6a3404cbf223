import json
import shlex
from datetime import UTC, datetime

from skill_router.core.state.log import log_event, missed_deadline
from skill_router.core.trace import Delivery, Route, Trace
from tests.support.home import write
from tests.support.llm_server import INPUT_TOKENS, OUTPUT_TOKENS, Failure, LlmServer


def stats(home, *args):
    done = home.cli("stats", "--json", *args)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def log_route(milliseconds, **fields):
    trace = Trace("1", 1e9, "claude", "", Route(), {"total": milliseconds})
    log_event({"event": "route", **trace.as_dict(), **fields})


def test_it_counts_what_the_hook_did(home):
    home.skill("base")
    home.skill("auth-cognito", front="depends_on: base\n")
    home.skill("forgotten")
    home.skill("idle")
    size = sum(len(home.context("use auth-cognito", session)) for session in "ab")
    home.prompt("thanks", "a")
    home.prompt("zzz qqq", "a")
    for name in ("auth-cognito", "forgotten"):
        home.hook(home.payload("PostToolUse", "a", tool_name="Skill", tool_input={"skill": name}))
    home.prompt("/forgotten", "b")

    found = stats(home)
    assert found["tiers"] == {"names": 2, "gate": 2, "none": 1}
    assert found["fired"] == {
        "auth-cognito": {"total": 2, "primary": 2},
        "base": {"total": 2, "dependency": 2},
    }
    assert found["never_fired"] == ["forgotten", "idle"]
    assert found["characters"]["total"] == size
    assert found["misses"] == {"forgotten": {"total": 2, "agent": 1, "user": 1}}
    text = home.cli("stats").stdout
    assert "█" in text
    assert "(agent 1, user 1)" in text


def test_llm_calls_and_shadow_agreement(home):
    home.skill("auth-cognito")
    steps = {"type": "skill", "name": "auth-cognito"}, {"decision": "none"}, Failure(401)
    with LlmServer(*steps) as server:
        for _ in steps:
            home.prompt("use auth-cognito", env={**server.env(), "SKILL_ROUTER_LLM_MODE": "shadow"})
            home.wait_for_background_work()
    found = stats(home)
    assert found["shadow"] == {"runs": 3, "compared": 2, "agreed": 1}
    assert found["llm"] == {
        "calls": 3,
        "purposes": {"planner": 3},
        "input_tokens": 2 * INPUT_TOKENS,
        "output_tokens": 2 * OUTPUT_TOKENS,
        "failures": 1,
        "errors": {"auth": 1},
    }
    assert "agreed on 1 of 2 (50%)" in home.cli("stats").stdout


def test_percentiles_span_both_files_and_damaged_lines_are_skipped(home):
    for milliseconds in range(1, 101):
        log_route(milliseconds)
        if milliseconds == 40:
            (home.state / "log.jsonl").rename(home.state / "log.1.jsonl")
    log_route(5000, version=2)
    log_route("slow")
    for event in ("from_the_future", "skill_loaded", "shadow", "clarification_llm_called"):
        log_event({"event": event, "llm_calls": [3]})
    with open(home.state / "log.jsonl", "ab") as log:
        log.write(b'[]\n\xff\xfe\n{"version": 1, "event": []}\n{"version": 1, "ev')
    found = stats(home)
    assert (found["prompts"], found["latency_ms"]) == (100, {"p50": 50, "p95": 95})
    assert found["clarification"] == {"called": 1}
    assert home.cli("stats").returncode == 0
    assert stats(home, "--days", "1")["prompts"] == 0


def test_an_empty_log(home):
    assert "No prompt has been recorded yet" in home.cli("stats").stdout
    assert stats(home)["latency_ms"] == {"p50": None, "p95": None}


def load(home, name, session):
    home.hook(home.payload("PostToolUse", session, tool_name="Skill", tool_input={"skill": name}))


def test_a_miss_comes_with_its_prompt_and_the_command_that_mends_it(home):
    home.skill("s3-hosting")
    home.prompt("put Bob's brochure online", "a")
    home.prompt("yes", "a")
    load(home, "s3-hosting", "a")
    text = home.cli("stats").stdout
    assert 'last missed after "put Bob\'s brochure online"' in text
    assert home.cli(*shlex.split(text.splitlines()[-1])[1:]).returncode == 0
    assert home.route("put Bob's brochure online")["skills"] == ["s3-hosting"]


def test_an_older_missed_prompt_is_found_in_the_transcript(home):
    home.skill("s3-hosting")
    home.prompt("put the brochure online", "a")
    load(home, "s3-hosting", "a")
    (kept,) = (home.state / "traces").iterdir()
    moment = datetime.fromtimestamp(json.loads(kept.read_text())["time"], UTC).isoformat()
    kept.unlink()
    assert stats(home)["mends"][0]["command"] == "skill-router teach s3-hosting PROMPT"
    message = {"role": "user", "content": "put the brochure online"}
    row = {"type": "user", "uuid": "1", "timestamp": moment, "message": message}
    (home.path / "a.jsonl").write_text(json.dumps(row) + "\n")
    assert stats(home)["mends"][0]["prompt"] == "put the brochure online"


def test_other_events_refusals_and_deadlines_are_counted_apart(home):
    home.skill("terraform-base")
    home.skill("auth-cognito")
    home.manifest("skills: {terraform-base: {commands: [terraform]}}")
    home.prompt("don't use auth-cognito")
    home.hook(home.payload("PostToolUse", tool_name="Bash", tool_input={"command": "terraform"}))
    missed_deadline("claude", "prompt", "s1", "", ("/slow",))
    found = stats(home)
    assert (found["prompts"], found["sources"]["command"]["answered"]) == (1, 1)
    assert found["never_fired"] == ["auth-cognito"]
    assert found["missed_deadlines"] == {
        "total": 1,
        "kinds": {"prompt": 1},
        "folders": {"/slow": 1},
    }
    text = home.cli("stats").stdout
    for expected in ("1 routed, 1 got a skill", "/slow was too slow", "mute auth-cognito"):
        assert expected in text
    listed = home.cli("explain", "--list").stdout
    assert "command  loads terraform-base" in listed
    assert "Command terraform" in home.cli("explain", "--id", listed.split()[0]).stdout
    assert "Later in that turn" in home.cli("explain").stdout


def point_to(home, name, session):
    assert 'delivery="reference"' in home.context(f"use the {name} skill", session)


def test_uptake_counts_a_load_only_in_the_turn_of_its_pointer(home):
    for name in ("heeded", "late", "ignored"):
        home.skill(name, body="A long body. " * 1000)
    home.skill("short")
    point_to(home, "heeded", "a")
    point_to(home, "late", "b")
    load(home, "heeded", "a")
    home.prompt("never mind that", "b")
    load(home, "late", "b")
    for session in "cde":
        point_to(home, "ignored", session)
    home.prompt("use the short skill", "f")
    likely = [{"name": "heeded", "role": "suggested", "delivery": "reference"}]
    log_route(1, session="g", source="file", deliveries=likely)
    load(home, "heeded", "g")

    found = stats(home)
    uptake = found["uptake"]
    assert (uptake["offered"], uptake["loaded"]) == (6, 2)
    assert uptake["sure"] == {"offered": 5, "loaded": 1}
    assert uptake["skills"]["heeded"]["likely"] == {"offered": 1, "loaded": 1}
    assert found["use"]["skills"] == {"heeded": 2, "late": 1, "short": 1}
    text = home.cli("stats").stdout
    assert "2 of 6 pointers" in text and "%" not in text
    (ignored,) = uptake["ignored"]
    assert ignored["command"] in text
    home.cli(*shlex.split(ignored["command"])[1:])
    assert stats(home)["uptake"]["ignored"] == []


def test_project_narrows_it(home):
    log_route(1, project=str(home.project / "src"))
    log_route(1, project=f"{home.project}-other")
    assert [stats(home, *options)["prompts"] for options in ([], ["--project"])] == [2, 1]
    assert stats(home, "--project", home.path)["prompts"] == 0


def test_use_before_the_install_stands_beside_use_since(home):
    def row(kind, content, day):
        when = {"timestamp": f"2020-01-{day:02}T10:00:00Z", "cwd": str(home.project)}
        return json.dumps({"type": kind, "message": {"content": content}, **when}) + "\n"

    home.skill("pdf")
    call = {"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": "pdf"}}
    rows = [row("user", f"request {number}", 1) for number in range(25)]
    rows += [
        row("assistant", [call], 1),
        row("user", [{"type": "tool_result", "tool_use_id": "1"}], 1),
    ]
    write(home.cfg / "projects" / "p" / "before.jsonl", "".join(rows))
    # The log no longer reaches back to this one, but the router was there.
    block = '<skill_context route="skill">\n<skill name="pdf" role="primary" delivery="inline">'
    context = {
        "type": "attachment",
        "attachment": {"type": "hook_additional_context", "content": [block]},
    }
    write(
        home.cfg / "projects" / "p" / "after.jsonl", row("user", "use pdf", 2) + json.dumps(context)
    )
    home.prompt("use the pdf skill")

    use = stats(home)["use"]
    assert use["before"] == {"prompts": 25, "used": 1, "per_100": 4}
    assert use["now"] == {"prompts": 1, "used": 1, "per_100": None, "inlined": 1}
    assert "1 in 25 prompts, or 4 for each 100" in home.cli("stats").stdout


def test_all_lists_every_skill_that_fired(home):
    names = [f"skill-{letter}" for letter in "abcdefghijkl"]
    for name in names:
        log_route(1, deliveries=[Delivery(name, "primary", "inline", "").as_dict()])
    some = home.cli("stats").stdout
    every = home.cli("stats", "--all").stdout
    assert [name for name in names if name in some] == names[:10]
    assert [name for name in names if name in every] == names
