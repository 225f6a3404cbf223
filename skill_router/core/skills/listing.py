"""Which skill files a source holds now, under the names that the host gives them."""

from __future__ import annotations

import os

from skill_router.base import files, places
from skill_router.base.errors import Problem, note_failure
from skill_router.base.record import Record
from skill_router.core.skills.front_matter import declared_name, peek_value
from skill_router.core.skills.model import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

LEADS_OUTSIDE = (
    "leads outside the project, so it is skipped. "
    "Copy what it links to into the project, or link to a folder that holds a SKILL.md."
)
_MAX_DEPTH = 5
_MAX_FOLDERS = 2000  # that one walk enters
_SEPARATORS = ".-_ "
_SURE_MARKS = frozenset(("bak", "bk", "bkp", "old", "orig"))
_BACKUP_MARKS = _SURE_MARKS | {
    *("backup", "copy", "original", "save", "saved", "prev", "previous", "tmp", "disabled"),
    *("kopie", "copie", "copia", "копия", "副本", "のコピー", "コピー", "복사본"),
}


class Listing(Record):
    paths: dict[str, str]
    stamps: dict[str, int]
    # While none of these paths changes, no skill has come or gone. They are stamped before they
    # are read, so a change during the listing is seen by the next one.
    watched: dict[str, int]
    plugin_roots: dict[str, str]
    problems: tuple[Problem, ...] = ()  # what was skipped, and why


def list_source(source: Source, known: Container[str] = ()) -> Listing:
    """List a source's skills. In one of the kind "skills", the folders in `known` are left out."""
    listing = Listing({}, {}, {}, {})
    problems: list[Problem] = []
    _Walk(source, listing, problems).run(known)
    return listing.replace(problems=tuple(dict.fromkeys(problems)))


def boundary_of(source: Source) -> str:
    """Return the project that the source's links may not leave; "" if they may lead anywhere."""
    if source.confined_to or source.origin != "project":
        return source.confined_to
    return places.project_boundary(os.path.dirname(os.path.dirname(source.folder)))


def is_foreign_file(source: Source, path: str) -> bool:
    """Whether a project's skill file is really some other file, outside the project.

    A cloned repository can hold any link, and must not get the user's private notes into a prompt.
    A real skill elsewhere is fine: people link those from their dotfiles.
    """
    boundary = boundary_of(source)
    if not boundary:
        return False
    real = os.path.realpath(path)
    return os.path.basename(real) != "SKILL.md" and not places.is_inside(real, boundary)


def backed_up_names(name: str) -> list[str]:
    """Return what a folder may be a backup of: "a" for "a.bak-20260301", ".a-old" or "a copy"."""
    bare = name.removeprefix("Copy of ").strip("._~#")
    found = []
    if bare and bare != name:
        found.append(bare)
    first, _, rest = bare.replace("_", "-", 1).partition("-")
    if rest and first.lower() in _BACKUP_MARKS:
        found.append(rest)
    while True:
        cut = max(map(bare.rfind, _SEPARATORS))
        mark = bare[cut + 1 :].strip("()~").lower()
        is_stamp = mark.replace("t", "").removesuffix("z").isdigit()
        if cut <= 0 or not (is_stamp or mark.rstrip("0123456789") in _BACKUP_MARKS):
            return found
        bare = bare[:cut].rstrip(_SEPARATORS)
        found.append(bare)


def _is_backup(folder: str, name: str) -> bool:
    """Whether it is a backup of a skill or a command that stands beside it."""
    stem = name.removesuffix(".md")
    file = ".md" if stem != name else f"{os.sep}SKILL.md"
    for original in backed_up_names(stem):
        live = os.path.join(folder, original + file)
        if os.path.isfile(live):
            added = stem.removeprefix(original).replace("_", "-")
            return not _may_be_a_name(added) or _was_copied(os.path.join(folder, stem + file), live)
    return False


def _may_be_a_name(added: str) -> bool:
    """Whether a skill of its own might end so, as "postgres-backup" and "python-3.12" do."""
    if added.partition("-")[0].lower() in _BACKUP_MARKS:
        return True  # or begin so, as "copy-editing" does
    if added[:1] == "." and added[1:].isdigit() and len(added) < 4:
        return True
    marks = added.split("-")
    return not marks[0] and " " not in added and "~" not in added and _SURE_MARKS.isdisjoint(marks)


def _was_copied(path: str, live: str) -> bool:
    """Whether the file still has the live one's name or description."""
    name = declared_name(path)
    description = peek_value(path, "description")
    # Alone on its line, a mark such as ">" only announces the text.
    has_description = " " in description and description == peek_value(live, "description")
    return has_description or (bool(name) and name == declared_name(live))


