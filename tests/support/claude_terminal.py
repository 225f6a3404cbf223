"""Claude Code's terminal interface under a pseudo-terminal, for keys such as Esc."""

import os
import re
import select
import subprocess
import threading
import time
from contextlib import contextmanager

from tests.support.model_api import text_of
from tests.support.plugins import update_json

ESC, ENTER, UP, CLEAR_LINE = "\x1b", "\r", "\x1b[A", "\x15"
_TIMEOUT_S = 60
_INVISIBLE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*|\s")


@contextmanager
def terminal(claude, *args):
    import termios

    update_json(
        claude.home.cfg / ".claude.json",
        hasCompletedOnboarding=True,
        customApiKeyResponses={"approved": [claude.env["ANTHROPIC_API_KEY"]], "rejected": []},
        projects={str(claude.home.project): {"hasTrustDialogAccepted": True}},
    )
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (50, 160))
    process = subprocess.Popen(
        [claude.program, "--permission-mode", "default", *args],
        env={**claude.env, "TERM": "xterm-256color"},
        cwd=claude.home.project,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    try:
        screen = Terminal(claude.api, ours)
        screen.wait_for("❯")
        yield screen
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


class Terminal:
    def __init__(self, api, descriptor):
        self._api = api
        self._descriptor = descriptor
        self.output = ""  # since the last key

    def press(self, keys, then=""):
        """Type, and wait until `then` is drawn and the screen has come to rest."""
        self.output = ""
        os.write(self._descriptor, keys.encode())
        self.wait_for(then)

    def wait_for(self, text):
        wanted = _INVISIBLE.sub("", text)
        self._read_until(lambda: wanted in _INVISIBLE.sub("", self.output))
        rested = time.monotonic() + 2
        while self._read(0.4) and time.monotonic() < rested:
            pass

    def send(self, prompt):
        """Return the text of the request that the prompt leads to."""
        self._api.reply = f"Answer{os.urandom(3).hex()}"
        self.press(prompt)
        self.press(ENTER, then=self._api.reply)
        return text_of(next(r for r in reversed(self._api.requests) if r.get("tools"))["messages"])

    def send_and_interrupt(self, prompt):
        """Press Esc while the model has yet to answer. The client puts the prompt back."""
        asked, released = threading.Event(), threading.Event()

        def hang(_request):
            asked.set()
            released.wait(_TIMEOUT_S)
            return "Bash", {"command": "true"}

        self._api.tool_calls[:] = [hang]
        self.press(prompt)
        os.write(self._descriptor, ENTER.encode())
        self._read_until(asked.is_set)
        self.press(ESC, then=prompt.split()[-1])
        released.set()
        self.press(CLEAR_LINE)

    def rewind(self, keys=("/rewind", ENTER)):
        """Take back the last prompt, in the menu that the keys open."""
        os.write(self._descriptor, keys[0].encode())
        time.sleep(0.2)  # or the two would be read as one paste, or one key
        self.press(keys[1], then="(current)")
        self.press(UP)
        self.press(ENTER, then="Restore conversation")
        self.press(ENTER)
        self.press(CLEAR_LINE)

    def _read_until(self, is_done):
        deadline = time.monotonic() + _TIMEOUT_S
        while not is_done():
            assert time.monotonic() < deadline, _INVISIBLE.sub(" ", self.output)[-3000:]
            self._read(0.05)

    def _read(self, wait_s):
        if not select.select([self._descriptor], [], [], wait_s)[0]:
            return False
        self.output += os.read(self._descriptor, 1 << 16).decode("utf-8", "replace")
        return True
