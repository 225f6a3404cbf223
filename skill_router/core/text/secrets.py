"""A prompt without its secrets, for whatever is kept of it or compared with what was kept."""

from __future__ import annotations

from skill_router.base.redact import REMOVED, redact
from skill_router.core.text.reading import Prompt, read_prompt

_LONGEST_READ_WHOLE = 20_000


def without_secrets(prompt: Prompt) -> Prompt:
    """Return the same object if it has none.

    It is read anew, since reading drops parts of the text, and so may part a secret from its label.
    """
    text = prompt.typed
    if len(text) > _LONGEST_READ_WHOLE:
        text = f"{prompt.parts.own}\n<pasted_content>{prompt.pasted}</pasted_content>"
    redacted = redact(text)
    if REMOVED not in redacted:
        return prompt
    return read_prompt(redacted.replace(REMOVED, "…"))
