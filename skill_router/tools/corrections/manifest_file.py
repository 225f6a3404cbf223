"""The manifest that a correction goes into, and the edit of it."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock

from skill_router.base import cache, files, places
from skill_router.base.errors import Problem, RouterError
from skill_router.core.skills.catalog import Catalog
from skill_router.core.skills.manifest import FORMAT_VERSION, MAX_MANIFEST_BYTES
from skill_router.core.skills.model import Choice, Layout
from skill_router.core.skills.receipts import keep_receipt
from skill_router.hosts.claude.paths import project_skills_dir, user_skills_dir
from skill_router.tools.editors import user_files
from skill_router.tools.editors.yamledit import Uneditable, YamlEditor

_NAME = "manifest.yaml"
_LOCK_WAIT_S = 10


def user_manifest() -> str:
    return os.path.join(user_skills_dir(), _NAME)


def project_manifest(layout: Layout) -> str:
    """Return the path of the manifest at the project's top, which every host reads."""
    top = places.project_boundary(layout.project)
    folder = project_skills_dir(top)
    if not os.path.isdir(folder):
        # A worktree uses the main checkout's skills, which a folder of its own would hide.
        for place in layout.manifests:
            is_usual = os.path.dirname(place.path) == project_skills_dir(place.confined_to)
            if is_usual and place.confined_to not in ("", top):
                return place.path
    return os.path.join(folder, _NAME)


def manifest_to_edit(layout: Layout, *, in_project: bool) -> str:
    if not in_project:
        return user_manifest()
    path = project_manifest(layout)
    top = os.path.dirname(os.path.dirname(os.path.dirname(path)))
    real = os.path.realpath(path)
    if os.path.realpath(top) == os.path.realpath(places.home()):
        raise RouterError("your home folder is no project. Go into one, or leave out --project.")
    # Anyone who can commit to the project can put a link there.
    if not places.is_inside(real, top) or places.is_inside(real, os.path.join(top, ".git")):
        raise RouterError(f"{path}: leads outside the project through a link. Remove the link.")
    return path


def note_projects_skill(name: str, path: str, catalog: Catalog) -> None:
    """Record why the user's manifest names a skill that `validate` finds in no other project."""
    if path == user_manifest() and not catalog.is_users(Choice(name)):
        keep_receipt(path, "skills", name)


def is_users_own(path: str, layout: Layout) -> bool:
    """Whether the user may edit it: not a plugin's, an administrator's or the starter library's."""
    for source in layout.sources:
        is_own = source.origin in ("user", "project") and not source.plugin_root
        if is_own and source.folder == os.path.dirname(path):
            return True
    return path in (user_manifest(), project_manifest(layout))


def edit_manifest(path: str, change: Callable[[YamlEditor], None]) -> bool:
    """Edit a manifest, which need not exist, and return whether that changed it.

    `change` is called again if another program writes to the file meanwhile.
    """

    def edited(before: bytes) -> bytes:
        editor = YamlEditor(before or f"version: {FORMAT_VERSION}\n".encode())
        if editor.get(("version",)) not in (None, f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0"):
            raise Uneditable(0, f"this release writes version {FORMAT_VERSION} only")
        unedited = editor.result()
        change(editor)
        after = editor.result()
        if after == unedited:
            return before
        if len(after) > MAX_MANIFEST_BYTES:
            limit = f"{MAX_MANIFEST_BYTES:,} bytes"
            raise RouterError(f"{path}: would be over the limit of {limit}. Shorten it first.")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise RouterError(f"{path}: is read-only, so it is unchanged. Make it writable.")
        return after

    lock = os.path.join(places.state_dir(), f"edit-{cache.digest(os.path.realpath(path))}.lock")
    try:
        with ExitStack() as stack:
            with suppress(OSError):  # the lock only spares retries, so the edit can do without
                files.make_private_dir(places.state_dir())
                stack.enter_context(FileLock(lock, _LOCK_WAIT_S, mode=0o600))
            return user_files.edit(path, edited, MAX_MANIFEST_BYTES)
    except Uneditable as error:
        remedy = "Nothing was changed. Mend the file first; see: skill-router validate"
        raise RouterError(str(Problem(path, error.line, f"{error}. {remedy}"))) from error


def texts_at(editor: YamlEditor, keys: tuple[str, ...]) -> list[str]:
    """Return a list's items. A lone value counts as a list of one."""
    value = editor.get(keys)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item and isinstance(item, str)]
