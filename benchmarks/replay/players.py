"""The two ways to play a user's turns: in this process, and through the installed hook."""

import json
import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from benchmarks.peers import scratch_environment
from benchmarks.replay.users import furnish
from benchmarks.scratch import ScratchHome
from skill_router.core.evidence.habits.memory import Memory
from skill_router.core.skills.library import open_library
from skill_router.tools.eval.player import Player

_TAG = re.compile(r'^<skill name="(.*?)" role="(\w+)" delivery="(\w+)"', re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    spoke: bool
    offered: tuple[str, ...]  # the first three primary or suggested skills
    inlined: tuple[str, ...]


def answer_in(context):
    tags = _TAG.findall(context)
    offered = [name for name, role, _ in tags if role in ("primary", "suggested")]
    inlined = [name for name, _, delivery in tags if delivery == "inline"]
    return Answer(bool(context), tuple(offered[:3]), tuple(inlined))


class InProcess:
    def __init__(self, library):
        self.library = library
        self.visible = {skill.name for skill in library.catalog.skills() if not skill.hidden}
        self._player = None

    def begin(self, session, time, compacted=False):
        self._player = self._player or Player(self.library, Memory.empty(time))
        self._player.begin()

    def prompt(self, text, reply, time):
        return answer_in(self._player.prompt(text, reply, time).context)

    def load(self, name, time):
        self._player.load(name, time)

    @property
    def conversation(self):
        return self._player.conversation


@contextmanager
def user_library(user):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        project = furnish(user, home)
        with mock.patch.dict(os.environ, scratch_environment(home), clear=True):
            yield open_library(str(project))


class ThroughHook:
    """Sends Claude Code's events to the commands that `setup` registered, with a transcript."""

    def __init__(self, user, folder, python):
        self._home = home = ScratchHome(folder, python)
        home.project = furnish(user, home.path)
        home.env["SKILL_ROUTER_DEADLINE_S"] = "14"
        home.run("index")
        listed = json.loads(home.run("list", "--json"))["skills"]
        self.visible = {skill["name"] for skill in listed}
        self._hooks = json.loads((home.path / ".claude" / "settings.json").read_text())["hooks"]
        self._transcript = home.path / "transcript.jsonl"
        self._session = ""

    def begin(self, session, time, compacted=False):
        self._session = session
        self._transcript.write_text("")
        self._send("SessionStart", source="compact" if compacted else "startup")

    def prompt(self, text, reply, time):
        message = {
            "id": str(time),
            "role": "assistant",
            "content": [{"type": "text", "text": reply}],
        }
        row = {"type": "assistant", "message": message}
        self._transcript.write_text(json.dumps(row) + "\n" if reply else "")
        output = json.loads(self._send("UserPromptSubmit", prompt=text) or "{}")
        return answer_in(output.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def load(self, name, time):
        response = {"success": True, "commandName": name}
        call = {"tool_name": "Skill", "tool_input": {"skill": name}, "tool_response": response}
        if "PostToolBatch" in self._hooks:
            self._send("PostToolBatch", tool_calls=[call])
        if "PostToolUse" in self._hooks:
            self._send("PostToolUse", **call)

    def _send(self, event, **fields):
        payload = {
            "session_id": self._session,
            "transcript_path": str(self._transcript),
            "cwd": str(self._home.project),
            "hook_event_name": event,
            **fields,
        }
        entry = self._hooks[event][0]["hooks"][0]
        command = ["/bin/sh", "-c", entry["command"]]
        if "args" in entry:
            command = [entry["command"], *entry["args"]]
        options = {"env": self._home.env, "cwd": self._home.project, "capture_output": True}
        return subprocess.run(command, input=json.dumps(payload).encode(), **options).stdout
