"""Add our hooks to a host's settings, and take them out again."""

from __future__ import annotations

import glob
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skill_router.base import files, places
from skill_router.base.errors import RouterError
from skill_router.base.locks import Lock
from skill_router.hosts.claude.client import NAMES_ONLY, SHORT_DESCRIPTIONS
from skill_router.hosts.host import Host
from skill_router.tools.editors import user_files
from skill_router.tools.editors.settings_file import SettingsFile, read_settings_file
from skill_router.tools.setup import git, plugin_file
from skill_router.tools.setup.command import hook_words, registration_for, settings_for
from skill_router.tools.setup.entries import Document, with_entries, without_entries, without_key
from skill_router.tools.setup.receipts import (
    Outcome,
    Receipt,
    read_receipts,
    receipts_path,
    store_receipt,
)
from skill_router.tools.setup.status import read_hook_file

_LOCK_WAIT_S = 30.0


def check_registrable(host: Host, path: str) -> None:
    if host.hook_file_is_code:
        plugin_file.require_replaceable(path)
    else:
        _read_with_room(host, path)


def check_link(path: str, project: str) -> None:
    """Refuse a project's file that a committed link puts outside the project.

    Anyone who can commit could otherwise have one of the user's files edited, and its backup left
    in the project. A link that the user made, and git does not track, is followed.
    """
    real = os.path.realpath(path)
    if not places.is_inside(real, project) and git.is_behind_a_tracked_link(path, project):
        raise RouterError(
            f"{path}: a committed link leads from it to {real}, outside the project, so it was "
            "left alone. Remove the link."
        )


def _read_with_room(host: Host, path: str) -> SettingsFile:
    file = read_settings_file(path, allows_comments=host.allows_comments)
    file.require_room_for(settings_for(host)["hooks"])
    return file


def register(
    host: Host, path: str, lean: Document | None = None, *, shared: bool = False
) -> Outcome:
    """Add the hooks. A `shared` file can be committed.

    `lean` holds the settings that shrink the host's listing: {} undoes them, and None leaves them.
    """
    with _one_at_a_time(path):
        if host.hook_file_is_code:
            source = host.plugin_source(hook_words(host, shared=shared))
            return user_files.starting_over(
                lambda: plugin_file.write_plugin(host.name, path, source)
            )
        ours = settings_for(host, shared=shared)
        if not shared and not host.unknown_events():
            # Another machine, whose client is known to be recent, may have written the file.
            document = read_hook_file(host, path)
            if with_entries(document, registration_for(host)) == document:
                ours = registration_for(host)
        earlier = read_receipts().get(path)
        return user_files.starting_over(lambda: _add(host, path, ours, lean, earlier))


def unregister(host: Host, path: str) -> Outcome:
    """If its owner has changed nothing since, the file comes back byte for byte."""
    with _one_at_a_time(path):
        if host.hook_file_is_code:
            outcome = user_files.starting_over(lambda: plugin_file.remove_plugin(path))
        else:
            outcome = user_files.starting_over(lambda: _take_out(host, path))
        store_receipt(path, None)
        return outcome


def _add(
    host: Host, path: str, ours: Document, lean: Document | None, earlier: Receipt | None
) -> Outcome:
    file = _read_with_room(host, path)
    document, receipt = _with_lean(host, with_entries(file.document, ours), lean, earlier)
    if document == file.document:
        return Outcome(False)
    _require_writable(file)
    data, backup = file.render(document), _back_up_if_new(file, receipt)
    if file.data is None:
        missing = [str(folder) for folder in Path(path).parents if not folder.exists()]
        receipt = receipt.replace(backup="", created_folders=tuple(missing))
    receipt = receipt.replace(backup=backup or receipt.backup, written=_digest(data))
    # The receipt comes first, so that a kill leaves no change that cannot be undone.
    store_receipt(path, receipt)
    try:
        _replace(file, data, backup)
    except user_files.FileChanged:
        store_receipt(path, earlier)
        raise
    if lean == {}:
        store_receipt(path, receipt.replace(before_lean=None, lean=None))
    return Outcome(True, backup)


def _with_lean(
    host: Host, document: Document, lean: Document | None, earlier: Receipt | None
) -> tuple[Document, Receipt]:
    receipt = earlier or Receipt(host.name)
    if lean is None:
        return document, receipt
    was_lean = receipt.before_lean is not None
    if was_lean or not lean:
        document = _without_lean(document, earlier)
    for key, value in lean.items():
        theirs = document.get(key)
        if isinstance(theirs, int | float) and 0 < theirs <= value:
            continue
        # The receipt keeps the other way too, which the file still has if we are killed now.
        written = (receipt.lean or NAMES_ONLY) if was_lean else {}
        before = without_key(receipt.before_lean or {}, key)
        if key in document:
            before[key] = theirs
        receipt = receipt.replace(before_lean=before, lean={**written, key: value})
        document = {**document, key: value}
    return document, receipt


