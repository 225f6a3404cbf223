"""What the agent did after a prompt, as results that are safe to show and to send."""

from __future__ import annotations

import re

from skill_router.base.redact import redact
from skill_router.base.terminal import printable, shorten
from skill_router.core.text.pastes import clipped
from skill_router.core.trace import Trace
from skill_router.hosts import load_host
from skill_router.hosts.actions import AgentAction
from skill_router.tools.explain.results import Result

MAX_COMMANDS = 40
_COMMAND_CHARACTERS, _OUTPUT_HEAD, _OUTPUT_TAIL = 300, 300, 300
_REDACTED_CHARACTERS = 20_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def agent_results(trace: Trace) -> list[Result]:
    """Each load and command, in order; then the skills that were offered and not loaded."""
    results: list[Result] = []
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
    referred = (item.name for item in trace.deliveries if item.delivery == "reference")
    return results + [Result("load", name, "not loaded") for name in referred if name not in tried]


def _command_result(action: AgentAction) -> Result:
    status = "ok" if action.outcome == "done" else action.outcome
    if action.exit_code:
        status = f"exit {action.exit_code}"
    command = shorten(_cleaned(action.subject), _COMMAND_CHARACTERS)
    return Result("command", command, status, _trimmed(action.output))


def _loaded_skill(action: AgentAction, trace: Trace) -> str:
    if action.kind == "skill":
        return action.subject
    *_, folder, file = ["", *re.split(r"[/\\]", action.subject)]
    if file != "SKILL.md":
        return ""
    names = (item.name for item in trace.deliveries)
    return next((name for name in names if name.rpartition(":")[2] == folder), folder)


def _trimmed(output: str) -> str:
    return clipped(_cleaned(output), _OUTPUT_HEAD, _OUTPUT_TAIL)


def _cleaned(text: str) -> str:
    """Redacted well before the final cut, which could leave half a key unrecognised."""
    plain = _COLOUR.sub("", clipped(text, _REDACTED_CHARACTERS, _REDACTED_CHARACTERS))
    return printable(redact(plain).replace("\r\n", "\n").strip())
