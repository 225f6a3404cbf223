"""The paths and commands that bring a skill, cached so that a tool event needs no catalogue."""

from __future__ import annotations

from skill_router.base import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hosts.host import Host

    # A skill's name, the rule's kind and its patterns, and the folders that globs start from.
    # The kind is "paths" or "commands" from a manifest, or "front matter" for a skill's own paths.
    Rule = tuple[str, str, tuple[str, ...], tuple[str, ...]]


def cache_key(host: Host, project: str, folders: list[str]) -> str:
    # The user's skills folder stands for the variables that move a host's settings.
    return f"{host.name} {host.skill_folders(project)[0]} {folders} {project}"


def firm_key(key: str) -> str:
    """The key of a second, short list: the rules that are `required`, and the pins as "always"."""
    return f"firm {key}"


def cached_rules(key: str) -> list[Rule] | None:
    """None if there are none on disk, or a file that they were made from has changed."""
    stored = cache.read(cache.path_for("watch", key))
    if stored is None:
        return None
    stamps, rules = stored[1]
    for path, stamp in stamps.items():
        if files.stamp(path) != stamp:
            return None
    return list(rules)


def store_rules(key: str, project: str, stamps: dict[str, int], rules: list[Rule]) -> None:
    # With the project in it, pruning can tell when the file is of no more use.
    cache.store(cache.path_for("watch", key), ((key, None), (stamps, rules), project))
