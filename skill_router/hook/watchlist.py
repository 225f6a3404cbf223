"""All that a round of tool calls can bring a skill by, cached so that it needs no catalogue."""

from __future__ import annotations

import os

from skill_router.base import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.hosts.host import Host

    # A skill's name, the rule's kind and its patterns, and the folders that globs start from.
    # The kind is "paths" or "commands" from a manifest, or "front matter" for a skill's own paths.
    Rule = tuple[str, str, tuple[str, ...], tuple[str, ...]]
    # The rules; the skills that actions call for; and the trail's path, or "" if nothing is learnt.
    # The skills are on lines, in a text for each first digit of a cue, which unpacks far
    # sooner than a table would. A line has an action's cue, its skills, an empty field, and skills
    # that are too weak to be pointed to, but that make a pointer needless if the agent holds one.
    Watchlist = tuple[list[Rule], dict[str, str], str]

_SWITCHES = ("SKILL_ROUTER_DISABLE", "SKILL_ROUTER_LEARN")


def cache_key(host: Host, project: str, folders: list[str]) -> str:
    switches = [os.environ.get(name) for name in _SWITCHES]
    # The user's skills folder stands for the variables that move a host's settings.
    return f"{host.name} {host.skill_folders(project)[0]} {switches} {folders} {project}"


def firm_key(key: str) -> str:
    """The key of a second, short list: the rules that are `required`, and the pins as "always"."""
    return f"firm {key}"


def read_watchlist(key: str) -> Watchlist | None:
    """Return None if there is none on disk, or a file that it was made from has changed."""
    watchlist: Watchlist | None = cache.read_stamped("watch", key)
    return watchlist


def store_watchlist(key: str, project: str, stamps: dict[str, int], watchlist: Watchlist) -> None:
    cache.store_stamped("watch", key, stamps, watchlist, owner=project)
