"""Today's project and skill for a path in a past conversation, which may be gone."""

from __future__ import annotations

import glob
import os
from functools import lru_cache

from skill_router.base import files
from skill_router.core.settings import Settings
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.front_matter import declared_name
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.library import Library, open_library
from skill_router.core.skills.project.profile import project_key
from skill_router.hosts import start_folder

_OPEN_LIBRARIES = 16
_HOSTS_WORKTREES = os.path.join(os.sep, ".claude", "worktrees", "")


class Projects:
    def __init__(self, folders: list[str], settings: Settings) -> None:
        # Past prompts are sent to no model.
        self._settings = settings.replace(llm_mode="off")
        self._open = lru_cache(_OPEN_LIBRARIES)(self._open_library)
        present = [folder for folder in {*folders, start_folder()} if os.path.isdir(folder)]
        self._main_checkouts = _registered_worktrees(set(map(project_key, present)))

    def library(self, folder: str, main_folder: str) -> Library:
        """`main_folder` is that of the repository, if the folder is known to be its worktree."""
        if not os.path.isdir(folder):
            folder = main_folder or self._main_checkout(folder)
        is_usable = os.path.isabs(folder) and folder.isprintable()
        return self._open(folder if is_usable else os.path.abspath(os.sep))

    def _main_checkout(self, gone: str) -> str:
        for worktree, main in self._main_checkouts.items():
            if os.path.join(gone, "").startswith(os.path.join(worktree, "")):
                return main
        return gone.partition(_HOSTS_WORKTREES)[0]

    def _open_library(self, folder: str) -> Library:
        return open_library(folder, settings=self._settings)


def skill_at(path: str, catalog: Catalog) -> str:
    """Return the name of the installed skill that this SKILL.md is or was; "" for any other."""
    folder = os.path.basename(os.path.dirname(path))
    for guess in filter(None, (folder, declared_name(path))):
        # A plugin's or a nested skill has a longer name than its folder.
        for skill in filter(None, map(catalog.skill, [guess, *catalog.spelt(spelling(guess))])):
            if _is_same_skill(path, skill.path):
                return catalog.original(skill.name)
    return ""


def _is_same_skill(read: str, installed: str) -> bool:
    if os.path.realpath(read) == os.path.realpath(installed):
        return True
    old, new = os.path.normpath(read).split(os.sep), installed.split(os.sep)
    if "plugins" in old and len(old) == len(new):
        # An update moves a plugin to a folder that is named for its version.
        return old[-2:] == new[-2:] and old[:-4] == new[:-4]
    return not os.path.exists(read) and old[-4:] == new[-4:]  # in a worktree that is gone


def _registered_worktrees(repositories: set[str]) -> dict[str, str]:
    """Git remembers a worktree whose folder was deleted, until it is pruned."""
    found = {}
    for main in repositories:
        for link in glob.glob(os.path.join(glob.escape(main), ".git", "worktrees", "*", "gitdir")):
            try:
                target = os.fsdecode(files.read_bytes(link, 4096)).strip()
            except files.UnreadableFile:
                continue
            dot_git = os.path.normpath(os.path.join(os.path.dirname(link), target))
            found[os.path.dirname(dot_git)] = main
    return found
