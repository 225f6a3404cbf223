"""The file that `setup` writes for OpenCode, run by Node with the real hook behind it."""

import json
import subprocess
import sys

import pytest

from tests.support.downloads import require
from tests.support.home import write, write_skill

BODY = "The body of ship-it."
_START = """
const { SkillRouter } = await import("./plugin.mjs")
const toasts = []
const client = { tui: { showToast: ({ body }) => toasts.push(body.message) } }
const hooks = await SkillRouter({ client, directory: process.cwd() })
const say = async (sessionID, text) => {
  const output = { message: { id: "msg" }, parts: [{ id: "prt_1", type: "text", text }] }
  await hooks["chat.message"]({ sessionID }, output)
  return output.parts.slice(1)
}
const call = async (tool, args) => {
  const result = { output: "" }
  await hooks["tool.execute.after"]({ tool, sessionID: "s", args }, result)
  return result.output
}
const report = (value) => console.log(JSON.stringify(value))
"""


@pytest.fixture
def plugin(home):
    write_skill(home.path / ".agents" / "skills", "ship-it")
    home.cli("setup", "--host", "opencode")
    source = (home.path / ".config/opencode/plugins/skill-router.js").read_text()
    return write(home.path / "plugin.mjs", source)


def run(home, script):
    path = write(home.path / "script.mjs", _START + script)
    done = subprocess.run([require("node"), path], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_a_skill_comes_again_after_compaction_and_the_user_is_told(home, plugin):
    first, second, third, toasts = run(
        home,
        """const parts = [await say("s", "use ship-it"), await say("s", "use ship-it")]
        await hooks.event({ event: { type: "session.compacted", properties: { sessionID: "s" } } })
        report([...parts, await say("s", "use ship-it"), toasts])""",
    )
    assert [BODY in part["text"] for [part] in (first, second, third)] == [True, False, True]
    assert first[0]["id"] > "prt_1" and toasts[0].startswith("skill-router: loaded ship-it,")


def test_the_plan_that_was_written_is_routed_on_approval(home, plugin):
    plan = write(home.project / ".opencode" / "plans" / "a.md", "1. Use ship-it.\n")
    script = f"report([await call('write', {{ filePath: {json.dumps(str(plan))} }}), "
    written, approved = run(home, script + "await call('plan_exit', {})])")
    assert written == "" and BODY in approved


@pytest.mark.parametrize(
    "command", [["/gone"], ["sh", "-c", "echo '{'"], ["sh", "-c", "echo null; exit 2"], []]
)
def test_it_never_throws(home, plugin, command):
    lines = plugin.read_text().split("\n")
    start = "const COMMAND = "
    lines = [start + json.dumps(command) if line.startswith(start) else line for line in lines]
    write(plugin, "\n".join(lines))
    (home.path / ".local/share/skill-router/launcher.txt").unlink()
    script = """for (const hook of Object.values(hooks)) await Promise.all([hook(), hook({}, {})])
        report([await say("s", "use ship-it " + "x".repeat(1e6)), await call("bash", null)])"""

    assert run(home, script) == [[], ""]


def test_a_python_that_is_gone_is_told_once(home, plugin):
    for file in home.path.glob(".local/share/skill-router/launcher*"):
        write(file, file.read_text().replace(sys.executable, "/gone/bin/python"))
    [toast] = run(home, 'await say("s", "a"); await say("s", "b"); report(toasts)')
    assert "upgraded or removed" in toast


def test_a_projects_file_runs_the_install_unless_the_user_has_their_own(home, plugin):
    home.cli("setup", "--host", "opencode", "--project")
    write(plugin, (home.project / ".opencode/plugins/skill-router.js").read_text())
    script = 'report(await say("s", "use ship-it"))'
    assert run(home, script) == []

    home.cli("setup", "--host", "opencode", "--remove")
    assert BODY in run(home, script)[0]["text"]
