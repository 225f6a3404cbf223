"""skill-router find"""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections import Counter

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import counted, one_line
from skill_router.core.settings import CHOICES, Settings, convert, read_settings
from skill_router.hosts import DEFAULT_HOST, HOST_NAMES
from skill_router.tools.find.results import Findings, FoundLink, SearchFailed, SearchStep
from skill_router.tools.output import Styled, print_json, say, warn

EXAMPLES = [
    'skill-router find "terraform modules"',
    'skill-router find "fill in PDF forms" --install',
    'skill-router find "latest Ubuntu 24.04 desktop ISO" --sites ubuntu.com,releases.ubuntu.com '
    "--file-types iso --max-results 5",
    'skill-router find "ffmpeg release" --sites ffmpeg.org --json',
]
_BUDGET_FLAGS = {
    "--max-searches": ("find_max_searches", "searches"),
    "--max-fetches": ("find_max_fetches", "page fetches"),
    "--max-gets": ("find_max_gets", "GET requests to sites"),
    "--max-heads": ("find_max_heads", "HEAD requests"),
    "--max-turns": ("find_max_turns", "model turns"),
    "--timeout": ("find_timeout_s", "seconds a request"),
    "--delay": ("find_domain_delay_s", "seconds between requests to one host"),
}
_MAX_DROPPED_SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="+", metavar="QUERY", help="what you need, in your own words")
    add("--sites", action="append", metavar="HOSTS", help="look on these hosts or URLs")
    add("--file-types", action="append", metavar="TYPES", help="find files, such as iso,tar.gz")
    add("--max-results", type=int, default=10, metavar="N", help="default: %(default)s")
    add("--search", choices=CHOICES["search"], help="the search service")
    add("--search-url", metavar="URL", help="its address, if not the usual one")
    add("--allow", action="append", metavar="DOMAINS", help="visit and offer only these domains")
    add("--trust", action="append", metavar="DOMAINS", help="also trust these domains")
    add("--no-llm", action="store_true", help="match words even if a model is configured")
    add("--json", action="store_true", help="print candidates and sources as JSON")
    add("-q", "--quiet", action="store_true", help="do not show the steps")
    add = parser.add_argument_group("installing").add_argument
    add("--install", action="store_true", help="choose a skill and hand it to add")
    add("--pick", type=int, metavar="N", help="with --install: take result N without asking")
    add("--project", action="store_true", help="with --install: install for this project")
    add("--host", choices=HOST_NAMES, help="with --install: install for this agent")
    add("-y", "--yes", action="store_true", help="with --install: take the best skill, and confirm")
    add = parser.add_argument_group("budgets").add_argument
    for flag, (name, meaning) in _BUDGET_FLAGS.items():
        explanation = f"{meaning} (default: {getattr(Settings, name):g})"
        add(flag, dest=name, default=SUPPRESS, metavar="N", help=explanation)


def run(args: Namespace) -> int:
    from skill_router.tools.find.finder import find_downloads

    _check_usage(args)
    settings = _settings(args)
    try:
        findings = find_downloads(
            " ".join(args.query),
            sites=args.sites or (),
            file_types=args.file_types or (),
            max_results=args.max_results,
            progress=None if args.quiet else _show_step,
            use_llm=not args.no_llm,
            settings=settings,
        )
    except SearchFailed as failure:
        if args.json:
            print_json(failure.findings.as_dict())
        raise
    for error in findings.errors:
        warn(Styled("warning: ", "yellow"), error)
    if args.json:
        print_json(findings.as_dict())
    else:
        _show(findings)
    if args.install:
        return _install(findings.candidates, args, settings)
    return 0


def _check_usage(args: Namespace) -> None:
    if args.install and args.file_types:
        raise UsageError("files are listed, never installed. Drop --install or --file-types.")
    if args.install and args.json:
        raise UsageError("--json only lists. Drop --install, and run a candidate's add_command.")
    if not args.install and (args.pick is not None or args.project or args.host):
        raise UsageError("--pick, --project and --host go with --install. Add it, or drop them.")


