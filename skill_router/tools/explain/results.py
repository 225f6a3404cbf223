"""What came of a route: how each skill was delivered, and what the agent did next."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.trace import Trace


class Result(Record):
    kind: str  # "delivery"; from the transcript, "load" of a skill or "command"
    subject: str  # the skill's name, or the command line
    status: str
    detail: str = ""  # why it was delivered so, or the command's output


def delivery_results(trace: Trace) -> list[Result]:
    return [Result("delivery", item.name, item.delivery, item.reason) for item in trace.deliveries]
