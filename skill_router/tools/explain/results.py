"""What came of a route: how each skill was delivered, and what the agent did next."""

import re

from skill_router.base.record import Record
from skill_router.base.redact import redact
from skill_router.base.terminal import one_line, printable, shorten
from skill_router.core.text.pastes import clipped
from skill_router.core.trace import Trace
from skill_router.hosts import load_host
from skill_router.hosts.actions import AgentAction

MAX_COMMANDS = 40
_SHOWN_CHARACTERS = 300  # of a command, and of each end of its output
_REDACTED_CHARACTERS = 20_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Result(Record):
    kind: str  # "delivery"; from the transcript, "load" of a skill or "command"
    subject: str  # the skill's name, or the command line
    status: str
    detail: str = ""  # why it was delivered so, or the command's output

    def label(self, limit: int = 300) -> str:
        prefix = {"command": "$ ", "load": "load "}.get(self.kind, "")
        return prefix + one_line(self.subject, limit)


def delivery_results(trace: Trace) -> list[Result]:
    return [Result("delivery", item.name, item.delivery, item.reason) for item in trace.deliveries]


def agent_results(trace: Trace) -> list[Result]:
    """Return each load and command in order, then the skills that were offered and not loaded."""
    results = []
    commands = 0
    for action in load_host(trace.host).read_actions(trace):
        if action.kind == "command":
            commands += 1
            if commands <= MAX_COMMANDS:
                results.append(_command_result(action))
        elif name := _loaded_skill(action, trace):
            status = "loaded" if action.outcome == "done" else action.outcome
            detail = _trimmed(action.output) if action.outcome == "failed" else ""
            results.append(Result("load", _trimmed(name), status, detail))
    if commands > MAX_COMMANDS:
        results.append(Result("command", f"({commands - MAX_COMMANDS} more)", "not shown"))
    tried = {result.subject for result in results if result.kind == "load"}
    for delivery in trace.deliveries:
        if delivery.delivery == "reference" and delivery.name not in tried:
            results.append(Result("load", delivery.name, "not loaded"))
    return results


def _command_result(action: AgentAction) -> Result:
    status = "ok" if action.outcome == "done" else action.outcome
    if action.exit_code:
        status = f"exit {action.exit_code}"
    command = shorten(_cleaned(action.subject), _SHOWN_CHARACTERS)
    return Result("command", command, status, _trimmed(action.output))


def _loaded_skill(action: AgentAction, trace: Trace) -> str:
    if action.kind == "skill":
        return action.subject
    parts = re.split(r"[/\\]", action.subject)
    if len(parts) < 2 or parts[-1] != "SKILL.md":
        return ""
    folder = parts[-2]
    for delivery in trace.deliveries:
        if delivery.name.rpartition(":")[2] == folder:
            return delivery.name
    return folder


def _trimmed(output: str) -> str:
    return clipped(_cleaned(output), _SHOWN_CHARACTERS, _SHOWN_CHARACTERS)


def _cleaned(text: str) -> str:
    """Return text that is safe to show and send. A cut before redacting could split a key."""
    plain = _COLOUR.sub("", clipped(text, _REDACTED_CHARACTERS, _REDACTED_CHARACTERS))
    return printable(redact(plain).replace("\r\n", "\n").strip())
