"""What the fuzzer calls. Each target takes any bytes, and may raise nothing."""

import json
import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from zlib import crc32

from benchmarks.fuzz_seeds import OPTIONS
from skill_router.base import commented_json, detach, files, globs, quickjson, shell, textfile
from skill_router.base.errors import RouterError
from skill_router.core.decision import Circumstances
from skill_router.core.evidence.habits import store
from skill_router.core.evidence.habits.counts import SIZE
from skill_router.core.evidence.habits.memory import Habits, Lesson
from skill_router.core.evidence.words.build import Document, build_postings
from skill_router.core.planner.plan import read_plan
from skill_router.core.skills.library import open_library
from skill_router.core.skills.manifest import read_manifest
from skill_router.core.skills.skill_file import parse_skill
from skill_router.core.state.conversation import (
    Question,
    load_conversation,
    new_conversation,
    save_conversation,
)
from skill_router.core.turn import take_turn
from skill_router.hook.agent_text import route_plan, route_task
from skill_router.hook.dispatch import dispatch
from skill_router.hook.slash_commands import command_arguments
from skill_router.hosts import HOST_NAMES, load_host
from skill_router.hosts.claude.transcript_events import read_events
from skill_router.hosts.claude.transcript_files import created_at, read_rows
from skill_router.hosts.host import Event, texts_field
from skill_router.remote.llm.jsontext import extract_json
from skill_router.remote.net import addresses
from skill_router.remote.net.exchange import WebResponse
from skill_router.tools.add.plan import record, target
from skill_router.tools.add.sources import archive, source
from skill_router.tools.editors import yamledit
from skill_router.tools.editors.settings_file import read_settings_file
from skill_router.tools.eval.cases import read_cases
from skill_router.tools.explain.results import agent_results
from skill_router.tools.find import checksums, documents, site_index


def text_of(data):
    """Lone surrogates included, since a host can send them."""
    return data.decode("utf-8", "surrogateescape")


def saved(data, path="input"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)
    return str(path)


@cache
def starter_library():
    return open_library(starter=True)


def turn_for(prompt, conversation=None, circumstances=None):
    return take_turn(prompt, starter_library(), conversation, circumstances)


def fuzz_skill(data):
    file = parse_skill(textfile.decode(data))
    build_postings([Document(file.name, file.description, file.keywords, file.body)])


def fuzz_manifest(data):
    read_manifest(saved(data))


def fuzz_manifest_edit(data):
    edits = (
        lambda editor: editor.append(("skills", "new", "depends_on"), "a"),
        lambda editor: editor.append(("skills", "a", "examples"), text_of(data[-20:])),
        lambda editor: editor.remove(("muted",), "a"),
        lambda editor: editor.set(("skills", "a", "auto"), False),
        lambda editor: editor.delete(("tasks", "rest-api")),
    )
    for edit in edits:
        with suppress(yamledit.Uneditable):
            editor = yamledit.YamlEditor(data)
            edit(editor)
            editor.result()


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


def fuzz_transcript(data):
    path = saved(data)
    with suppress(RouterError):
        agent_results(turn_for("").trace.replace(transcript_path=path, time=0.0, prompt="a"))
    for host in map(load_host, HOST_NAMES):
        assert len(host.last_reply(Event("prompt", "s", ".", transcript_path=path))) <= 1500
    for is_subagent in (False, True):
        list(read_events(read_rows(path), created_at(path), is_subagent=is_subagent))


def fuzz_address(data):
    for parse in (source.parse_source, addresses.parse_url, addresses.parse_site):
        with suppress(RouterError):
            parse(text_of(data))


def fuzz_page(data):
    for kind in ("text/html", "text/plain", "application/xml"):
        documents.read_page(WebResponse("https://example.com/a/", 200, kind, body=data))
    checksums.digests_by_name(text_of(data))


def fuzz_archive(data):
    with suppress(RouterError):
        archive.unpack(data, "archive")


