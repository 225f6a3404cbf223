"""A skill's text as the host's own loader would give it, read from disk at the last moment."""

from __future__ import annotations

import os

from skill_router.base import places, textfile
from skill_router.base.files import UnreadableFile
from skill_router.core.skills.front_matter import MAX_SKILL_BYTES, split_front_matter
from skill_router.core.skills.model import Skill

_MOST_MENTIONS = 200


def read_body(skill: Skill, project: str) -> str:
    """Return the body with its placeholders filled in. Nothing is run. Raises UnreadableFile."""
    body = split_front_matter(textfile.read_text(skill.path, MAX_SKILL_BYTES))[2]
    if "$" not in body:
        return body
    first, *pieces = body.split("$")
    body = first + "".join([_with_argument(piece, skill.arguments) for piece in pieces])
    folders = {
        "${CLAUDE_SKILL_DIR}": os.path.dirname(skill.path),
        "${CLAUDE_PROJECT_DIR}": project,
        "${CLAUDE_PLUGIN_ROOT}": skill.plugin_root,
    }
    for placeholder, folder in folders.items():
        if folder:
            body = body.replace(placeholder, folder)
    return body


def body_or_nothing(skill: Skill, project: str) -> str:
    try:
        return read_body(skill, project)
    except UnreadableFile:
        return ""


def attached_file(body: str, skill: Skill, project: str) -> str:
    """Return the first `@path` in the body that names a file, which Claude Code would attach."""
    mentions = []
    before, *pieces = body.split("@")
    before = " " + before
    for piece in pieces:
        if before[-1:].isspace() and piece[:1].strip():
            if piece.startswith('"'):
                mentions.append(piece[1:].partition('"')[0])
            else:
                mentions.append(piece.split(maxsplit=1)[0].partition("#")[0].rstrip(".,;:!?)]`*'"))
        before = piece
    for mention in list(dict.fromkeys(mentions))[:_MOST_MENTIONS]:
        if mention.replace("\\", "/").startswith("//"):  # to look would reach another machine
            continue
        path = places.home() + mention[1:] if mention.startswith("~/") else mention
        for folder in (os.path.dirname(skill.path), project):
            if os.path.isfile(os.path.join(folder, path)):
                return mention
    return ""


def _with_argument(after_dollar: str, names: tuple[str, ...]) -> str:
    """Return a `$` and what follows it, with a note in place of an argument.

    The prompt itself is not filled in: many bodies put their arguments into a command line.
    `$1` stays, since it is nearly always a price or a part of a script.
    """
    for name in ("ARGUMENTS", *names):
        if not after_dollar.startswith(name):
            continue
        rest = after_dollar.removeprefix(name)
        if rest[:1].isalnum() or rest.startswith("_"):
            continue
        if name != "ARGUMENTS":
            return f"[{name}, from the request]{rest}"
        position, closed, after = rest[1:].partition("]")
        if rest.startswith("[") and closed and position.isdecimal() and len(position) < 4:
            return f"[argument {int(position) + 1}, from the request]{after}"
        return f"[arguments, from the request]{rest}"
    return "$" + after_dollar
