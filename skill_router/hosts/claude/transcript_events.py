"""A past conversation as the events that the hook would have had. Unknown rows are skipped."""

from __future__ import annotations

import html
import os
import re
from collections.abc import Iterable, Iterator

from skill_router.base.record import Record
from skill_router.base.shell import program_name, simple_commands
from skill_router.core.trace import Delivery
from skill_router.hosts.claude import HOST
from skill_router.hosts.claude.transcript_files import Row, as_blocks, blocks_of, is_prompt, time_of
from skill_router.hosts.host import ToolUse, object_field, text_field, texts_field
from skill_router.hosts.last_reply import KEPT_CHARACTERS, text_in

_SKILL_FILE = "SKILL.md"
_PRINTERS = ("cat", "nl", "bat", "less", "more", "Get-Content")
_MAX_PROMPT_CHARACTERS = 200_000
_PEOPLE = ("", "human", "sdk")
_LOCAL_OUTPUT = "<local-command-"
_NOT_SENT = (_LOCAL_OUTPUT, "<bash-input>", "<bash-std", "[Request interrupted by user")
_COMMAND = re.compile(r"<command-name>/?([^<\s]{1,300})</command-name>")
_DELIVERY = re.compile(r'^<skill name="([^"\n]*)" role="(\w+)" delivery="(\w+)"', re.MULTILINE)


class PastEvent(Record):
    # "prompt": the user sent `text`, which is empty if a machine did.
    # "command": the user typed the slash command `text`, and the client ran it by itself.
    # "load": the agent loaded the skill `text`. "read": it read the SKILL.md at the path `text`.
    # "delivery": the router spoke in the middle of the work. "reset": the history was compacted.
    kind: str
    time: float
    id: str  # of its row, which a fork copies
    text: str = ""
    last_reply: str = ""
    deliveries: tuple[Delivery, ...] = ()  # what the router really answered, if it was there


def read_events(rows: Iterable[Row], time: float, *, is_subagent: bool) -> Iterator[PastEvent]:
    """Yield the rows' events. `time` is for undated rows. A subagent has a task, and no prompts."""
    reader = _EventReader(time, is_subagent=is_subagent)
    for row in rows:
        if is_subagent or not row.get("isSidechain"):
            reader.read(row)
            # The newest event is held back, since the rows after a prompt say more about it.
            while len(reader.events) > 1:
                yield reader.events.pop(0)
    yield from reader.events


class _EventReader:
    def __init__(self, time: float, *, is_subagent: bool) -> None:
        self.events: list[PastEvent] = []
        self._time = time
        self._is_subagent = is_subagent
        self._id = ""
        self._reply = ""
        self._is_replying = False
        self._is_prompt_open = False  # the agent has not yet answered the newest prompt
        self._calls: dict[str, Row] = {}

    def read(self, row: Row) -> None:
        self._time = time_of(row) or self._time
        self._id = text_field(row, "uuid")
        if row["type"] == "assistant":
            self._read_answer(row)
            return
        self._is_replying = False
        if is_prompt(row):
            self._read_prompt(text_in(blocks_of(row)), row)
        elif row["type"] == "user":
            for block in blocks_of(row):
                if call := self._calls.pop(text_field(block, "tool_use_id"), None):
                    self._read_result(call, block, row)
        elif row.get("subtype") == "compact_boundary":
            self._add("reset")
        else:
            self._read_attachment(object_field(row, "attachment"))

    def _read_answer(self, row: Row) -> None:
        self._is_prompt_open = False
        model = object_field(row, "message").get("model")
        text = text_in(blocks_of(row)).strip()
        if row.get("isApiErrorMessage") or model == "<synthetic>":
            text = ""
        if text:
            whole = f"{self._reply}\n\n{text}" if self._is_replying else text
            self._reply = whole[-KEPT_CHARACTERS:]
        self._is_replying = bool(text)
        for block in blocks_of(row):
            given = object_field(block, "input")
            subject = text_field(given, "file_path") or text_field(given, "command")
            may_load = block.get("name") == "Skill" or _SKILL_FILE in subject
            if block.get("type") == "tool_use" and may_load:
                self._calls[text_field(block, "id")] = block

    def _read_prompt(self, text: str, row: Row) -> None:
        if self._is_subagent:
            self._read_context(text)
        elif text.startswith(_NOT_SENT):
            is_output = self._is_prompt_open and text.startswith(_LOCAL_OUTPUT)
            if is_output and self.events[-1].text.startswith("/"):
                self.events[-1] = self.events[-1].replace(kind="command")
        else:
            sender = text_field(object_field(row, "origin"), "kind")
            is_typed = sender in _PEOPLE and text_field(row, "turnOrigin") in _PEOPLE
            self._add("prompt", _as_typed(text) if is_typed else "")

    def _read_attachment(self, attachment: Row) -> None:
        if attachment.get("type") == "hook_additional_context":
            content = attachment.get("content")
            texts = [content] if isinstance(content, str) else texts_field(attachment, "content")
            for text in texts:
                self._read_context(text)
        elif attachment.get("type") == "queued_command":  # it arrived while the agent was working
            is_typed = attachment.get("commandMode", "prompt") == "prompt"
            text = text_in(as_blocks(attachment.get("prompt")))
            self._read_prompt(text if is_typed else "", attachment)

    def _read_context(self, text: str) -> None:
        _, _, context = text.partition("<skill_context ")
        tags = _DELIVERY.findall(context)
        deliveries = tuple(Delivery(html.unescape(name), role, how) for name, role, how in tags)
        if deliveries:
            if not self._is_prompt_open:
                self._add("delivery")
            last = self.events[-1]
            self.events[-1] = last.replace(deliveries=last.deliveries + deliveries)

    def _read_result(self, call: Row, result: Row, row: Row) -> None:
        if result.get("is_error"):
            return
        payload = {
            "hook_event_name": "PostToolUse",
            "tool_name": call.get("name"),
            "tool_input": call.get("input"),
            "tool_response": object_field(row, "toolUseResult"),
        }
        event = HOST.read_event(payload)
        if event is None:
            return
        for use in event.uses:
            if use.kind == "skill":
                self._add("load", use.subject)
            for path in _skill_files(use):
                self._add("read", os.path.join(text_field(row, "cwd"), path))

    def _add(self, kind: str, text: str = "") -> None:
        self._is_prompt_open = kind == "prompt"
        reply = self._reply if kind == "prompt" else ""
        self.events.append(PastEvent(kind, self._time, self._id, text, reply))


def _as_typed(text: str) -> str:
    """Return a prompt as it was typed. The client stores a slash command in tags."""
    command = _COMMAND.search(text)
    if command and text.lstrip().startswith("<command-"):
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
        text = f"/{command[1]} {arguments}".rstrip()
    if len(text) <= _MAX_PROMPT_CHARACTERS:
        return text
    half = _MAX_PROMPT_CHARACTERS // 2
    return f"{text[:half]}\n{text[-half:]}"


def _skill_files(use: ToolUse) -> list[str]:
    """Return each SKILL.md that the agent saw whole. It need not exist any more."""
    paths = []
    if use.kind == "read" and use.is_complete:
        paths.append(use.subject)
    elif use.kind == "command":
        for (program, *arguments), is_diverted in simple_commands(use.subject):
            if program_name(program) in _PRINTERS and not is_diverted:
                paths += [word.replace("$HOME/", "~/") for word in arguments]
    paths = [path for path in paths if os.path.basename(path) == _SKILL_FILE and "\0" not in path]
    return [os.path.expanduser(path) for path in paths]
