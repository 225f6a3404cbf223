"""The slash commands for a user without the plugin, as files in the host's own folder."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.base.program import program_name
from skill_router.hosts.claude.paths import PLUGIN_DATA_VARIABLE
from skill_router.tools.editors import user_files

_PLUGINS_PROGRAM = f'"${{{PLUGIN_DATA_VARIABLE}}}/current/bin/skill-router"'
_SIGN = b"`<skill_router_output>`"  # which tells our files from the user's own


def write_commands(folder: str) -> list[str]:
    """Write the files, and return the names of the commands."""
    templates = sorted(Path(places.bundled("hooks", "commands")).glob("*.md"))
    paths = [os.path.join(folder, template.name) for template in templates]
    for path in paths:
        if os.path.lexists(path) and not _is_ours(path):
            raise RouterError(
                f"{path}: was not written by setup, so it was left alone. "
                "Move it and run this again."
            )
    for template, path in zip(templates, paths, strict=True):
        _write(path, template.read_text("utf-8").replace(_PLUGINS_PROGRAM, program_name()))
    return [f"/skill-router:{template.stem}" for template in templates]


def written_commands(folder: str) -> list[str]:
    return [str(path) for path in sorted(Path(folder).glob("*.md")) if _is_ours(str(path))]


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


def _write(path: str, text: str) -> None:
    user_files.edit(path, lambda _: os.fsencode(text), files.MAX_JSON_BYTES)


def _is_ours(path: str) -> bool:
    try:
        return _SIGN in files.read_bytes(path, files.MAX_JSON_BYTES)
    except files.UnreadableFile:
        return False
