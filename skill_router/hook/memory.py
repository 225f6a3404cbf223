"""What the hook keeps from an event for later conversations."""

from __future__ import annotations

from skill_router.hosts.host import Event
from skill_router.library import Library
from skill_router.state.conversation import Conversation


def remember(
    library: Library, event: Event, before: Conversation, after: Conversation
) -> Conversation:
    """Return the conversation to save. It runs once the output is written, so nobody waits."""
    return after
