"""The local log, in bars."""

import os
from argparse import ArgumentParser, Namespace

from skill_router.base import places
from skill_router.base.errors import UsageError
from skill_router.base.program import with_program
from skill_router.base.terminal import counted, one_line
from skill_router.cli.options import add_host_option, add_json_option
from skill_router.core.skills.library import Library, open_library
from skill_router.hosts import start_folder
from skill_router.tools.corrections.commands import command_line
from skill_router.tools.explain.view import local_time
from skill_router.tools.interaction import first_names, show_list
from skill_router.tools.output import Styled, bar, print_json, say
from skill_router.tools.stats.facts import Facts, gather_facts
from skill_router.tools.stats.uptake import share_text

EXAMPLES = [
    "skill-router stats",
    "skill-router stats --days 7 --project",
    "skill-router stats --json",
]

_MAX_ROWS = 10
_SOURCES = {
    "task": "subagents' tasks",
    "plan": "plans",
    "file": "files",
    "command": "commands",
    "compaction": "compactions",
    "action": "actions",
}
_TIERS = {
    "gate": "not a request",
    "reply": "reply to a question",
    "none": "no tier decided",
}


def configure(parser: ArgumentParser) -> None:
    add_scope_options(parser)
    parser.add_argument("--all", action="store_true", help="list every skill and plugin")
    add_json_option(parser)


def add_scope_options(parser: ArgumentParser) -> None:
    parser.add_argument("--days", type=float, metavar="N", help="only the last N days")
    parser.add_argument(
        "--project", nargs="?", const="", metavar="FOLDER", help="only this project, or that one"
    )
    add_host_option(parser)


def facts_in_scope(args: Namespace, *, with_prompts: bool) -> tuple[Facts, Library]:
    if args.days is not None and not args.days > 0:
        raise UsageError(f"--days cannot be {args.days:g}. Use a number above 0.")
    if args.project and not os.path.isdir(args.project):
        raise UsageError(f"{args.project}: is no folder. Give --project a project's, or none.")
    folder = os.path.abspath(args.project) if args.project else start_folder()
    library = open_library(folder, host=args.host)
    project = "" if args.project is None else places.project_root(folder)
    return gather_facts(library, args.days, project, with_prompts=with_prompts), library


def run(args: Namespace) -> int:
    stats, _ = facts_in_scope(args, with_prompts=True)
    if args.json:
        print_json(stats)
        return 0
    most = None if args.all else _MAX_ROWS
    deadlines = stats["missed_deadlines"]
    if not (stats["sources"] or stats["loads"] or stats["llm"]["calls"] or deadlines["total"]):
        scope = "yet" if args.project is None else "in this project"
        if args.days:
            scope = "in that time"
        say(f"No prompt has been recorded {scope}. To check the hook: skill-router doctor")
        _show_library(stats, most)
        return 0
    _show_routes(stats, most)
    _show_uptake(stats["uptake"], most)
    _show_use(stats["use"])
    _show_library(stats, most)
    _show_llm(stats)
    _show_deadlines(deadlines)
    _show_misses(stats, most)
    if refused := stats["refused"]:
        rows = {name: {"total": count} for name, count in refused.items()}
        _show_bars("Turned down by you", rows, most)
        say("  To make that last: ", command_line("mute", *list(refused)[:most], host=args.host))
    return 0


def _show_uptake(uptake: Facts, most: int | None) -> None:
    if not uptake["offered"]:
        _show_heading("Uptake", "no pointer has been given")
        return
    _show_heading("Uptake", f"{_followed(uptake)} pointers were followed by a load in that turn")
    rows = {"all skills": uptake}
    for name in list(uptake["skills"])[:most]:
        rows[one_line(name, 40)] = uptake["skills"][name]
    width = max(map(len, rows))
    for name, row in rows.items():
        share = Styled(bar(row["loaded"] / row["offered"]), "cyan")
        kinds = [kind for kind in ("sure", "likely") if row[kind]["offered"]]
        by_kind = ", ".join(f"{kind} {_followed(row[kind])}" for kind in kinds)
        say(f"  {name:{width}}  ", share, " ", by_kind)
    lines = []
    for row in uptake["ignored"]:
        command = with_program(row["command"])
        lines.append(f"{row['skill']}, pointed to {row['offered']:,} times: {command}")
    show_list("Always ignored", lines, most)


def _followed(counts: Facts) -> str:
    return share_text(counts["loaded"], counts["offered"])


def _show_use(use: Facts) -> None:
    lines = []
    for period, label in (("before", "before the install"), ("now", "since")):
        if counts := use[period]:
            line = f"{counts['used']:,} in {counted(counts['prompts'], 'prompt')}"
            if counts["per_100"] is not None:
                line += f", or {counts['per_100']:g} for each 100"
            if counts.get("inlined"):
                line += f"; the router gave {counts['inlined']:,} of them whole"
            if use["before"]:
                line = f"{label:18}  {line}"
            lines.append(line)
    if use["before"]:
        lines.append("The work and the library may differ too between the two periods.")
    show_list("Skills used", lines)


