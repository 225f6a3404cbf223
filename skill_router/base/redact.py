"""Take key-like strings out of text before it is sent or stored.

Written without `re`, because the hook redacts the prompt that a trace keeps.
"""

from __future__ import annotations

import os

REMOVED = "[removed]"

_KEY_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    *("github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xapp-", "AKIA", "ASIA", "AIza", "ya29."),
    *("hf_", "npm_", "pypi-", "eyJ", "SG.", "dop_v1_"),
)
_SECRET_LABELS = ("password", "passwd", "pwd", "secret", "token", "key", "credentials", "pass")
_SECRET_VARIABLES = ("_key", "_token", "_secret", "_password")
_SCHEMES = ("bearer", "basic")
_SEPARATORS = frozenset(" \t\r\n\"'`,;=:()[]{}<>&?|\\*")


def redact(text: str) -> str:
    for name in os.environ:
        if name.lower().endswith(_SECRET_VARIABLES) and len(value := os.environ[name]) >= 12:
            text = text.replace(value, REMOVED)
    text = _without_url_passwords(_without_private_keys(text))
    pieces = []
    previous = gap = ""
    for word, separator in _words(text):
        if word:
            pieces.append(REMOVED if _is_secret(word, previous, gap) else word)
            if word in ("is", "was") and previous.lower().endswith(_SECRET_LABELS):
                gap = " is"  # "the password is …" keeps its label
            elif previous in ("-u", "--user") and separator == ":":
                previous, gap = "password", ""
            else:
                previous, gap = word, ""
        gap = gap[-8:] + separator
        pieces.append(separator)
    return "".join(pieces)


def _words(text: str) -> list[tuple[str, str]]:
    """Each word with the one separator after it."""
    words = []
    start = 0
    for position, char in enumerate(text):
        # From U+2000: dashes, curly quotes, and scripts that put no space before a key.
        if char in _SEPARATORS or char > "\u1fff" or char in "\xa0«»":
            words.append((text[start:position], char))
            start = position + 1
    return [*words, (text[start:], "")]


def _is_secret(word: str, previous: str, gap: str) -> bool:
    """`previous` is the word before it, and `gap` what stands between the two."""
    if len(word) < 4:
        return False
    return (
        _is_labelled_secret(word, previous.lower(), gap)
        or _is_http_credential(word, previous.lower())
        or _is_mysql_password(word)
        or _looks_like_key(word)
    )


def _is_labelled_secret(word: str, label: str, gap: str) -> bool:
    if not label.endswith(_SECRET_LABELS) or "\n" in gap:
        return False
    if "=" in gap or (label.startswith("--") and not word.startswith("-")):
        return True
    if ":" in gap and (not word.isalpha() or "pass" in label or "secret" in label):
        return True
    return gap.startswith(" is") and _has_digit(word)


def _is_http_credential(word: str, scheme: str) -> bool:
    if scheme not in _SCHEMES or len(word) < 12:
        return False
    return _has_digit(word) or not word.rstrip(".").islower()


def _is_mysql_password(word: str) -> bool:
    """As in `-pS3cretPass`. With a digit first, it is more likely a port."""
    return word.startswith("-p") and len(word) >= 8 and _has_digit(word) and not word[2].isdigit()


def _looks_like_key(word: str) -> bool:
    if len(word) < 16:
        return False
    if word.lstrip("_#~").startswith(_KEY_PREFIXES) or _looks_random(word.rstrip(".")):
        return True
    return "/" in word and any(map(_looks_random, word.split("/")))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _looks_random(word: str) -> bool:
    """Long, and switching between digits, capitals and small letters more than names do."""
    if len(word) >= 20 and not word.lower().strip("0123456789abcdef"):
        return not word.isdigit()
    if len(word) < 24 or not word.isascii():
        return False
    kinds = [(char.isdigit(), char.isupper()) for char in word if char.isalnum()]
    switches = [at for at in range(1, len(kinds)) if kinds[at] != kinds[at - 1]]
    return _has_digit(word) and len(switches) * 10 >= len(word) * 3


def _without_private_keys(text: str) -> str:
    first, *blocks = text.split("-----BEGIN ")
    for block in blocks:
        if "PRIVATE KEY" in block[:40]:
            footer = block.partition("-----END ")[2]
            first += REMOVED + footer.partition("-----")[2]
        else:
            first += "-----BEGIN " + block
    return first


def _without_url_passwords(text: str) -> str:
    first, *addresses = text.split("://")
    for position, address in enumerate(addresses):
        authority = (address[:500].split(maxsplit=1) or [""])[0].partition("/")[0]
        login = authority.rpartition("@")[0]
        if ":" in login and address.startswith(login):
            addresses[position] = f"{login.partition(':')[0]}:{REMOVED}{address[len(login) :]}"
    return "://".join([first, *addresses])
