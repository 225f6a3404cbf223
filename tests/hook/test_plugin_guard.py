"""With --plugin, the hook stands down for a working hook in the settings, and for nothing else."""

import json

import pytest

from tests.support.home import write


def answers_as_plugin(home):
    payload = home.payload("UserPromptSubmit", prompt="use a-skill")
    return bool(home.hook(payload, "--plugin"))


@pytest.mark.parametrize("file", ["user", "settings.json", "settings.local.json"])
@pytest.mark.parametrize(
    ("command", "answers"),
    [
        ("sh -X skill-router || true", False),
        ("/gone/python -X skill-router hook.py", True),
        ("echo skill-router is a plugin", True),
    ],
)
def test_only_a_hook_of_ours_that_can_run_silences_the_plugin(home, file, command, answers):
    home.skill("a-skill")
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": command}]}]}
    path = home.cfg / "settings.json" if file == "user" else home.project / ".claude" / file
    write(path, json.dumps({"hooks": hooks}))

    assert answers_as_plugin(home) == answers
