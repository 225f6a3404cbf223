"""Play a user's turns as Claude Code's events: to the hook's code, or to the installed hook."""

import json
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from benchmarks.peers import scratch_environment
from benchmarks.replay.users import furnish
from benchmarks.scratch import ScratchHome
from skill_router.base import detach
from skill_router.core.skills.library import open_library
from skill_router.core.skills.project import profile
from skill_router.hook.dispatch import dispatch

_TAG = re.compile(r'^<skill name="(.*?)" role="(\w+)" delivery="(\w+)"', re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    spoke: bool
    first: str  # the block's first skill that is no dependency, or ""
    inlined: tuple[str, ...]


def answer_in(context):
    tags = _TAG.findall(context)
    shown = [name for name, role, _ in tags if role != "dependency"]
    inlined = [name for name, _, delivery in tags if delivery == "inline"]
    return Answer(bool(context), shown[0] if shown else "", tuple(inlined))


class EventPlayer:
    """Stands in for Claude Code. `run` takes an event's name and payload, and returns stdout."""

    def __init__(self, home, project, visible, run):
        self.visible = visible
        self._project = project
        self._run = run
        self._transcript = home / "transcript.jsonl"
        self._session = ""

    def begin(self, session, compacted=False):
        self._session = session
        self._transcript.write_text("")
        return self._send("SessionStart", source="compact" if compacted else "startup")

    def prompt(self, text, reply):
        message = {"id": "last", "role": "assistant", "content": [{"type": "text", "text": reply}]}
        row = {"type": "assistant", "message": message}
        self._transcript.write_text(json.dumps(row) + "\n" if reply else "")
        return self._send("UserPromptSubmit", prompt=text)

    def act(self, steps):
        """Play one round of tool calls."""
        return self._send("PostToolBatch", tool_calls=[self._call(*step) for step in steps])

    def load(self, name):
        response = {"success": True, "commandName": name}
        call = {"tool_name": "Skill", "tool_input": {"skill": name}, "tool_response": response}
        self._send("PostToolUse", **call)

    def _call(self, tool, subject):
        given = {}
        if tool == "Bash":
            given["command"] = subject
        elif tool in ("Read", "Edit", "Write"):
            given["file_path"] = os.path.join(self._project, subject)
        return {"tool_name": tool, "tool_input": given, "tool_response": ""}

    def _send(self, event, **fields):
        payload = {
            "session_id": self._session,
            "transcript_path": str(self._transcript),
            "cwd": str(self._project),
            "hook_event_name": event,
            **fields,
        }
        output = json.loads(self._run(event, json.dumps(payload).encode()) or "{}")
        return answer_in(output.get("hookSpecificOutput", {}).get("additionalContext", ""))


@contextmanager
def user_library(user):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        project = furnish(user, home)
        with (
            mock.patch.dict(os.environ, scratch_environment(home), clear=True),
            # The key decides which cues share a counter of the habits, so the scratch folder's
            # random name would tip a close call now and then.
            mock.patch.object(profile, "project_key", return_value=f"/{user.name}"),
        ):
            yield open_library(str(project))


@contextmanager
def in_process(user):
    """Yields a player that calls the hook's own dispatch, with no deadline and no detached job."""

    def run(_event, payload):
        written = []
        now = time.monotonic()
        watchdog = SimpleNamespace(started=now, deadline=now + 600, waiting_ends=now + 600)
        dispatch(payload, "", watchdog, written.append)
        return "".join(written)

    with (
        user_library(user) as library,
        mock.patch.object(detach, "start", return_value=False),
        mock.patch("skill_router.hook.dispatch._PROJECT_WAIT_S", 600),  # a busy machine
    ):
        visible = {skill.name for skill in library.catalog.skills() if not skill.hidden}
        project = Path(library.project)
        yield EventPlayer(project.parent, project, visible, run)


@contextmanager
def through_hook(user, python):
    """Yields a player that runs the commands which `setup` registers."""

    def run(event, payload):
        entry = hooks[event][0]["hooks"][0]
        command = ["/bin/sh", "-c", entry["command"]]
        if "args" in entry:
            command = [entry["command"], *entry["args"]]
        options = {"env": home.env, "cwd": home.project, "capture_output": True}
        return subprocess.run(command, input=payload, **options).stdout

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = ScratchHome(Path(folder).resolve(), python)
        home.project = furnish(user, home.path)
        home.env["SKILL_ROUTER_DEADLINE_S"] = "14"
        home.run("index")
        visible = {skill["name"] for skill in json.loads(home.run("list", "--json"))["skills"]}
        hooks = json.loads(home.settings.read_text())["hooks"]
        yield EventPlayer(home.path, home.project, visible, run)
