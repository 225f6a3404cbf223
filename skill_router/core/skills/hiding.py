"""What is kept from the agent and the ranker: by the host's settings, or as a second copy."""

from __future__ import annotations

import os

from skill_router.base.globs import fits, matching_glob
from skill_router.core.skills.index.source_index import TASK_MARK, Place
from skill_router.core.skills.index.state import IndexState
from skill_router.core.skills.model import ClosedFiles, Layout, Manifest, Skill, matches
from skill_router.core.skills.mute_lists import Muting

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


def rule_against(path: str, closed: tuple[ClosedFiles, ...]) -> str:
    """Return the rule that closes the file or what it links to, in any letter case; "" if none."""
    for spelt in {os.path.abspath(path).lower(), os.path.realpath(path).lower()}:
        for folder, glob, exceptions, rule in closed:
            if _covers(folder, glob, spelt) and not _is_excepted(spelt, exceptions):
                return rule
    return ""


def _is_excepted(path: str, exceptions: tuple[tuple[str, str], ...]) -> bool:
    """Whether an exception fits the file itself. One that fits its folder opens nothing."""
    for folder, glob in exceptions:
        if fits(glob.rpartition("/")[2], os.path.basename(path)) and _covers(folder, glob, path):
            return True
    return False


def _covers(folder: str, glob: str, path: str) -> bool:
    start = os.path.join(folder.lower(), "")
    if not (path + os.sep).startswith(start):
        return False
    return not glob or bool(matching_glob([glob], path[len(start) :].replace(os.sep, "/")))


def excluded_documents(
    states: list[IndexState], layout: Layout, manifest: Manifest
) -> list[frozenset[int]]:
    """Return the documents to pass over in each segment, in the order of the states.

    The ranker then sees each usable skill once. This visits them all, so the result is cached.
    """
    documents, copies = _documents_by_name(states)
    hidden = _hidden_names(states, documents, layout)
    muting = Muting(manifest.muted)
    manual = {name for name, entry in manifest.skills.items() if not entry.auto}
    manual.update(name for name in documents if muting.causes(name.removeprefix(TASK_MARK)))
    # By segment: one document for each text that may come without being named.
    ranked: dict[tuple[int, int], set[int]] = {}
    for names in copies:
        usable = [name for name in names if name not in hidden]
        if usable and manual.isdisjoint(names):
            at, (position, document) = documents[_copy_to_rank(usable, documents, states, layout)]
            ranked.setdefault((at, position), set()).add(document)
    excluded = []
    for at, state in enumerate(states):
        for position, segment in enumerate(state.index.segments):
            excluded.append(frozenset(range(segment.size)) - ranked.get((at, position), set()))
    return excluded


def _documents_by_name(states: list[IndexState]) -> tuple[dict[str, _Document], list[list[str]]]:
    """Return each name's document, and the names grouped by their text.

    A manifest's version of a name wins, and then the earliest source's.
    """
    documents: dict[str, _Document] = {}
    texts: dict[str, str] = {}
    taken: set[str] = set()
    for at, state in enumerate(states):
        is_overlay = state.index.scope.overlays is not None
        gone = state.behind.removed if state.behind else frozenset()
        edited = set(state.behind.to_read) if state.behind else set()
        members = state.index.members()
        for name in members.keys() - gone:
            if is_overlay or name not in taken:
                place, _, text = members[name]
                documents[name] = (at, place)
                texts[name] = "" if name in edited else text
        taken |= (members.keys() - gone) | edited
    copies: dict[str, list[str]] = {}
    for name, text in texts.items():
        copies.setdefault(text or name, []).append(name)
    return documents, list(copies.values())


def _hidden_names(
    states: list[IndexState], documents: dict[str, _Document], layout: Layout
) -> set[str]:
    """Return the names that their own files or the settings hide, without reading any skill."""
    by_file: set[_Document] = set()
    for at, state in enumerate(states):
        for position, segment in enumerate(state.index.segments):
            by_file.update((at, (position, document)) for document in segment.roster().hidden)
    hidden = set(layout.hidden)
    starts = tuple(pattern.partition("*")[0] for pattern, _ in layout.denied)
    for name, document in documents.items():
        may_be_denied = name.startswith(starts) and not name.startswith(TASK_MARK)
        is_denied = may_be_denied and any(matches(pattern, name) for pattern, _ in layout.denied)
        if is_denied or document in by_file:
            hidden.add(name)
    return hidden


def _copy_to_rank(
    names: list[str], documents: dict[str, _Document], states: list[IndexState], layout: Layout
) -> str:
    """Return the best copy. One that a manifest describes has more words than the others."""
    if len(names) == 1:
        return names[0]

    def order(name: str) -> tuple[bool, bool, int, tuple[int, str]]:
        at, (position, document) = documents[name]
        index = states[at].index
        is_denied = setting_against(index.segments[position].at(document).skill, layout)
        return bool(is_denied), index.scope.overlays is None, at, index.scope.precedence(name)

    return min(names, key=order)
