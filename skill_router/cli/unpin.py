"""Stop giving some skills to every conversation."""

from __future__ import annotations

from argparse import Namespace

from skill_router.base.terminal import Styled, one_line, print_json, say
from skill_router.cli.pin import configure as configure
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.library import open_library
from skill_router.tools.corrections.commands import command_line, installed_skill
from skill_router.tools.corrections.manifest_file import (
    manifest_to_edit,
    project_manifest,
    user_manifest,
)
from skill_router.tools.corrections.pinning import manifests_saying, unpin
from skill_router.tools.explain.view import some_names

EXAMPLES = ["skill-router unpin house-style", "skill-router unpin api-rules --project"]


def run(args: Namespace) -> int:
    catalog = open_library(host=args.host).catalog
    names = []
    for word in args.skills:
        is_uninstalled = word in catalog.manifest.skills and not catalog.resolve(word)
        names.append(word if is_uninstalled else installed_skill(word, catalog))
    path = manifest_to_edit(catalog.layout, in_project=args.project)
    unpinned = unpin(names, path, catalog)

    catalog = open_library(host=args.host).catalog
    still = [name for name in catalog.pinned() if name in names]
    if args.json:
        print_json({"manifest": path, "unpinned": unpinned, "still_pinned": still})
        return 1 if still else 0
    if unpinned:
        say(Styled("Unpinned ", "bold"), some_names(unpinned), f" in {one_line(path)}")
    elif not still:
        say(f"Nothing to do: {some_names(names)} is not pinned.")
    for name in still:
        _show_other_pins(name, catalog, args.host)
    return 1 if still else 0


def _show_other_pins(name: str, catalog: Catalog, host: str) -> None:
    for path in manifests_saying(name, catalog, always=True):
        say(Styled("Still pinned: ", "yellow"), one_line(f"{name}, by {path}"))
        in_project = path == project_manifest(catalog.layout)
        if in_project or path == user_manifest():
            say("  ", command_line("unpin", name, host=host, in_project=in_project))
        if path != user_manifest():
            say("  For you alone: ", command_line("mute", name, host=host))
