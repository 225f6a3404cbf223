"""Which manifest keeps a skill from coming by itself, and the command that lifts that."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.manifests import load_manifests
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.corrections.manifest_file import (
    is_users_own,
    project_manifest,
    user_manifest,
)


class Bar(Record):
    kind: str  # "muted" or "auto_false"
    manifest: str  # "" if the file is not the user's to edit
    cause: str  # a clause, for the user
    command: str = ""  # "" if no command writes to that file


def bars_on(name: str, catalog: Catalog, host: str) -> list[Bar]:
    if catalog.is_automatic(name):
        return []
    layout = catalog.layout
    muted_by = catalog.mute_causes(name)
    bars = []
    for place in layout.manifests:
        own = place.path if is_users_own(place.path, layout) else ""
        where = own or "the manifest that came with it"
        command = ""
        if own in (user_manifest(), project_manifest(layout)):
            command = command_line("unmute", name, host=host, in_project=own != user_manifest())
        entries = map(load_manifests((place,)).skills.get, catalog.copies(name))
        if place.path in muted_by:
            bars.append(Bar("muted", own, f"{where} mutes '{muted_by[place.path]}'", command))
        if any(entry and not entry.auto for entry in entries):
            bars.append(Bar("auto_false", own, f"{where} gives it 'auto: false'", command))
    return bars
