"""Everything that routing is given for one decision."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import Recorder
from skill_router.core.evidence.habits.memory import Habits
from skill_router.core.settings import Settings
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.project.profile import Project
from skill_router.core.state.conversation import Conversation
from skill_router.core.text.reading import Prompt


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
