"""Published checksums, as "algorithm:hex"."""

import re

from skill_router.tools.find.links import file_name

_ALGORITHMS = {64: "sha256", 128: "sha512", 40: "sha1", 32: "md5"}  # by length, preferred first
_DIGEST = re.compile(r"(?<![\w/.-])[0-9a-fA-F]{32,128}(?![\w/-])")
_MENTION = re.compile(r"checksum|\b(sha-?(1|256|512)|md5)(sums?)?\b", re.IGNORECASE)
_LIST_NAME = re.compile(r"(.*[._-])?(checksums?|(sha(1|256|512)|md5)-?sums?)(\.txt)?|sha256\.txt")
_SUFFIX = re.compile(r"\.(sha(1|256|512)|md5)(sum)?(\.txt)?$")


def is_mentioned(text: str) -> bool:
    return bool(_MENTION.search(text))


def is_checksum_file(url: str) -> bool:
    name = file_name(url).lower()
    return bool(_LIST_NAME.fullmatch(name) or _SUFFIX.search(name))


def files_for(url: str, checksum_files: list[str]) -> tuple[str, ...]:
    """Return two that may cover the download: its own, then lists, nearest and strongest first."""
    own = [other for other in checksum_files if is_sidecar(other, url)]
    own.sort(key=lambda other: "256" not in other)
    lists = [other for other in checksum_files if _LIST_NAME.fullmatch(file_name(other).lower())]
    folder = url.rpartition("/")[0]
    lists.sort(key=lambda other: (other.rpartition("/")[0] != folder, "256" not in other))
    return tuple(dict.fromkeys(own + lists))[:2]


def is_sidecar(checksum_file: str, url: str) -> bool:
    return _SUFFIX.sub("", checksum_file.lower()) == url.lower() != checksum_file.lower()


def only_digest(text: str) -> str:
    """Return the digest in the text, or "" if there is any doubt which is meant."""
    found = {digest.lower() for digest in _DIGEST.findall(text)}
    for length, algorithm in _ALGORITHMS.items():
        if digests := [digest for digest in found if len(digest) == length]:
            return f"{algorithm}:{digests[0]}" if len(digests) == 1 else ""
    return ""


def digests_by_name(text: str) -> dict[str, str]:
    """Return each file's digest, from lines such as "HEX *name" and "SHA256 (name) = HEX"."""
    lines: dict[str, list[str]] = {}
    for line in text.splitlines():
        if len(line) < 1000 and _DIGEST.search(line):
            paths = re.findall(r"[^\s*()\"':=,]+\.[^\s*()\"':=,]+", line)
            names = {path.rpartition("/")[2] for path in paths}
            if len(names) == 1:
                lines.setdefault(names.pop(), []).append(line)
    return {name: only_digest("\n".join(found)) for name, found in lines.items()}
