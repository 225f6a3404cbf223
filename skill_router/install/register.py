"""Add our hooks to a host's settings, and take them out again."""

from __future__ import annotations

import glob
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skill_router.base import files
from skill_router.base.errors import RouterError
from skill_router.base.locks import Lock
from skill_router.base.record import Record
from skill_router.hosts.host import Host
from skill_router.install import plugin_file
from skill_router.install.command import hook_words, settings_for
from skill_router.install.entries import Document, with_entries, without_entries, without_key
from skill_router.install.receipts import Receipt, read_receipts, receipts_path, store_receipt
from skill_router.install.settings_file import SettingsFile, read_settings_file

LEAN_FRACTION = 0.0001  # too small a share of the context for any description
_LOCK_WAIT_S = 30.0


class Outcome(Record):
    changed: bool
    backup: str = ""


def check_registrable(host: Host, path: str) -> None:
    if host.plugin_source:
        plugin_file.require_replaceable(path)
    else:
        _read_with_room(host, path)


def _read_with_room(host: Host, path: str) -> SettingsFile:
    file = read_settings_file(path)
    file.require_room_for(settings_for(host)["hooks"])
    return file


def register(host: Host, path: str, lean: bool | None = None) -> Outcome:
    """`lean` of None leaves the host's listing as it is."""
    with _one_at_a_time(path):
        if host.plugin_source:
            source = host.plugin_source(hook_words(host))
            return Outcome(plugin_file.write_plugin(host.name, path, source))
        file = _read_with_room(host, path)
        receipt = read_receipts().get(path) or Receipt(host.name)
        document = with_entries(file.document, settings_for(host))
        key = host.listing_budget_key
        if lean is False:
            document = _without_lean(host, document, receipt)
        elif lean and document.get(key) != LEAN_FRACTION:
            before = {key: document[key]} if key in document else {}
            receipt = receipt.replace(before_lean=before)
            document = {**document, key: LEAN_FRACTION}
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
        files.write_user_file(path, data)
        if lean is False:
            store_receipt(path, receipt.replace(before_lean=None))
        return Outcome(True, backup)


def unregister(host: Host, path: str) -> Outcome:
    """If its owner has changed nothing since, the file comes back byte for byte."""
    with _one_at_a_time(path):
        if host.plugin_source:
            return Outcome(plugin_file.remove_plugin(path))
        file, receipt = read_settings_file(path), read_receipts().get(path)
        document = without_entries(file.document)
        # With the receipt lost, a lean listing beside our hooks is taken for ours: left behind,
        # it would keep every description from the model.
        was_ours = receipt.before_lean is not None if receipt else document != file.document
        if was_ours:
            document = _without_lean(host, document, receipt)
        outcome = Outcome(False)
        if document != file.document:
            _require_writable(file)
            outcome = Outcome(True, _restore(host, file, document, receipt))
        store_receipt(path, None)
        return outcome


def _restore(host: Host, file: SettingsFile, document: Document, receipt: Receipt | None) -> str:
    ours = settings_for(host)
    if receipt and not receipt.backup and document == without_key(ours, "hooks"):
        os.unlink(os.path.realpath(file.path))
        with suppress(OSError):
            for folder in receipt.created_folders:
                os.rmdir(folder)
        return ""
    original = _original(receipt)
    if original and original.data is not None and _alike(original.document, document, ours):
        files.write_user_file(file.path, original.data)
        files.remove_quietly(original.path)
        return ""
    backup = _back_up_if_new(file, receipt)
    files.write_user_file(file.path, file.render(document))
    return backup


def _original(receipt: Receipt | None) -> SettingsFile | None:
    try:
        return read_settings_file(receipt.backup) if receipt else None
    except RouterError:
        return None


def _alike(original: Document, document: Document, ours: Document) -> bool:
    """But for empty tables and lists, which go when the entries that we put in them do."""
    is_clean = without_entries(original) == original
    return is_clean and with_entries(original, ours) == with_entries(document, ours)


def _without_lean(host: Host, document: Document, receipt: Receipt | None) -> Document:
    """A budget that the user has set since is theirs, and stays."""
    key = host.listing_budget_key
    if document.get(key) != LEAN_FRACTION:
        return document
    if receipt and receipt.before_lean:
        return {**document, **receipt.before_lean}
    return without_key(document, key)


def _back_up_if_new(file: SettingsFile, receipt: Receipt | None) -> str:
    """What setup itself wrote needs no backup."""
    if file.data is None or (receipt and receipt.written == _digest(file.data)):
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
