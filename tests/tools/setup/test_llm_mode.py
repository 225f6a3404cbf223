import os
import subprocess
import sys

import pytest

from skill_router.base.errors import RouterError
from skill_router.core.settings import load_settings
from skill_router.tools.setup.llm_mode import write_settings
from tests.support.home import write


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "llm_mode: assist\n"),
        ("# llm_mode: off\nquiet: yes", "# llm_mode: off\nquiet: yes\nllm_mode: assist\n"),
        ("llm_mode: 'off'  # why\n# end\n", "llm_mode: assist  # why\n# end\n"),
        ("llm_mode: # none yet\n", "llm_mode: assist # none yet\n"),
        ("\ufeffLLM-Mode : off\r\n", "\ufeffLLM-Mode : assist\r\n"),
        ("  quiet: 1\r\n", "  quiet: 1\r\n  llm_mode: assist\r\n"),
        ("{quiet: 1, llm_mode: off}", "{quiet: 1, llm_mode: assist}"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_only_the_value_changes(home, before, after, encoding):
    config = home.config(before.encode(encoding))
    write_settings({"llm_mode": "assist"})

    assert config.read_bytes() == after.encode(encoding if before else "utf-8")
    assert load_settings().llm_mode == "assist"


@pytest.mark.parametrize("text", ["quiet: [", "- a list", "llm_mode: &a off\nother: *a\n"])
def test_a_file_that_cannot_be_edited_safely_is_left_alone(home, text):
    config = home.config(text)

    with pytest.raises(RouterError, match=r"config\.yaml"):
        write_settings({"llm_mode": "assist"})
    assert config.read_text() == text


def test_it_says_what_goes_where_and_shows_no_secret(home):
    env = {"ANTHROPIC_BASE_URL": "https://me:hunter2@llm.example.com"}
    done = home.cli("setup", "--llm", "assist", env=env)

    assert "at https://llm.example.com" in done.stdout and "2,000 characters" in done.stdout
    assert "no API key" in done.stderr and "hunter2" not in done.stdout + done.stderr
    assert "setup --llm assist --provider host" in done.stdout
    assert load_settings().provider == "anthropic"
    assert "sends nothing" in home.cli("setup", "--llm", "off").stdout


def test_it_warns_of_a_variable_that_overrides_the_file(home):
    done = home.cli("setup", "--llm", "off", env={"SKILL_ROUTER_LLM_MODE": "strict"})

    assert "SKILL_ROUTER_LLM_MODE=strict overrides" in done.stderr


def test_a_user_of_another_host_is_not_registered_with_claude_code(home):
    home.cli("setup", "--host", "codex")

    assert home.cli("setup", "--llm", "shadow").returncode == 0
    assert not (home.cfg / "settings.json").exists()


def test_the_mod_is_there_only_while_the_host_is_the_provider(home):
    mod = home.skills / "skill-router-planner"
    home.cli("setup", env={"SKILL_ROUTER_LLM_MODE": "assist", "SKILL_ROUTER_PROVIDER": "host"})
    assert not mod.exists()

    for undo in (("--llm", "off"), ("--provider", "ollama"), ("--remove",)):
        said = home.cli("setup", "--llm", "assist", "--provider", "host").stdout
        assert "allowance" in said and "tokens" in said and mod.is_dir()
        assert home.cli("validate").returncode == 0
        assert home.cli("setup", *undo).returncode == 0 and not mod.exists()


def test_a_folder_of_the_users_own_is_left_alone(home):
    own = write(home.skills / "skill-router-planner" / "hooks" / "hooks.json", "{}")
    done = home.cli("setup", "--llm", "assist", "--provider", "host")

    assert done.returncode == 1 and "left alone" in done.stderr
    assert load_settings().llm_mode == "off"
    home.cli("setup", "--remove")
    assert own.read_text() == "{}"


def test_a_slash_command_switches_it_on_and_off(home):
    home.cli("setup")
    assert "allowance" in home.prompt("/skill-router:planner")["systemMessage"]
    assert (load_settings().llm_mode, load_settings().provider) == ("assist", "host")
    home.prompt("/skill-router:planner off")
    assert load_settings().llm_mode == "off" and not home.skills.exists()


def at_a_terminal(answer, *arguments):
    """Return all that the command shows."""
    ours, theirs = pytest.importorskip("pty").openpty()
    os.write(ours, answer.encode())
    command = [sys.executable, "-I", "-m", "skill_router", *arguments]
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, check=True, timeout=120)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_it_is_offered_once_at_a_terminal_and_off_by_default(home):
    assert "Switch that on?" not in home.cli("setup").stderr
    offer = at_a_terminal("\n", "setup")
    assert all(part in offer for part in ("your prompt", "Claude Code", "tokens", "4 s", "[y/N]"))
    assert "[y/N]" not in at_a_terminal("y\n", "setup")
    assert load_settings().llm_mode == "off"


def test_one_who_has_switched_it_off_is_not_asked(home):
    home.cli("setup", "--llm", "off")
    assert "[y/N]" not in at_a_terminal("y\n", "setup")


@pytest.mark.parametrize(("options", "mode"), [((), "assist"), (("--llm", "shadow"), "shadow")])
def test_a_yes_switches_it_on(home, options, mode):
    at_a_terminal("y\n", "setup", *options)

    assert (load_settings().llm_mode, load_settings().provider) == (mode, "host")
    assert (home.skills / "skill-router-planner").is_dir()
