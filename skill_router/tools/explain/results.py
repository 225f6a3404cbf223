"""What came of a route: how each skill was delivered, and what the agent did next."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.base.terminal import Styled, one_line, say
from skill_router.core.trace import Trace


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


def show_results(results: list[Result]) -> None:
    say("\n", Styled("What the agent did next", "bold"))
    for result in results:
        style = "green" if result.status in ("ok", "loaded") else "yellow"
        say("  ", result.label(), "  ", Styled(result.status, style))
        for line in result.detail.splitlines():
            say("      ", Styled(line, "dim"))
    if not results:
        say("  It loaded no skill and ran no command.")
