"""The Python side of hooks/plugin.sh."""

import json
import os
from contextlib import suppress
from pathlib import Path

from skill_router.base import files, told
from skill_router.base.errors import RouterError
from skill_router.base.locks import Lock
from skill_router.hosts import claude, start_folder
from skill_router.tools.setup import environment
from skill_router.tools.setup.command import is_runnable, shared_command_finds_a_program
from skill_router.tools.setup.entries import registrations
from skill_router.tools.setup.launcher import installation_in, write_missing_launcher

_NICENESS = 5


def main(source: Path, argv: list[str]) -> int:
    """Bring the environment in the data folder up to date, unless another process is at it."""
    folder = Path(argv[0])
    log = folder / "build.log"
    notice = folder / "notice.json"  # which plugin.sh passes on, once for each text
    with suppress(OSError):
        os.setsid()  # so that Ctrl-C in the host does not end the build
    os.nice(_NICENESS)
    # Not filelock: this runs before any library is installed.
    with Lock(str(folder / "lock")) as lock:
        if lock.busy:
            return 0
        try:
            if not environment.is_up_to_date(source, folder):
                environment.build(source, folder)
                marks = Path(told.folder()).glob("plugin-*")  # as plugin.sh names them
                for path in (notice, folder / "told.json", log, *marks):
                    files.remove_quietly(str(path))
        except (RouterError, OSError) as error:
            files.write_private(str(log), f"{error}\n".encode(errors="replace"))
            cause = str(error).partition("\n")[0]
            text = f"skill-router: {cause} A new session tries again. Details: {log}"
            files.write_private(str(notice), json.dumps({"systemMessage": text}).encode())
            return 1
        write_missing_launcher(installation_in(folder))  # for settings from another machine
    return 0


def has_other_hook() -> bool:
    """Return whether the settings register a hook that works, which the plugin's would repeat."""
    found = registrations(claude.HOST, start_folder())
    others = [r for r in found if r.event == claude.HOST.prompt_event and not r.from_plugin]
    # A shared command leaves the event to a personal one, even if that no longer works.
    personal = [other for other in others if not other.is_shared]
    if personal:
        return any(is_runnable(other.command) for other in personal)
    return bool(others) and shared_command_finds_a_program()
