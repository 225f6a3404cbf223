"""The past conversations, each event once, with the library of the project that it happened in."""

import glob
import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial

from skill_router.base.errors import RouterError
from skill_router.base.files import UnreadableFile, read_bytes
from skill_router.base.places import is_within
from skill_router.core.settings import Settings
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.front_matter import declared_name
from skill_router.core.skills.index.source_index import spelling
from skill_router.core.skills.library import Library, open_library
from skill_router.core.skills.project.profile import project_key
from skill_router.core.text.gate import slash_command
from skill_router.hosts import load_host, start_folder
from skill_router.hosts.claude.transcript_events import PastEvent, read_events
from skill_router.hosts.claude.transcript_files import (
    PastConversation,
    TranscriptFile,
    read_opening,
    read_rows,
    subagent_transcripts,
)
from skill_router.tools.interaction import caution

_OPEN_LIBRARIES = 16
_HOSTS_WORKTREES = os.path.join(os.sep, ".claude", "worktrees", "")
_OnRead = Callable[[int], None] | None  # gets the number of bytes


def check_host(host: str) -> None:
    if not load_host(host).reads_transcripts:
        raise RouterError(
            f"only Claude Code's past conversations can be read, not those of "
            f"{load_host(host).title}. There, habits are learnt from new conversations alone, as "
            "the hook sees them."
        )


class Archive:
    def __init__(
        self, files: Iterable[TranscriptFile], settings: Settings, on_read: _OnRead = None
    ) -> None:
        self._unreadable: dict[str, str] = {}  # the cause, by path
        self._on_read = on_read
        self._met: set[int] = set()
        opened = filter(None, map(self._open, files))
        # Oldest first, and an original before its forks.
        self.conversations = sorted(opened, key=lambda past: (past.began, past.created))
        self._beginnings = [past.began for past in self.conversations]
        folders = {start_folder(), *(past.folder for past in self.conversations)}
        self._main_checkouts = _registered_worktrees(folders)
        offline = settings.replace(llm_mode="off")  # past prompts are sent to no model
        self._library_in = lru_cache(_OPEN_LIBRARIES)(partial(open_library, settings=offline))

    def library_of(self, conversation: PastConversation) -> Library:
        """Return today's library of its project. A deleted worktree has its main checkout's."""
        folder = conversation.folder
        if not os.path.isdir(folder):
            folder = conversation.main_folder or self._main_checkout(folder)
        is_usable = os.path.isabs(folder) and folder.isprintable()
        return self._library_in(folder if is_usable else os.path.abspath(os.sep))

    def threads(self, conversation: PastConversation) -> list[list[PastEvent]]:
        """Return the conversation's events, then each subagent's; none if it cannot be read.

        A "read" comes as the "load" of its skill, and a "command" as a "prompt".
        """
        file = conversation.file
        catalog = self.library_of(conversation).catalog
        try:
            threads = [self._new_events(file, self._on_read)]
        except OSError as error:
            self._unreadable[file.path] = error.strerror or str(error)
            return []
        for child in subagent_transcripts(file):
            with suppress(OSError):
                threads.append(self._new_events(child, is_subagent=True))
        for events in threads:
            events[:] = [_resolved(event, catalog) for event in events]
        return threads

    def pass_over(self, learnt: Iterable[TranscriptFile]) -> None:
        """Leave out the events that a conversation here has copied from one of these."""
        for file in learnt:
            with suppress(OSError):
                if self._may_be_forked(file):
                    self._new_events(file)

    def warn_of_unreadable(self) -> None:
        for path, cause in self._unreadable.items():
            caution(f"{path}: cannot be read ({cause}), so it was left out. Check its permissions.")

    def _main_checkout(self, gone: str) -> str:
        for worktree, main in self._main_checkouts.items():
            if is_within(gone, worktree):
                return main
        return gone.partition(_HOSTS_WORKTREES)[0]

    def _may_be_forked(self, file: TranscriptFile) -> bool:
        """Tell whether a conversation here was made after this one, and begins within its time."""
        end = bisect_right(self._beginnings, file.modified)
        original = self._open(file) if end else None
        if original is None:
            return False
        start = bisect_left(self._beginnings, original.began)
        return any(original.created <= past.created for past in self.conversations[start:end])

    def _new_events(
        self, file: TranscriptFile, on_read: _OnRead = None, *, is_subagent: bool = False
    ) -> list[PastEvent]:
        """Return the file's events that no file before had, and note them as met."""
        events = []
        rows = read_rows(file.path, on_read)
        for event in read_events(rows, file.modified, is_subagent=is_subagent):
            identity = hash((event.id, event.time, event.text))
            if not event.id or identity not in self._met:
                self._met.add(identity)
                events.append(event)
        return events

    def _open(self, file: TranscriptFile) -> PastConversation | None:
        try:
            return read_opening(file)
        except OSError as error:
            self._unreadable[file.path] = error.strerror or str(error)
            return None


def count_prompts(events: list[PastEvent]) -> int:
    return len([event for event in events if event.kind == "prompt" and event.text])


def _resolved(event: PastEvent, catalog: Catalog) -> PastEvent:
    """Return the event with today's name for its skill, or with none if that is not installed."""
    if event.kind == "read":
        return event.replace(kind="load", text=_skill_at(event.text, catalog))
    if event.kind == "load":
        skill = catalog.resolve(event.text)
        return event.replace(text=skill.name if skill else "")
    if event.kind == "command":
        # The client's own /status is no use of a skill named so, but it runs forked skills too.
        skill = catalog.skill(slash_command(event.text))
        if skill and skill.needs_loader == "context: fork":
            return event.replace(kind="prompt")
        return event.replace(kind="prompt", text="")
    return event


def _skill_at(path: str, catalog: Catalog) -> str:
    """Return the name of the installed skill that this SKILL.md is or was; "" for any other."""
    folder = os.path.basename(os.path.dirname(path))
    for guess in filter(None, (folder, declared_name(path))):
        # A plugin's or a nested skill has a longer name than its folder.
        for name in (guess, *catalog.spelt(spelling(guess))):
            skill = catalog.skill(name)
            if skill and _is_same_skill(path, skill.path):
                return catalog.original(skill.name)
    return ""


def _is_same_skill(read: str, installed: str) -> bool:
    if os.path.realpath(read) == os.path.realpath(installed):
        return True
    old = os.path.normpath(read).split(os.sep)
    new = installed.split(os.sep)
    if "plugins" in old and len(old) == len(new):
        # An update moves a plugin to a folder that is named for its version.
        return old[-2:] == new[-2:] and old[:-4] == new[:-4]
    return not os.path.exists(read) and old[-4:] == new[-4:]  # in a worktree that is gone


def _registered_worktrees(folders: set[str]) -> dict[str, str]:
    """Return the main checkout of each worktree that Git remembers, even of a deleted one."""
    found = {}
    for main in {project_key(folder) for folder in folders if os.path.isdir(folder)}:
        for link in glob.glob(os.path.join(glob.escape(main), ".git", "worktrees", "*", "gitdir")):
            try:
                target = os.fsdecode(read_bytes(link, 4096)).strip()
            except UnreadableFile:
                continue
            dot_git = os.path.normpath(os.path.join(os.path.dirname(link), target))
            found[os.path.dirname(dot_git)] = main
    return found
