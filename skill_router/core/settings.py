"""Every setting: its default, then config.yaml, then its SKILL_ROUTER_* variable."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.base.errors import Problem, did_you_mean
from skill_router.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PREFIX = "SKILL_ROUTER_"
FORMAT_VERSION = 1
MAX_CONFIG_BYTES = 64 << 10
CHOICES = {
    "llm_mode": ("off", "shadow", "assist", "strict"),
    "provider": ("anthropic", "openai", "ollama", "host"),
    "search": ("skills.sh", "github", "searxng", "brave"),
    "sensitivity": ("quiet", "balanced", "eager"),
}
# Kept out of `Settings`, and so out of the cache and of anything that prints one. See `secret`.
SECRETS = ("api_key", "search_key")
_MAY_BE_ZERO = ("find_domain_delay_s", "max_candidates")


class Settings(Record):
    disable: bool = False
    quiet: bool = False
    debug: bool = False
    sensitivity: str = "balanced"
    trace_prompts: bool = True
    learn: bool = True
    subagents: bool = True

    llm_mode: str = "off"
    llm_first: bool = False
    provider: str = "anthropic"
    model: str = ""
    clarify_model: str = ""
    explain_model: str = ""
    find_model: str = ""
    base_url: str = ""
    timeout_s: float = 4.0
    max_tokens: int = 220
    max_candidates: int = 0  # as many as fit the planner's budget
    clarify_llm: bool = False
    clarify_timeout_s: float = 0.8

    search: str = "skills.sh"
    search_url: str = ""
    find_max_searches: int = 6
    find_max_fetches: int = 10
    find_max_gets: int = 20
    find_max_heads: int = 15
    find_max_turns: int = 30
    find_max_tokens: int = 4096
    find_timeout_s: float = 15.0
    find_max_fetch_bytes: int = 2_000_000
    find_max_run_bytes: int = 20_000_000
    find_concurrency: int = 3
    find_domain_delay_s: float = 0.5
    find_allowed_domains: str = ""
    find_trusted_domains: str = ""

    @property
    def waits_for_planner(self) -> bool:
        return self.llm_mode in ("assist", "strict")


def load_settings() -> Settings:
    return read_settings()[0]


def read_settings(*, with_variables: bool = True) -> tuple[Settings, list[Problem]]:
    """A value that is wrong is reported and left at what it would have been without it."""
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    path = places.config_file()
    if stamp := files.stamp(path):
        values, faults = cache.remembered("settings", path, stamp, lambda: _compile(path))
        problems = [Problem(*fault) for fault in faults]
    if not with_variables:
        return Settings(**values), problems
    for variable in sorted(key for key in os.environ if key.startswith(PREFIX) and key.isupper()):
        name = variable.removeprefix(PREFIX).lower()
        text = os.environ[variable].strip()
        if text and name in Settings._fields:
            try:
                values[name] = convert(name, text)
            except ValueError as error:
                problems.append(Problem(variable, 0, str(error)))
    return Settings(**values), problems


def secret(name: str) -> str:
    """One of SECRETS, read afresh from its variable or config.yaml; "" if it is not set."""
    if text := os.environ.get(PREFIX + name.upper(), "").strip():
        return text
    path = places.config_file()
    entries = _read_config(path, []) if files.stamp(path) else {}
    return entries.get(name, ("", 0))[0].strip()


def convert(name: str, text: str) -> bool | int | float | str:
    """Raises ValueError with a message for the user."""
    from skill_router.base.textfile import truth_of

    default = getattr(Settings, name)
    if isinstance(default, bool):
        if (truth := truth_of(text)) is None:
            raise ValueError(f"{name} cannot be '{text}'. Use true or false.")
        return truth
    if isinstance(default, (int, float)):
        try:
            number = int(text) if isinstance(default, int) else float(text)
        except ValueError:
            number = -1
        if not (0 < number < 1e12 or (number == 0 and name in _MAY_BE_ZERO)):
            kind = "whole number" if isinstance(default, int) else "number"
            remedy = f"Use a {kind} above 0, such as {default or 10}."
            raise ValueError(f"{name} cannot be '{text}'. {remedy}")
        return number
    if name in CHOICES:
        if text.lower() not in CHOICES[name]:
            raise ValueError(f"{name} cannot be '{text}'. Use one of {', '.join(CHOICES[name])}.")
        return text.lower()
    return text


def _compile(path: str) -> tuple[dict[str, Any], list[tuple[Any, ...]]]:
    values = {}
    problems: list[Problem] = []
    for name, (text, line) in _read_config(path, problems).items():
        if name in Settings._fields:
            try:
                values[name] = convert(name, text)
            except ValueError as error:
                problems.append(Problem(path, line, str(error)))
        elif name == "version":
            if text != str(FORMAT_VERSION):
                message = f"version {text} is not known to this release. Upgrade skill-router."
                problems.append(Problem(path, line, message, "warning"))
        elif name not in SECRETS:
            hint = did_you_mean(name, [*Settings._fields, *SECRETS]) or " Remove it."
            problems.append(Problem(path, line, f"unknown setting '{name}'.{hint}"))
    return values, [problem.as_tuple() for problem in problems]


def _read_config(path: str, problems: list[Problem]) -> dict[str, tuple[str, int]]:
    """Each setting's text and line."""
    from skill_router.base import config_file, yamlfile

    document = config_file.read_fields(path, MAX_CONFIG_BYTES, problems)
    for key in document.repeated:
        problems.append(Problem(path, key.line, f"duplicate key '{key}'. Keep one.", "warning"))
    entries = {}
    for key, node in document.items():
        name = key.lower().replace("-", "_").removeprefix(PREFIX.lower())
        parts = node if isinstance(node, yamlfile.Items) else [node]
        if not all(isinstance(part, yamlfile.Text) for part in parts):
            problems.append(Problem(path, key.line, f"'{key}' takes one value. Unindent the rest."))
        elif not yamlfile.is_null(node):
            entries[name] = (",".join(map(str, parts)), key.line)
    return entries
