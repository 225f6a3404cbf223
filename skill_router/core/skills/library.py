"""One host's skills in one project, with the settings in force."""

from __future__ import annotations

import os
import time

from skill_router.base import places
from skill_router.base.attempt import FOR_EVER, attempt
from skill_router.core.settings import Settings, load_settings
from skill_router.core.skills.model import Layout, ManifestFile, Source, WaitLimits
from skill_router.core.skills.project.profile import Project, read_project
from skill_router.hosts import DEFAULT_HOST, load_host, start_folder
from skill_router.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skill_router.core.evidence.habits.memory import Habits, Memory
    from skill_router.core.skills.catalog import Catalog

_PROFILE_WAIT_S = 0.25  # a project on a slow disk is routed as an empty one


class Library:
    """The catalogue is opened on first use, so that "yes, go ahead" never pays for it."""

    def __init__(
        self,
        host: Host,
        settings: Settings,
        project: str,
        limits: WaitLimits,
        *,
        read_layout: Callable[[str], Layout] | None = None,
        event_kind: str = "prompt",
        profile: Project | None = None,
    ) -> None:
        self.host = host
        self.settings = settings
        self.project = os.path.abspath(project)
        self.opened: Catalog | None = None
        self._limits = limits
        self._read_layout = read_layout or host.layout
        self.event_kind = event_kind
        self.memory: Memory | None = None  # read from the store unless a replay supplies it
        self._profile = profile

    @property
    def profile(self) -> Project:
        if self._profile is None:
            is_hurried = self._limits.deadline != FOR_EVER
            deadline = time.monotonic() + _PROFILE_WAIT_S if is_hurried else FOR_EVER
            found = attempt(lambda: read_project(self.project), deadline)
            self._profile = found or Project(self.project)
        return self._profile

    def habits(self, now: float) -> Habits | None:
        if not self.settings.learn:
            return None
        from skill_router.core.evidence.habits.memory import Habits
        from skill_router.core.evidence.habits.store import read_memory

        if self.memory is None:
            self.memory = read_memory()
        return Habits(self.memory, self.profile.key, now)

    @property
    def catalog(self) -> Catalog:
        if self.opened is None:
            from skill_router.core.skills.catalog import Catalog

            self.opened = Catalog(self._read_layout(self.project), self._limits)
        return self.opened


def open_library(
    project: str | None = None,
    *,
    host: str = DEFAULT_HOST,
    starter: bool = False,
    settings: Settings | None = None,
    limits: WaitLimits | None = None,
) -> Library:
    """By default, checks every file and waits until the index is up to date."""
    library = Library(
        load_host(host),
        settings or load_settings(),
        project or start_folder(),
        limits or WaitLimits(),
        read_layout=starter_layout if starter else None,
    )
    _ = library.catalog
    return library


def starter_layout(project: str) -> Layout:
    folder = places.bundled("skills")
    manifest = ManifestFile(os.path.join(folder, "manifest.yaml"))
    return Layout((Source("skills", folder, "starter"),), (manifest,), {}, False, project)
