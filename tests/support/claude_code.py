"""The published Claude Code, run in a scratch home against a loopback API.

with claude_code(home) as claude:
    home.cli("setup")
    with claude.session() as session:
        request = session.send("use rds-postgres", tools=[("Bash", {"command": "ls"})])
    rows = session.transcript.read_text()
"""

import json
import os
import select
import subprocess
import threading
import time
from contextlib import contextmanager

from tests.support.downloads import client_program
from tests.support.model_api import ModelApi, text_of
from tests.support.network import loopback_only, refusing_proxy
from tests.support.plugins import update_json, write_json

_TIMEOUT_S = 180
_SWITCHES = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY"),
    *("DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING"),
)


@contextmanager
def claude_code(home, version=""):
    """Start any other server that the hook must reach inside this block."""
    program = client_program("claude", version)
    with loopback_only(), ModelApi() as api:
        yield ClaudeCode(program, home, api)


class ClaudeCode:
    def __init__(self, program, home, api):
        self.program, self.home, self.api = program, home, api
        self.env = {
            **os.environ,
            **refusing_proxy(api.url),
            **dict.fromkeys(_SWITCHES, "1"),
            "ANTHROPIC_API_KEY": "made-up",
            "ANTHROPIC_BASE_URL": api.url,
        }

    def command(self, *args, cwd=None):
        """Such as `plugin install`. It must succeed."""
        done = subprocess.run(
            [self.program, *map(str, args)],
            env=self.env,
            cwd=cwd or self.home.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT_S,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def session(self, *args, cwd=None):
        streams = ("--input-format", "stream-json", "--output-format", "stream-json")
        options = ("--verbose", "--include-hook-events", "--allowedTools", "Bash,Skill")
        with subprocess.Popen(
            [self.program, "-p", *streams, *options, *args],
            env=self.env,
            cwd=cwd or self.home.project,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            timer = threading.Timer(_TIMEOUT_S, process.kill)
            timer.start()
            try:
                yield Session(self, process)
            finally:
                process.communicate()
                timer.cancel()

    def use_subscription(self):
        """Swap the key for a stored, made-up login, of which hooks are given nothing."""
        del self.env["ANTHROPIC_API_KEY"]
        login = {"accessToken": "made-up-login", "expiresAt": 4e12, "scopes": ["user:inference"]}
        write_json(self.home.cfg / ".credentials.json", {"claudeAiOauth": login})

    def ask_in_terminal(self, prompt):
        """Type the prompt into the terminal UI, and return the text of the request it leads to."""
        import pty

        trusted = {str(self.home.project): {"hasTrustDialogAccepted": True}}
        update_json(self.home.cfg / ".claude.json", hasCompletedOnboarding=True, projects=trusted)
        ours, theirs = pty.openpty()
        screen = bytearray()

        def read_until(is_done):
            deadline = time.monotonic() + _TIMEOUT_S
            while not (found := is_done()):
                assert time.monotonic() < deadline, screen[-3000:]
                if select.select([ours], [], [], 0.05)[0]:
                    screen.extend(os.read(ours, 1 << 16))
            return found

        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        env = {**self.env, "TERM": "xterm"}
        with subprocess.Popen([self.program], env=env, cwd=self.home.project, **streams) as process:
            try:
                read_until(lambda: "❯".encode() in screen)
                os.write(ours, prompt.encode())
                read_until(lambda: prompt.split()[-1].encode() in screen)
                os.write(ours, b"\r")
                [request, *_] = read_until(lambda: [r for r in self.api.requests if r.get("tools")])
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)
        return text_of(request["messages"])

    def ask(self, prompt, *args, cwd=None):
        with self.session(*args, cwd=cwd) as session:
            return session.send(prompt)


class Session:
    def __init__(self, client, process):
        self._client, self._process = client, process
        self.events = []

    def send(self, prompt, tools=(), *, may_be_blocked=False):
        """The text of the turn's last request to the model. `tools` are called first, in order."""
        api = self._client.api
        api.tool_calls[:] = tools
        earlier = len(api.requests)
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            self.events.append(event := json.loads(line))
            if event.get("subtype") == "hook_response" and not may_be_blocked:
                assert event["outcome"] == "success" and not event["stderr"], event
            if event["type"] == "result":
                assert not event["is_error"], event
                return text_of(api.requests[-1]["messages"]) if api.requests[earlier:] else ""
        raise AssertionError(f"the client ended early: {self.events[-3:]}")

    @property
    def id(self):
        return self.events[-1]["session_id"]

    @property
    def messages(self):
        """What hooks have told the user."""
        outputs = [e["stdout"] for e in self.events if e.get("subtype") == "hook_response"]
        said = [json.loads(output).get("systemMessage") for output in outputs if output.strip()]
        return list(filter(None, said))

    @property
    def transcript(self):
        """Complete once the session has ended."""
        return next(self._client.home.cfg.glob(f"projects/*/{self.id}.jsonl"))
