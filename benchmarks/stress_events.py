"""The stress trials of tool rounds, subagents' tasks, plans, worktrees and the habit store."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from benchmarks.data import write_skills

TEXT = "the first text"
ROUND = {"tool_calls": [{"tool_name": "Read", "tool_input": {"file_path": "infra/main.tf"}}]}
LOAD = {"tool_name": "Skill", "tool_input": {"skill": "the-probe"}}
_COUNT_USES = (
    "from skill_router.core.evidence.habits.store import stored_memory as read\n"
    "print(len(memory.uses.unpacked()) if (memory := read()) else -1)"
)


def probe(home, text=TEXT):
    write_skills(home.skills, [{"name": "the-probe", "text": f"---\ndescription: x\n---\n{text}"}])


def payload(home, event, session, fields):
    common = {"session_id": session, "cwd": str(home.project), "hook_event_name": event}
    return json.dumps({**common, **fields}).encode()


def send(home, event, session, fields, wrapper=(), *, may_hold=False):
    """Return the seconds that the event's hook took, and the text that an agent gets from it."""
    words = [*wrapper, *home.hooks[event]]
    seconds, done = home.timed(words, payload(home, event, session, fields))
    assert (done.returncode, done.stderr) == (0, b""), done
    output = json.loads(done.stdout or "{}")
    assert set(output) <= {"systemMessage", "hookSpecificOutput"}, output
    answer = output.get("hookSpecificOutput", {})
    assert answer.get("permissionDecision") in (None, "deny" if may_hold else None), answer
    if "updatedInput" in answer:
        task, changed = fields["tool_input"]["prompt"], answer["updatedInput"]["prompt"]
        assert changed.startswith(task)
        return seconds, changed.removeprefix(task)
    return seconds, answer.get("additionalContext", "")


def ask(home, prompt, session, wrapper=()):
    return send(home, "UserPromptSubmit", session, {"prompt": prompt}, wrapper)


def task(text, call="call"):
    return {"tool_name": "Agent", "tool_input": {"prompt": text}, "tool_use_id": call}


def command(line):
    return {"tool_name": "Bash", "tool_input": {"command": line}}


def plan(text):
    return {"tool_name": "ExitPlanMode", "tool_response": {"plan": text}}


def watched_library(home, data, *, required=False):
    write_skills(home.skills, data.pool(99))
    probe(home)
    entry = {"paths": ["**/*.tf"], "commands": ["terraform"], "required": required}
    rules = json.dumps({"skills": {"the-probe": entry}})
    (home.skills / "manifest.yaml").write_text(rules)
    home.run("index")


def stored_uses(home):
    """Return how many uses the habit store holds; -1 if it is missing or damaged."""
    return int(home.timed([home.python, "-I", "-c", _COUNT_USES])[1].stdout)


def busy_conversation(home, data):
    watched_library(home, data)
    own = [("PostToolBatch", ROUND), ("PostToolUse", plan("1. Use the-probe."))] * 12
    tasks = [("PreToolUse", task("Use the-probe.", f"call-{n}")) for n in range(24)]
    events = [event for pair in zip(own, tasks, strict=True) for event in pair]
    with ThreadPoolExecutor(12) as threads:
        results = list(threads.map(lambda event: send(home, event[0], "one", event[1]), events))
    to_parent = sum(TEXT in context for _, context in results[::2])
    to_subagents = sum(TEXT in context for _, context in results[1::2])
    assert to_parent == 1, to_parent
    return f"parent once, {to_subagents} of 24 subagents; slowest {max(results)[0]:.2f} s"


def required_skill(home, data):
    watched_library(home, data, required=True)

    def call(session, line="terraform apply"):
        return send(home, "PreToolUse", session, command(line), may_hold=True)

    with ThreadPoolExecutor(12) as threads:
        held = sum(TEXT in context for _, context in threads.map(call, ["one"] * 24))
    assert held == 1, held
    send(home, "PreToolUse", "one", command("terraform apply"))
    fillers = ("$(", '"$(a)" ', "sh -c ", "eval ", "-a ", "> a ")
    times = [call("two", "x " + filler * 300_000 + ">terraform")[0] for filler in fillers]
    return f"1 of 24 calls was held back; the slowest huge one took {max(times):.2f} s"


