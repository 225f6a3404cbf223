"""Add to a manifest's `muted` list, take from it, and say what keeps a skill muted."""

from skill_router.base.errors import UsageError
from skill_router.base.record import Record
from skill_router.base.textfile import truth_of
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.manifests import load_manifests
from skill_router.core.skills.mute_lists import EXCEPT, MuteList, covers, is_glob
from skill_router.tools.corrections import manifest_file
from skill_router.tools.corrections.commands import command_line, installed_name
from skill_router.tools.editors.yamledit import YamlEditor

_KEYS = ("muted",)
_MAX_PATTERN = 200


class Obstacle(Record):
    kind: str  # "muted" or "auto_false"
    manifest: str  # "" if the file is not the user's to edit
    cause: str  # a clause, for the user
    command: str  # "" if no command writes to that file


def obstacles_to(name: str, catalog: Catalog, host: str) -> list[Obstacle]:
    """Return what keeps a skill from coming unnamed, each with the command that lifts it."""
    if catalog.is_automatic(name):
        return []
    layout = catalog.layout
    muted_by = catalog.mute_causes(name)
    obstacles = []
    for place in layout.manifests:
        own = place.path if manifest_file.is_users_own(place.path, layout) else ""
        where = own or "the manifest that came with it"
        command = ""
        if own == manifest_file.user_manifest():
            command = command_line("unmute", name, host=host)
        elif own == manifest_file.project_manifest(layout):
            command = command_line("unmute", name, host=host, in_project=True)
        entries = map(load_manifests((place,)).skills.get, catalog.copies(name))
        if place.path in muted_by:
            cause = f"{where} mutes '{muted_by[place.path]}'"
            obstacles.append(Obstacle("muted", own, cause, command))
        if any(entry and not entry.auto for entry in entries):
            cause = f"{where} gives it 'auto: false'"
            obstacles.append(Obstacle("auto_false", own, cause, command))
    return obstacles


def read_patterns(words: list[str], catalog: Catalog) -> list[str]:
    """Return each glob as it is, and each name as the catalogue spells it."""
    listed = {item.removeprefix(EXCEPT) for item, _, _ in catalog.manifest.muted}
    patterns = []
    for word in map(str.strip, words):
        if not word or word.startswith(EXCEPT) or len(word) > _MAX_PATTERN:
            raise UsageError(f"'{word[:40]}' is no name or glob. Give one such as 'python-*'.")
        if not is_glob(word) and word not in listed:
            word = installed_name(word, catalog)
        patterns.append(word)
    return list(dict.fromkeys(patterns))


def names_under(pattern: str, catalog: Catalog) -> list[str]:
    """Return the skills and tasks that a name or glob covers."""
    return [name for name in (*catalog.names(), *catalog.tasks) if covers(pattern, name)]


def mute(patterns: list[str], path: str) -> None:
    def change(editor: YamlEditor) -> None:
        items = manifest_file.texts_at(editor, _KEYS)
        for pattern in patterns:
            exceptions = [item for item in items if item.startswith(EXCEPT)]
            ended = [item for item in exceptions if _includes(pattern, item)]
            items = [item for item in items if item not in ended]
            is_muted = pattern in items if is_glob(pattern) else MuteList(items).item_for(pattern)
            if not is_muted:
                items.append(pattern)
        _set_items(editor, items)

    manifest_file.edit_manifest(path, change)


def unmute(patterns: list[str], path: str, catalog: Catalog) -> list[str]:
    """Unmute, and return the skills that lost `auto: false`, as only those named in full do."""
    lifted: list[str] = []

    def change(editor: YamlEditor) -> None:
        lifted.clear()
        items = manifest_file.texts_at(editor, _KEYS)
        for pattern in patterns:
            names = [pattern] if is_glob(pattern) else catalog.copies(pattern)
            for name in names:
                items = with_unmuted(items, name, catalog)
                auto = editor.get(("skills", name, "auto"))
                if isinstance(auto, str) and truth_of(auto) is False:
                    editor.delete(("skills", name, "auto"))
                    lifted.append(name)
        _set_items(editor, items)

    manifest_file.edit_manifest(path, change)
    return lifted


def with_unmuted(items: list[str], pattern: str, catalog: Catalog) -> list[str]:
    """Return the list without the pattern, or with an exception if a wider glob covers it."""
    kept = [item for item in items if not _includes(pattern, item)]
    if any(map(MuteList(kept).item_for, [pattern, *names_under(pattern, catalog)])):
        return [*kept, EXCEPT + pattern]
    has_only_exceptions = all(item.startswith(EXCEPT) for item in kept)
    return [] if has_only_exceptions else kept


def _includes(pattern: str, item: str) -> bool:
    item = item.removeprefix(EXCEPT)
    return pattern == item or covers(pattern, item)


def _set_items(editor: YamlEditor, items: list[str]) -> None:
    """Make the list hold these items. It changes one at a time, so that comments stay."""
    known = manifest_file.texts_at(editor, _KEYS)
    for item in items:
        editor.append(_KEYS, item)
    for item in known:
        if item not in items:
            editor.remove(_KEYS, item)
