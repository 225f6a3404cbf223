"""A prompt with all that it was routed in, and what can still be known of a past one."""

import copy

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.core.decision import Circumstances
from skill_router.core.local import REFUSAL_EVENT
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library, open_library
from skill_router.core.state.conversation import Conversation, load_conversation, new_conversation
from skill_router.core.state.history import log_events
from skill_router.core.state.session_files import conversation_path
from skill_router.core.trace import Trace
from skill_router.core.turn import TRACED_PROMPT_CHARACTERS, Turn, take_turn


class RoutedPrompt(Record):
    text: str
    trace: Trace  # what it got
    library: Library
    conversation: Conversation | None = None  # as it was before the prompt
    circumstances: Circumstances | None = None
    is_past: bool = False  # the trace is a record, and the library may have changed since

    def routed_again(self, catalog: Catalog | None = None) -> Turn:
        """Route it with the LLM off, in `catalog` if one is given."""
        library = copy.copy(self.library)
        library.settings = library.settings.replace(llm_mode="off")
        if catalog is not None:
            library.opened = catalog
        return take_turn(self.text, library, self.conversation, self.circumstances)


def past_case(trace: Trace) -> RoutedPrompt:
    """Return a past prompt in a new conversation with the refusals that stood then.

    No more of its conversation is on record.
    """
    library = open_library(trace.project, host=trace.host)
    stored = load_conversation(conversation_path(trace.host, trace.session, trace.agent))
    refusals: dict[str, list[str]] = {}  # the ids of the prompts, by skill
    if stored.refused:
        for event in log_events():
            if event["event"] == REFUSAL_EVENT and event.get("session") == trace.session:
                refusals.setdefault(str(event.get("name")), []).append(str(event.get("id")))
    refused = [name for name in stored.refused if min(refusals.get(name, [""])) < trace.id]
    conversation = new_conversation().replace(refused=tuple(refused))
    circumstances = Circumstances(source=trace.source)
    return RoutedPrompt(kept_text(trace), trace, library, conversation, circumstances, is_past=True)


def kept_text(trace: Trace) -> str:
    """Return the text that was routed, shortened and redacted as the trace holds it."""
    if trace.source in ("compaction", "action"):
        raise RouterError(
            f"{trace.id} is the trace of an event with no words to route. "
            "Choose a prompt from: skill-router explain --list"
        )
    if trace.source in ("file", "command"):
        raise RouterError(
            f"{trace.id} is the trace of a {trace.source}, which only a manifest's 'paths' and "
            "'commands' answer. Choose a prompt from: skill-router explain --list"
        )
    if not trace.prompt:
        raise RouterError(
            "that prompt's text was not kept: only the last few are, and only while the setting "
            "trace_prompts is on. Give the prompt itself, to 'teach' or to 'route --why-not'."
        )
    return trace.prompt


def is_shortened(trace: Trace) -> bool:
    return trace.prompt.endswith("…") and len(trace.prompt) > TRACED_PROMPT_CHARACTERS // 2
