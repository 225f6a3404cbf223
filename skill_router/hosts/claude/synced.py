"""Skills that Claude Code downloads from the user's claude.ai account into `skills/synced`."""

from __future__ import annotations

import os

from skill_router.base import cache, files
from skill_router.core.skills.model import Layout, Source, matches
from skill_router.hosts.claude.configuration import Configuration, account_file
from skill_router.hosts.claude.paths import user_skills_dir
from skill_router.hosts.host import object_field, text_field

_NAMESPACE = "anthropic-skills:"  # under which the host also takes their names


def with_synced_skills(layout: Layout, configuration: Configuration) -> Layout:
    """Return the layout with the synced skills last: any other skill of the same name wins."""
    if configuration.value("syncClaudeAiSkills") is False or not configuration.allows_own_skills:
        return layout
    top = os.path.join(user_skills_dir(), "synced")
    if _is_skill(top):
        return layout
    # They lie in one folder for each account, or, from older clients, directly in `synced`.
    children = _folders_in(top)
    accounts = [name for name in children if not _is_skill(os.path.join(top, name))]
    folders = [os.path.join(top, name) for name in _signed_in(accounts)]
    if len(accounts) < len(children):
        folders.append(top)
    hidden = dict(layout.hidden)
    for pattern, rule in layout.denied:
        for folder in folders:
            for name in _folders_in(folder):
                if matches(pattern, _NAMESPACE + name):
                    hidden[name] = rule
    sources = [Source("skills", folder, "synced") for folder in folders]
    return layout.replace(sources=(*layout.sources, *sources), hidden=hidden)


def _signed_in(accounts: list[str]) -> list[str]:
    """Return the accounts' folders that count: of several, only the current account's."""
    if len(accounts) < 2:
        return accounts
    path = account_file()
    current = cache.remembered("account", path, files.stamp(path), lambda: _account_folder(path))
    return [name for name in accounts if name == current]


def _account_folder(path: str) -> str:
    account = object_field(files.read_json_object(path), "oauthAccount")
    return f"{text_field(account, 'organizationUuid')}_{text_field(account, 'accountUuid')}"


def _is_skill(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "SKILL.md"))


def _folders_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir()]
    except OSError:
        return []
    return sorted(name for name in names if not name.startswith("."))
