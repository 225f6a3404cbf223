"""What a conversation teaches. A cue is the hash of a word, a word pair or a circumstance."""

from __future__ import annotations

from zlib import crc32

from skill_router.base.record import Record


class Lesson(Record):
    """The cues came up `typed` more times, and led to a use of `skill`, if one is named."""

    time: float
    cues: tuple[int, ...]
    typed: int = 0  # -1 takes back a prompt that turned out to prove nothing
    skill: str = ""
    weight: float = 1.0  # of the use


def cue_of(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"))
