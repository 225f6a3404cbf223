"""OpenAI's Codex."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.catalog.model import Layout
from skill_router.hosts.folders import folder_layout, host_dir, repository_folders
from skill_router.hosts.host import Event, Host, nested_output, object_field, text_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_event(payload: dict[str, Any]) -> Event | None:
    session, transcript = text_field(payload, "session_id"), text_field(payload, "transcript_path")
    prompt = _without_mentions(text_field(payload, "prompt"))
    event = Event("prompt", session, text_field(payload, "cwd"), prompt, transcript)
    name = payload.get("hook_event_name", "UserPromptSubmit")
    if name == "SessionStart":
        dropped_history = payload.get("source") in ("compact", "clear")
        return event.replace(kind="reset" if dropped_history else "start")
    return event if name == "UserPromptSubmit" else None


def format_output(context: str, message: str) -> dict[str, Any]:
    """Codex drops the whole answer if it holds one unknown key."""
    return nested_output("UserPromptSubmit", context, message)


def layout(project: str) -> Layout:
    in_project = [
        os.path.join(folder, name)
        for folder in repository_folders(project)
        for name in (".agents", ".codex")
    ]
    of_user = [os.path.join(places.home(), ".agents"), _home()]
    config = os.path.join(_home(), "config.toml")
    stamp = files.stamp(config)
    disabled = cache.remembered("codex", config, stamp, lambda: _disabled(config)) if stamp else []
    return folder_layout("tree", project, in_project, of_user, disabled)


def skill_folders(project: str) -> tuple[str, str]:
    return os.path.join(places.home(), ".agents", "skills"), os.path.join(
        project, ".agents", "skills"
    )


def hook_files(project: str) -> list[str]:
    return [os.path.join(root, "hooks.json") for root in (_home(), os.path.join(project, ".codex"))]


def adapt_template(template: dict[str, Any]) -> dict[str, Any]:
    """Codex has no Skill tool to watch: its agent reads a skill as it does any file."""
    events = ("UserPromptSubmit", "SessionStart")
    return {"hooks": {event: template["hooks"][event] for event in events}}


def _home() -> str:
    return host_dir("CODEX_HOME", ".codex")


def _without_mentions(prompt: str) -> str:
    """Codex itself loads a skill that is written as $name."""
    first, *rest = prompt.split("$")
    name_characters = "abcdefghijklmnopqrstuvwxyz0123456789-_"
    kept = [p.lstrip(name_characters) if p[:1].islower() else p for p in rest]
    return "$".join([first, *kept])


def _disabled(config: str) -> list[str]:
    import tomllib

    try:
        document = tomllib.loads(files.read_bytes(config, files.MAX_JSON_BYTES).decode())
    except (files.UnreadableFile, ValueError, RecursionError):
        return []
    entries = object_field(document, "skills").get("config")
    return [
        text_field(entry, "name")
        or os.path.basename(text_field(entry, "path").removesuffix("SKILL.md").rstrip("/\\"))
        for entry in (entries if isinstance(entries, list) else [])
        if isinstance(entry, dict) and entry.get("enabled") is False
    ]


HOST = Host(
    name="codex",
    title="Codex",
    cap=10_000,
    measure=lambda text: len(text.encode("utf-8", "surrogatepass")),
    read_event=read_event,
    format_output=format_output,
    layout=layout,
    skill_folders=skill_folders,
    hook_files=hook_files,
    adapt_template=adapt_template,
    after_setup="Codex silently skips a hook until you trust it: start codex, enter /hooks, and "
    "trust both of skill-router's.",
)