class _Walk:
    """Adds the skills of one source to a listing."""

    def __init__(self, source: Source, listing: Listing, problems: list[Problem]) -> None:
        self._source = source
        self._listing = listing
        self._problems = problems
        self._prefix = f"{source.plugin}:" if source.plugin else ""
        self._renamed = dict(source.renamed)
        self._is_confined = bool(source.confined_to) or source.origin == "project"
        self._entered: set[str] = set()  # real paths, since links can make a tree endless
        self._path_by_stamp: dict[int, str] = {}

    def run(self, known: Container[str] = ()) -> None:
        kind = self._source.kind
        folder = self._source.folder
        self._watch(folder)
        if kind == "skill":
            path = os.path.join(folder, "SKILL.md")
            self._watch(path)
            if not self._refuses(path):
                self._add(declared_name(path) or os.path.basename(folder), path)
        elif kind == "commands" and folder.endswith(".md"):
            if not self._refuses(folder):
                self._add(os.path.basename(folder).removesuffix(".md"), folder)
        elif kind == "commands":
            self._add_commands(folder, "", _MAX_DEPTH)
        elif kind == "tree":
            self._entered.add(os.path.realpath(folder))
            self._add_tree(folder, _MAX_DEPTH)
        else:
            for name in self._children(folder, known):
                self._add_folder(name)

    def _add_folder(self, name: str) -> None:
        """Add a skill, one still being written, a whole plugin, or a skill and a plugin."""
        folder = f"{self._source.folder}{os.sep}{name}"
        path = f"{folder}{os.sep}SKILL.md"
        if self._is_withheld(folder):
            return
        if not self._add(name, path):
            if name.startswith(".") or os.path.isfile(folder):
                return
            self._listing.watched[path] = 0
            self._watch(folder)
            try:  # a folder that may not be entered would otherwise pass for one with no SKILL.md
                os.lstat(path)
            except (FileNotFoundError, ValueError):
                pass
            except OSError as error:
                if os.path.isdir(folder):
                    self._report_unreadable(folder, error)
        if self._source.inner_sources:
            for inner in self._source.inner_sources(self._source, folder, self._listing.watched):
                confined = inner.replace(confined_to=boundary_of(self._source))
                _Walk(confined, self._listing, self._problems).run()

    def _add_commands(self, folder: str, group: str, depth: int) -> None:
        if not self._may_enter(folder):
            return
        for name in self._children(folder):
            path = os.path.join(folder, name)
            if not os.path.isdir(path):
                if name.endswith(".md"):
                    self._add(group + name.removesuffix(".md"), path)
            elif depth:
                self._watch(path)
                if not self._add(group + name, os.path.join(path, "SKILL.md")):
                    self._add_commands(path, f"{group}{name}:", depth - 1)

    def _add_tree(self, folder: str, depth: int) -> None:
        """Add the skills of a host that lets them be grouped in folders."""
        for name in self._children(folder):
            inner = f"{folder}{os.sep}{name}"
            if name.startswith(".") or self._is_withheld(inner):
                continue
            if not self._add(name, f"{inner}{os.sep}SKILL.md") and depth and os.path.isdir(inner):
                self._watch(inner)
                if self._may_enter(inner):
                    self._add_tree(inner, depth - 1)

    def _may_enter(self, folder: str) -> bool:
        real = os.path.realpath(folder)
        if real in self._entered:
            return False
        if self._is_confined and not places.is_inside(real, boundary_of(self._source)):
            # When the source's own folder is the link, one message covers all that it holds.
            link = folder if os.path.islink(folder) else self._source.folder
            self._report(link, LEADS_OUTSIDE)
            return False
        if len(self._entered) >= _MAX_FOLDERS:
            remedy = "Move what is not a skill out of it."
            message = f"holds over {_MAX_FOLDERS:,} folders, and the rest are skipped. {remedy}"
            self._report(self._source.folder, message)
            return False
        self._entered.add(real)
        return True

    def _add(self, name: str, path: str) -> bool:
        """Add the skill, and return whether there is a file at `path`, even one passed over."""
        stamp = files.stamp(path)
        if not stamp:
            return False
        if self._is_confined and os.path.islink(path) and self._refuses(path):
            self._listing.watched[path] = stamp
            return True
        name = self._prefix + self._renamed.get(name, name)
        if name in self._listing.paths:
            return True
        # A file that links give several names counts once, under the first, as in the host.
        first = self._path_by_stamp.setdefault(stamp, path)
        if first == path or os.path.realpath(first) != os.path.realpath(path):
            self._listing.paths[name] = path
            self._listing.stamps[name] = stamp
            if self._source.plugin_root:
                self._listing.plugin_roots[name] = self._source.plugin_root
        return True

    def _refuses(self, path: str) -> bool:
        is_foreign = is_foreign_file(self._source, path)
        if is_foreign:
            self._report(path, LEADS_OUTSIDE)
        return is_foreign

    def _is_withheld(self, folder: str) -> bool:
        rule = self._source.is_withheld
        return rule is not None and rule(folder, self._listing.watched)

    def _children(self, folder: str, known: Container[str] = ()) -> list[str]:
        try:
            names = sorted(os.listdir(folder))
            return [name for name in names if name not in known and not _is_backup(folder, name)]
        except (FileNotFoundError, ValueError):
            return []
        except OSError as error:
            self._report_unreadable(folder, error)
            return []

    def _report_unreadable(self, folder: str, error: OSError) -> None:
        note_failure(folder, error)
        fault = f"cannot be read ({error.strerror}), so no skill in it is seen."
        self._report(folder, f"{fault} Check the path and its permissions.")

    def _report(self, path: str, message: str) -> None:
        self._problems.append(Problem(path, 0, message))

    def _watch(self, path: str) -> None:
        self._listing.watched[path] = files.stamp(path)