def _settings(args: Namespace) -> Settings:
    settings, problems = read_settings()
    for problem in problems:
        warn(Styled("warning: ", "yellow"), str(problem))
    changes: dict[str, object] = {}
    for flag, (name, _) in _BUDGET_FLAGS.items():
        if name in args:
            try:
                changes[name] = convert(name, getattr(args, name))
            except ValueError as error:
                raise UsageError(str(error).replace(name, flag)) from None
    if args.search and args.search != settings.search:
        # The configured address is another service's, and must not be sent this one's key.
        changes |= {"search": args.search, "search_url": ""}
    if args.search_url:
        changes["search_url"] = args.search_url
    if args.allow:
        changes["find_allowed_domains"] = ",".join(args.allow)
    if args.trust:
        changes["find_trusted_domains"] = ",".join([settings.find_trusted_domains, *args.trust])
    return settings.replace(**changes)


def _show_step(step: SearchStep) -> None:
    warn(Styled(one_line(step.message, 600), "cyan" if step.kind == "plan" else "dim"))


def _show(findings: Findings) -> None:
    if not findings.candidates:
        say("No results. Try fewer words, another --search service, or --sites.")
    for number, candidate in enumerate(findings.candidates, 1):
        _show_candidate(number, candidate)
    if findings.dropped:
        say()
        say(f"Dropped {counted(len(findings.dropped), 'link')}:")
        # Without their addresses, which a terminal would make clickable. --json has those.
        reasons = Counter(one_line(dropped.reason, 200) for dropped in findings.dropped)
        for reason, count in reasons.most_common(_MAX_DROPPED_SHOWN):
            say(f"  {reason} ({count} links)" if count > 1 else f"  {reason}")
    say()
    say("Sources consulted:")
    for source in findings.sources:
        was_a_guess = source.status == 404 and source.kind != "page"
        if source.kind in ("robots", "head") or was_a_guess:
            continue
        line = source.url
        if source.error or source.status != 200:
            line += f" ({source.error or source.status})"
        say(f"  {source.kind:<9} ", one_line(line, 400))
    if findings.exhausted:
        say(f"There may be more: the search reached {', '.join(findings.exhausted)}.")


def _show_candidate(number: int, candidate: FoundLink) -> None:
    say()
    confidence = f"  confidence {candidate.confidence:.2f}"
    say(f"{number:>2}. ", Styled(candidate.title, "bold"), confidence)
    if candidate.description:
        say("    ", candidate.description)
    size = f"  ({counted(candidate.size, 'byte')})" if candidate.size else ""
    say("    ", candidate.url, size)
    say(f"    safety {candidate.safety:.2f}: {', '.join(candidate.safety_reasons)}")
    if candidate.checksum:
        say(f"    checksum {candidate.checksum}")
    if candidate.source:
        say("    ", Styled(candidate.add_command, "green"))
    elif candidate.kind == "skill":
        say("    ", Styled("add cannot fetch this one: it needs a repository or an archive", "dim"))


def _install(candidates: tuple[FoundLink, ...], args: Namespace, settings: Settings) -> int:
    from skill_router.cli.add import install
    from skill_router.tools.add.plan.plan import InstallOptions
    from skill_router.tools.add.sources.source import parse_source
    from skill_router.tools.find.finder import guard_for

    offered = {str(at): found for at, found in enumerate(candidates, 1) if found.source}
    if not offered:
        raise RouterError("nothing was installed: no result is a skill that add can fetch.")
    answer = _choice(list(offered), args)
    if not answer:
        say("Nothing was installed.")
        return 0
    if answer not in offered:
        raise UsageError(f"'{answer}' is not a skill above. Choose one of {', '.join(offered)}.")
    chosen = offered[answer]
    say()
    say(chosen.add_command)
    return install(
        parse_source(chosen.source, checksum=chosen.sha256),
        [chosen.skill] if chosen.skill else [],
        InstallOptions(yes=args.yes, project=args.project, host=args.host or DEFAULT_HOST),
        guard=guard_for(settings, args.sites or ()),
    )


def _choice(numbers: list[str], args: Namespace) -> str:
    if args.pick is not None:
        return str(args.pick)
    if args.yes or len(numbers) == 1:  # add still shows the skill, and asks unless --yes
        return numbers[0]
    if not sys.stdin.isatty():
        raise RouterError(
            "nothing was installed: there is no terminal to ask which one. "
            "Use --pick N, or --yes for the best."
        )
    try:
        return input(f"\nInstall which ({', '.join(numbers)}; Enter for none)? ").strip()
    except EOFError:
        return ""
