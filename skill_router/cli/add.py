"""`skill-router add`: install skills from a source, or restore them from the record."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import Styled, one_line, print_json, say, warn
from skill_router.tools.add.apply.record import read_record
from skill_router.tools.add.plan import installed
from skill_router.tools.add.plan.contents import SourceContents
from skill_router.tools.add.plan.planners import plan_add, plan_restore
from skill_router.tools.add.plan.selection import AddSelection
from skill_router.tools.add.plan.target import (
    RECORD_NAME,
    project_target,
    recorded_targets,
    user_target,
)
from skill_router.tools.add.procedure import InstallOptions, add_options, carry_out
from skill_router.tools.add.sources.fetch import Fetcher
from skill_router.tools.add.sources.source import InstallSource, parse_source
from skill_router.tools.add.sources.tree import is_skill_name

if TYPE_CHECKING:
    from skill_router.remote.net.addresses import Guard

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
    parser.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a folder, a git URL, owner/repo, owner/repo@skill, a GitHub tree URL, a zip or tar "
        "archive, a site's address, or 'starter'; without one, restore from the record",
    )
    parser.add_argument(
        "--skill",
        action="append",
        default=[],
        metavar="NAME",
        help="only this skill and its dependencies: a name, a path in the source, a glob or a "
        "task; may be repeated",
    )
    parser.add_argument(
        "--as", dest="new_name", metavar="NAME", help="install the one chosen skill under this name"
    )
    parser.add_argument(
        "--no-plugin",
        action="store_true",
        help="install skills singly even if they work only inside their plugin",
    )
    parser.add_argument("--list", action="store_true", help="list what the source holds, and stop")
    parser.add_argument("--ref", default="", help="a branch, tag or commit of a repository")
    parser.add_argument(
        "--sha256", "--checksum", metavar="HEX", help="refuse an archive with any other SHA-256"
    )
    add_options(parser, force="replace edits or another source's skill; accept a missing hook")


def run(args: Namespace) -> int:
    skills = [name.strip() for names in args.skill for name in names.split(",")]
    options = InstallOptions.of(args)
    if args.source is None:
        if args.ref or args.sha256 is not None or args.new_name is not None:
            raise UsageError("--ref, --sha256 and --as need a SOURCE.")
        return _list_recorded(options) if args.list else _restore(skills, options)
    if args.sha256 == "":  # an unset shell variable must not switch the check off
        raise UsageError("--sha256 is empty. Give its 64 hexadecimal digits.")
    if args.new_name is not None and not is_skill_name(args.new_name):
        raise UsageError(f"'{args.new_name}' cannot name a folder. Use letters, digits and '-'.")
    source = parse_source(args.source, ref=args.ref, checksum=args.sha256 or "")
    if args.list:
        with Fetcher() as fetcher:
            return _list_contents(SourceContents(fetcher.open(source)), options)
    words = [source.skill, *skills] if source.skill else skills
    selection = AddSelection(
        words, args.new_name or "", allows_plugins=not args.no_plugin, whole_plugins=args.plugin
    )
    return install(source, selection, options)


def install(
    source: InstallSource,
    selection: AddSelection,
    options: InstallOptions,
    guard: Guard | None = None,
) -> int:
    target = project_target(options.host) if options.project else user_target(options.host)
    with Fetcher(guard) as fetcher:
        reader = fetcher.open(source)
        make_plan = partial(
            plan_add,
            reader=reader,
            selection=selection,
            force=options.force,
            allows_programs=options.allows_programs,
        )
        return carry_out([target], make_plan, options, "Already installed and up to date.")


def _restore(skills: Sequence[str], options: InstallOptions) -> int:
    names = installed.locate(skills, options.host, options.project)
    if not names:
        raise RouterError(
            f"There is no {RECORD_NAME} to restore from. Give a source, such as 'starter'."
        )
    with Fetcher() as fetcher:
        return carry_out(
            list(names),
            lambda target: plan_restore(
                target,
                fetcher,
                names[target],
                force=options.force,
                allows_programs=options.allows_programs,
            ),
            options,
            "Every recorded skill is in place.",
        )


def _list_contents(contents: SourceContents, options: InstallOptions) -> int:
    skills: list[dict[str, str]] = []
    withheld: list[dict[str, str]] = []
    for item in contents.everything():
        row = {"name": contents.name_of(item), "description": item.description, "path": item.folder}
        if item.withheld:
            withheld.append(row | {"reason": item.withheld})
        elif not item.is_copy:
            skills.append(row)
    tasks = {key[1]: task["skills"] for key, task in contents.entries.items() if key[0] == "tasks"}
    for warning in contents.reader.skipped.values():
        warn(Styled("warning: ", "yellow"), warning)
    if options.json:
        origin = {"source": contents.origin.source.location, "commit": contents.origin.commit}
        listed = [{"name": name, "skills": members} for name, members in tasks.items()]
        print_json({**origin, "skills": skills, "tasks": listed, "withheld": withheld})
        return 0
    _print_rows([(skill["name"], skill["description"]) for skill in skills])
    if tasks:
        say("\nTasks:")
        _print_rows([(name, ", ".join(members)) for name, members in tasks.items()])
    _show_withheld(withheld, options)
    return 0


def _show_withheld(withheld: list[dict[str, str]], options: InstallOptions) -> None:
    if withheld and options.details:
        say("\nInstalled only by name:")
        _print_rows([(row["name"], f"({row['reason']}) {row['description']}") for row in withheld])
    elif withheld:
        say(f"\nInstalled only by name: {len(withheld):,} more. --details lists them.")


def _list_recorded(options: InstallOptions) -> int:
    rows = [
        (name, target, skill.origin)
        for target in recorded_targets(options.host, options.project)
        for name, skill in read_record(target).skills.items()
    ]
    if options.json:
        skills = [
            {"name": n, "folder": t.path_of(n), "source": o.source.location, "commit": o.commit}
            for n, t, o in rows
        ]
        print_json({"skills": skills})
    elif rows:
        _print_rows([(n, f"{o}{' (project)' if t.project else ''}") for n, t, o in rows])
    else:
        say("Nothing has been installed by add.")
    return 0


def _print_rows(rows: list[tuple[str, str]]) -> None:
    width = min(40, max((len(name) for name, _ in rows), default=0))
    for name, text in rows:
        say(Styled(one_line(name).ljust(width), "bold"), "  ", one_line(text, 160))
