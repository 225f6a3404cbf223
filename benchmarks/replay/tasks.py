"""Route the tasks that the real users' agents handed to subagents."""

from benchmarks.replay.players import answer_in, user_library
from skill_router.core.state.conversation import Conversation, new_conversation
from skill_router.hook.agent_text import route_task


def routed_tasks(user):
    """Yields each task with its answer. The parent holds what the real agent had loaded."""
    with user_library(user) as library:
        for conversation in user.conversations:
            held = set(conversation["loaded_before"])
            for turn in conversation["turns"]:
                held.update(turn["loaded"], [turn["slash"]["skill"]] if turn.get("slash") else [])
                parent = Conversation(dict.fromkeys(held, "host"))
                for task in turn["subagents"]:
                    routed = route_task(task, library, new_conversation(), parent)
                    yield task, answer_in(routed.context), routed.trace.route
