"""A scratch home with the hook registered in it, for the speed and stress runs."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]


def install(folder, revision=""):
    """Install the checkout or a git revision as a user does, and return the venv's Python."""
    source = f"git+{REPO.as_uri()}@{revision}" if revision else REPO
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    python = str(Path(folder) / "bin" / "python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", source], check=True)
    return python


class ScratchHome:
    """Without `python`, the caller installs the product and then calls `use_hooks`."""

    def __init__(self, path, python=None):
        self.path = Path(path)
        self.python = python
        self.skills = self.path / ".claude" / "skills"
        self.project = self.path / "project"
        self.skills.mkdir(parents=True)
        (self.project / ".git").mkdir(parents=True)
        self.env = {
            "PATH": os.defpath,
            "HOME": str(self.path),
            "CLAUDE_CONFIG_DIR": str(self.path / ".claude"),
        }
        self.settings = self.path / ".claude" / "settings.json"
        # `setup` registers the event for a round of calls only with a client known to be recent.
        self.settings.with_name(".claude.json").write_text('{"lastOnboardingVersion": "2.1.358"}')
        if python:
            self.run("setup")
            self.use_hooks(self.settings)

    def use_hooks(self, file):
        """Take the command of each event from a file of Claude Code's settings."""
        self.hooks = {
            event: ["/bin/sh", "-c", groups[0]["hooks"][0]["command"]]
            for event, groups in json.loads(file.read_text())["hooks"].items()
        }
        self.hook = self.hooks["UserPromptSubmit"]

    def command(self, *args):
        return [self.python, "-I", "-m", "skill_router", *args]

    def run(self, *args):
        options = {"env": self.env, "cwd": self.project, "capture_output": True, "check": True}
        return subprocess.run(self.command(*args), **options).stdout

    def payload(self, prompt, session, **more):
        event = "SessionStart" if prompt is None else "UserPromptSubmit"
        fields = {"session_id": session, "cwd": str(self.project), "hook_event_name": event}
        return json.dumps({**fields, "prompt": prompt, **more}).encode()

    def timed(self, command, stdin=b"", env=None):
        """Seconds, and the finished process."""
        options = {"env": {**self.env, **(env or {})}, "cwd": self.project, "capture_output": True}
        started = time.perf_counter()
        done = subprocess.run(command, input=stdin, **options)
        return time.perf_counter() - started, done

    def leftover_processes(self):
        """Linux only."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if f"HOME={self.path}".encode() in (process / "environ").read_bytes().split(b"\0"):
                    found.append(int(process.name))
            except OSError:
                continue
        return found

    def settle(self, seconds=120):
        deadline = time.monotonic() + seconds
        while self.leftover_processes():
            assert time.monotonic() < deadline, "a process was left behind"
            time.sleep(0.05)