def fuzz_record(data):
    place = target.user_target()
    saved(data, place.record)
    with suppress(RouterError):
        record.read_record(place)


def fuzz_event(data):
    """A payload, through all of the hook but its process. `host` says whose it is."""
    try:
        payload = json.loads(data)
        host = payload["host"]
    except (ValueError, RecursionError, TypeError, KeyError):
        return
    # Any other folder would be read as a project, and a slash command starts a process.
    if host not in HOST_NAMES or "/skill-router:" in str(payload):
        return
    install_skill()
    payload["cwd"] = os.getcwd()
    now = time.monotonic()
    watchdog = SimpleNamespace(started=now, deadline=now + 9, waiting_ends=now + 8)
    written = []
    dispatch(json.dumps(payload).encode(), host, watchdog, written.append)
    for line in "".join(written).encode("ascii").splitlines():
        assert not {"decision", "continue"} & set(json.loads(line))


@cache
def install_skill():
    detach.start = lambda *_job: False
    for folder in (".claude", ".agents"):
        saved(
            b"---\nname: a-skill\ndescription: Bees.\n---\nText",
            f"{folder}/skills/a-skill/SKILL.md",
        )
        rules = b"skills: {a-skill: {paths: ['**/*.tf'], commands: [terraform]}}"
        saved(rules, f"{folder}/skills/manifest.yaml")


def fuzz_agent_text(data):
    """A task, a plan, and the agent's last answer before a short prompt."""
    text, empty = text_of(data), new_conversation()
    route_task(text, starter_library(), empty, empty)
    route_plan(text, starter_library(), empty, time.monotonic() + 1)
    typed, _, reply = text.partition("\n")
    turn_for(typed, empty, Circumstances(last_reply=reply[-1500:]))


def fuzz_state(data):
    """A conversation's record, or the habit store with its length and checksum made right."""
    if not data.startswith(b"skill-router"):
        path = saved(data)
        texts_field(files.read_json_object(path), "touched")
        for prompt in ("2", "same for the database"):
            save_conversation(
                os.path.abspath("out"), turn_for(prompt, load_conversation(path)).conversation
            )
        return
    folder = Path(store.habits_dir())
    counts, heading, body = data[:64], data[64:88], data[96:]
    saved(counts.ljust(SIZE, b"\0"), folder / "counts")
    saved(heading + crc32(body).to_bytes(8, sys.byteorder) + body, folder / "uses")
    saved(b"skill-router conversations 1\n".ljust(32, b"\0") + body, folder / "conversations")
    habits = Habits(store.read_memory(), "project", time.time())
    habits.uses_after(1)
    for skill in ("", "a"):
        store.store_lessons("project", (Lesson(0, (1, 2), 1, skill),), "s", 0)


def fuzz_command(data):
    """A line of shell, a glob against a path, and the words after a slash command."""
    text = text_of(data)
    for words, _ in shell.simple_commands(text):
        shell.program_name(words[0])
    pattern, _, path = text.partition("\n")
    globs.matching_glob(globs.expand(pattern), path)
    for name in ("why", "teach", "mute"):
        command_arguments(name, text, "s")


def fuzz_cases(data):
    for name in ("cases", "cases.csv", "cases.tsv", "cases.json", "cases.jsonl", "cases.yaml"):
        with suppress(RouterError):
            read_cases(saved(data, name))


def fuzz_settings(data):
    """A host's settings with comments, read and then edited around them."""
    commented_json.parse_object(text_of(data))
    with suppress(RouterError):
        file = read_settings_file(saved(data), allows_comments=True)
        file.render({**file.document, "hooks": {"BeforeAgent": [{"hooks": []}]}})
        file.render({key: value for key, value in file.document.items() if key != "hooks"})


def fuzz_site_index(data):
    with suppress(addresses.WebError):
        site_index.parse_index("https://example.com/.well-known/agent-skills/index.json", data)
        documents.read_skill_index(WebResponse("https://example.com/a/", 200, body=data))
