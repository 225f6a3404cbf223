"""The turn of a prompt that starts with a slash command, whose skill the host loads itself."""

from skill_router.core.decision import Circumstances
from skill_router.core.evidence.situation import phrases_of
from skill_router.core.host_loads import note_host_load
from skill_router.core.skills.library import Library
from skill_router.core.text import gate
from skill_router.core.text.reading import Prompt
from skill_router.core.trace import Recorder
from skill_router.core.turn import Turn, deliver, new_request


def after_slash_command(
    turn: Turn, prompt: Prompt, library: Library, circumstances: Circumstances
) -> Turn:
    """Return the turn with the command's skill noted as loaded, and any others that it names."""
    command = gate.slash_command(prompt.typed)
    last = turn.conversation.last_prompt
    # The load is put down to the arguments, but no later one is.
    cues = tuple(phrases_of(gate.slash_arguments(prompt.typed)))
    before = turn.conversation.replace(last_prompt=last.replace(cues=cues))
    recorder = Recorder()
    after = note_host_load(command, "user", library, before, recorder, circumstances.time)
    turn = turn.replace(conversation=after.replace(last_prompt=last), events=tuple(recorder.events))
    return _with_named_skills(turn, prompt, library, circumstances)


def _with_named_skills(
    turn: Turn, prompt: Prompt, library: Library, circumstances: Circumstances
) -> Turn:
    """Return a slash command's turn with the skills that its arguments ask for by name.

    The host loads only the command. Nothing else is routed, since the user has chosen already.
    """
    command = gate.slash_command(prompt.typed)
    arguments = gate.slash_arguments(prompt.typed)
    # One plain word, as in "/git commit", is the command's own business.
    is_one_word = arguments.isascii() and arguments.isalnum()
    if not arguments or is_one_word or command.startswith("skill-router"):
        return turn
    from skill_router.core.local import route_locally
    from skill_router.core.rules.names import find_mentions

    request = new_request(arguments, library, turn.conversation, circumstances)
    recorder = request.recorder
    if not find_mentions(list(request.prompt.tokens), library.catalog):
        return turn
    recorder.step("gate", False, "a slash command that names a skill")
    decision = route_locally(request).decision
    conversation = turn.conversation.replace(refused=tuple(sorted(decision.refused)))
    invoked = library.catalog.resolve(command)
    wanted = decision.asked - {invoked.name} if invoked else decision.asked
    chosen = tuple(choice for choice in decision.chosen if choice.name in wanted)
    if not chosen:
        return turn.replace(conversation=conversation)
    decision = decision.replace(chosen=chosen, suggested=())
    named = deliver(decision, prompt.typed, library, conversation, recorder)
    return named.replace(
        trace=named.trace.replace(id=turn.trace.id),
        gated=turn.gated,
        events=turn.events + named.events,
    )
