"""What a host's files say of an agent: what it did, what it was given, and what it may do."""

from __future__ import annotations

from skill_router.base.record import Record


class AgentAction(Record):
    kind: str  # it loaded the "skill", "read" the file or ran the "command" that is the subject
    subject: str
    outcome: str  # "done", "failed" or "unfinished"
    output: str = ""
    exit_code: str = ""  # of a command that failed


class PastMessage(Record):
    """One step of the conversation that the model has."""

    id: str
    text: str  # what a hook, a tool or the host's loader gave it there


class Subagent(Record):
    only_searches: bool = False  # it has no tool that changes anything
    preloads: tuple[str, ...] = ()  # the skills that the host gives it, as its file names them
