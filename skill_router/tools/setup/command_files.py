"""The slash commands for a user without the plugin, as files in the host's own folder."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from skill_router.base import places
from skill_router.hosts.claude.paths import PLUGIN_DATA_VARIABLE
from skill_router.tools.setup.plugin_file import ForeignFile, read_source, write_source

_PLUGINS_DOCTOR = f'`"${{{PLUGIN_DATA_VARIABLE}}}/current/bin/skill-router" doctor`'
# With no path of this machine, since people sync that folder.
_OWN_DOCTOR = "`skill-router doctor`, or else `~/.local/share/skill-router/launcher doctor`"
_SIGN = "`<skill_router_output>`"  # which tells our files from the user's own


def write_commands(folder: str) -> list[str]:
    """Write the files, and return the names of the commands."""
    templates = sorted(Path(places.bundled("hooks", "commands")).glob("*.md"))
    paths = [os.path.join(folder, template.name) for template in templates]
    for path in paths:
        if os.path.lexists(path) and _SIGN not in read_source(path):
            raise ForeignFile(path)
    for template, path in zip(templates, paths, strict=True):
        write_source(path, template.read_text("utf-8").replace(_PLUGINS_DOCTOR, _OWN_DOCTOR))
    return [f"/skill-router:{template.stem}" for template in templates]


def written_commands(folder: str) -> list[str]:
    paths = map(str, sorted(Path(folder).glob("*.md")))
    return [path for path in paths if _SIGN in read_source(path)]


def remove_commands(folder: str) -> bool:
    """Return whether there were any. Their folders go too, if nothing else is in them."""
    paths = written_commands(folder)
    for path in paths:
        os.unlink(path)
    if paths:
        with suppress(OSError):
            os.rmdir(folder)
            os.rmdir(os.path.dirname(folder))
    return bool(paths)
