"""The plugin's hook stands down when the settings register a working one too."""

from __future__ import annotations

import os

from skill_router.base import files
from skill_router.hosts import start_folder
from skill_router.hosts.claude.paths import PLUGIN_DATA_VARIABLE, claude_dir

_TEAMS_COMMAND = b"\"grep -qs -e '-X skill-router ' "


def is_redundant() -> bool:
    """Tell whether the settings hold another hook of ours that works.

    Most show at a glance that they hold none, which spares the imports.
    """
    try:
        project = os.path.join(start_folder(), ".claude")
    except OSError:  # the working directory was deleted
        project = claude_dir()
    shared = files.read_or_nothing(os.path.join(project, "settings.json"))
    own = files.read_or_nothing(os.path.join(claude_dir(), "settings.json"))
    own += files.read_or_nothing(os.path.join(project, "settings.local.json"))
    if not _may_register_us(own):
        if not _may_register_us(shared):
            return False
        # A team's command runs the plugin's environment itself if it finds no other.
        found_at = os.path.join(claude_dir(), "plugins", "data", "skill-router-")
        is_found = os.environ.get(PLUGIN_DATA_VARIABLE, "").startswith(found_at)
        if is_found and _TEAMS_COMMAND in shared:
            return True

    from skill_router.tools.setup.plugin import has_other_hook

    return has_other_hook()


def _may_register_us(data: bytes) -> bool:
    """Tell whether the settings seem to hold our command, and not only the plugin's name."""
    if b"-X skill-router " in data:
        return True
    after_name = data.split(b"skill-router")[1:]
    return any(rest.partition(b" ")[2].startswith(b"hook") for rest in after_name)
