"""The command lines that advice tells the user to run."""

from __future__ import annotations

import shlex

from skill_router.hosts import DEFAULT_HOST, host_option


def command_line(*words: str, host: str = DEFAULT_HOST, in_project: bool = False) -> str:
    """Return a `skill-router` command that a shell reads back as these words."""
    # After a space, a prompt that starts with a dash is not taken for an option.
    line = ["skill-router", *(f" {it}" if _is_dashed_text(it) else it for it in words)]
    if in_project:
        line.append("--project")
    return shlex.join(line) + host_option(host)


def _is_dashed_text(word: str) -> bool:
    return word.startswith("-") and word not in ("--not", "--last", "--id", "--why-not")
