"""What the speed runs put in a scratch home besides plain skills."""

import json
import random
import time
from unittest import mock

from benchmarks.data import document_of, write_skills
from skill_router.core.evidence.habits.memory import Lesson, Memory
from skill_router.core.evidence.habits.store import lock_habits, write_memory
from skill_router.core.evidence.situation import phrases_of
from skill_router.core.skills.project.profile import read_project

REPLY = (
    "I changed the handler so that it checks its input first, and the tests pass. "
    "Two other callers have the same weakness. Shall I mend those as well?"
)
_HABITUAL_SKILLS = 40
_PROMPTS_FOR_A_USE = 10
_SECONDS_BETWEEN_PROMPTS = 500


def write_project(folder):
    files = {
        "package.json": '{"name": "shop", "dependencies": {"react": "^19", "express": "^5"}}',
        "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["fastapi"]\n',
        "Dockerfile": "FROM python:3\n",
        "src/app.ts": "export {}\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def write_plugins(home, skills, each):
    """Install and enable plugins of `each` skills, as Claude Code records them."""
    folder, records = home.path / ".claude" / "plugins", {}
    for number in range(len(skills) // each):
        name = f"plugin-{number}"
        root = folder / "cache" / "market" / name / "1.0.0"
        write_skills(root / "skills", skills[number * each : (number + 1) * each])
        (root / ".claude-plugin").mkdir()
        (root / ".claude-plugin" / "plugin.json").write_text(json.dumps({"name": name}))
        records[f"{name}@market"] = [{"scope": "user", "installPath": str(root)}]
    (folder / "installed_plugins.json").write_text(json.dumps({"version": 2, "plugins": records}))
    settings = json.loads(home.settings.read_text())
    home.settings.write_text(
        json.dumps(settings | {"enabledPlugins": dict.fromkeys(records, True)})
    )


def write_tasks(home, skills, others):
    """Write a task of two skills for each of `others`, with its description and two triggers."""
    chance, tasks = random.Random(0), {}
    for number, other in enumerate(others):
        subject = other["name"].replace("-", " ")
        tasks[f"task-{number}"] = {
            "description": document_of(other).description[:200],
            "triggers": [f"set up {subject}", f"{subject} checklist"],
            "skills": [skill["name"] for skill in chance.sample(skills, 2)],
        }
    manifest = json.dumps({"tasks": tasks}, indent=1, ensure_ascii=False)
    (home.skills / "manifest.yaml").write_text(manifest, encoding="utf-8")


def write_habits(home, skills, prompts, count):
    """Store what `count` prompts teach if every tenth leads to a skill, which fills the store."""
    chance, now, lessons = random.Random(0), time.time(), []
    names = [skill["name"] for skill in chance.sample(skills, _HABITUAL_SKILLS)]
    with mock.patch.dict("os.environ", home.env, clear=True):
        project = read_project(str(home.project)).key
        for number in range(count):
            when = now - (count - number) * _SECONDS_BETWEEN_PROMPTS
            cues = tuple(phrases_of(chance.choice(prompts)))
            skill = "" if number % _PROMPTS_FOR_A_USE else chance.choice(names)
            lessons.append((project, Lesson(when, cues, typed=1, skill=skill)))
        memory = Memory.empty(now)
        memory.learn(lessons, now)
        with lock_habits(0):
            write_memory(memory, [f"conversation-{number}" for number in range(count // 5)])


def write_transcript(path, size):
    """Write at least `size` bytes of tool results and answers, ending in an answer."""
    result = {"type": "tool_result", "content": "const total = sum(lines)\n" * 300}
    rows = [
        {"type": "user", "message": {"role": "user", "content": [result]}},
        {"type": "assistant", "message": {"content": [{"type": "text", "text": REPLY}]}},
    ]
    turn = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows).encode()
    path.write_bytes(turn * (size // len(turn) + 1))
