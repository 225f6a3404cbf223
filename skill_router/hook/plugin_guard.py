"""The plugin's hook stands down when the settings register a working one too."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.hosts import start_folder


def is_redundant() -> bool:
    """Most settings show at a glance that they hold no hook of ours, which spares the imports."""
    try:
        project = os.path.join(start_folder(), ".claude")
    except OSError:  # the working directory was deleted
        project = places.claude_dir()
    paths = (
        os.path.join(places.claude_dir(), "settings.json"),
        os.path.join(project, "settings.json"),
        os.path.join(project, "settings.local.json"),
    )
    if not any(_may_register_us(path) for path in paths):
        return False

    from skill_router.install.plugin import exit_0_if_redundant

    try:
        exit_0_if_redundant()
    except SystemExit as ending:
        return ending.code == 0
    return False


def _may_register_us(path: str) -> bool:
    """The plugin's own name is in the settings too, but not as part of such a command."""
    try:
        data = files.read_bytes(path, files.MAX_JSON_BYTES)
    except files.UnreadableFile:
        return False
    if b"-X skill-router " in data:
        return True
    return any(
        rest.partition(b" ")[2].startswith(b"hook") for rest in data.split(b"skill-router")[1:]
    )
