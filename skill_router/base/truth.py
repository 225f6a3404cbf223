"""The words that people write for true and false, in settings, manifests and front matter."""

from __future__ import annotations

_WORDS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def truth_of(text: str) -> bool | None:
    """None if the text is neither."""
    return _WORDS.get(text.strip().lower())
