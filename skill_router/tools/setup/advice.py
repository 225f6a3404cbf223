"""What a new user might do next."""

from __future__ import annotations

from skill_router.base.terminal import counted
from skill_router.core.settings import read_settings
from skill_router.hosts import host_option
from skill_router.hosts.host import Host


def first_skills_command(host: str) -> str:
    return f"skill-router add starter{host_option(host)}"


def learning_offer(host: Host) -> str:
    """Return how many conversations `learn` could read, in words; "" if none. Reads none."""
    settings, _ = read_settings()
    count = host.count_unlearnt() if settings.learn else 0
    if not count:
        return ""
    conversations = counted(count, "past conversation")
    return f"{conversations} can teach the router your habits. To read them: skill-router learn"
