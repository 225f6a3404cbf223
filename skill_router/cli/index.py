"""Build the index in the foreground."""

import os
import time
from argparse import ArgumentParser, Namespace

from skill_router.base import files, places
from skill_router.base.errors import ReadFailures, RouterError
from skill_router.base.terminal import counted, one_line
from skill_router.cli.options import add_json_option, add_library_options, library_from
from skill_router.core.skills.index.pruning import prune_cache
from skill_router.core.skills.model import WaitLimits
from skill_router.tools.interaction import ProgressLine
from skill_router.tools.output import print_json, say, warn

EXAMPLES = ["skill-router index", "skill-router index --rebuild"]

_FEW_FILES = 100  # so few are read at once, and only their end is shown


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--rebuild", action="store_true", help="read every skill again")
    add_library_options(parser)
    add_json_option(parser)


def run(args: Namespace) -> int:
    started = time.monotonic()
    folder = places.cache_dir()
    if args.rebuild and os.path.isdir(folder):
        for entry in os.scandir(folder):
            if not entry.name.endswith((".lock", ".queue")):
                files.remove_quietly(entry.path)
    read = 0
    line = ProgressLine("Indexing", is_logged=True)

    def progress(_source: str, done: int, total: int) -> None:
        nonlocal read
        read += 1
        if not args.json and (total > _FEW_FILES or done == total):
            line.show(done, total)

    with line, ReadFailures() as failures:
        catalog = library_from(args, WaitLimits(progress=progress)).catalog
    if not catalog.is_stored:
        raise RouterError(
            f"{folder}: the index could not be written. Check the folder's permissions and the "
            "free disk space, or set XDG_CACHE_HOME."
        )
    catalog.shards()  # which caches what the first prompt needs
    unreadable = failures.causes | catalog.unreadable
    pruned = prune_cache(foreign_grace_s=0)
    skills = len(catalog.names())
    tasks = len(catalog.tasks)
    seconds = time.monotonic() - started
    if args.json:
        counts = {"skills": skills, "tasks": tasks, "read": read, "pruned": pruned}
        failed = [{"path": path, "cause": cause} for path, cause in unreadable.items()]
        print_json({**counts, "unreadable": failed, "seconds": round(seconds, 3), "folder": folder})
        return 0
    for path, cause in unreadable.items():
        warn(
            f"{one_line(path)}: cannot be read ({one_line(cause)}). Check its permissions. "
            "It is tried again on each prompt."
        )
    remarks = []
    if read:
        remarks.append(f"{read:,} read in {seconds:.1f} s")
    if unreadable:
        remarks.append(f"{len(unreadable):,} could not be read")
    work = "; ".join(remarks) or "already up to date"
    say(f"Indexed {counted(skills, 'skill')} and {counted(tasks, 'task')} ({work}).")
    if pruned:
        say(f"Removed {counted(pruned, 'unused file')} from the cache.")
    return 0
