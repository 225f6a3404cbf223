"""Other writers, comments and old clients: what the user has must survive each."""

import json
import subprocess
import sys
from shlex import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skill_router.hosts import load_host
from skill_router.tools.editors import json_edit
from skill_router.tools.setup.command import is_runnable, settings_for
from tests.support.home import HOOK_SCRIPT, write
from tests.support.plugins import write_json

# Runs a command, while "another program" writes the file as ours is about to replace it.
RACED = """
import os, sys
from skill_router.cli.main import main

path, old, new, moment, times, *arguments = sys.argv[1:]
left = int(times)

def write(event, details):
    global left
    is_temporary = str(details[0]).startswith(path + ".") and ".bak" not in str(details[0])
    if event == moment and is_temporary and left:
        left -= 1
        with open(path) as file:
            text = file.read()
        with open(path, "w") as file:
            file.write(text.replace(old, new, 1))

sys.addaudithook(lambda event, details: details and write(event, details))
sys.exit(main(arguments))
"""
COMMENTED = """\
// Mine.
{
  "theme": "dark", // at night
  /* "old": true, */
  "hooks": {
    // Do not touch.
    "BeforeAgent": [{"hooks": [{"type": "command", "command": "echo // x"}]}] // theirs
  } // the end
}
"""


def raced(path, old, new, moment, *arguments, times=1):
    words = [sys.executable, "-I", "-c", RACED, path, old, new, moment, str(times), *arguments]
    return subprocess.run(words, capture_output=True, text=True)


@pytest.mark.parametrize("moment", ["open", "os.rename"])
def test_a_write_by_another_program_survives(home, moment):
    path = write(home.cfg / "settings.json", '{"model": "opus"}')
    assert raced(path, "{", '{"a": 1, ', moment, "setup").returncode == 0
    [backup] = home.cfg.glob("*.bak")
    assert json.loads(backup.read_text()) == {"a": 1, "model": "opus"}
    assert list(json.loads(path.read_text())) == ["a", "model", "hooks"]

    assert raced(path, "{", '{"b": 2, ', moment, "setup", "--remove").returncode == 0
    assert json.loads(path.read_text()) == {"a": 1, "b": 2, "model": "opus"}

    config = home.config("quiet: true\n")
    assert raced(config, "true", "false", moment, "setup", "--llm", "off").returncode == 0
    assert config.read_text().startswith("quiet: false\nllm_mode:")


def test_a_file_that_never_stops_changing_is_left_alone(home):
    path = write(home.cfg / "settings.json", "{}")
    done = raced(path, "{", "{ ", "open", "setup", times=1000)

    assert done.returncode == 1 and "keeps changing" in done.stderr
    assert json.loads(path.read_text()) == {} and list(home.cfg.iterdir()) == [path]


@pytest.mark.parametrize("text", [COMMENTED, COMMENTED.replace("\n", "\r\n"), "// Nothing yet."])
def test_geminis_comments_stay(home, text):
    path = write(home.path / ".gemini" / "settings.json", text)
    assert home.cli("setup", "--host", "gemini").returncode == 0
    written = path.read_bytes().decode()
    rest = iter(written)
    assert all(character in rest for character in "".join(text.split()))
    assert "AfterTool" in json.loads(json_edit.without_comments(written))["hooks"]
    assert "Already registered" in home.cli("setup", "--host", "gemini").stdout

    home.cli("setup", "--host", "gemini", "--remove")
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize("text", [COMMENTED, None])
def test_a_comment_added_after_setup_survives_removal(home, text):
    path = home.path / ".gemini" / "settings.json"
    if text:
        write(path, text)
    home.cli("setup", "--host", "gemini")
    write(path, path.read_text().replace('"AfterTool": [', '"AfterTool": [ // added later'))

    assert home.cli("setup", "--host", "gemini", "--remove").returncode == 0
    assert "// added later" in path.read_text() and "skill-router" not in path.read_text()


KEYS = st.sampled_from(["a", "b", "//", '"'])
VALUES = st.recursive(
    st.sampled_from([None, 2, "x,]", "/*"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES), st.integers(1, 3))
def test_any_edit_gives_the_new_value(old, new, every):
    lines = json.dumps(old, indent=2).splitlines()
    text = "".join(
        f"{line}\n" if number % every else f"{line} // note {number}.\n"
        for number, line in enumerate(lines)
    )
    edited = json_edit.edited(text, new, "  ")

    assert json.loads(json_edit.without_comments(edited)) == new
    assert edited.count("// note") == text.count("// note")


def hook_faults(home):
    findings = json.loads(home.cli("doctor", "--json").stdout)["findings"]
    return [f for f in findings if f["check"] == "hook" and f["status"] != "ok"]


def test_an_old_client_gets_only_the_events_that_it_knows(home):
    def use(version):
        rows = [{"type": "user", "version": version}, {"type": "summary"}]
        write(home.cfg / "projects/p/s.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))

    def events():
        return json.loads((home.cfg / "settings.json").read_text())["hooks"]

    home.cli("setup")  # nothing tells the version yet
    assert "PostToolBatch" not in events() and not hook_faults(home)
    assert {"Read", "Bash"} < set(events()["PostToolUse"][0]["matcher"].split("|"))

    use("2.1.118")
    assert not hook_faults(home)
    home.cli("setup")
    assert "PostToolBatch" in events() and not hook_faults(home)

    use("2.1.100")
    [fault] = hook_faults(home)
    assert (fault["status"], fault["fix"]) == ("error", "skill-router setup")
    home.cli("setup")
    assert "PostToolBatch" not in events() and not hook_faults(home)


def test_a_teams_file_suits_a_teammates_old_client(home):
    write_json(home.cfg / ".claude.json", {"lastOnboardingVersion": "2.1.358"})
    home.cli("setup", "--project")
    hooks = json.loads((home.project / ".claude/settings.json").read_text())["hooks"]
    assert "PostToolBatch" not in hooks and "Bash" in hooks["PostToolUse"][0]["matcher"]


def test_windows_gets_powershell_unless_it_has_git_bash(home, monkeypatch):
    def entry():
        return settings_for(load_host())["hooks"]["UserPromptSubmit"][0]["hooks"][0]

    entry()  # loads what depends on the real platform
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        assert entry()["shell"] == "powershell" and entry()["command"].endswith("2>$null; exit 0")

        windows.setenv("CLAUDE_CODE_GIT_BASH_PATH", str(write(home.path / "bash.exe", "")))
        assert "shell" not in entry() and entry()["command"].endswith("|| true")


def test_a_dollar_sign_in_a_path_is_not_a_variable(home):
    python = home.path / "$HOME" / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)

    assert is_runnable(f"{quote(str(python))} -X skill-router {HOOK_SCRIPT}")
    assert not is_runnable(f"{quote(str(python))}3 -X skill-router {HOOK_SCRIPT}")
