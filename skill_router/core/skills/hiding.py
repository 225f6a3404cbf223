"""What is kept from the agent and the ranker: by the host's settings, or as a second copy."""

from __future__ import annotations

import os

from skill_router.base.globs import fits, matching_glob
from skill_router.core.skills.index.source_index import TASK_MARK, Place
from skill_router.core.skills.index.state import IndexState
from skill_router.core.skills.model import ClosedFiles, Layout, Manifest, Skill, matches
from skill_router.core.skills.mute_lists import Muting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
_Document = tuple[int, Place]  # an index's position in the catalogue, and a place in that index


def setting_against(skill: Skill, layout: Layout) -> str:
    """Return the setting that hides a skill under any name that its file and place give it."""
    if skill.name in layout.hidden:
        return layout.hidden[skill.name]
    names = [skill.name, *skill.aliases]
    if skill.plugin_root:
        names.append(skill.name.partition(":")[2])
    for pattern, rule in layout.denied:
        if any(matches(pattern, name) for name in names):
            return rule
    return ""


def _hidden_among(names: Iterable[str], layout: Layout) -> set[str]:
    """Return the names that the settings hide outright, found without reading any skill."""
    hidden = set(layout.hidden)
    starts = tuple(pattern.partition("*")[0] for pattern, _ in layout.denied)
    for name in names:
        if name.startswith(starts) and any(matches(pattern, name) for pattern, _ in layout.denied):
            hidden.add(name)
    return hidden


def rule_against(path: str, closed: tuple[ClosedFiles, ...]) -> str:
    """Return the rule that closes the file or what it links to, in any letter case; "" if none."""
    for spelt in {os.path.abspath(path).lower(), os.path.realpath(path).lower()}:
        for folder, glob, exceptions, rule in closed:
            if _covers(folder, glob, spelt) and not _is_excepted(spelt, exceptions):
                return rule
    return ""


def _covers(folder: str, glob: str, path: str) -> bool:
    start = os.path.join(folder.lower(), "")
    if not (path + os.sep).startswith(start):
        return False
    return not glob or bool(matching_glob([glob], path[len(start) :].replace(os.sep, "/")))


def _is_excepted(path: str, exceptions: tuple[tuple[str, str], ...]) -> bool:
    """Whether an exception fits the file itself. One that fits its folder opens nothing."""
    name = os.path.basename(path)
    return any(
        fits(glob.rpartition("/")[2], name) and _covers(folder, glob, path)
        for folder, glob in exceptions
    )


def excluded_documents(
    states: list[IndexState], layout: Layout, manifest: Manifest
) -> list[frozenset[int]]:
    """Return the documents to pass over in each segment, in the order of the states.

    The ranker then sees each usable skill once. This visits them all, so the result is cached.
    """
    ranked = _ranked_documents(states, layout, manifest)
    excluded = []
    for at, state in enumerate(states):
        for position, segment in enumerate(state.index.segments):
            numbers = range(segment.size)
            excluded.append(frozenset(n for n in numbers if (at, (position, n)) not in ranked))
    return excluded


def _ranked_documents(
    states: list[IndexState], layout: Layout, manifest: Manifest
) -> set[_Document]:
    """Return one document for each text that may come without being named."""
    documents, texts = _documents_by_name(states)
    hidden = _hidden_names(states, documents, layout)
    muting = Muting(manifest.muted)
    manual = {name for name, entry in manifest.skills.items() if not entry.auto}
    manual.update(name for name in documents if muting.causes(name.removeprefix(TASK_MARK)))
    copies: dict[str, list[str]] = {}
    for name in documents:
        copies.setdefault(texts[name] or name, []).append(name)
    ranked = set()
    for names in copies.values():
        usable = [name for name in names if name not in hidden]
        if usable and manual.isdisjoint(names):
            ranked.add(documents[_stand_in(usable, documents, states, layout)])
    return ranked


def _documents_by_name(states: list[IndexState]) -> tuple[dict[str, _Document], dict[str, str]]:
    """Each name's document and text. A manifest's version wins, and then the earliest source's."""
    documents: dict[str, _Document] = {}
    texts: dict[str, str] = {}
    taken: set[str] = set()
    for at, state in enumerate(states):
        is_overlay = state.index.scope.overlays is not None
        gone = state.behind.removed if state.behind else frozenset()
        edited = set(state.behind.to_read if state.behind else ())
        members = state.index.members()
        for name in members.keys() - gone:
            if is_overlay or name not in taken:
                place, _, text = members[name]
                documents[name] = (at, place)
                texts[name] = "" if name in edited else text
        taken |= (members.keys() - gone) | edited
    return documents, texts


def _hidden_names(
    states: list[IndexState], documents: dict[str, _Document], layout: Layout
) -> set[str]:
    by_file: set[_Document] = set()
    for at, state in enumerate(states):
        for position, segment in enumerate(state.index.segments):
            by_file.update((at, (position, document)) for document in segment.roster().hidden)
    hidden = {name for name, document in documents.items() if document in by_file}
    skills = (name for name in documents if not name.startswith(TASK_MARK))
    return hidden | _hidden_among(skills, layout)


def _stand_in(
    names: list[str], documents: dict[str, _Document], states: list[IndexState], layout: Layout
) -> str:
    """The copy to rank. One that a manifest describes has more words than the others."""
    if len(names) == 1:
        return names[0]

    def order(name: str) -> tuple[bool, bool, int, tuple[int, str]]:
        at, (position, document) = documents[name]
        index = states[at].index
        is_denied = setting_against(index.segments[position].at(document).skill, layout)
        return bool(is_denied), index.scope.overlays is None, at, index.scope.precedence(name)

    return min(names, key=order)
