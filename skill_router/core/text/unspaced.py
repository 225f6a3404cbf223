"""Cut Chinese, Japanese, Korean and Thai text at its cues, which no spaces set apart."""

from __future__ import annotations

from skill_router.core.text.languages.tables import foreign_table
from skill_router.core.text.words import is_unspaced

_PARTICLES = "はをもが"

_Piece = tuple[int, int, str]


def cut_at_cues(line: str, pieces: list[_Piece]) -> list[_Piece]:
    """Return the pieces cut where the script changes and around each cue, with the cue's sense."""
    if not any(map(is_unspaced, line)):
        return pieces
    cues = _cues_in(line)
    cut: list[_Piece] = []
    position = 0
    for start, end, _ in pieces:
        position = max(position, start)
        while position < end:
            if position in cues:
                stop, sense = cues[position]
                cut.append((position, stop, sense))
            else:
                stop = _run_end(line, position, end, cues)
                cut += _beside_names(line, position, stop)
            position = stop
    return cut


def _cues_in(line: str) -> dict[int, tuple[int, str]]:
    """Return the end and the sense of the longest cue at each place where one starts."""
    found: dict[int, tuple[int, str]] = {}
    for cue, sense in foreign_table("unspaced cues").items():
        start = line.find(cue)
        while start >= 0:
            end = start + len(cue)
            takes_particle = sense == "unwanted" and start and line[start - 1] in _PARTICLES
            place = start - 1 if takes_particle else start
            found[place] = max(found.get(place, (0, "")), (end, sense))
            start = line.find(cue, end)
    return found


def _run_end(line: str, start: int, end: int, cues: dict[int, tuple[int, str]]) -> int:
    is_wide = is_unspaced(line[start])
    for position in range(start + 1, end):
        if position in cues or is_unspaced(line[position]) != is_wide:
            return position
    return end


def _sense_after_a_name(run: str, previous: str) -> str:
    """Return its sense. "关闭" turns down the name before it, or else the one after it."""
    follows_word = previous.isalnum() or previous == "`"
    sense = foreign_table("cues after a name").get(run, "")
    return sense if follows_word or sense != "unwanted" else ""


def _beside_names(line: str, start: int, end: int) -> list[_Piece]:
    """Return the run cut at a cue that counts only just before or after a name."""
    run = line[start:end]
    if not is_unspaced(run[0]):
        return [(start, end, "")]
    if sense := _sense_after_a_name(run, line[max(start - 3, 0) : start].rstrip()[-1:]):
        return [(start, end, sense)]
    following = line[end : end + 3].lstrip()[:1]
    if following.isascii() and (following.isalpha() or following == "/"):
        for cue, sense in foreign_table("cues before a name").items():
            if not run.endswith(cue):
                continue
            if sense == "none":
                return [(start, end, "")]
            if run == cue:
                return [(start, end, sense)]
            return [(start, end - len(cue), ""), (end - len(cue), end, sense)]
    if line[start - 1 : start].isascii() and run[0] == "で" and run[1] not in "すはもき":
        return [(start, start + 1, "wanted"), (start + 1, end, "")]
    return [(start, end, "")]