def _take_out(host: Host, path: str) -> Outcome:
    file = read_settings_file(path, allows_comments=host.allows_comments)
    receipt, document = read_receipts().get(path), without_entries(file.document)
    # With the receipt lost, a lean listing beside our hooks is taken for ours: left behind,
    # it would keep every description from the model.
    was_ours = receipt.before_lean is not None if receipt else document != file.document
    if was_ours:
        document = _without_lean(document, receipt)
    if document == file.document:
        return Outcome(False)
    _require_writable(file)
    return _restore(host, file, document, receipt)


def _restore(
    host: Host, file: SettingsFile, document: Document, receipt: Receipt | None
) -> Outcome:
    ours = settings_for(host)
    # Comments are no part of a document, so only the bytes can tell that none were added.
    has_new_comments = file.has_comments and not _is_as_written(file, receipt)
    if receipt and not has_new_comments:
        if not receipt.backup and document == without_key(ours, "hooks"):
            return _delete(file, document, receipt)
        original = _original(host, receipt)
        if original and original.data is not None and _alike(original.document, document, ours):
            _replace(file, original.data)
            files.remove_quietly(original.path)
            return Outcome(True)
    data, backup = file.render(document), _back_up_if_new(file, receipt)
    _replace(file, data, backup)
    return Outcome(True, backup)


def _delete(file: SettingsFile, document: Document, receipt: Receipt) -> Outcome:
    if git.is_tracked(file.path):
        _replace(file, file.render(document))
        return Outcome(True, kept_for_git=True)
    user_files.delete(file.path, file.data or b"")
    with suppress(OSError):
        for folder in receipt.created_folders:
            os.rmdir(folder)
    return Outcome(True, deleted=True)


def _replace(file: SettingsFile, data: bytes, new_backup: str = "") -> None:
    try:
        user_files.replace(file.path, file.data, data)
    except user_files.FileChanged:
        files.remove_quietly(new_backup)  # the next attempt backs up what is there now
        raise


def _original(host: Host, receipt: Receipt) -> SettingsFile | None:
    try:
        return read_settings_file(receipt.backup, allows_comments=host.allows_comments)
    except RouterError:
        return None


def _is_as_written(file: SettingsFile, receipt: Receipt | None) -> bool:
    return receipt is not None and receipt.written == _digest(file.data or b"")


def _alike(original: Document, document: Document, ours: Document) -> bool:
    """But for empty tables and lists, which go when the entries that we put in them do."""
    is_clean = without_entries(original) == original
    return is_clean and with_entries(original, ours) == with_entries(document, ours)


def _without_lean(document: Document, receipt: Receipt | None) -> Document:
    """Return it with what `--lean` replaced. A value that the user has set since stays."""
    if receipt is None:
        receipt = Receipt("", lean=NAMES_ONLY | SHORT_DESCRIPTIONS)
    before = receipt.before_lean or {}
    for key, value in (receipt.lean or NAMES_ONLY).items():
        if document.get(key) != value:
            continue
        document = {**document, key: before[key]} if key in before else without_key(document, key)
    return document


def _back_up_if_new(file: SettingsFile, receipt: Receipt | None) -> str:
    """What setup itself wrote needs no backup."""
    if file.data is None or _is_as_written(file, receipt):
        return ""
    name = f"{file.path}.skill-router-{time.strftime('%Y%m%d')}-{_digest(file.data)[:8]}.bak"
    files.write_user_file(name, file.data, 0o600)  # settings may hold keys
    return name


def _require_writable(file: SettingsFile) -> None:
    """Renaming over a read-only file would work, but its owner has said no."""
    if file.data is not None and not os.access(file.path, os.W_OK):
        raise RouterError(f"{file.path}: is read-only, so it was left alone. Make it writable.")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def _one_at_a_time(path: str) -> Iterator[None]:
    with Lock(f"{receipts_path()}.lock", _LOCK_WAIT_S) as lock:
        if lock.busy:
            raise RouterError("another skill-router setup is running. Wait for it to end.")
        half_written = f"{glob.escape(os.path.realpath(path))}*.{'[0-9a-f]' * 12}.tmp"
        for leftover in glob.glob(half_written):  # of a setup that was killed
            files.remove_quietly(leftover)
        yield
