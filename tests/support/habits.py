"""A user with a habit: live through the hook, or in transcripts shaped like Claude Code's."""

import json
import time
import uuid
from collections import Counter
from datetime import UTC, datetime

from skill_router.core.evidence.habits.memory import Habits
from skill_router.core.evidence.habits.store import read_memory
from skill_router.core.evidence.situation import phrases_of
from skill_router.core.skills.project.profile import project_key
from tests.support.home import write

SKILL = "zebra"
PROMPT = "ship it to the harbour"
DAY_S = 24 * 3600


def install_skills(home):
    """The description of `SKILL` shares no word with any prompt."""
    home.install_starter()
    return home.skill(SKILL, "Quux frobnication procedure.")


def load(home, session, skill=SKILL, **options):
    response = {"success": True, "commandName": skill}
    call = {"tool_name": "Skill", "tool_input": {"skill": skill}, "tool_response": response}
    home.hook(home.payload("PostToolUse", session, **call), **options)


def use(home, prompt=PROMPT, skill=SKILL, **options):
    """One new conversation, in which the agent loads the skill. Returns the prompt's context."""
    session = str(uuid.uuid4())
    context = home.context(prompt, session, **options)
    load(home, session, skill, **options)
    return context


def is_offered(home, prompt=PROMPT, skill=SKILL, **options):
    """Asks `route`, which teaches nothing."""
    return f'<skill name="{skill}"' in home.cli("route", "--context", prompt, **options).stdout


def stored_uses():
    return Counter(use.skill for use in read_memory().uses.unpacked())


def habits_in(folder):
    return Habits(read_memory(), project_key(str(folder)), time.time())


def times_typed(home, word):
    (cue,) = phrases_of(word)
    return habits_in(home.project).typed(cue)


def times_after(home, word, skill=SKILL):
    (cue,) = phrases_of(word)
    return habits_in(home.project).uses_after(cue).get(skill, 0)


def stored_files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Transcript:
    def __init__(self, home, folder=None, days_ago=1):
        self.session = str(uuid.uuid4())
        self.folder = folder or home.project
        name = str(self.folder).replace("/", "-")
        self.path = home.cfg / "projects" / name / f"{self.session}.jsonl"
        self.lines = []
        self._time = time.time() - days_ago * DAY_S

    def row(self, kind, content=None, **fields):
        self._time += 1
        row = {"type": kind, "uuid": str(uuid.uuid4()), "cwd": str(self.folder), **fields}
        if content is not None:
            row["message"] = {"role": kind, "content": content}
        row["timestamp"] = datetime.fromtimestamp(self._time, UTC).isoformat()
        return self.line(json.dumps(row, separators=(",", ":")))

    def line(self, text):
        self.lines.append(text if isinstance(text, bytes) else text.encode())
        return self

    def prompt(self, text=PROMPT, **fields):
        return self.row("user", text, **{"turnOrigin": "human", **fields})

    def reply(self, text):
        return self.row("assistant", [{"type": "text", "text": text}])

    def call(self, tool, given, *, fails=False):
        call = {"type": "tool_use", "id": str(uuid.uuid4()), "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": call["id"], "is_error": fails}
        return self.row("assistant", [call]).row("user", [result])

    def load(self, skill=SKILL, **options):
        return self.call("Skill", {"skill": skill}, **options)

    def router(self, skill, role, delivery):
        tag = f'<skill name="{skill}" role="{role}" delivery="{delivery}" dir="/x">\nText\n</skill>'
        text = f'<skill_context route="ranked" matched="">\n{tag}\n</skill_context>'
        return self.row(
            "attachment", attachment={"type": "hook_additional_context", "content": [text]}
        )

    def save(self):
        write(self.path, b"\n".join(self.lines) + b"\n")
        return self
