"""What the log shows to be in need of a correction, each with the command that makes it."""

from __future__ import annotations

from collections import Counter
from typing import Any

from skill_router.base.errors import RouterError
from skill_router.base.record import Record
from skill_router.base.terminal import shorten
from skill_router.core.skills.library import Library
from skill_router.core.state.history import kept_traces, kind_of
from skill_router.core.text import gate
from skill_router.core.trace import Trace
from skill_router.core.turn import TRACED_PROMPT_CHARACTERS
from skill_router.hosts import claude
from skill_router.hosts.claude.transcript_events import read_events
from skill_router.hosts.claude.transcript_rows import read_rows
from skill_router.tools.corrections.bars import bars_on
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.corrections.teaching import example_from

MAX_MENDED = 10
_NEAR_S = 3  # how far a transcript's row may lie from the moment at which the hook saw it


class Mend(Record):
    skill: str
    prompt: str  # "" if it is not on record
    command: str
    id: str = ""  # of the prompt's trace


def mends_for_misses(
    names: list[str], loads: list[dict[str, Any]], traces: list[Trace], library: Library
) -> list[Mend]:
    """Return for each missed skill the latest prompt that should have had it."""
    kept = {trace.id: trace for trace in kept_traces()}
    by_id = {trace.id: kept.get(trace.id, trace) for trace in traces}
    mends = []
    for name in names[:MAX_MENDED]:
        missed = [it for it in loads if it.get("name") == name and it.get("offered") is False]
        trace = by_id.get(str(missed[-1].get("id")))
        if trace and not _arguments(trace):
            trace = _request_before(trace, list(by_id.values()))
        prompt = _example_of(trace, library) if trace else ""
        mends.append(Mend(name, prompt, _command(name, prompt, library), trace.id if trace else ""))
    return mends


def refusals(events: list[dict[str, Any]], library: Library) -> dict[str, int]:
    """Return how often the user turned down each skill that is not muted yet."""
    counts = Counter(str(event.get("name")) for event in events)
    return {name: n for name, n in counts.most_common() if library.catalog.is_automatic(name)}


def _command(name: str, prompt: str, library: Library) -> str:
    host, skill = library.host.name, library.catalog.skill(name)
    for bar in bars_on(name, library.catalog, host):
        if bar.command:
            return bar.command
    in_project = skill is not None and skill.origin == "project"
    return command_line("teach", name, prompt or "PROMPT", host=host, in_project=in_project)


def _arguments(trace: Trace) -> str:
    """In "/deploy the brochure", the request is what follows the command."""
    if command := gate.slash_command(trace.prompt):
        return trace.prompt.lstrip().removeprefix(f"/{command}").strip()
    return ""


def _request_before(trace: Trace, traces: list[Trace]) -> Trace | None:
    """A load after "yes", or by a bare slash command, belongs to the request before that."""
    for earlier in reversed(traces[: traces.index(trace) + 1]):
        if earlier.session == trace.session and not kind_of(earlier):
            return earlier
    return None


def _example_of(trace: Trace, library: Library) -> str:
    text = _arguments(trace) or trace.prompt
    if not text and library.settings.trace_prompts and trace.host == claude.HOST.name:
        text = _from_transcript(trace)
    try:
        return shorten(example_from(text), TRACED_PROMPT_CHARACTERS)
    except RouterError:
        return ""


def _from_transcript(trace: Trace) -> str:
    """The log holds no prompts, but the host's own transcript may still."""
    nearest, text = float(_NEAR_S), ""
    try:
        for event in read_events(read_rows(trace.transcript_path), 0, is_subagent=False):
            if event.kind == "prompt" and abs(event.time - trace.time) < nearest:
                nearest, text = abs(event.time - trace.time), event.text
            elif event.time > trace.time + _NEAR_S:
                break
    except (OSError, ValueError):
        return ""
    return text
