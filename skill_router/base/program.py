"""Where programs are: those that we start, and this one, which a plugin leaves off the PATH."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys

from skill_router.base import places

CURRENT = "current"  # beside each environment that we build: a link to the one in use
_COMMANDS = (
    "add|doctor|eval|explain|find|forget|index|learn|list|mute|remove|route|setup|stats|teach"
    "|report|unmute|update|validate"
)
# A sentence such as "another skill-router setup is running" names no command to type.
_TO_TYPE = re.compile(
    rf"(?:^|(?<=[:&$] )|(?<=  )|(?<=['`(]))skill-router(?= (?:{_COMMANDS})\b)", re.M
)


def search_path(project: str = "") -> str:
    """Return the PATH without the folders that a project can put a program in.

    Those are the relative ones, and those inside `project` or the project that we were started in.
    """
    tops = [
        places.project_boundary(start) for start in (project, os.curdir) if os.path.isdir(start)
    ]
    # Someone who works in the home folder, or above it, is in no project.
    tops = [top for top in tops if not places.is_inside(os.path.realpath(places.home()), top)]
    kept = []
    for folder in os.environ.get("PATH", os.defpath).split(os.pathsep):
        real = os.path.realpath(folder) if os.path.isabs(folder) else ""
        if real and not any(places.is_inside(real, top) for top in tops):
            kept.append(folder)
    return os.pathsep.join(kept) or os.defpath.lstrip(".;")


def locate(name: str, project: str = "") -> str:
    """Return the full path to start a program by, or raise FileNotFoundError.

    On Windows, both a bare name and `shutil.which` would try the current folder first.
    """
    file = f"{name}.exe" if sys.platform == "win32" else name
    for folder in search_path(project).split(os.pathsep):
        path = os.path.join(folder, file)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(f"{name} is not on the PATH, outside the project")


def managed_folder() -> str:
    """Return the folder in which install.sh or the plugin built this installation, or ""."""
    # Not sys.prefix, which under -S is that of the system.
    environment = os.path.dirname(os.path.dirname(sys.executable))
    folder = os.path.dirname(environment)
    is_managed = os.path.realpath(os.path.join(folder, CURRENT)) == os.path.realpath(environment)
    return folder if is_managed else ""


def program_name() -> str:
    """Return the word that runs this installation in a shell."""
    folder = managed_folder()
    if not folder or shutil.which("skill-router"):
        return "skill-router"
    return shlex.quote(os.path.join(folder, CURRENT, "bin", "skill-router"))


def with_program(text: str) -> str:
    """Return a message with each command that it names made to run as it stands."""
    return _TO_TYPE.sub(lambda _: program_name(), text)
