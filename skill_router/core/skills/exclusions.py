"""Which documents the ranker must pass over, so that it sees each usable skill exactly once.

This visits every skill, so the catalogue caches the result.
"""

from __future__ import annotations

from skill_router.core.skills.hiding import hidden_among, setting_against
from skill_router.core.skills.index.source_index import TASK_MARK, Place
from skill_router.core.skills.index.state import IndexState
from skill_router.core.skills.model import Layout, Manifest
from skill_router.core.skills.mute_lists import Muting

_Document = tuple[int, Place]  # an index's position in the catalogue, and a place in that index


def excluded_documents(
    states: list[IndexState], layout: Layout, manifest: Manifest
) -> list[frozenset[int]]:
    """Return the documents to pass over in each segment, in the order of the states."""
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
    return hidden | hidden_among(skills, layout)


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