def huge_events(home, data):
    watched_library(home, data)
    lines = ["terraform " + filler * 300_000 for filler in ("$(", "a;", "'", "<<E\n", "cat a ")]
    rounds = [[command(line)] for line in lines]
    rounds += [ROUND["tool_calls"] * 50_000]
    rounds += [[{"tool_name": "Read", "tool_input": {"file_path": "a/" * 200_000 + "a.tf"}}]]
    events = [("PostToolBatch", {"tool_calls": calls}) for calls in rounds]
    events += [("PreToolUse", command(line)) for line in lines]
    for text in ("1. Use the-probe.\n" * 300_000, "Use the-probe. " + "ab " * 3_000_000):
        events += [("PostToolUse", plan(text)), ("PreToolUse", task(text))]
    times = [send(home, name, f"s{n}", fields)[0] for n, (name, fields) in enumerate(events)]
    return f"{len(events)} events; seconds: {' '.join(f'{seconds:.2f}' for seconds in times)}"


def new_worktrees(home, data):
    write_skills(home.skills, data.pool(200))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    options = {"env": home.env, "cwd": home.project, "check": True, "capture_output": True}
    text = "---\ndescription: Keep bees. Inspect a hive, find the queen, harvest honey.\n---\n"
    write_skills(home.project / ".claude" / "skills", [{"name": "apiary", "text": text + TEXT}])
    trees = [str(home.path / f"tree-{number}") for number in range(10)]
    steps = [["init"], ["add", "."], ["commit", "-m", "Add a skill"]]
    for step in steps + [["worktree", "add", tree] for tree in trees]:
        subprocess.run([*git, *step], **options)

    def prompts_until_seen(tree):
        fields = {"cwd": tree, "prompt": "inspect the hive, find the queen and harvest the honey"}
        for count in range(1, 6):
            if "apiary" in send(home, "UserPromptSubmit", tree, fields)[1]:
                return count
        raise AssertionError(f"{tree} never saw its skill")

    with ThreadPoolExecutor(len(trees)) as threads:
        counts = sorted(threads.map(prompts_until_seen, trees))
    return f"prompts until each saw its project's skill: {counts}"


def teach_habit(home, session, wrapper=()):
    ask(home, f"w{session}x h{session}y", session, wrapper)
    return send(home, "PostToolUse", session, LOAD, wrapper)[0]


def habits_at_once(home, data):
    watched_library(home, data)
    with ThreadPoolExecutor(12) as threads:
        times = list(threads.map(lambda n: teach_habit(home, f"s{n}"), range(60)))
    uses = stored_uses(home)
    assert 0 < uses <= 60, uses
    return f"{uses} of 60 uses stored; slowest {max(times):.2f} s"


def killed_habits(home, data):
    watched_library(home, data)
    usual = teach_habit(home, "first")
    uses = stored_uses(home)
    for step in range(1, 61):
        ask(home, f"w{step}x h{step}y", f"s{step}")
        delay = usual * (0.5 + step / 60)  # the store is written near the end
        # `timeout` kills the group that it makes, which holds the shell and its Python.
        command = ["timeout", "-s", "KILL", f"{delay:.4f}", *home.hooks["PostToolUse"]]
        home.timed(command, payload(home, "PostToolUse", f"s{step}", LOAD))
        before, uses = uses, stored_uses(home)
        assert uses in (before, before + 1), (before, uses)
    teach_habit(home, "last")
    assert stored_uses(home) == uses + 1
    assert not list(home.path.glob(".local/state/skill-router/habits/*.tmp"))
    return f"60 hooks under a timed kill, {uses - 1} of which stored their use; none was lost"


def events_on_a_full_disk(home, data):
    """The state is copied to a small disk, which is then filled, and copied back afterwards."""
    watched_library(home, data, required=True)
    for number in range(3):
        teach_habit(home, f"s{number}")
    state, disk = home.path / ".local" / "state", home.path / "disk"
    disk.mkdir()
    script = (
        "kept=$1 disk=$2; shift 2;"
        ' mount -t tmpfs -o size=4m none "$disk" && cp -a "$kept/." "$disk"'
        ' || exit; cat /dev/zero >"$disk/filler" 2>/dev/null; XDG_STATE_HOME=$disk "$@" || exit;'
        ' rm -r "$disk/filler" "$kept"; cp -a "$disk" "$kept"'
    )
    full = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", state, disk)
    teach_habit(home, "full", full)
    events = {
        "PostToolBatch": ROUND,
        "PreToolUse": task("Use the-probe."),
        "PostToolUse": plan("1. Use the-probe."),
    }
    for name, fields in events.items():
        assert TEXT in send(home, name, name, fields, full)[1], name
    send(home, "PreToolUse", "unheld", command("terraform apply"), full)
    assert stored_uses(home) == 3
    return "a round, a task and a plan were answered, no call was held, and the habits stayed whole"


EVENT_TRIALS = (
    *(busy_conversation, required_skill, huge_events, events_on_a_full_disk, new_worktrees),
    *(habits_at_once, killed_habits),
)
