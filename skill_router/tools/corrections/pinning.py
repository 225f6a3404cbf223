"""Write a skill's `always`, take it out, and say what a pinned skill costs."""

from __future__ import annotations

from skill_router.base.record import Record
from skill_router.base.truth import truth_of
from skill_router.core.decision import Decision, Recorder
from skill_router.core.delivery.body import body_or_nothing
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library
from skill_router.core.skills.manifests import load_manifests
from skill_router.core.skills.model import Choice
from skill_router.core.state.conversation import new_conversation
from skill_router.core.turn import deliver
from skill_router.tools.corrections.manifest_file import edit_manifest
from skill_router.tools.editors.yamledit import YamlEditor


class Cost(Record):
    """What some skills add to a conversation."""

    characters: int  # of their bodies and their dependencies'
    dependencies: tuple[str, ...]
    pointers: tuple[str, ...]  # those that the agent has to load itself


def pin(names: list[str], path: str) -> None:
    def change(editor: YamlEditor) -> None:
        for name in names:
            if not _is_pinned(editor, name):
                editor.set(("skills", name, "always"), True)

    edit_manifest(path, change)


def unpin(names: list[str], path: str, catalog: Catalog) -> list[str]:
    """Return the skills that this manifest pinned, under whichever of their names."""
    unpinned: dict[str, None] = {}

    def change(editor: YamlEditor) -> None:
        unpinned.clear()
        entries = editor.get(("skills",))
        for key in list(entries) if isinstance(entries, dict) else []:
            if _is_pinned(editor, key) and (name := _meant_by(key, catalog)) in names:
                editor.delete(("skills", key, "always"))
                unpinned[name] = None

    edit_manifest(path, change)
    return list(unpinned)


def manifests_saying(name: str, catalog: Catalog, *, always: bool) -> list[str]:
    """Return the manifests in force that give the skill that `always`."""
    paths = []
    for place in catalog.layout.manifests:
        for key, entry in load_manifests((place,)).skills.items():
            if entry.always is always and _meant_by(key, catalog) == name:
                paths.append(place.path)
    return list(dict.fromkeys(paths))


def cost_of(names: list[str], library: Library) -> Cost:
    """Return the cost in a new conversation whose prompt needs no other skill."""
    decision = Decision("skill", chosen=tuple(map(Choice, names)))
    trace = deliver(decision, "", library, new_conversation(), Recorder()).trace
    order = trace.route.execution_order
    skills = filter(None, map(library.catalog.skill, order))
    return Cost(
        characters=sum(len(body_or_nothing(skill, library.project)) for skill in skills),
        dependencies=tuple(name for name in order if name not in names),
        pointers=tuple(item.name for item in trace.deliveries if item.delivery == "reference"),
    )


def _meant_by(key: str, catalog: Catalog) -> str:
    skill = catalog.resolve(key)
    return skill.name if skill else key


def _is_pinned(editor: YamlEditor, key: str) -> bool:
    value = editor.get(("skills", key, "always"))
    return isinstance(value, str) and truth_of(value) is True
