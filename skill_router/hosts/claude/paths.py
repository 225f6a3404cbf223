"""Claude Code's own folders and command line, looked up when they are asked for."""

from __future__ import annotations

import os

from skill_router.base.places import home

HOME_VARIABLE = "CLAUDE_CONFIG_DIR"
PLUGIN_DATA_VARIABLE = "CLAUDE_PLUGIN_DATA"  # a plugin's hooks and commands get its folder in this
HOME_IN_SHELL = "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"


def claude_dir() -> str:
    moved = os.environ.get(HOME_VARIABLE)
    return os.path.abspath(os.path.expanduser(moved)) if moved else os.path.join(home(), ".claude")


def user_skills_dir() -> str:
    return os.path.join(claude_dir(), "skills")


def project_skills_dir(project: str) -> str:
    return os.path.join(project, ".claude", "skills")


def command_line() -> list[str]:
    """Return the words that the running client was started with; none where /proc lacks them."""
    process = os.environ.get("CLAUDE_PID", "")
    if not process.isdecimal():
        return []
    try:
        with open(f"/proc/{process}/cmdline", "rb") as file:
            return os.fsdecode(file.read()).split("\0")
    except OSError:
        return []
