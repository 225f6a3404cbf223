"""Claude Code's own folders, looked up when they are asked for."""

from __future__ import annotations

import os

from skill_router.base.places import home


def claude_dir() -> str:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    return os.path.abspath(os.path.expanduser(moved)) if moved else os.path.join(home(), ".claude")


def user_skills_dir() -> str:
    return os.path.join(claude_dir(), "skills")


def project_skills_dir(project: str) -> str:
    return os.path.join(project, ".claude", "skills")
