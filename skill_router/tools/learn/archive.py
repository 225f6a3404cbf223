"""The past conversations, each event once, with the library of the project that it happened in."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from skill_router.base.errors import RouterError
from skill_router.core.settings import Settings
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import Library
from skill_router.core.text.gate import slash_command
from skill_router.hosts import load_host
from skill_router.hosts.claude.transcript_events import PastEvent, read_events
from skill_router.hosts.claude.transcript_files import TranscriptFile, subagent_transcripts
from skill_router.hosts.claude.transcript_rows import PastConversation, read_opening, read_rows
from skill_router.tools.learn.projects import Projects, skill_at


def check_host(host: str) -> None:
    if not load_host(host).reads_transcripts:
        raise RouterError(
            f"only Claude Code's past conversations can be read, not those of "
            f"{load_host(host).title}. There, habits are learnt from new conversations alone, as "
            "the hook sees them."
        )


class Archive:
    def __init__(
        self, files: Iterable[TranscriptFile], settings: Settings, on_read: Callable[[int], None]
    ) -> None:
        self.unreadable: dict[str, str] = {}  # the cause, by path
        self._on_read = on_read
        self._met: set[int] = set()
        opened = [it for file in files if (it := self._open(file))]
        # Oldest first, and an original before its forks.
        self.conversations = sorted(opened, key=lambda it: (it.began, it.created))
        self._beginnings = [conversation.began for conversation in self.conversations]
        self._projects = Projects([it.folder for it in opened], settings)

    def library_of(self, conversation: PastConversation) -> Library:
        return self._projects.library(conversation.folder, conversation.main_folder)

    def threads(self, conversation: PastConversation) -> list[list[PastEvent]] | None:
        """Return the conversation's events, then each subagent's; None if it cannot be read.

        A "read" comes as the "load" of its skill, and a "command" as a "prompt".
        """
        file, catalog = conversation.file, self.library_of(conversation).catalog
        try:
            threads = [list(self._unmet(file, self._on_read, is_subagent=False))]
        except OSError as error:
            self.unreadable[file.path] = error.strerror or str(error)
            return None
        for child in subagent_transcripts(file):
            with suppress(OSError):
                threads.append(list(self._unmet(child, None, is_subagent=True)))
        return [[_resolved(event, catalog) for event in events] for events in threads]

    def pass_over(self, learnt: Iterable[TranscriptFile]) -> None:
        """Leave out the events that a conversation here has copied from one of these."""
        for file in learnt:
            with suppress(OSError):
                if self._may_be_forked(file):
                    for _ in self._unmet(file, None, is_subagent=False):
                        pass

    def _may_be_forked(self, file: TranscriptFile) -> bool:
        """A fork is made after its original, and begins with a message from the original's time."""
        end = bisect_right(self._beginnings, file.modified)
        original = self._open(file) if end else None
        if original is None:
            return False
        start = bisect_left(self._beginnings, original.began)
        return any(original.created <= self.conversations[at].created for at in range(start, end))

    def _unmet(
        self, file: TranscriptFile, on_read: Callable[[int], None] | None, *, is_subagent: bool
    ) -> Iterator[PastEvent]:
        rows = read_rows(file.path, on_read)
        for event in read_events(rows, file.modified, is_subagent=is_subagent):
            identity = hash((event.id, event.time, event.text))
            if not event.id or identity not in self._met:
                self._met.add(identity)
                yield event

    def _open(self, file: TranscriptFile) -> PastConversation | None:
        try:
            return read_opening(file)
        except OSError as error:
            self.unreadable[file.path] = error.strerror or str(error)
            return None


def _resolved(event: PastEvent, catalog: Catalog) -> PastEvent:
    """A load of what is no installed skill is left without a name."""
    if event.kind == "read":
        return event.replace(kind="load", text=skill_at(event.text, catalog))
    if event.kind == "load":
        skill = catalog.resolve(event.text)
        return event.replace(text=skill.name if skill else "")
    if event.kind == "command":
        # The client's own /status is no use of a skill named so, but it runs forked skills too.
        skill = catalog.skill(slash_command(event.text))
        is_skill = skill is not None and skill.needs_loader == "context: fork"
        return event.replace(kind="prompt", text=event.text if is_skill else "")
    return event
