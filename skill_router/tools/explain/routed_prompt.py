"""One prompt with all that it was routed in, for trying it again."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.request import Circumstances
from skill_router.core.skills.library import Library
from skill_router.core.state.conversation import Conversation
from skill_router.core.trace import Trace


class RoutedPrompt(Record):
    text: str
    trace: Trace  # what it got
    library: Library
    conversation: Conversation | None = None  # as it was before the prompt
    circumstances: Circumstances | None = None
    is_past: bool = False  # the trace is a record, and the library may have changed since
