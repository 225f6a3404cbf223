"""Everything that routing is given for one decision."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.catalog.catalog import Catalog
from skill_router.habits.memory import Habits
from skill_router.project.profile import Project
from skill_router.prompt.reading import Prompt
from skill_router.routing.decision import Recorder
from skill_router.settings import Settings
from skill_router.state.conversation import Conversation


class Circumstances(Record):
    """What is known besides the text. Whatever a caller cannot know is left out."""

    # "prompt" is typed by the user; an agent writes a subagent's "task" and a "plan".
    source: str = "prompt"
    last_reply: str = ""  # the end of the agent's last answer
    inherited: tuple[str, ...] = ()  # for a task: the skills that the parent holds
    time: float = 0.0  # when it was typed, if that is not now


class Request(Record):
    prompt: Prompt
    catalog: Catalog
    settings: Settings
    recorder: Recorder
    conversation: Conversation
    circumstances: Circumstances
    project: Project = Project()
    habits: Habits | None = None  # None while `learn` is off
