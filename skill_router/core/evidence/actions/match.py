"""What a round hands the router. An idle round has none, and is spared making the class."""

from skill_router.base.record import Record


class Match(Record):
    """A skill that something in a round calls for."""

    skill: str
    # A manifest's "paths" or "commands", the skill's "front matter", its "text", or a "habit".
    rule: str
    pattern: str
    subject: str  # the file, the command or the action
