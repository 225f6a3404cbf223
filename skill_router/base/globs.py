"""Match names against wildcards, and paths as .gitignore does. `fnmatch` would import `re`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_MAX_ALTERNATIVES = 256
_MAX_PATTERN_CHARACTERS = 1000


def expand(text: str) -> list[str]:
    """The plain globs in `text`: commas part them, and `*.{ts,js}` stands for two."""
    done: list[str] = []
    waiting = _split_commas(text[:_MAX_PATTERN_CHARACTERS])
    for _ in range(2 * _MAX_ALTERNATIVES):
        if not waiting:
            break
        pattern = waiting.pop(0)
        closing = pattern.find("}")
        opening = pattern.rfind("{", 0, max(closing, 0))
        if opening < 0:
            done.append(pattern.strip())
        else:
            before = pattern[:opening]
            after = pattern[closing + 1 :]
            choices = pattern[opening + 1 : closing].split(",")
            waiting[:0] = [before + choice + after for choice in choices]
    return [pattern for pattern in dict.fromkeys(done) if pattern]


def matching_glob(patterns: Iterable[str], path: str) -> str:
    """The last pattern that matches the relative `path`; "" if none does, or that starts with `!`.

    A pattern without a slash matches at any depth, and one that names a folder matches all in it.
    """
    names = path.split("/")
    found = ""
    for pattern in patterns:
        if _matches(pattern.removeprefix("!"), names):
            found = "" if pattern.startswith("!") else pattern
    return found


def _split_commas(text: str) -> list[str]:
    parts = [""]
    depth = 0
    for character in text:
        depth += {"{": 1, "}": -1}.get(character, 0)
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _matches(pattern: str, names: list[str]) -> bool:
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if not parts:
        return False
    if "/" not in pattern.rstrip("/"):
        parts.insert(0, "**")
    reached = {0}  # how many names the parts so far can stand for
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fits(part, names[n])}
        if not reached:
            return False
    # Only a name without `*` stands for all below it: `src/*` means the files of src itself.
    if pattern.endswith("/"):
        return min(reached) < len(names)
    return len(names) in reached or "*" not in parts[-1]


def fits(pattern: str, name: str, *, only_stars: bool = False) -> bool:
    """Whether all of `name` fits the pattern's `*`, `?`, `[…]` and backslash escapes.

    With `only_stars`, every character but `*` stands for itself.
    """
    if only_stars:
        pattern = pattern.replace("\\", "\\\\").replace("?", "\\?").replace("[", "\\[")
    is_plain = "?" not in pattern and "[" not in pattern and "\\" not in pattern
    if is_plain and not all(piece in name for piece in pattern.split("*")):
        return False  # most names of a large library end here, and the loop below is slow
    at = position = 0  # in the pattern, and in the name
    after_star = 0  # in the pattern; 0 until a star is met
    star_end = 0  # in the name, where the text that this star stands for ends
    while position < len(name):
        if pattern[at : at + 1] == "*":
            at += 1
            after_star = at
            star_end = position
        elif width := _width_if_fitting(pattern, at, name[position]):
            at += width
            position += 1
        elif after_star:
            star_end += 1
            at = after_star
            position = star_end
        else:
            return False
    return not pattern[at:].strip("*")


def _width_if_fitting(part: str, at: int, character: str) -> int:
    """The length of the item at `at` if `character` fits it, else 0."""
    item = part[at : at + 1]
    if item == "\\":
        return 2 if part[at + 1 : at + 2] == character else 0
    closing = part.find("]", at + 2) if item == "[" else -1
    if closing < 0:
        return 1 if item in ("?", character) else 0
    members = part[at + 1 : closing]
    is_negated = members[0] in "!^"
    members = members[1:] if is_negated else members
    dashes = [n for n in range(1, len(members) - 1) if members[n] == "-"]
    in_range = any(members[n - 1] <= character <= members[n + 1] for n in dashes)
    is_listed = any(m == character for n, m in enumerate(members) if n not in dashes)
    return closing + 1 - at if (in_range or is_listed) != is_negated else 0
