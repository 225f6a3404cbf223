import pytest

from skill_router.base.errors import RouterError
from skill_router.core.settings import load_settings
from skill_router.tools.setup.llm_mode import write_llm_mode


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
    write_llm_mode("assist")

    assert config.read_bytes() == after.encode(encoding if before else "utf-8")
    assert load_settings().llm_mode == "assist"


@pytest.mark.parametrize("text", ["quiet: [", "- a list", "llm_mode: &a off\nother: *a\n"])
def test_a_file_that_cannot_be_edited_safely_is_left_alone(home, text):
    config = home.config(text)

    with pytest.raises(RouterError, match=r"config\.yaml"):
        write_llm_mode("assist")
    assert config.read_text() == text


def test_it_says_what_goes_where_and_shows_no_secret(home):
    env = {"ANTHROPIC_BASE_URL": "https://me:hunter2@llm.example.com"}
    done = home.cli("setup", "--llm", "assist", env=env)

    assert "at https://llm.example.com" in done.stdout and "2,000 characters" in done.stdout
    assert "no API key" in done.stderr and "hunter2" not in done.stdout + done.stderr
    assert "sends nothing" in home.cli("setup", "--llm", "off").stdout


def test_it_warns_of_a_variable_that_overrides_the_file(home):
    done = home.cli("setup", "--llm", "off", env={"SKILL_ROUTER_LLM_MODE": "strict"})

    assert "SKILL_ROUTER_LLM_MODE=strict overrides" in done.stderr


def test_a_user_of_another_host_is_not_registered_with_claude_code(home):
    home.cli("setup", "--host", "codex")

    assert home.cli("setup", "--llm", "shadow").returncode == 0
    assert not (home.cfg / "settings.json").exists()
