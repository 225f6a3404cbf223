"""The command line that a host is given: how it is written, and how it is recognised again."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

from skill_router.base import places
from skill_router.hosts import host_option
from skill_router.hosts.host import Host

CURRENT = "current"  # beside each environment that we build: a link to the one in use
PACKAGES = "packages"  # inside it: a link to site-packages, whose path holds Python's version
# Python ignores -X options that it does not know, so this label works in every shell.
_LABEL = ("-X", "skill-router")
_OURS = re.compile(r"""-X skill-router(\s|$)|(^|[\s/\\'"])skill-router(\.exe)?['"]? hook(\s|$)""")


def is_ours(command: object) -> bool:
    """A hand-written `skill-router hook` is ours too."""
    return isinstance(command, str) and bool(_OURS.search(command))


def is_runnable(command: str) -> bool:
    """The program and the script that it names are still there."""
    try:
        words = shlex.split(command.removeprefix("& "))
    except ValueError:
        return False
    if not words or not shutil.which(os.path.expanduser(os.path.expandvars(words[0]))):
        return False
    return all(os.path.isfile(word) for word in words if word.endswith("hook.py"))


def settings_for(host: Host) -> dict[str, Any]:
    """What the host's hook file must hold to run this installation."""
    return host.registration(command_line(host, hook_words(host)))


def hook_words(host: Host) -> list[str]:
    return _program_words() + host_option(host.name).split()


def command_line(host: Host, words: list[str]) -> str:
    """The words for the host's shell, made to succeed whatever happens: failure can block it."""
    if sys.platform == "win32" and host.uses_powershell:
        return f"& {' '.join(map(_quote_powershell, words))} 2>$null; exit 0"
    return f"{' '.join(map(quote, words))} 2>/dev/null || true"


def quote(word: str) -> str:
    """Hosts fill in $NAME before the shell sees any quotes, so a name never follows the sign."""
    return shlex.quote(word).replace("$", "$''")


def _quote_powershell(word: str) -> str:
    return word if re.fullmatch(r"[\w-]+", word) else "'" + word.replace("'", "''") + "'"


def _program_words() -> list[str]:
    python, script = Path(sys.executable), Path(places.bundled("hooks", "hook.py"))
    packages = Path(sysconfig.get_path("platlib")).resolve()
    # -S saves the search for site-packages, and can be used when the script lies in the only one.
    is_self_contained = (
        script.resolve().is_relative_to(packages) and sys.base_prefix not in site.PREFIXES
    )
    current = Path(sys.prefix).parent / CURRENT
    if is_self_contained and current.resolve() == Path(sys.prefix).resolve():
        # Paths that outlast an upgrade.
        python = current / "bin" / "python"
        script = current / PACKAGES / script.resolve().relative_to(packages)
    flags = ["-I", "-S"] if is_self_contained else ["-I"]
    return [python.as_posix(), *flags, *_LABEL, script.as_posix()]
