"""The inputs from which each target's fuzzing starts."""

import io
import json
import tarfile
import time
import zipfile

from benchmarks.scratch import REPO
from skill_router.core.evidence.habits.memory import Lesson, Memory
from skill_router.core.skills.model import Choice
from skill_router.tools.find.site_index import SCHEMA

MANIFEST = (REPO / "skills" / "manifest.yaml").read_bytes()
SKILL = (REPO / "skills" / "rds-postgres" / "SKILL.md").read_bytes()
OPTIONS = (Choice("rds-postgres"), Choice("rest-api", "task"), Choice("auth-cognito"))
EDITED = b"muted:\n- a # b\nskills:\n  a:\n    examples: |\n      x\ntasks:\n  rest-api: [a]\n"


def payloads():
    given = {"file_path": "a/b.tf", "command": "cat a.tf; terraform", "prompt": "use a-skill"}
    given |= {"skill": "a-skill", "name": "a-skill", "filePath": "a.tf", "path": "a.tf", "limit": 1}
    call = {"tool_name": "Read", "tool_input": given, "tool_response": {"plan": "1. use a-skill"}}
    common = {"session_id": "s", "agent_id": "", "transcript_path": "t", "tool_use_id": "u", **call}
    events = [
        ("claude", "UserPromptSubmit", {"prompt": "use a-skill"}),
        ("claude", "UserPromptExpansion", {"command_name": "a-skill"}),
        ("claude", "SessionStart", {"source": "clear"}),
        ("claude", "PostToolBatch", {"tool_calls": [call, {**call, "tool_name": "Bash"}]}),
        ("claude", "PostToolUse", {"tool_name": "ExitPlanMode"}),
        ("claude", "PostToolUse", {"tool_name": "Skill"}),
        ("claude", "PreToolUse", {"tool_name": "Agent"}),
        ("claude", "PreToolUse", {"tool_name": "Bash"}),
        ("codex", "PostToolUse", {}),
        ("gemini", "BeforeTool", {"tool_name": "invoke_agent"}),
        ("gemini", "AfterTool", {"tool_name": "read_file"}),
        ("copilot", "", {"prompt": "use a-skill", "parentAgentId": "p"}),
        (
            "copilot",
            "",
            {"toolName": "view", "toolArgs": given, "toolResult": {"resultType": "success"}},
        ),
        ("opencode", "tool.execute.after", {"tool_name": "plan_exit", "plan_file": "p"}),
    ]
    return [
        {**common, "host": host, "hook_event_name": name, **more} for host, name, more in events
    ]


def transcript():
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "cat a/SKILL.md"}}
    context = '<skill_context >\n<skill name="a" role="primary" delivery="inline">'
    rows = [
        {"type": "user", "timestamp": "1970-01-01T00:00:00Z", "message": {"content": "a"}},
        {
            "type": "attachment",
            "attachment": {"type": "hook_additional_context", "content": [context]},
        },
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "b"}, call]}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1"}]}},
        {"type": "user", "message": {"content": "<command-name>/a</command-name>"}},
        {"type": "user", "message": {"content": "<local-command-stdout>"}},
        {"type": "gemini", "content": "a", "payload": {"role": "assistant", "content": "a"}},
    ]
    return "\n".join(map(json.dumps, rows)).encode()


def conversation():
    options = [option.as_dict() for option in OPTIONS]
    question = {"options": options, "asked_at": time.time(), "attempts": 0, "confirming": 1}
    names = ["rds-postgres"]
    last_prompt = {"cues": [1], "suggested": names, "by_habit": names, "subject": "api"}
    fields = {"loaded": {"auth-cognito": "0"}, "question": question, "last_prompt": last_prompt}
    fields |= {"passed": {"rds-postgres": 1}, "last_skill": "auth-cognito", "led_to_loads": [1]}
    fields |= dict.fromkeys(("offered", "refused", "touched", "related"), names)
    return json.dumps(fields).encode()


