"""One line of `doctor`'s report, and the commands of the system that mend a fault."""

import os
import sys
from pathlib import Path

from skill_router.base.program import in_powershell, typed
from skill_router.base.record import Record

_CMDLETS = {"cd": "Set-Location", "mv": "Move-Item", "rm": "Remove-Item"}


class Finding(Record):
    check: str
    status: str  # "ok", "warning" or "error"
    message: str
    fix: str = ""  # a command line
    choices: tuple[str, ...] = ()  # what the user could do instead, each with its price


def editor_command(path: str) -> str:
    editor = "notepad" if sys.platform == "win32" else "${EDITOR:-vi}"
    return f"{editor} {typed(path)}"


def unset_command(variable: str) -> str:
    return f"Remove-Item Env:{variable}" if in_powershell() else f"unset {variable}"


def file_command(name: str, *paths: str) -> str:
    """Return `cd`, `mv` or `rm`. PowerShell would take a bracket in a path for a wildcard."""
    if in_powershell():
        return typed(_CMDLETS[name], "-LiteralPath", *paths)
    return typed(name, *paths)


def access_command(path: str, rights: str, *, is_deep: bool = True) -> str:
    """Return what gives the user those rights. On Windows, the path gets its folder's."""
    if sys.platform == "win32":
        as_written = "" if in_powershell() else "MSYS_NO_PATHCONV=1 "
        reset = "/reset /t" if is_deep else "/reset"
        return f"{as_written}icacls {typed(path)} {reset}"
    chmod = "chmod -R" if is_deep else "chmod"
    return f"{chmod} u+{rights} {typed(path)}"


def writable_command(folder: str) -> str:
    """Return what lets the router write in a folder, or make it."""
    if folder.startswith(os.devnull):  # no home folder is known
        return "$env:USERPROFILE = 'YOUR HOME'" if in_powershell() else "export HOME=/your/home"
    nearest = Path(folder)
    while not os.path.lexists(nearest) and nearest != nearest.parent:
        nearest = nearest.parent
    if not os.path.isdir(nearest):
        return file_command("mv", str(nearest), f"{nearest}.old")
    return access_command(str(nearest), "rwX", is_deep=nearest == Path(folder))
