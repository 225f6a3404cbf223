"""Everything that routing is given for one decision."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.decision import Recorder
from skill_router.core.settings import Settings
from skill_router.core.skills.project.profile import Project
from skill_router.core.state.conversation import Conversation
from skill_router.core.text.reading import Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skill_router.core.evidence.habits.memory import Habits
    from skill_router.core.skills.catalog import Catalog
    from skill_router.remote.llm.endpoint import Endpoint
    from skill_router.remote.llm.messages import ChatRequest, Reply


class Relay(Record):
    """The way to the host's own model, which only its mod can call."""

    send: Callable[[Endpoint, ChatRequest, float], Reply]
    waited_s: float = 0.0  # for the model, before this process began


class Circumstances(Record):
    """What is known besides the text. Whatever a caller cannot know is left out."""

    # "prompt" is typed by the user; an agent writes a subagent's "task" and a "plan".
    source: str = "prompt"
    last_reply: str = ""  # the end of the agent's last answer
    inherited: tuple[str, ...] = ()  # for a task: the skills that the parent holds
    time: float = 0.0  # when it was typed, if that is not now
    relay: Relay | None = None  # if the provider is the host, and its mod has run


class Request(Record):
    prompt: Prompt
    public: Prompt  # without its secrets, which is the same object if it has none
    catalog: Catalog
    settings: Settings
    recorder: Recorder
    conversation: Conversation
    circumstances: Circumstances
    project: Project = Project()
    habits: Habits | None = None  # None while `learn` is off
