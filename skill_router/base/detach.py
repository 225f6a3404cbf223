"""Work that a prompt must not wait for."""

from __future__ import annotations

import os
import sys

from skill_router.base import places, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Not DETACHED_PROCESS: a venv's python.exe starts the real one, which would then open a console.
_NO_WINDOW_IN_NEW_GROUP = 0x08000000 | 0x00000200
_BOOT = (
    "import importlib, json, sys; sys.path.insert(0, sys.argv[1]); "
    "from skill_router.base import job_limits; job_limits.impose(); "
    "importlib.import_module(sys.argv[2]).run_detached(json.load(sys.stdin))"
)


def start(module: str, job: Any, lock_descriptor: int = -1) -> bool:
    """Run `module.run_detached(job)` in a process that outlives this one; False if it cannot.

    The job travels on stdin because command lines are public. The child holds none of our
    streams, since a host waits for as long as anything keeps the hook's stdout open. Except on
    Windows, it keeps the lock behind `lock_descriptor` until it ends. `job_limits` bounds its time
    and memory.
    """
    package_parent = os.path.dirname(places.PACKAGE)
    command = [sys.executable, "-I", "-c", _BOOT, package_parent, module]
    data = quickjson.dumps(job).encode("ascii")
    try:
        if sys.platform == "win32":
            _start_with_subprocess(command, data)
        else:
            if lock_descriptor >= 0:
                os.set_inheritable(lock_descriptor, True)
            _start_with_posix_spawn(command, data)
    except OSError:
        return False
    return True


def _start_with_posix_spawn(command: list[str], data: bytes) -> None:
    """Spares the hook the import of `subprocess`."""
    reader, writer = os.pipe()
    streams = [
        (os.POSIX_SPAWN_DUP2, reader, 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    with open(writer, "wb") as pipe:
        try:
            os.posix_spawn(command[0], command, os.environ, file_actions=streams, setsid=True)
        except NotImplementedError:  # built against a C library with no POSIX_SPAWN_SETSID
            os.posix_spawn(command[0], command, os.environ, file_actions=streams, setpgroup=0)
        finally:
            os.close(reader)
        pipe.write(data)


def _start_with_subprocess(command: list[str], data: bytes) -> None:
    import subprocess

    child = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=_NO_WINDOW_IN_NEW_GROUP,
    )
    assert child.stdin is not None
    with child.stdin:
        child.stdin.write(data)
