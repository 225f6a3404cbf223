"""Find the values that a label gives away as secrets: `password=…`, `--token …`, "the key is …"."""

from __future__ import annotations

_LINKS = ("is", "was", "to", "be", "ist", "es", "est", "-", "–", "—", "->")
_BEFORE_A_LINK = ("for", "of", "on", "should", "will", "must")
_LONGEST_LEAD = 5  # words, as in "for the staging database is"
_GIVING = ("with", "using", "use", "and")
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "«": "»", "「": "」", "„": "“"}
_LONGEST_VALUE = 2000
_REST_OF_A_NAME = "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# What is said of a password, where the password itself could stand.
_TALK = """a an the and or but not no in on at to of for from by as with via if when that this it is
    are was too now also still just only very never always my your our their its be do so then
    wrong right correct incorrect valid invalid empty blank null none true false weak strong short
    long same new old set sent shown hidden visible optional fine ok bad good safe secure plain
    reset login auth field fields input form hash change policy rules manager strength recovery
    flow page prompt check support length expiry storage sign access log get make work
    str string text please instead here there"""
_ENDINGS_OF_TALK = ("ed", "ing", "tion", "ly", "ble", "ment", "ity")


def labelled_value(text: str, at: int, end: int, *, is_password: bool) -> tuple[int, int] | None:
    """Return where the secret starts and ends, if the label from `at` to `end` gives one away.

    The label stands alone, or as part of a name such as DB_PASSWORD_2.
    """
    line, _, below = text[end : end + _LONGEST_VALUE].partition("\n")
    if line.startswith(">") and text[at - 1 : at] != "/" and "</" in line:  # an element of XML
        return end + 1, end + line.index("</")
    after_name = line.lstrip(_REST_OF_A_NAME) if line.startswith(tuple("_0123456789")) else line
    link, rest = _link_in(after_name.lstrip("\\\"'`*]"))
    start = end + len(line) - len(rest)
    before = text[max(0, at - 60) : end].rpartition("\n")[2].lower().split()
    if is_password and link in (":", "is") and not rest:
        start += 1 + len(below) - len(below.lstrip())
        rest = _lone_word(below)
        link = "is"
    if not rest:
        return None
    if before[-1].startswith("--") and not rest.startswith("-"):
        link = "="
    if quoted := _quoted(text, start):
        return quoted if is_password or link else None
    value = _bare_value(rest, link, before, is_password)
    return (start, start + len(value)) if value else None


def _bare_value(rest: str, link: str, before: list[str], is_password: bool) -> str:
    """Return the unquoted secret that `rest` starts with, or ""."""
    value = rest.split()[0].rstrip(".,")
    if not is_password:
        return value if _is_key(value, link, before[-1]) else ""
    if link == ":" and len(before) == 1:  # as in YAML, which needs no quotes
        return rest.rstrip()
    return value if _is_password(value, link, before) else ""


def _lone_word(text: str) -> str:
    """Return the first line with any text, if that is one word."""
    words = text.lstrip().partition("\n")[0].split()
    return words[0] if len(words) == 1 else ""


def _is_password(value: str, link: str, before: list[str]) -> bool:
    """Whether the value can be a password. `before` holds the words up to and with the label."""
    if link in ("=", ":") or _is_no_word(value):
        return True
    is_given = bool(link) or (len(before) > 1 and before[-2] in _GIVING)
    return is_given and not _is_talk(value)


def _is_key(value: str, link: str, name: str) -> bool:
    # A sentence may well go on after "primary key:", but not after "api_key:".
    if link == "=" or (link == ":" and name != "key"):
        return len(value) >= 4
    return _is_no_word(value) and (bool(link) or _is_mixed(value))


def _link_in(text: str) -> tuple[str, str]:
    """Return what ties a value to its label ("=", ":", "is" or a mere space, ""), and what follows.

    Nothing follows a label that is only the start of a word.
    """
    rest = text.lstrip()
    if rest.startswith(("=", ":=")):
        return "=", rest.removeprefix(":").removeprefix("=").removeprefix(">").lstrip()
    if rest.startswith((":", "：", "是", "は")):
        return ":", rest[1:].removeprefix("** ").lstrip()
    if rest.startswith(('("', "('")):  # a call
        return "", rest[1:]
    if rest == text:
        return "", ""
    words = rest.split(maxsplit=_LONGEST_LEAD)
    for word in words[:_LONGEST_LEAD]:
        text = text.lstrip().removeprefix(word)
        if word.lower().rstrip(":") in _LINKS or word.endswith(":"):
            return "is", text.lstrip()
        if words[0].lower() not in _BEFORE_A_LINK:
            break
    return "", rest


def _quoted(text: str, start: int) -> tuple[int, int] | None:
    """Return what is inside the quotes that open at `start`. Unclosed, they take the line."""
    opening = text[start]
    for mark in ('\\"', '"""', "```"):
        if text.startswith(mark, start):
            opening = mark
    if opening[-1] not in _QUOTES:
        return None
    closing = _QUOTES.get(opening, opening)
    start += len(opening)
    inside = text[start : start + _LONGEST_VALUE]
    end = inside.find(closing)
    while end > 0 and _is_part_of_value(inside, end, closing):
        end = inside.find(closing, end + 2)
    if end < 0:
        end = len(inside.partition("\n")[0])
    return start, start + end


def _is_part_of_value(text: str, at: int, mark: str) -> bool:
    """Whether the quote mark is escaped, doubled or within a word, and so closes nothing."""
    if text[at - 1] == "\\":
        return True
    following = text[at + 1 : at + 2]
    return len(mark) == 1 and (following == mark or (following.isascii() and following.isalnum()))


def _is_no_word(value: str) -> bool:
    """Whether it has a digit, a sign or a capital where no word of a sentence does."""
    bare = value.strip("()?!:;*\"'`")
    for joint in "-/'’":
        bare = bare.replace(joint, "")
    if len(bare) < 4 or not any(char.isascii() for char in bare):
        return False
    return not bare.isalpha() or not (bare[1:].islower() or bare.isupper())


def _is_mixed(value: str) -> bool:
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return has_both and len(value) >= 8 and "." not in value


def _is_talk(value: str) -> bool:
    word = value.strip("()?!:;")
    is_derived = word.islower() and word.endswith(_ENDINGS_OF_TALK)
    return len(word) < 3 or word.lower() in _TALK.split() or is_derived
