"""`skill-router learn`: learn habits from the host's past conversations, once each."""

import os
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skill_router.base import places
from skill_router.base.errors import RouterError
from skill_router.base.terminal import counted, one_line
from skill_router.cli.options import add_host_option
from skill_router.core.evidence.habits.store import (
    check_version,
    conversation_mark,
    habits_dir,
    seen_conversations,
)
from skill_router.core.evidence.habits.upkeep import uninterrupted
from skill_router.core.settings import Settings, load_settings
from skill_router.hosts.claude.transcript_files import (
    TranscriptFile,
    find_transcripts,
    transcripts_dir,
    unlearnt,
)
from skill_router.tools.interaction import ProgressLine, confirm
from skill_router.tools.learn.archive import Archive, check_host
from skill_router.tools.learn.teaching import Teacher
from skill_router.tools.output import Styled, say, warn

EXAMPLES = ["skill-router learn", "skill-router learn --yes"]
_OPENING_BYTES = 1000  # what opening a file counts for in the progress
_MOST_TOLD = 15


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    add_host_option(parser)


def run(args: Namespace) -> int:
    check_host(args.host)
    settings = load_settings()
    if not settings.learn:
        raise RouterError(
            "`learn` is set to false, so nothing is learnt. Remove that from "
            f"{places.config_file()}, or unset SKILL_ROUTER_LEARN."
        )
    check_version()
    transcripts = find_transcripts()
    if not transcripts:
        say(f"There are no past conversations in {transcripts_dir()}, so nothing to learn from.")
        return 0
    new = unlearnt(transcripts)
    if not new:
        say(f"Nothing new: already learnt from {counted(len(transcripts), 'conversation')}.")
        return 0
    megabytes = max(0.1, sum(file.size for file in new) / 1e6)
    folders = counted(len({os.path.dirname(file.path) for file in new}), "folder")
    say(f"This reads {counted(len(new), 'conversation')} ({megabytes:,.1f} MB) in {folders} of")
    say(f"  {transcripts_dir()}")
    known = len(transcripts) - len(new)
    if known:
        say(f"It leaves out {counted(known, 'conversation')} already learnt from.")
    say("Nothing is sent anywhere. Skills' names, hashed words and counts, but no prompts, go to")
    say(f"  {habits_dir()}")
    confirm("Read them?", yes=args.yes)
    while not _learn(transcripts, settings):
        warn("One of these conversations was learnt from meanwhile. Reading the others again.")
    return 0


def _opening(files: list[TranscriptFile], progress: ProgressLine) -> Iterator[TranscriptFile]:
    for file in files:
        progress.advance(_OPENING_BYTES)
        yield file


def _learn(transcripts: list[TranscriptFile], settings: Settings) -> bool:
    """Learn from the new ones. If another process got to one first, store nothing and say False."""
    new = unlearnt(transcripts)
    work = sum(file.size for file in new) + _OPENING_BYTES * len(transcripts)
    with ProgressLine("Reading", work, is_logged=True) as progress:
        archive = Archive(_opening(new, progress), settings, progress.advance)
        archive.pass_over(_opening(list(set(transcripts).difference(new)), progress))
        teacher = Teacher(archive, time.time())
        is_interrupted = False
        try:
            for conversation in archive.conversations:
                teacher.read(conversation)
        except KeyboardInterrupt:
            is_interrupted = True
    marks = set(map(conversation_mark, teacher.lessons.sessions))
    with uninterrupted():
        is_stored = teacher.lessons.store(lambda: marks.isdisjoint(seen_conversations()))
        if is_stored:
            archive.warn_of_unreadable()
            _show_lessons(teacher)
    if is_interrupted:
        warn("Stopped. `skill-router learn` goes on with the rest.")
        raise KeyboardInterrupt
    return is_stored


def _show_lessons(teacher: Teacher) -> None:
    read = counted(len(teacher.lessons.sessions), "conversation")
    say(
        f"Learnt from {read} in {counted(len(teacher.projects), 'project')}: "
        f"{counted(teacher.prompts, 'prompt')}, and {counted(teacher.uses.total(), 'use')} "
        f"of {counted(len(teacher.uses), 'skill')}."
    )
    for skill, times in teacher.uses.most_common(_MOST_TOLD):
        line = f": you used it {counted(times, 'time')}"
        if usual := teacher.usual_phrase(skill):
            phrase, after = usual
            how_often = "each time" if after == times else f"{after} of them"
            line += f", {how_often} after '{phrase}'"
        say("  ", Styled(one_line(skill), "bold"), line)
    if len(teacher.uses) > _MOST_TOLD:
        say(f"  and {len(teacher.uses) - _MOST_TOLD:,} more")
    if teacher.uses:
        say("It applies from your next prompt. To undo it: skill-router forget")
