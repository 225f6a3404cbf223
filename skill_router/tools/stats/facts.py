"""All that `stats` and `report` say: use beside cost, and the findings that follow from the two."""

import time
from collections.abc import Iterator
from typing import Any

from skill_router.base.program import typed
from skill_router.base.record import Record
from skill_router.base.terminal import counted
from skill_router.core.skills.library import Library
from skill_router.core.skills.model import Skill
from skill_router.core.state.history import log_events
from skill_router.hosts.claude.layout import project_plugins
from skill_router.hosts.claude.listing_budget import HostListing
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.doctor.host_listing import LEAN_COMMAND, listing_choices
from skill_router.tools.stats.summary import summarise
from skill_router.tools.stats.uptake import (
    MIN_FOR_A_SHARE,
    UseCounts,
    is_in_project,
    share_text,
    uptake_of,
    use_before_and_now,
)
from skill_router.tools.validate.versions import find_overlaps

Facts = dict[str, Any]

_RIVALS_OVERLAP = 0.5  # of their descriptions' words
_MAX_FINDINGS = 4
_WORTH_SAVING = 8_000  # characters
_LATEST_TIME = 1 << 34


class Headline(Record):
    topic: str
    title: str
    text: str
    command: str


def gather_facts(
    library: Library, days: float | None = None, project: str = "", *, with_prompts: bool
) -> Facts:
    """Return what `stats --json` prints, for the last `days` and for one `project` if given."""
    whole_log = [event for event in log_events() if _has_time(event)]
    events = whole_log
    if days:
        events = [event for event in events if event["time"] >= time.time() - days * 86_400]
    if project:
        events = [event for event in events if is_in_project(event.get("project"), project)]
    usage = UseCounts(events)
    facts = summarise(events, usage.traces, library, with_prompts=with_prompts)
    facts["uptake"] = uptake_of(usage, library)
    facts["use"] = use_before_and_now(usage, library, whole_log, project)
    facts["days"] = usage.days()
    listing = _listing(library)
    facts["context"] = {
        "conversations": len({trace.session for trace in usage.traces}),
        "subagents": facts["sources"].get("task", {}).get("total", 0),
        "router": sum(source["characters"] for source in facts["sources"].values()),
        "listing": listing,
    }
    listed = listing["skills"] if listing else {}
    facts["plugins"] = _plugins(library, usage, listed)
    facts["overlaps"] = _overlaps(library, usage)
    host = library.host.name
    findings = [*_things_to_mend(facts, host), *_things_to_know(facts, host)]
    facts["findings"] = [finding.as_dict() for finding in findings[:_MAX_FINDINGS]]
    return facts


def group_of(skill: Skill) -> str:
    """Return the skill's plugin or, as in "user skills", where else it comes from."""
    return skill.name.partition(":")[0] if skill.plugin_root else f"{skill.origin} skills"


def _has_time(event: dict[str, Any]) -> bool:
    return type(event.get("time")) in (int, float) and 0 <= event["time"] < _LATEST_TIME


def _listing(library: Library) -> Facts | None:
    """Return the host's own listing with a 1M-token model; None if we have no estimate of it."""
    if not library.host.listing_budget_key or not library.catalog.layout.has_skill_tool:
        return None
    listing = HostListing(library.catalog)
    size = listing.size()
    return {
        "characters": size.characters,
        "is_lean": listing.is_lean(),
        "descriptions": listing.describable,
        "undescribed": sorted(size.undescribed),
        "choices": [choice.as_dict() for choice in listing_choices(listing)],
        "skills": {name: size.lines[name] for name in listing.descriptions},
    }


def _plugins(library: Library, usage: UseCounts, listed: dict[str, int]) -> list[Facts]:
    """Return a row for each plugin and each other source of visible skills, the dearest first."""
    groups: dict[str, list[Skill]] = {}
    for skill in library.catalog.skills():
        if not skill.hidden:
            groups.setdefault(group_of(skill), []).append(skill)
    keys = {}
    for plugin in project_plugins(library.project):
        keys[plugin.root] = f"{plugin.name}@{plugin.marketplace}"
    rows: list[Facts] = []
    for name, skills in groups.items():
        uses = [usage.uses[skill.name] for skill in skills]
        command = ""
        if skills[0].plugin_root and not any(uses):
            key = keys.get(skills[0].plugin_root, f"{name}@skills-dir")
            command = typed("claude", "plugin", "disable", key)
            if not library.host.listing_budget_key:
                command = command_line("mute", f"{name}:*", host=library.host.name)
        row = {
            "name": name,
            "skills": len(skills),
            "skills_used": len(uses) - uses.count(0),
            "uses": sum(uses),
            "listing": sum(listed.get(skill.name, 0) for skill in skills),
            "disable": command,  # only for a plugin with no use on record
        }
        rows.append(row)
    return sorted(rows, key=lambda row: (-row["listing"], row["name"]))


