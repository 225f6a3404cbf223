"""What the hook keeps from an event for later conversations."""

from __future__ import annotations

from skill_router.core.evidence.habits.store import store_lessons
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import Conversation
from skill_router.hosts.host import Event

_LOCK_WAIT_S = 0.3


def remember(library: Library, event: Event, after: Conversation) -> Conversation:
    """Store the conversation's lessons, and return it without them."""
    if not library.settings.learn:
        return after.replace(lessons=(), led_to_loads=())  # also those from before it was off
    if after.lessons:
        read, library.memory = library.memory, None
        store_lessons(library.profile.key, after.lessons, event.session, _LOCK_WAIT_S, read)
    return after.replace(lessons=())
