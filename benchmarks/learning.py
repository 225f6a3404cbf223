"""Time `learn` on made-up conversations: python -m benchmarks.learning 100 1000 10000"""

import json
import random
import resource
import shutil
import sys
import tempfile
import time
from datetime import UTC, datetime

from benchmarks.scratch import REPO, ScratchHome


def conversation(chance, words, skill):
    """Two prompts and a load. In half of them, the router had suggested the skill."""
    rows = [said("user", " ".join(chance.sample(words, 12)))]
    if chance.random() < 0.5:
        tag = f'<skill name="{skill}" role="suggested" delivery="reference" dir="/x">\n</skill>'
        context = f'<skill_context route="ranked" matched="">\n{tag}\n</skill_context>'
        attachment = {"type": "hook_additional_context", "content": [context]}
        rows.append({"type": "attachment", "attachment": attachment})
    call = {"type": "tool_use", "id": "call", "name": "Skill", "input": {"skill": skill}}
    rows.append(said("assistant", [call]))
    rows.append(said("user", [{"type": "tool_result", "tool_use_id": "call"}]))
    return [*rows, said("user", " ".join(chance.sample(words, 12)))]


def said(role, content):
    return {"type": role, "message": {"role": role, "content": content}}


def measure(count, folder):
    home, chance = ScratchHome(folder), random.Random(1)
    home.python = sys.executable
    shutil.copytree(REPO / "skills", home.skills, dirs_exist_ok=True)
    paths = sorted(home.skills.glob("*/SKILL.md"))
    words = sorted({word for path in paths for word in path.read_text().split() if word.isalpha()})
    transcripts = home.path / ".claude" / "projects" / "project"
    transcripts.mkdir(parents=True)
    for number in range(count):
        began = datetime.fromtimestamp(time.time() - 200 * number, UTC).isoformat()
        shared = {"cwd": str(home.project), "timestamp": began}
        rows = conversation(chance, words, chance.choice(paths).parent.name)
        lines = [json.dumps(row | shared) + "\n" for row in rows]
        (transcripts / f"{number}.jsonl").write_text("".join(lines))
    before = processor_seconds()
    summary = home.run("learn", "--yes").decode().splitlines()[4]
    print(f"{count:>6} conversations: {processor_seconds() - before:.1f} s of CPU. {summary}")


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(int(argument), scratch)
