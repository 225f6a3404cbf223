"""Where programs are, this one included, and how a command is written for the user to type."""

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
    "|pin|report|unmute|unpin|update|validate"
)
# A sentence such as "another skill-router setup is running" names no command to type.
_TO_TYPE = re.compile(
    rf"(?:^|(?<=[:&${{] )|(?<=  )|(?<=['`(]))skill-router(?= (?:{_COMMANDS})\b)", re.M
)


def search_path(project: str = "") -> str:
    """Return the PATH without the folders that a project can put a program in.

    Those are the relative ones, and those inside `project` or the project that we were started in.
    """
    tops = []
    for start in filter(os.path.isdir, (project, os.curdir)):
        top = places.project_boundary(start)
        # Someone who works in the home folder, or above it, is in no project.
        if not places.is_inside(os.path.realpath(places.home()), top):
            tops.append(top)
    kept = []
    for folder in os.environ.get("PATH", os.defpath).split(os.pathsep):
        if os.path.isabs(folder):
            real = os.path.realpath(folder)
            if not any(places.is_inside(real, top) for top in tops):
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
    if shutil.which("skill-router"):
        return "skill-router"
    if sys.platform == "win32":  # where pip's programs are seldom on the PATH
        call = "& " if in_powershell() else ""
        return call + typed(sys.executable, "-m", "skill_router")
    folder = managed_folder()
    return typed(os.path.join(folder, CURRENT, "bin", "skill-router")) if folder else "skill-router"


def in_powershell() -> bool:
    """Return whether the user's shell is taken to be PowerShell: on Windows, outside Git Bash."""
    return sys.platform == "win32" and "MSYSTEM" not in os.environ


def typed(*words: str) -> str:
    """Return the words as the user's shell reads them back."""
    quote = _in_powershell_quotes if in_powershell() else shlex.quote
    return " ".join(quote(word) for word in words)


def in_turn(first: str, second: str) -> str:
    """Return a line that runs the second command if the first succeeds."""
    # Windows comes with a PowerShell that has no &&.
    return f"{first}; if ($?) {{ {second} }}" if in_powershell() else f"{first} && {second}"


def _in_powershell_quotes(word: str) -> str:
    if re.fullmatch(r"(?!\d)[\w\\/.][\w\\/.:=@+-]*|--?[\w-]+", word):
        return word
    if word and not re.search(r'["“”„$`%]|\\$', word):
        return f'"{word}"'  # which cmd.exe reads too
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def with_program(text: str) -> str:
    """Return a message with each command that it names made to run as it stands."""
    return _TO_TYPE.sub(lambda _: program_name(), text)
