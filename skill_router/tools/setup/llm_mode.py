"""Switch the planner on or off in config.yaml, and say what that sends where."""

import os
import sys
from contextlib import suppress

from skill_router.base import files, places
from skill_router.base.errors import Problem, RouterError
from skill_router.base.program import with_program
from skill_router.core.settings import MAX_CONFIG_BYTES, PREFIX, Settings, read_settings
from skill_router.remote.llm.endpoint import api_key, endpoint_for
from skill_router.tools import interaction
from skill_router.tools.editors import user_files
from skill_router.tools.editors.yamledit import Uneditable, YamlEditor
from skill_router.tools.interaction import caution
from skill_router.tools.output import say
from skill_router.tools.setup import own_files

_WHEN = {
    "shadow": "After each request, in the background and with no effect on routing,",
    "assist": "When no name or rule decides and a skill may fit, as for about half of all prompts,",
    "strict": "For every request,",
}


def set_llm(mode: str | None, provider: str | None, *, is_for_claude: bool) -> None:
    """Store the choices that were made, and tell the user what follows from them."""
    if provider == "host":
        own_files.require_room_for_mod()
    chosen = {"llm_mode": mode, "provider": provider}
    path = write_settings({name: value for name, value in chosen.items() if value})
    _note_choice()
    stored, _ = read_settings(with_variables=False)
    in_force, _ = read_settings()
    settings = in_force.replace(llm_mode=stored.llm_mode, provider=provider or in_force.provider)
    since = "" if settings.provider == "host" else ", from the next prompt"
    say(f"LLM mode is {stored.llm_mode}{since}: {path}")
    say(disclosure(settings))
    for name in chosen:
        if getattr(in_force, name) != getattr(settings, name):
            variable = f"{PREFIX}{name.upper()}={getattr(in_force, name)}"
            caution(f"{variable} overrides the file. Unset it.")
    update_mod()
    if settings.llm_mode == "off":
        return
    if settings.provider == "host" and not own_files.client_has_mods():
        caution("the Claude Code last used here is too old for mods. Update it: claude update")
    if problem := endpoint_for(settings, "planner").problem:
        caution(problem)
        if is_for_claude and not provider and not api_key(settings.provider):
            _propose_host(settings)


def offer_host() -> None:
    """Offer the planner on Claude Code's login, once, to someone at a terminal who has none."""
    settings, _ = read_settings()
    is_unset = settings.llm_mode == "off" and settings.provider == Settings.provider
    if is_unset and _can_offer() and not os.path.exists(_choice_mark()):
        _note_choice()
        say("\nA small model can read each request, and find the skills that its words miss.")
        _ask_about_host(settings.replace(llm_mode="assist"))


def update_mod() -> None:
    """Write or remove the mod, as config.yaml has it. Variables count for nothing here."""
    stored, _ = read_settings(with_variables=False)
    if stored.provider != "host" or stored.llm_mode == "off":
        own_files.remove_mod()
    else:
        own_files.write_mod()


def write_settings(values: dict[str, str]) -> str:
    """Set only these values in config.yaml, and return the file's path."""
    path = places.config_file()

    def change(data: bytes) -> bytes:
        editor = YamlEditor(data)
        names = {}  # each key as it is spelt, with the setting that it means
        for key in editor.values:
            names[key] = key.lower().replace("-", "_").removeprefix(PREFIX.lower())
        for name, value in values.items():
            spellings = [key for key in names if names[key] == name]
            editor.update((), dict.fromkeys(spellings or [name], value))
        return editor.result()

    try:
        user_files.edit(path, change, MAX_CONFIG_BYTES, 0o600)
    except Uneditable as error:
        lines = " and ".join(f"'{name}: {value}'" for name, value in values.items())
        message = f"{error}. It was left alone. Mend it, or set {lines} in it by hand."
        raise RouterError(str(Problem(path, error.line, message))) from None
    return path


def host_command(settings: Settings) -> str:
    return f"skill-router setup --llm {settings.llm_mode} --provider host"


def disclosure(settings: Settings) -> str:
    """Return what is sent, where, and at what cost."""
    if settings.llm_mode == "off":
        return "The hook sends nothing anywhere."
    endpoint = endpoint_for(settings, "planner")
    asks_first = settings.llm_mode == "assist" and settings.llm_first
    when = _WHEN["strict" if asks_first else settings.llm_mode]
    where = f"at {endpoint.address} ({endpoint.provider})"
    if endpoint.provider == "host":
        where = "through Claude Code, on its own login and out of your plan's allowance or credit"
    skills = "your skills and tasks"
    if settings.max_candidates:
        skills = f"up to {settings.max_candidates} of {skills}"
    lines = [
        f"{when} the hook sends to {endpoint.model} {where}:",
        "  - your prompt, trimmed to 2,000 characters, with key-like strings removed",
        "  - the start of your last prompt and the end of the agent's answer, likewise",
        f"  - the names and descriptions of {skills}",
        "  - which skills the agent holds and you use most, and the project's stacks",
    ]
    if settings.clarify_llm:
        lines.append("  - an unclear reply to one of the router's questions, with the options")
    lines.append("A call takes about 4,000 tokens for 40 skills, and up to about 12,000.")
    if settings.llm_mode != "shadow":
        lines.append(f"The prompt waits for the answer, for at most {settings.timeout_s:g} s.")
    return "\n".join(lines)


def _propose_host(settings: Settings) -> None:
    if _can_offer():
        say("\nClaude Code's own login needs no key.")
        _ask_about_host(settings)
    else:
        say(with_program(f"In Claude Code, its own login needs no key: {host_command(settings)}"))


def _ask_about_host(settings: Settings) -> None:
    say(disclosure(settings.replace(provider="host")))
    if interaction.ask("Switch that on?") in ("y", "yes"):
        own_files.require_room_for_mod()
        path = write_settings({"llm_mode": settings.llm_mode, "provider": "host"})
        say(f"LLM mode is {settings.llm_mode}, with the provider host: {path}")
        update_mod()
    else:
        say(with_program(f"To do so later: {host_command(settings)}"))


def _note_choice() -> None:
    """Remember that the user has chosen, or been asked to, so that the offer never comes again."""
    with suppress(OSError):
        files.write_private(_choice_mark(), b"")


def _choice_mark() -> str:
    return os.path.join(places.state_dir(), "planner-offered")


def _can_offer() -> bool:
    """Return whether the mod can run, and be agreed to: not by a text that goes to a pipe."""
    return interaction.has_terminal() and sys.stdout.isatty() and own_files.client_has_mods()
