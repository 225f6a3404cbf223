"""The files that setup keeps in Claude Code's folder: the planner's mod, and the slash commands.

The mod is a small plugin among the skills. It is there only while the provider `host` is on, so
that nobody else pays for a mod at start-up. People sync the folder, so no file holds a path.
"""

import json
import os
from pathlib import Path

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.core.state.session_files import mod_status_path
from skill_router.hosts.claude.client import last_version
from skill_router.hosts.claude.paths import PLUGIN_DATA_VARIABLE, claude_dir
from skill_router.tools.editors.user_files import read_text, remove_empty_folders, write_text
from skill_router.tools.output import say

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


class ForeignFile(RouterError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path}: was not written by setup, so it was left alone. Move it and run this again."
        )


def mod_folder() -> Path:
    return Path(claude_dir(), "skills", MOD_NAME)


def client_has_mods() -> bool:
    version = last_version()
    return not version or version >= FIRST_CLIENT_WITH_MODS


def has_mod() -> bool:
    return read_text(str(mod_folder() / _MODULE)).startswith("// skill-router's mod")


def require_room_for_mod() -> None:
    folder = mod_folder()
    is_taken = os.path.lexists(folder) and not folder.is_dir()
    if is_taken or (not has_mod() and any(path.is_file() for path in folder.rglob("*"))):
        raise ForeignFile(str(folder))


def write_mod() -> None:
    contents = _mod_contents()
    if all(read_text(str(path)) == text for path, text in contents.items()):
        return
    require_room_for_mod()
    for path, text in contents.items():
        write_text(str(path), text)
    files.remove_quietly(mod_status_path())
    say(f"Wrote the mod that makes the calls: {mod_folder()}")
    say("It runs from the next session of Claude Code, or after /reload-plugins.")


def remove_mod() -> None:
    if not has_mod():
        return
    for path in reversed(_mod_contents()):  # so that the module goes last
        path.unlink(missing_ok=True)
        remove_empty_folders(path.parent)
    remove_empty_folders(mod_folder(), mod_folder().parent)
    files.remove_quietly(mod_status_path())
    say(f"Deleted the planner's mod in {mod_folder()}")


def _mod_contents() -> dict[Path, str]:
    """Return each file's text. The module, which marks the folder as ours, comes first."""
    folder = mod_folder()
    return {
        folder / _MODULE: Path(places.bundled(*_MODULE.split("/"))).read_text("utf-8"),
        folder / "hooks" / "hooks.json": '{"modules": ["./mod.js"]}\n',
        folder / ".claude-plugin" / "plugin.json": json.dumps(_ABOUT, indent=2) + "\n",
    }


def write_commands(folder: str) -> None:
    templates = sorted(Path(places.bundled("hooks", "commands")).glob("*.md"))
    paths = [os.path.join(folder, template.name) for template in templates]
    for path in paths:
        if os.path.lexists(path) and _SIGN not in read_text(path):
            raise ForeignFile(path)
    for template, path in zip(templates, paths, strict=True):
        write_text(path, template.read_text("utf-8").replace(_PLUGINS_DOCTOR, _OWN_DOCTOR))
    names = ", ".join(f"/skill-router:{template.stem}" for template in templates)
    say(f"Slash commands in {folder}: {names}")


def written_commands(folder: str) -> list[str]:
    paths = map(str, sorted(Path(folder).glob("*.md")))
    return [path for path in paths if _SIGN in read_text(path)]


def remove_commands(folder: str) -> None:
    paths = written_commands(folder)
    for path in paths:
        os.unlink(path)
    if paths:
        remove_empty_folders(folder, os.path.dirname(folder))
        say(f"Deleted the slash commands in {folder}")
