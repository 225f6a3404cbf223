"""Add our hooks to a host's settings, and take them out again."""

import glob
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skill_router.base import files
from skill_router.base.errors import RouterError
from skill_router.base.locks import Lock
from skill_router.hosts.claude.client import NAMES_ONLY, SHORT_DESCRIPTIONS
from skill_router.hosts.host import Host
from skill_router.tools.editors import user_files
from skill_router.tools.editors.settings_file import SettingsFile, read_settings_file
from skill_router.tools.setup import entries, git
from skill_router.tools.setup.command import registration_for, settings_for, sh_command
from skill_router.tools.setup.entries import Document, with_entries, without_entries, without_key
from skill_router.tools.setup.own_files import ForeignFile
from skill_router.tools.setup.receipts import Receipt, read_receipts, receipts_path, store_receipt

_LOCK_WAIT_S = 30.0
_EMPTIED = "// skill-router's plugin was removed from this file, which can be deleted.\n"
_REMOVED = "Removed the hooks from {}"
_DELETED = _REMOVED + ", and deleted that file: setup had made it, and it held nothing else"
_KEPT_FOR_GIT = _REMOVED + ". It holds nothing else, but was kept because git tracks it"


def check_registrable(host: Host, path: str) -> None:
    """Raise RouterError if the file is not one that the hooks can be added to."""
    if not host.hook_file_is_code:
        _read_with_room(host, path)
        return
    is_ours = entries.registered_words(path) or user_files.read_text(path) == _EMPTIED
    if os.path.lexists(path) and not is_ours:
        raise ForeignFile(path)


def _read_with_room(host: Host, path: str) -> SettingsFile:
    file = read_settings_file(path, allows_comments=host.allows_comments)
    file.require_room_for(settings_for(host)["hooks"])
    return file


def register(host: Host, path: str, lean: Document | None, *, shared: bool) -> tuple[bool, str]:
    """Add the hooks, and return whether the file changed and the path of any backup.

    `lean` holds the settings that shrink the host's listing: {} undoes them, and None leaves them.
    A `shared` file can be committed.
    """
    with _one_at_a_time(path):
        if host.hook_file_is_code:
            return _write_code(host, path, shared), ""
        return _add_to_settings(host, path, lean, shared)


def unregister(host: Host, path: str) -> str:
    """Take the hooks out, and return what to tell the user; "" if there were none.

    If its owner has changed nothing since, the file comes back byte for byte.
    """
    with _one_at_a_time(path):
        report = _remove_code(path) if host.hook_file_is_code else _remove_from_settings(host, path)
        store_receipt(path, None)
        return report


@user_files.retried
def _write_code(host: Host, path: str, shared: bool) -> bool:
    """Write the file of a host that loads code. That file is ours alone."""
    source = host.plugin_source(["/bin/sh", "-c", sh_command(host, shared=shared)]).encode()
    old = user_files.read(path)
    check_registrable(host, path)
    if old == source:
        return False
    receipt = read_receipts().get(path) or Receipt(host.name, created_folders=_missing_above(path))
    store_receipt(path, receipt)
    user_files.replace(path, old, source)
    return True


@user_files.retried
def _remove_code(path: str) -> str:
    if not entries.registered_words(path):
        return ""
    if git.is_tracked(path):
        user_files.write_text(path, _EMPTIED)
        return _KEPT_FOR_GIT.format(path)
    os.unlink(path)
    if receipt := read_receipts().get(path):
        user_files.remove_empty_folders(*receipt.created_folders)
    return _DELETED.format(path)


@user_files.retried
def _add_to_settings(
    host: Host, path: str, lean: Document | None, shared: bool
) -> tuple[bool, str]:
    file = _read_with_room(host, path)
    document = file.document
    # Another machine, whose client is known to be recent, may have written the file.
    newest = registration_for(host)
    if shared or host.unknown_events() or with_entries(document, newest) != document:
        document = with_entries(document, settings_for(host, shared=shared))
    earlier = read_receipts().get(path)
    document, receipt = _with_lean(host, document, lean, earlier)
    if document == file.document:
        return False, ""

    _require_writable(file)
    data = file.render(document)
    backup = _back_up_if_new(file, receipt)
    if file.data is None:
        receipt = receipt.replace(backup="", created_folders=_missing_above(path))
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
    return True, backup


