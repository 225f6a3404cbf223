"""The files that setup keeps in Claude Code's folder: the planner's mod, and the slash commands.

The mod is a small plugin among the skills. It is there only while the provider `host` is on, so
that nobody else pays for a mod at start-up. People sync the folder, so no file holds a path.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from skill_router.base import files, places
from skill_router.core.state.session_files import mod_status_path
from skill_router.hosts.claude.paths import PLUGIN_DATA_VARIABLE, claude_dir
from skill_router.tools.setup.plugin_file import ForeignFile, read_source, write_source

MOD_NAME = "skill-router-planner"
FIRST_CLIENT_WITH_MODS = (2, 1, 287)
_MODULE = "hooks/mod.js"
_ABOUT = {
    "name": MOD_NAME,
    "version": "1.0.0",
    "description": "Lets skill-router's planner ask a small model on this session's login",
    "author": {"name": "The skill-router project"},
}
_PLUGINS_DOCTOR = f'`"${{{PLUGIN_DATA_VARIABLE}}}/current/bin/skill-router" doctor`'
_OWN_DOCTOR = "`skill-router doctor`, or else `~/.local/share/skill-router/launcher doctor`"
_SIGN = "`<skill_router_output>`"  # which tells our files from the user's own


def mod_folder() -> Path:
    return Path(claude_dir(), "skills", MOD_NAME)


def has_mod() -> bool:
    return read_source(str(mod_folder() / _MODULE)).startswith("// skill-router's mod")


def require_room_for_mod() -> None:
    folder = mod_folder()
    is_taken = os.path.lexists(folder) and not folder.is_dir()
    if is_taken or (not has_mod() and any(path.is_file() for path in folder.rglob("*"))):
        raise ForeignFile(str(folder))


def write_mod() -> bool:
    """Return whether anything had to be written."""
    if all(read_source(str(path)) == text for path, text in _mod_contents().items()):
        return False
    require_room_for_mod()
    for path, text in _mod_contents().items():
        write_source(str(path), text)
    files.remove_quietly(mod_status_path())
    return True


def remove_mod() -> bool:
    """Return whether it was there. Folders go too, if nothing else is in them."""
    if not has_mod():
        return False
    for path in reversed(_mod_contents()):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
    with suppress(OSError):
        mod_folder().rmdir()
        mod_folder().parent.rmdir()
    files.remove_quietly(mod_status_path())
    return True


def _mod_contents() -> dict[Path, str]:
    """The module is written first and removed last, since it shows that the folder is ours."""
    folder = mod_folder()
    return {
        folder / _MODULE: Path(places.bundled(*_MODULE.split("/"))).read_text("utf-8"),
        folder / "hooks" / "hooks.json": '{"modules": ["./mod.js"]}\n',
        folder / ".claude-plugin" / "plugin.json": json.dumps(_ABOUT, indent=2) + "\n",
    }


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
