"""The mod behind the provider `host`: a small plugin that Claude Code finds among the skills.

It is there only while that provider is on, so that nobody else pays for a mod at start-up.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from skill_router.base import files, places
from skill_router.core.state.session_files import mod_status_path
from skill_router.hosts.claude.paths import claude_dir
from skill_router.tools.setup.plugin_file import ForeignFile, read_source, write_source

NAME = "skill-router-planner"
FIRST_CLIENT = (2, 1, 287)
_MODULE = "hooks/mod.js"
_ABOUT = {
    "name": NAME,
    "version": "1.0.0",
    "description": "Lets skill-router's planner ask a small model on this session's login",
    "author": {"name": "The skill-router project"},
}


def mod_folder() -> Path:
    return Path(claude_dir(), "skills", NAME)


def is_installed() -> bool:
    return read_source(str(mod_folder() / _MODULE)).startswith("// skill-router's mod")


def is_current() -> bool:
    return all(read_source(str(path)) == text for path, text in _contents().items())


def require_replaceable() -> None:
    folder = mod_folder()
    is_taken = os.path.lexists(folder) and not folder.is_dir()
    if is_taken or (not is_installed() and any(path.is_file() for path in folder.rglob("*"))):
        raise ForeignFile(str(folder))


def write_mod() -> bool:
    """Return whether anything had to be written."""
    if is_current():
        return False
    require_replaceable()
    for path, text in _contents().items():
        write_source(str(path), text)
    files.remove_quietly(mod_status_path())
    return True


def remove_mod() -> bool:
    """Return whether it was there. Folders go too, if nothing else is in them."""
    if not is_installed():
        return False
    for path in reversed(_contents()):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
    with suppress(OSError):
        mod_folder().rmdir()
        mod_folder().parent.rmdir()
    files.remove_quietly(mod_status_path())
    return True


def _contents() -> dict[Path, str]:
    """The module is written first and removed last, since it shows that the folder is ours."""
    folder = mod_folder()
    return {
        folder / _MODULE: Path(places.bundled(*_MODULE.split("/"))).read_text("utf-8"),
        folder / "hooks" / "hooks.json": '{"modules": ["./mod.js"]}\n',
        folder / ".claude-plugin" / "plugin.json": json.dumps(_ABOUT, indent=2) + "\n",
    }
