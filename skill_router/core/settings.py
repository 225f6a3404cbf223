"""Every setting: its default, then config.yaml, then its SKILL_ROUTER_* variable."""

from __future__ import annotations

import os

from skill_router.base import cache, files, places
from skill_router.base.errors import Problem
from skill_router.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PREFIX = "SKILL_ROUTER_"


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
            from skill_router.core.settings_text import convert

            try:
                values[name] = convert(name, text)
            except ValueError as error:
                problems.append(Problem(variable, 0, str(error)))
    return Settings(**values), problems


def _compile(path: str) -> tuple[dict[str, Any], list[tuple[Any, ...]]]:
    from skill_router.core.settings_text import compile_config

    return compile_config(path)
