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
_PASSWORDS = (
    *("password", "passwd", "passphrase", "passcode", "passwort", "contraseña", "mot de passe"),
    *("пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
# These have other meanings too, so it takes more to make a secret of what follows.
_OTHER_LABELS = ("pwd", "pass", "secret", "token", "key", "credentials")
_SECRET_VARIABLES = ("_key", "_token", "_secret", "_password")
_SCHEMES = ("bearer", "basic")
_SEPARATORS = b"\t\r\n\"'`,;=:()[]{}<>&?|\\*"
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


def redact(text: str) -> str:
    """Replace each secret with `REMOVED`. A text that was redacted already stays as it is."""
    for name in os.environ:
        if name.lower().endswith(_SECRET_VARIABLES) and len(value := os.environ[name]) >= 12:
            text = text.replace(value, REMOVED)
    text = _without_url_passwords(_without_private_keys(text))
    pieces = []
    position = 0
    for start, end in sorted([*_labelled_values(text), *_credentials(text)]):
        if position <= start < end:
            pieces += [text[position:start], REMOVED]
        position = max(position, end if start < end else 0)
    return "".join([*pieces, text[position:]])


def _labelled_values(text: str) -> list[tuple[int, int]]:
    """Return where each value that a label gives away starts and ends."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose small form is longer
    spans = []
    for label in (*_PASSWORDS, *_OTHER_LABELS):
        at = lowered.find(label)
        while at >= 0:
            from skill_router.base.labelled_secrets import labelled_value

            end = at + len(label)
            if span := labelled_value(text, at, end, is_password=label in _PASSWORDS):
                spans.append(span)
                end = span[1]
            at = lowered.find(label, end)
    return spans


def _credentials(text: str) -> list[tuple[int, int]]:
    """Return where keys, and the passwords in commands, start and end."""
    # Whatever is not ASCII parts words too, since some scripts put no space before a key.
    words = text.encode("ascii", "replace").translate(_TO_SPACES).decode().split(" ")
    spans = []
    start = 0
    previous = ""
    for word in words:
        end = start + len(word)
        if previous in ("-u", "--user") and word and text[end : end + 1] == ":":
            spans.append((end + 1, _next_space(text, end)))
        elif word.startswith("-p") and _is_mysql_password(word):
            spans.append((start, _next_space(text, start)))
        elif len(word) >= 12 and (_is_http_credential(word, previous) or _looks_like_key(word)):
            spans.append((start, end))
        previous = word.lower() or previous
        start = end + 1
    return spans


def _next_space(text: str, start: int) -> int:
    return start + len(text[start : start + 500].split(maxsplit=1)[0])


def _is_http_credential(word: str, scheme: str) -> bool:
    if scheme not in _SCHEMES:
        return False
    return _has_digit(word) or not word.rstrip(".").islower()


def _is_mysql_password(word: str) -> bool:
    """As in `-pS3cretPass`. With a digit first, it is more likely a port."""
    return len(word) >= 8 and _has_digit(word) and not word[2].isdigit()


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
