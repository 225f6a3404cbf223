"""Coverage-guided fuzzing of every parser that we wrote.

python -m benchmarks.fuzz [--seconds 60] [TARGET ...]
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

from benchmarks.scratch import REPO

with atheris.instrument_imports(include=["skill_router"]):
    from skill_router.acquire import archive, ledger, manifest_text, source, target
    from skill_router.base import quickjson, textfile
    from skill_router.base.errors import RouterError
    from skill_router.catalog.manifest import read_manifest
    from skill_router.catalog.model import Choice
    from skill_router.catalog.skill_file import parse_skill
    from skill_router.explain.transcript import agent_results
    from skill_router.find import checksums, documents
    from skill_router.library import open_library
    from skill_router.llm.jsontext import extract_json
    from skill_router.net import addresses
    from skill_router.net.exchange import Response
    from skill_router.ranking.build import Document, build_postings
    from skill_router.routing.planner import read_plan
    from skill_router.state.conversation import load_conversation, new_conversation
    from skill_router.state.question import Question
    from skill_router.turn import take_turn

MANIFEST = (REPO / "skills" / "manifest.yaml").read_bytes()
SKILL = (REPO / "skills" / "rds-postgres" / "SKILL.md").read_bytes()
OPTIONS = (Choice("rds-postgres"), Choice("rest-api", "task"), Choice("auth-cognito"))
_library = []


def text_of(data):
    """Lone surrogates included, since a host can send them."""
    return data.decode("utf-8", "surrogateescape")


def saved(data, path="input"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)
    return str(path)


def turn_for(prompt, conversation=None):
    _library[:] = _library or [open_library(starter=True)]
    return take_turn(prompt, _library[0], conversation)


def fuzz_skill(data):
    file = parse_skill(textfile.decode(data))
    build_postings([Document(file.name, file.description, file.keywords, file.body)])


def fuzz_manifest(data):
    read_manifest(saved(data))


def fuzz_manifest_edit(data):
    with suppress(manifest_text.Uneditable):
        changes = {("skills", "new"): {"depends_on": ["a"]}, ("tasks", "rest-api"): None}
        manifest_text.edit(data, changes)


def fuzz_prompt(data):
    assert len(turn_for(text_of(data)).context) <= 10_000


def fuzz_reply(data):
    question = Question(OPTIONS, turn_for("").trace.time)
    turn_for(text_of(data), new_conversation().replace(question=question))


def fuzz_json(data):
    text = text_of(data)
    with suppress(ValueError):
        json.loads(quickjson.dumps(quickjson.loads(text)))
    extract_json(text)
    read_plan(text, list(OPTIONS), OPTIONS[1])
    turn_for("2", load_conversation(saved(data)))


def fuzz_transcript(data):
    with suppress(RouterError):
        agent_results(turn_for("").trace.replace(transcript_path=saved(data), time=0.0, prompt="a"))


def fuzz_address(data):
    for parse in (source.parse_source, addresses.parse_url, addresses.parse_site):
        with suppress(RouterError):
            parse(text_of(data))


def fuzz_page(data):
    for kind in ("text/html", "text/plain", "application/xml"):
        documents.read_page(Response("https://example.com/a/", 200, kind, body=data))
    documents.read_skill_index(Response("https://example.com/a/", 200, body=data))
    checksums.digests_by_name(text_of(data))


def fuzz_archive(data):
    with suppress(RouterError):
        archive.unpack(data, "archive")


def fuzz_record(data):
    place = target.user_target()
    saved(data, place.record)
    with suppress(RouterError):
        ledger.read_ledger(place)


def archives():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as bundle:
        bundle.writestr("a/SKILL.md", "text")
    with tarfile.open(fileobj=tarred, mode="w") as bundle:
        bundle.addfile(tarfile.TarInfo("a/SKILL.md"))
    return [zipped.getvalue(), tarred.getvalue()[:1536]]


def seeds():
    options = [option.as_dict() for option in OPTIONS]
    question = {"options": options, "asked_at": 0, "attempts": 0, "confirming": 1}
    question |= {"refused": [], "vetoed": []}
    rows = [
        {"type": "user", "timestamp": "1970-01-01T00:00:00Z", "message": {"content": "a"}},
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Bash"}]}},
    ]
    recorded = {"source": "a/b", "commit": "0" * 40, "files": {"SKILL.md": "0" * 64}}
    return {
        "skill": [
            SKILL,
            "---\ntags: [é, 数据]\nmetadata: {requires: a b}\n---\n!`a`".encode("utf-16"),
        ],
        "manifest": [MANIFEST, b"skills: {a: &a {path: x, auto: no}, b: {<<: *a}}"],
        "manifest_edit": [MANIFEST, b"skills: {a: &a {path: x}}\r\n# note"],
        "prompt": [
            "don't use rds, build a static website, the auth-cognito skill 请使用数据库".encode(),
            b'why?\n```py\nx\n```\n<pasted_content id="1">\n10:11:12 ERROR a/b key=sk-1 c++ 3.10',
        ],
        "reply": [b"no, the second one pls", b"what's the difference?", b"not rest-api, 1"],
        "json": [
            b'```json\n{"decision": "ask", "options": ["rest-api"], "confidence": 0.5}\n```',
            json.dumps({"loaded": {}, "offered": [], "checked": 1, "question": question}).encode(),
        ],
        "transcript": ["\n".join(map(json.dumps, rows)).encode()],
        "address": [
            b"https://u:p@github.com/a/b/tree/main/c#d",
            b"git@h:a/b.git",
            b"[::1]:80/a.zip",
        ],
        "page": [
            b'<title>a</title><base href="/b/"><p><a href="a.iso">x</a> ' + b"0" * 64 + b"  a.iso",
            b"<urlset><url><loc>https://example.com/a.zip</loc></url></urlset>",
            b'{"skills": [{"name": "a", "files": ["SKILL.md"], "url": "a", "digest": "b"}]}',
        ],
        "archive": archives(),
        "record": [json.dumps({"version": 1, "skills": {"a": recorded}, "manifest": {}}).encode()],
    }


def run_in_scratch_home(name, seconds):
    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(seeds()[name]):
            saved(seed, Path(folder) / "corpus" / str(number))
        env = {"HOME": folder, "CLAUDE_CONFIG_DIR": f"{folder}/.claude", "PYTHONPATH": str(REPO)}
        command = [sys.executable, "-m", "benchmarks.fuzz", name, f"--seconds={seconds}", "--inner"]
        done = subprocess.run(command, env=env, cwd=folder, capture_output=True)
    output = (done.stdout + done.stderr).decode(errors="replace").splitlines()
    lines = [line for line in output if not line.startswith(("#", "INFO", '"'))]
    print(name, *lines[-40 if done.returncode else -1 :], sep="\n  ", flush=True)
    return done.returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=", ".join(seeds()))
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--inner", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.inner:
        flags = [f"-max_total_time={args.seconds}", "-timeout=10", os.path.abspath("corpus")]
        atheris.Setup([sys.argv[0], *flags], globals()[f"fuzz_{args.targets[0]}"])
        atheris.Fuzz()
    return max(run_in_scratch_home(name, args.seconds) for name in args.targets or seeds())


if __name__ == "__main__":
    sys.exit(main())
