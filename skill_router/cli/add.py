"""`skill-router add`: install skills from a source, or restore them from the record."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from skill_router.acquire import installed
from skill_router.acquire.contents import SourceContents
from skill_router.acquire.fetch import Fetcher
from skill_router.acquire.planners import plan_add, plan_restore
from skill_router.acquire.procedure import InstallOptions, add_options, carry_out
from skill_router.acquire.record import read_record
from skill_router.acquire.source import InstallSource, parse_source
from skill_router.acquire.target import RECORD_NAME, project_target, recorded_targets, user_target
from skill_router.base.errors import RouterError, UsageError
from skill_router.base.terminal import Styled, one_line, print_json, say

if TYPE_CHECKING:
    from skill_router.net.addresses import Guard

EXAMPLES = [
    "skill-router add starter",
    "skill-router add owner/repo --list",
    "skill-router add owner/repo --skill pdf --project",
    "skill-router add https://example.com/skills.zip --sha256 HEX --dry-run",
    "skill-router add    # restore what the record lists",
]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a folder, a git URL, owner/repo, a GitHub tree URL, a zip or tar archive, or "
        "'starter'; without one, restore from the record",
    )
    parser.add_argument(
        "--skill",
        action="append",
        default=[],
        metavar="NAME",
        help="only this skill, or this task's skills, and their dependencies; may be repeated",
    )
    parser.add_argument("--list", action="store_true", help="list what the source holds, and stop")
    parser.add_argument("--ref", default="", help="a branch, tag or commit of a repository")
    parser.add_argument(
        "--sha256", "--checksum", metavar="HEX", help="refuse an archive with any other SHA-256"
    )
    add_options(parser, force="replace local edits, or a skill added from another source")


def run(args: Namespace) -> int:
    skills = [name.strip() for names in args.skill for name in names.split(",")]
    options = InstallOptions.of(args)
    if args.source is None:
        if args.ref or args.sha256 is not None:
            raise UsageError("--ref and --sha256 need a SOURCE.")
        if args.list:
            return _list_recorded(args.project, args.json)
        return _restore(skills, args.project, args.force, options)
    if args.sha256 == "":  # an unset shell variable must not switch the check off
        raise UsageError("--sha256 is empty. Give its 64 hexadecimal digits.")
    source = parse_source(args.source, ref=args.ref, checksum=args.sha256 or "")
    if not args.list:
        return install(source, skills, options, project=args.project, force=args.force)
    with Fetcher() as fetcher:
        return _list_contents(fetcher.open(source), args.json)


def install(
    source: InstallSource,
    skills: Sequence[str],
    options: InstallOptions,
    *,
    project: bool,
    force: bool = False,
    guard: Guard | None = None,
) -> int:
    target = project_target() if project else user_target()
    with Fetcher(guard) as fetcher:
        make_plan = partial(plan_add, contents=fetcher.open(source), wanted=skills, force=force)
        return carry_out([target], make_plan, options, "Already installed and up to date.")


def _restore(skills: Sequence[str], project: bool, force: bool, options: InstallOptions) -> int:
    names = installed.locate(skills, project)
    if not names:
        raise RouterError(
            f"There is no {RECORD_NAME} to restore from. Give a source, such as 'starter'."
        )
    with Fetcher() as fetcher:
        return carry_out(
            list(names),
            lambda target: plan_restore(target, fetcher, names[target], force=force),
            options,
            "Every recorded skill is in place.",
        )


def _list_contents(contents: SourceContents, as_json: bool) -> int:
    skills = [
        {"name": name, "description": contents.summary(name), "path": contents.folders[name]}
        for name in contents.everything()
    ]
    tasks = {
        name: task["skills"] for (kind, name), task in contents.entries.items() if kind == "tasks"
    }
    if as_json:
        origin = {"source": contents.origin.source.location, "commit": contents.origin.commit}
        listed = [{"name": name, "skills": members} for name, members in tasks.items()]
        print_json({**origin, "skills": skills, "tasks": listed})
        return 0
    _print_rows([(skill["name"], skill["description"]) for skill in skills])
    if tasks:
        say("\nTasks:")
        _print_rows([(name, ", ".join(members)) for name, members in tasks.items()])
    return 0


def _list_recorded(project: bool, as_json: bool) -> int:
    rows = [
        (name, target, skill.origin)
        for target in recorded_targets(project)
        for name, skill in read_record(target).skills.items()
    ]
    if as_json:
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
    width = min(40, max(len(name) for name, _ in rows))
    for name, text in rows:
        say(Styled(one_line(name).ljust(width), "bold"), "  ", one_line(text, 160))
