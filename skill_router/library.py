"""One host's skills in one project, with the settings in force."""

from __future__ import annotations

import os

from skill_router.base import places
from skill_router.catalog.catalog import Catalog
from skill_router.catalog.index.refresh import WaitLimits
from skill_router.catalog.model import Layout, ManifestFile, Source
from skill_router.hosts import DEFAULT_HOST, load_host
from skill_router.hosts.host import Host
from skill_router.settings import Settings, load_settings


class Library:
    """The catalogue is opened on first use, so that "yes, go ahead" never pays for it."""

    def __init__(
        self,
        host: Host,
        settings: Settings,
        project: str,
        limits: WaitLimits,
        *,
        starter: bool = False,
    ) -> None:
        self.host = host
        self.settings = settings
        self.project = os.path.abspath(project)
        self.opened: Catalog | None = None
        self._limits = limits
        self._starter = starter

    @property
    def catalog(self) -> Catalog:
        if self.opened is None:
            layout = (
                starter_layout(self.project) if self._starter else self.host.layout(self.project)
            )
            self.opened = Catalog(layout, self._limits)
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
        project or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd(),
        limits or WaitLimits(),
        starter=starter,
    )
    _ = library.catalog
    return library


def starter_layout(project: str) -> Layout:
    folder = places.bundled("skills")
    manifest = ManifestFile(os.path.join(folder, "manifest.yaml"))
    return Layout((Source("skills", folder, "starter"),), (manifest,), {}, False, project)
