"""`skill-router add`: install skills from a source, or restore them from the record."""

from argparse import ArgumentParser, Namespace
from functools import partial

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import one_line
from skill_router.remote.net.addresses import Guard
from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.plan import InstallOptions
from skill_router.tools.add.plan.planners import plan_add, plan_restore
from skill_router.tools.add.plan.record import read_record
from skill_router.tools.add.plan.target import (
    RECORD_NAME,
    project_target,
    recorded_targets,
    user_target,
)
from skill_router.tools.add.procedure import add_options, carry_out
from skill_router.tools.add.sources.fetch import Fetcher
from skill_router.tools.add.sources.source import InstallSource, parse_source
from skill_router.tools.add.sources.tree import is_skill_name
from skill_router.tools.interaction import caution
from skill_router.tools.output import Styled, print_json, say

EXAMPLES = [
    "skill-router add starter",
    "skill-router add owner/repo --list",
    "skill-router add owner/repo@pdf --project",
    "skill-router add owner/repo --skill gcp/deploy --as gcp-deploy",
    "skill-router add https://example.com --host codex",
    "skill-router add https://example.com/skills.zip --sha256 HEX --dry-run",
    "skill-router add    # restore what the record lists",
]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    source = (
        "a folder, a git URL, owner/repo, owner/repo@skill, a GitHub tree URL, a zip or tar "
        "archive, a site's address, or 'starter'; without one, restore from the record"
    )
    skill = (
        "only this skill and its dependencies: a name, a path in the source, a glob or a task; "
        "may be repeated"
    )
    add("source", nargs="?", metavar="SOURCE", help=source)
    add("--skill", action="append", default=[], metavar="NAME", help=skill)
    add("--as", dest="new_name", metavar="NAME", help="install the one chosen skill as NAME")
    add("--no-plugin", action="store_true", help="install skills singly, even without their plugin")
    add("--list", action="store_true", help="list what the source holds, and stop")
    add("--ref", default="", help="a branch, tag or commit of a repository")
    add("--sha256", "--checksum", metavar="HEX", help="refuse an archive with any other SHA-256")
    add_options(parser, force="replace edits or another source's skill; accept a missing hook")


def run(args: Namespace) -> int:
    _check_usage(args)
    options = InstallOptions.of(args)
    words = []
    for listed in args.skill:
        words += [word.strip() for word in listed.split(",")]
    if args.source is not None:
        source = parse_source(args.source, ref=args.ref, checksum=args.sha256 or "")
        if args.list:
            with Fetcher() as fetcher:
                return _list_contents(SourceContents(fetcher.open(source), {}), options)
        if source.skill:
            words.insert(0, source.skill)
        return install(source, words, options)
    if args.list:
        return _list_recorded(options)
    names = installed.locate(words, options.host, options.project)
    if not names:
        raise RouterError(
            f"There is no {RECORD_NAME} to restore from. Give a source, such as 'starter'."
        )
    return carry_out(plan_restore, names, options, "Every recorded skill is in place.")


def _check_usage(args: Namespace) -> None:
    if args.source is None and (args.ref or args.sha256 is not None or args.new_name is not None):
        raise UsageError("--ref, --sha256 and --as need a SOURCE.")
    if args.sha256 == "":  # an unset shell variable must not switch the check off
        raise UsageError("--sha256 is empty. Give its 64 hexadecimal digits.")
    if args.new_name is not None and not is_skill_name(args.new_name):
        raise UsageError(f"'{args.new_name}' cannot name a folder. Use letters, digits and '-'.")
    if args.plugin and args.no_plugin:
        raise UsageError("--plugin and --no-plugin contradict each other. Give one.")


def install(
    source: InstallSource, words: list[str], options: InstallOptions, guard: Guard | None = None
) -> int:
    """Install the skills that the words choose, or with none all that the source publishes."""
    target = project_target(options.host) if options.project else user_target(options.host)
    idle = "Already installed and up to date."
    return carry_out(partial(plan_add, source), {target: words}, options, idle, guard)


def _list_contents(contents: SourceContents, options: InstallOptions) -> int:
    skills: list[dict[str, str]] = []
    withheld: list[dict[str, str]] = []
    for item in contents.everything():
        row = {"name": contents.name_of(item), "description": item.description, "path": item.folder}
        if item.withheld:
            withheld.append(row | {"reason": item.withheld})
        elif not item.is_copy:
            skills.append(row)
    tasks = {
        k.name: task["skills"] for k, task in contents.entries().items() if k.section == "tasks"
    }
    for warning in contents.reader.skipped.values():
        caution(warning)
    if options.json:
        origin = {"source": contents.origin.source.location, "commit": contents.origin.commit}
        listed = [{"name": name, "skills": members} for name, members in tasks.items()]
        print_json({**origin, "skills": skills, "tasks": listed, "withheld": withheld})
        return 0
    _print_rows([(skill["name"], skill["description"]) for skill in skills])
    _print_rows([(name, ", ".join(members)) for name, members in tasks.items()], "Tasks:")
    if options.details:
        rows = [(row["name"], f"({row['reason']}) {row['description']}") for row in withheld]
        _print_rows(rows, "Installed only by name:")
    elif withheld:
        say(f"\nInstalled only by name: {len(withheld):,} more. --details lists them.")
    return 0


def _list_recorded(options: InstallOptions) -> int:
    skills = []
    rows = []
    for target in recorded_targets(options.host, options.project):
        mark = " (project)" if target.project else ""
        for name, skill in read_record(target).skills.items():
            origin = {"source": skill.origin.source.location, "commit": skill.origin.commit}
            skills.append({"name": name, "folder": target.path_of(name), **origin})
            rows.append((name, f"{skill.origin}{mark}"))
    if options.json:
        print_json({"skills": skills})
    elif rows:
        _print_rows(rows)
    else:
        say("Nothing has been installed by add.")
    return 0


def _print_rows(rows: list[tuple[str, str]], heading: str = "") -> None:
    if rows and heading:
        say(f"\n{heading}")
    width = min(40, max((len(name) for name, _ in rows), default=0))
    for name, text in rows:
        say(Styled(one_line(name).ljust(width), "bold"), "  ", one_line(text, 160))
