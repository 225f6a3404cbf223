"""Play past conversations through the router, learning as the hook would but storing nothing."""

from __future__ import annotations

from skill_router.core.decision import Recorder
from skill_router.core.evidence.habits.memory import Memory
from skill_router.core.request import Circumstances
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import Conversation, new_conversation
from skill_router.core.turn import Turn, note_host_load, take_turn


class Player:
    """Times are those of the past conversation, so that habits fade as they would have."""

    def __init__(self, library: Library, memory: Memory) -> None:
        self.library = library
        self.conversation = new_conversation()
        self._memory = library.memory = memory

    def begin(self) -> None:
        """A new conversation, or one whose history was compacted."""
        self.conversation = new_conversation()

    def prompt(self, text: str, last_reply: str, time: float) -> Turn:
        circumstances = Circumstances(last_reply=last_reply, time=time)
        turn = take_turn(text, self.library, self.conversation, circumstances)
        self._keep(turn.conversation, time)
        return turn

    def load(self, name: str, time: float) -> None:
        """The agent loaded a skill."""
        after = note_host_load(name, "agent", self.library, self.conversation, Recorder(), time)
        self._keep(after, time)

    def _keep(self, conversation: Conversation, time: float) -> None:
        project = self.library.profile.key
        self._memory.learn([(project, lesson) for lesson in conversation.lessons], time)
        self.conversation = conversation.replace(lessons=())
