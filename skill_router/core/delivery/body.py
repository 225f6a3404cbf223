"""A skill's text as the host's own loader would give it, read from disk at the last moment."""

from __future__ import annotations

import os

from skill_router.base import textfile
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES, split_front_matter
from skill_router.core.skills.model import Skill


def read_body(skill: Skill, project: str) -> str:
    """Raises UnreadableFile. Only folder names are filled in; nothing is run."""
    body = split_front_matter(textfile.read_text(skill.path, MAX_SKILL_BYTES))[2]
    folders = {
        "${CLAUDE_SKILL_DIR}": os.path.dirname(skill.path),
        "${CLAUDE_PROJECT_DIR}": project,
        "${CLAUDE_PLUGIN_ROOT}": skill.plugin_root,
    }
    for placeholder, folder in folders.items():
        if folder:
            body = body.replace(placeholder, folder)
    return body
