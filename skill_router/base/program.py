"""How the user runs this installation, which a plugin does not put on the PATH."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys

CURRENT = "current"  # beside each environment that we build: a link to the one in use
_COMMANDS = (
    "add|doctor|eval|explain|find|forget|index|learn|list|mute|remove|route|setup|stats|teach"
    "|unmute|update|validate"
)
# A sentence such as "another skill-router setup is running" names no command to type.
_TO_TYPE = re.compile(
    rf"(?:^|(?<=[:&$] )|(?<=  )|(?<=['`(]))skill-router(?= (?:{_COMMANDS})\b)", re.M
)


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
