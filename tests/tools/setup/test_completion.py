import pytest

from tests.support.downloads import require
from tests.support.home import write
from tests.support.installs import run


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("se", "setup"), ("setup --ho", "--host"), ("setup --host gem", "gemini")],
)
def test_bash_completes_commands_options_and_values(home, typed, offered):
    script = write(home.path / "completion", home.cli("completion", "bash").stdout)
    words = f"COMP_WORDS=(skill-router {typed}); COMP_CWORD={len(typed.split())}"
    press_tab = f'. "$0"; {words}; _shtab_skill_router 2>/dev/null; echo "${{COMPREPLY[@]}}"'

    assert run(require("bash"), "-c", press_tab, script).split() == [offered]