def _overlaps(library: Library, usage: UseCounts) -> list[Facts]:
    """Return the skills that are versions of each other, then those that compete for prompts."""
    catalog = library.catalog
    rows = [overlap.as_dict() for overlap in find_overlaps(catalog, _RIVALS_OVERLAP)]
    for name in dict.fromkeys(name for name, _ in catalog.shadowed()):
        reason = "is installed more than once, and only the first is used"
        rows.insert(0, {"kind": "shadowed", "skills": [name], "reason": reason})
    for (offered, loaded), count in usage.passed_over.most_common():
        if count > 1 and catalog.skill(offered) and catalog.skill(loaded):
            reason = f"compete: pointed to the first, the agent loaded the second {count} times"
            rows.append({"kind": "passed_over", "skills": [offered, loaded], "reason": reason})
    return rows


def _things_to_mend(facts: Facts, host: str) -> Iterator[Headline]:
    """Yield the findings that call for action, the most worthwhile first."""
    unused = [row for row in facts["plugins"] if row["disable"]]
    if not facts["plugins"]:
        text = "The router has nothing to offer until there are some."
        command = command_line("add", "starter", host=host)
        yield Headline("Library", "No skills are installed", text, command)
    if not facts["prompts"]:
        text = "Check that the hook runs."
        yield Headline("Install", "No prompt is on record", text, command_line("doctor", host=host))
    elif unused and facts["prompts"] >= MIN_FOR_A_SHARE:
        row = unused[0]
        prompts = counted(facts["use"]["now"]["prompts"], "prompt")
        text = f"In {prompts}, none of its {counted(row['skills'], 'skill')} was used."
        if row["listing"]:
            text += f" They take {row['listing']:,} characters of every request."
        title = f"The plugin {row['name']} is never used"
        yield Headline("Dead weight", title, text, row["disable"])
    if listing := facts["context"]["listing"]:
        yield from _listing_findings(listing)
    for row in facts["uptake"]["ignored"][:1]:
        text = f"The agent was pointed to it {row['offered']:,} times, and never loaded it."
        yield Headline("Noise", f"{row['skill']} is always ignored", text, row["command"])
    for row in facts["overlaps"][:1]:
        title = f"Skills overlap in {counted(len(facts['overlaps']), 'place')}"
        text = f"{' and '.join(row['skills'][:3])} {row['reason']}."
        command = command_line("validate", host=host)
        if row["kind"] in ("rivals", "passed_over"):
            less_used = min(row["skills"], key=lambda name: facts["use"]["skills"].get(name, 0))
            command = command_line("mute", less_used, host=host)
        yield Headline("Overlap", title, text, command)
    for mend in facts["mends"][:1]:
        times = counted(facts["misses"][mend["skill"]]["total"], "time")
        text = f"It was loaded {times} without being offered. Give the router an example."
        yield Headline("Miss", f"The router misses {mend['skill']}", text, mend["command"])


def _things_to_know(facts: Facts, host: str) -> Iterator[Headline]:
    uptake = facts["uptake"]
    if uptake["offered"]:
        title = f"{share_text(uptake['loaded'], uptake['offered'])} pointers were followed"
        text = "The agent loaded the skill in the same turn. See it for each skill."
        yield Headline("Uptake", title, text, command_line("stats", host=host))
    skills = sum(row["skills"] for row in facts["plugins"])
    used = sum(row["skills_used"] for row in facts["plugins"])
    if skills:
        title = f"{used:,} of {counted(skills, 'skill')} used"
        text = "A skill is easier to find if its description says when to use it. Check yours."
        yield Headline("Library", title, text, command_line("validate", host=host) + " --strict")
    if added := facts["context"]["router"]:
        text = f"That is over {counted(facts['context']['conversations'], 'conversation')}."
        title = f"The router added {added:,} characters"
        yield Headline("Cost", title, text, "skill-router explain --list")
    elif facts["prompts"]:
        text = "See why the last prompt got none."
        yield Headline("Use", "No prompt has had a skill", text, "skill-router explain --last")
    title = f"{counted(facts['use']['now']['used'], 'use')} of a skill on record"
    text = "Search the public catalogues for skills that fit your work."
    yield Headline("Use", title, text, "skill-router find TOPIC")


def _listing_findings(listing: Facts) -> Iterator[Headline]:
    """Yield what `--lean` would save or, if that is little, what the listing leaves out."""
    now = listing["choices"][0]
    for choice in listing["choices"]:
        saved = now["characters"] - choice["characters"]
        if choice["how"] == LEAN_COMMAND and saved >= _WORTH_SAVING:
            title = f"The host's listing takes {now['characters']:,} characters"
            kept = f"{choice['described']:,}" if choice["described"] else "none"
            text = (
                f"It describes {now['described']:,} of {counted(listing['descriptions'], 'skill')}."
                f" A lean one saves {saved:,} characters, and describes {kept}."
            )
            yield Headline("Cost", title, text, LEAN_COMMAND)
            return
    if listing["undescribed"] and not listing["is_lean"]:
        title = f"The host lists {counted(len(listing['undescribed']), 'skill')} by name only"
        text = f"Its listing is full at {now['characters']:,} characters. See each way out."
        yield Headline("Cost", title, text, "skill-router doctor")
