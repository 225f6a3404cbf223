"""What routing is given for one decision, and what its tiers hand back."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.settings import Settings
from skill_router.core.skills.model import Choice
from skill_router.core.skills.project.profile import Project
from skill_router.core.state.conversation import Conversation
from skill_router.core.text.reading import Prompt
from skill_router.core.trace import Candidate, Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from skill_router.core.evidence.habits.memory import Habits
    from skill_router.core.skills.catalog import Catalog
    from skill_router.remote.llm.endpoint import Endpoint
    from skill_router.remote.llm.messages import ChatRequest, Reply

MAX_OPTIONS = 4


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


class Decision(Record):
    route_type: str = "none"
    chosen: tuple[Choice, ...] = ()
    suggested: tuple[Choice, ...] = ()
    options: tuple[Choice, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    refused: frozenset[str] = frozenset()  # the user has turned these down
    newly_refused: frozenset[str] = frozenset()  # by this very prompt
    asked: frozenset[str] = frozenset()  # the prompt asks for these by name
    vetoed: frozenset[str] = frozenset()  # a `never_on` phrase rules these out
    cues: tuple[int, ...] = ()  # of the prompt, for habits to be learnt from
    by_habit: frozenset[str] = frozenset()  # habit was the strongest evidence for these
    # Why each chosen or suggested skill or task comes, by name: a clause to follow "because".
    # The agent and the user both read it, so it says "the request" and never "you".
    reasons: dict[str, str] = {}  # noqa: RUF012 (a record is never changed)


def listed(choices: Iterable[Choice]) -> str:
    """Return the first names, for a step's detail."""
    names = [choice.name for choice in choices]
    if isinstance(choices, frozenset):
        names.sort()
    return ", ".join(names[:10])
