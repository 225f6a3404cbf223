"""The process that a host runs: it always exits 0, soon, with the host's JSON or nothing."""

from __future__ import annotations

import os

from skill_router.base.attempt import set_patience
from skill_router.hook.watchdog import Watchdog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.base.bytecode import BytecodeArchive

MAX_PAYLOAD_BYTES = 32 << 20
_MAX_DRAINED_BYTES = 1 << 30


def main(argv: list[str], archive: BytecodeArchive | None = None) -> int:
    """Does not return: skipping the interpreter's tidying up saves a tenth of the hook's time."""
    watchdog = Watchdog()
    set_patience((watchdog.deadline - watchdog.started) / 8)
    host_name = _option(argv, "--host")
    watchdog.on_expiry = lambda: _miss_deadline_unread(host_name)
    try:
        payload = _read_stdin()
        if "--mod" in argv:
            from skill_router.hook.mod import answer_mod

            _write(answer_mod(payload, watchdog), watchdog)
            os._exit(0)
        if "--plugin" in argv:
            from skill_router.hook.plugin_guard import is_redundant

            if is_redundant():
                os._exit(0)
        from skill_router.hook.dispatch import dispatch

        dispatch(payload, host_name, watchdog, lambda text: _write(text, watchdog))
        if archive and archive.is_damaged:
            from skill_router.hook import background

            background.replace_archive()
    except BaseException as error:
        _record(error)
    os._exit(0)


def _read_stdin() -> bytes:
    """Empty if it is over the limit. The rest is still read, or the host sees a broken pipe."""
    chunks = []
    size = 0
    try:
        while size < _MAX_DRAINED_BYTES and (chunk := os.read(0, 1 << 16)):
            size += len(chunk)
            if size <= MAX_PAYLOAD_BYTES:
                chunks.append(chunk)
    except OSError:
        return b""
    return b"".join(chunks) if size <= MAX_PAYLOAD_BYTES else b""


def _write(text: str, watchdog: Watchdog) -> None:
    data = text.encode("ascii")
    with watchdog.writing:
        while data:
            data = data[os.write(1, data) :]


def _option(argv: list[str], name: str) -> str:
    words = [part for word in argv for part in word.split("=", 1)]
    return words[words.index(name) + 1] if name in words[:-1] else ""


def _miss_deadline_unread(host_name: str) -> None:
    from skill_router.core.state import log
    from skill_router.hosts import DEFAULT_HOST, start_folder

    log.missed_deadline(host_name or DEFAULT_HOST, "unread", "", start_folder())


def _record(error: BaseException) -> None:
    try:
        from skill_router.core.state import log

        log.record_crash(error, with_message=False)
    except BaseException:
        pass
