"""What a host's transcript says that the agent did after a prompt."""

from __future__ import annotations

from skill_router.base.record import Record


class AgentAction(Record):
    kind: str  # it loaded the "skill", "read" the file or ran the "command" that is the subject
    subject: str
    outcome: str  # "done", "failed" or "unfinished"
    output: str = ""
    exit_code: str = ""  # of a command that failed