def _with_lean(
    host: Host, document: Document, lean: Document | None, earlier: Receipt | None
) -> tuple[Document, Receipt]:
    """Return the document with the `lean` settings, and a receipt for what they replace."""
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


@user_files.retried
def _remove_from_settings(host: Host, path: str) -> str:
    file = read_settings_file(path, allows_comments=host.allows_comments)
    receipt = read_receipts().get(path)
    document = without_entries(file.document)
    # With the receipt lost, a lean listing beside our hooks is taken for ours: left behind,
    # it would keep every description from the model.
    is_our_lean = receipt.before_lean is not None if receipt else document != file.document
    if is_our_lean:
        document = _without_lean(document, receipt)
    if document == file.document:
        return ""

    _require_writable(file)
    # Comments are no part of a document, so only the bytes can tell that none were added.
    if receipt and (not file.has_comments or _is_as_written(file, receipt)):
        if not receipt.backup and document == without_key(settings_for(host), "hooks"):
            if git.is_tracked(path):
                _replace(file, file.render(document))
                return _KEPT_FOR_GIT.format(path)
            user_files.delete(path, file.data or b"")
            user_files.remove_empty_folders(*receipt.created_folders)
            return _DELETED.format(path)
        original = _matching_backup(host, receipt.backup, document)
        if original is not None:
            _replace(file, original)
            files.remove_quietly(receipt.backup)
            return _REMOVED.format(path)
    data = file.render(document)
    backup = _back_up_if_new(file, receipt)
    _replace(file, data, backup)
    report = _REMOVED.format(path)
    return f"{report}\nBackup: {backup}" if backup else report


def _matching_backup(host: Host, path: str, document: Document) -> bytes | None:
    """Return the backup's bytes if it has no hook of ours and says what `document` does.

    Empty tables and lists do not count, since they go when the entries that we put in them do.
    """
    try:
        backup = read_settings_file(path, allows_comments=host.allows_comments)
    except RouterError:
        return None
    ours = settings_for(host)
    is_clean = without_entries(backup.document) == backup.document
    if is_clean and with_entries(backup.document, ours) == with_entries(document, ours):
        return backup.data
    return None


def _replace(file: SettingsFile, data: bytes, new_backup: str = "") -> None:
    try:
        user_files.replace(file.path, file.data, data)
    except user_files.FileChanged:
        files.remove_quietly(new_backup)  # the next attempt backs up what is there now
        raise


def _is_as_written(file: SettingsFile, receipt: Receipt | None) -> bool:
    return receipt is not None and receipt.written == _digest(file.data or b"")


def _without_lean(document: Document, receipt: Receipt | None) -> Document:
    """Return it with what `--lean` replaced. A value that the user has set since stays."""
    if receipt is None:
        receipt = Receipt("", lean=NAMES_ONLY | SHORT_DESCRIPTIONS)
    before = receipt.before_lean or {}
    for key, value in (receipt.lean or NAMES_ONLY).items():
        if document.get(key) == value and key in before:
            document = {**document, key: before[key]}
        elif document.get(key) == value:
            document = without_key(document, key)
    return document


def _back_up_if_new(file: SettingsFile, receipt: Receipt | None) -> str:
    """Back the file up and return the copy's path; "" if it holds only what setup wrote."""
    if file.data is None or _is_as_written(file, receipt):
        return ""
    name = f"{file.path}.skill-router-{time.strftime('%Y%m%d')}-{_digest(file.data)[:8]}.bak"
    files.write_user_file(name, file.data, 0o600)  # settings may hold keys
    return name


def _require_writable(file: SettingsFile) -> None:
    """Refuse a read-only file. Renaming over it would work, but its owner has said no."""
    if file.data is not None and not os.access(file.path, os.W_OK):
        raise RouterError(f"{file.path}: is read-only, so it was left alone. Make it writable.")


def _missing_above(path: str) -> tuple[str, ...]:
    return tuple(str(folder) for folder in Path(path).parents if not folder.exists())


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
