"""Offer muted skills again."""

from __future__ import annotations

from argparse import Namespace

from skill_router.base.terminal import Styled, one_line, print_json, say
from skill_router.cli.mute import configure as configure
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import open_library
from skill_router.core.skills.mute_lists import is_glob
from skill_router.tools.corrections.bars import bars_on
from skill_router.tools.corrections.manifest_file import manifest_to_edit
from skill_router.tools.corrections.muting import names_under, read_patterns, unmute
from skill_router.tools.explain.view import some_names

EXAMPLES = ["skill-router unmute pdf", "skill-router unmute 'python-*' --project"]

_MAX_EXPLAINED = 5


def run(args: Namespace) -> int:
    before = open_library(host=args.host).catalog
    patterns = read_patterns(args.skills, before)
    path = manifest_to_edit(before.layout, in_project=args.project)
    lifted = unmute(patterns, path, before)
    after = open_library(host=args.host).catalog
    names = sorted({name for pattern in patterns for name in names_under(pattern, after)})
    freed = _freed(names, before, after)
    still = [name for name in names if _is_still_muted(name, patterns, after)]
    if args.json:
        print_json({"manifest": path, "patterns": patterns, "unmuted": freed, "still_muted": still})
        return 1 if still else 0
    if freed:
        say(Styled("Unmuted ", "bold"), some_names(freed), f" in {one_line(path)}")
    elif lifted or after.manifest.muted != before.manifest.muted:
        say(f"Took {some_names(patterns)} out of {one_line(path)}")
    elif not still:
        say(f"Nothing to do: {some_names(patterns)} is not muted.")
    if lifted:
        say(f"That removed 'auto: false' from {some_names(lifted)}.")
    _show_remaining(still, after, args.host)
    return 1 if still else 0


def _freed(names: list[str], before: Catalog, after: Catalog) -> list[str]:
    return [name for name in names if after.is_automatic(name) and not before.is_automatic(name)]


def _is_still_muted(name: str, patterns: list[str], catalog: Catalog) -> bool:
    """A glob leaves `auto: false` alone, so for a glob that is no failure."""
    if name in patterns and not is_glob(name):
        return not catalog.is_automatic(name)
    return bool(catalog.mute_causes(name))


def _show_remaining(names: list[str], catalog: Catalog, host: str) -> None:
    for name in names[:_MAX_EXPLAINED]:
        for bar in bars_on(name, catalog, host):
            say(Styled("Still muted: ", "yellow"), one_line(f"{name}, since {bar.cause}."))
            if bar.command:
                say("  ", bar.command)
    if rest := names[_MAX_EXPLAINED:]:
        say(Styled("Still muted: ", "yellow"), some_names(rest))
