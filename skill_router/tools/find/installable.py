"""What to give `add` for a link. Only a repository or a web address, whatever a result says."""

from __future__ import annotations

import re

import httpx2

from skill_router.remote.net.addresses import host_of, parse_url
from skill_router.remote.net.git import FORGES
from skill_router.tools.find.filetypes import ARCHIVES, file_name, has_type

REPOSITORY = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+", re.ASCII)
DOMAIN = re.compile(r"(?:[a-z0-9][a-z0-9-]*\.)+[a-z][a-z0-9-]+", re.ASCII | re.IGNORECASE)
_GITHUB_SECTIONS = ("topics", "orgs", "features", "marketplace", "sponsors", "collections", "apps")


def add_source(address: str) -> str:
    """Empty if `add` cannot install from it."""
    url, name = parse_url(address), file_name(address)
    if has_type(name, (*ARCHIVES, "git")):
        return str(url)
    return _repository_source(url) or (str(url) if name == "SKILL.md" else "")


def _repository_source(url: httpx2.URL) -> str:
    host = host_of(url).removeprefix("www.")
    parts = url.raw_path.decode("ascii").partition("?")[0].strip("/").split("/")
    repository, rest = "/".join(parts[:2]), parts[2:]
    if not REPOSITORY.fullmatch(repository) or parts[0] in _GITHUB_SECTIONS:
        return ""
    if host in FORGES and not rest:
        return repository if host == "github.com" else f"https://{host}/{repository}.git"
    if host == "raw.githubusercontent.com":
        host, rest = "github.com", ["blob", *(rest[2:] if rest[:1] == ["refs"] else rest)]
    if rest[:1] == ["blob"] and rest[-1] == "SKILL.md":
        rest = ["tree", *rest[1:-1]]
    is_folder = host == "github.com" and rest[:1] == ["tree"] and len(rest) > 1
    return f"https://github.com/{repository}/{'/'.join(rest)}" if is_folder else ""


def skill_option(name: str) -> str:
    """The name, if it can follow `--skill`."""
    return name if name.isprintable() and not name.startswith("-") and len(name) <= 200 else ""