def habits():
    """The header of the counts, and then the whole file of uses."""
    memory = Memory.empty(time.time())
    memory.learn([("project", Lesson(0, (1, 2), 1, "a"))], time.time())
    return bytes(memory.counts.data[:64]) + memory.uses.data


def site_indexes():
    skill = {"name": "a", "description": "b", "digest": "sha256:" + "0" * 64}
    new = {"$schema": SCHEMA, "skills": [{**skill, "type": "archive", "url": "//h:1/a.zip"}]}
    old = {"skills": [{**skill, "files": ["SKILL.md", {**skill, "path": "b"}]}]}
    return [json.dumps(index).encode() for index in (new, old)]


def archives():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as bundle:
        bundle.writestr("a/SKILL.md", "text")
    with tarfile.open(fileobj=tarred, mode="w") as bundle:
        bundle.addfile(tarfile.TarInfo("a/SKILL.md"))
    return [zipped.getvalue(), tarred.getvalue()[:1536]]


def seeds():
    recorded = {"source": "a/b", "commit": "0" * 40, "files": {"SKILL.md": "0" * 64}}
    return {
        "skill": [
            SKILL,
            "---\ntags: [é, 数据]\nmetadata: {requires: a b}\n---\n!`a`".encode("utf-16"),
        ],
        "manifest": [MANIFEST, b"skills: {a: &a {path: x, auto: no}, b: {<<: *a}}"],
        "manifest_edit": [b"skills: {a: &a {path: x}}\r\n# note", EDITED],
        "prompt": [
            "don't use rds, build a static website, the auth-cognito skill 请使用数据库".encode(),
            b'why?\n```py\nx\n```\n<pasted_content id="1">\n10:11:12 ERROR a/b key=sk-1 c++ 3.10',
        ],
        "reply": [b"no, the second one pls", b"what's the difference?", b"not rest-api, 1"],
        "json": [
            b'```json\n{"decision": "ask", "options": ["rest-api"], "confidence": 0.5}\n```',
        ],
        "transcript": [transcript()],
        "address": [
            b"https://u:p@github.com/a/b/tree/main/c#d",
            b"git@h:a/b.git",
            b"[::1]:80/a.zip",
        ],
        "page": [
            b'<title>a</title><base href="/b/"><p><a href="a.iso">x</a> ' + b"0" * 64 + b"  a.iso",
            b"<urlset><url><loc>https://example.com/a.zip</loc></url></urlset>",
        ],
        "archive": archives(),
        "record": [json.dumps({"version": 1, "skills": {"a": recorded}, "manifest": {}}).encode()],
        "event": [json.dumps(payload).encode() for payload in payloads()],
        "agent_text": [
            b"yes\nShall I set up the postgres database?",
            b"2\n# Plan\n1. Build an api\n   - auth\n**2.** Step 3: ```\nx\n```\nWhich one?",
            b'<task-notification a="b">x</task-notification>',
            b"<system-reminder>use rds</system-reminder>\nbuild an api",
            b"Stop hook feedback:\n[Request interrupted by user]\n<ide_selection>a</ide_selection>",
        ],
        "state": [conversation(), habits()],
        "command": [
            b"cd 'a b' && A=1 sudo -u x cat \"$HOME/$(b `c`)\" <<-EOF 2>&1 | sh -c 'x;y' # z\nEOF",
            b"!src/**/*.{ts,j[r-t]?},\\*[!a]/\nsrc/a/b.ts",
        ],
        "cases": [
            b'sep=;\r\nPrompt;Expect;reject\r\n"a ""b""\nc";"x, y";[]',
            b"prompt\texpect\na\tnone\n",
            b'// note\n[{"prompt": "a", "expect": ["b"], "also_ok": "c"}]',
            b'{"prompt": "a", "expect": []}\n{"prompt": "b", "reject": ["c"]}',
            b"cases:\n- prompt: fix #1\n  expect: [a]\n",
        ],
        "settings": [
            b'// a\n{"a": [1, "//"], /* b */\r\n "hooks": {"BeforeAgent": [{"x": 1}] // c\n}}'
        ],
        "site_index": site_indexes(),
    }