def _show_library(stats: Facts, most: int | None) -> None:
    context = stats["context"]
    threads = counted(context["conversations"], "conversation")
    threads += f" and {counted(context['subagents'], 'subagent')}"
    lines = [f"the router added {context['router']:,} characters to {threads}"]
    if listing := context["listing"]:
        lines.append(f"the host's own listing adds about {listing['characters']:,} to each")
        if names := listing["undescribed"]:
            lines.append(f"it has no room to describe {first_names(names, most)}")
    show_list("Context", lines)
    lines = []
    for row in stats["plugins"]:
        if row["disable"]:
            cost = f"{counted(row['skills'], 'skill')} in {row['listing']:,} characters"
            lines.append(f"{row['name']}, {cost} of the listing: {with_program(row['disable'])}")
    show_list("Plugins with no use on record", lines, most)
    lines = [f"{' and '.join(row['skills'])} {row['reason']}" for row in stats["overlaps"]]
    show_list("Versions and rivals", lines, most)


def _show_heading(title: str, text: str) -> None:
    say("\n", Styled(title, "bold"), "  ", text)


def _show_routes(stats: Facts, most: int | None) -> None:
    since = f" since {local_time(stats['since'])}" if stats["prompts"] else ""
    say(Styled(counted(stats["prompts"], "prompt"), "bold"), since)
    latency = stats["latency_ms"]
    if latency["p50"] is not None:
        say(f"  latency   p50 {latency['p50']:,.1f} ms, p95 {latency['p95']:,.1f} ms")
    size = stats["characters"]
    if size["prompts"]:
        spread = f"p50 {size['p50']:,}, p95 {size['p95']:,}"
        into = counted(size["prompts"], "prompt")
        say(f"  injected  {size['total']:,} characters into {into} ({spread})")
    lines = []
    for source, row in stats["sources"].items():
        if source != "prompt":
            got = f"{row['answered']:,} got a skill, {row['characters']:,} characters"
            lines.append(f"{_SOURCES.get(source, source):16}  {row['total']:,} routed, {got}")
    show_list("Besides prompts", lines)
    tiers = {_TIERS.get(tier, tier): {"total": count} for tier, count in stats["tiers"].items()}
    _show_bars("Prompts by the tier that decided", tiers, None)
    _show_bars("Skills that fire most", stats["fired"], most)
    if stats["never_fired"]:
        show_list("Never fired", [first_names(stats["never_fired"], most)])


def _show_deadlines(missed: Facts) -> None:
    _show_heading("Missed deadlines", f"{missed['total']:,}{_in_brackets(missed['kinds'])}")
    for folder, count in list(missed["folders"].items())[:_MAX_ROWS]:
        say(f"  {one_line(folder)} was too slow {counted(count, 'time')}")
    if missed["total"]:
        say("  Each got no answer, or one without a slow folder. See: skill-router doctor")


def _show_llm(stats: Facts) -> None:
    llm = stats["llm"]
    shadow = stats["shadow"]
    say("\n", Styled("LLM", "bold"))
    say(f"  calls     {llm['calls']:,}{_in_brackets(llm['purposes'])}")
    if llm["calls"]:
        say(f"  tokens    {llm['input_tokens']:,} in, {llm['output_tokens']:,} out")
        say(f"  failures  {llm['failures']:,}{_in_brackets(llm['errors'])}")
    planner = stats["planner"]
    if planner["waited"]:
        wait = planner["wait_ms"]
        waited = f"{planner['waited']:,} of {counted(stats['prompts'], 'prompt')}"
        say(f"  waited    {waited}: p50 {wait['p50']:,.0f} ms, p95 {wait['p95']:,.0f} ms")
        say(f"  changed   the result of {planner['changed']:,}{_in_brackets(planner['changes'])}")
    if shadow["runs"]:
        share = f" ({shadow['agreed'] / shadow['compared']:.0%})" if shadow["compared"] else ""
        say(f"  shadow    agreed on {shadow['agreed']:,} of {shadow['compared']:,}{share}")
    if clarification := stats["clarification"]:
        outcomes = {kind: count for kind, count in clarification.items() if kind != "called"}
        say(f"  replies   {clarification.get('called', 0):,} read{_in_brackets(outcomes)}")


def _show_misses(stats: Facts, most: int | None) -> None:
    if not stats["misses"]:
        _show_heading("Misses", f"none in {counted(stats['loads'], 'load')}")
        return
    _show_bars("Misses: loaded by the agent or the user, and not offered", stats["misses"], most)
    for mend in stats["mends"]:
        prompt = "a prompt that is not on record"
        if mend["prompt"]:
            prompt = f'"{one_line(mend["prompt"], 80)}"'
        say("\n  ", one_line(mend["skill"]), f" was last missed after {prompt}. To mend it:")
        say("    ", Styled(mend["command"], "green"))


def _show_bars(title: str, rows: dict[str, dict[str, int]], most: int | None) -> None:
    shown = [(one_line(name, 40), counts) for name, counts in list(rows.items())[:most]]
    if not shown:
        return
    say("\n", Styled(title, "bold"))
    width = max(len(name) for name, _ in shown)
    largest = max(counts["total"] for _, counts in shown)
    for name, counts in shown:
        parts = {part: count for part, count in counts.items() if part != "total" and count}
        length = Styled(bar(counts["total"] / largest), "cyan")
        total = f"{counts['total']:,}".rjust(len(f"{largest:,}"))
        say(f"  {name:{width}}  ", length, f" {total}", Styled(_in_brackets(parts), "dim"))


def _in_brackets(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items())
    return f" ({one_line(listed)})" if counts else ""
