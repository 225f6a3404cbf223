"""Import the hook's modules from one archive of their bytecode, which install/packing.py writes.

Python's own search costs more than running most of our modules does. A module is taken from the
archive only if neither it nor its source has changed since. Any other is imported as usual, so an
archive that is missing, old or overwritten costs only time.

The file is a checksum, the length of a table, the table, and then the marshalled groups.
A group holds modules that are always imported together.
hooks/start.py runs this module before any other, so it imports only what Python has built in.
"""

import marshal
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import EXTENSION_SUFFIXES, ExtensionFileLoader

IS_USABLE = sys.platform != "win32"  # which lacks `pread`, by which threads share the file
if IS_USABLE:
    import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
else:
    ModuleType = type(sys)

# A module of ours, a name in it, and the name that the importer gives it.
Import = tuple[str, str, str]
# A module's source file inside the package, that file's stamp, its imports, and the rest as code.
Packed = tuple[str, tuple[int, ...], tuple[Import, ...], "CodeType"]

PACKAGE = __file__[: -len("/base/bytecode.py")]
# Stands for `import os` among a module's imports.
OS: Import = ("<system>", "os", "os")
# What a function calls in place of `from module import name`, if the module is ours.
IMPORTER = "__import_from__"
_EXTENSIONS = ("zlib", "_json", "mmap", "math", "_bisect", "fcntl", "unicodedata", "Stemmer")
# The date that an archive is given. Any write moves it, and only then are groups checksummed.
SEALED_AT = 1_000_000_000
_LAYOUT = 3
_HEADER_BYTES = 8
_MAX_TABLE_BYTES = 1 << 20
_SMALLEST_MAPPED = 128 << 10


def archive_path(hooks_folder: str) -> str:
    """Return the place of hook.py's own bytecode.

    Python never uses that for a script, pip and uv remove it along with the package, and only
    those who can change the code can write there.
    """
    return f"{hooks_folder}/__pycache__/hook.{sys.implementation.cache_tag}.pyc"


def checksum(data: bytes | memoryview) -> int:
    """It holds for this layout and this build of Python alone."""
    from zlib import crc32

    return crc32(data, crc32(f"{_LAYOUT} {sys.version}".encode()))


def source_stamp(path: str, folder: int | None = None) -> tuple[int, ...]:
    """Return what changes whenever the file does, even if its size and date are put back."""
    status = posix.stat(path, dir_fd=folder)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def use_archive(hooks_folder: str) -> None:
    """Have our modules imported from the archive from now on, if there is one."""
    sys.meta_path.insert(0, ExtensionFinder())
    try:
        sys.meta_path.insert(0, BytecodeArchive(archive_path(hooks_folder)))
    except (OSError, ValueError):
        pass


def is_archive_current(path: str) -> bool:
    """Return whether there is an archive, and every module in it can be used."""
    try:
        archive = BytecodeArchive(path, trusts_seal=False)
    except (OSError, ValueError):
        return False
    try:
        return all(archive.read(name) for name in archive.table)
    finally:
        archive.close()


class ExtensionFinder:
    """Finds the compiled modules of a prompt where they usually are, without listing any folder."""

    def find_spec(self, name: str, _path: object, _target: object = None) -> ModuleSpec | None:
        if name not in _EXTENSIONS or name in sys.builtin_module_names:
            return None
        for folder in sys.path[2:]:  # the first two hold the library's Python files
            path = f"{folder}/{name}{EXTENSION_SUFFIXES[0]}"
            if posix.access(path, posix.R_OK):
                return ModuleSpec(name, ExtensionFileLoader(name, path), origin=path)
        return None


class BytecodeArchive:
    """A finder and loader of modules. Raises OSError or ValueError if the file is of no use."""

    def __init__(self, path: str, *, trusts_seal: bool = True) -> None:
        # Kept open, so that a new archive does not move the code under this table.
        self._descriptor = posix.open(path, posix.O_RDONLY | posix.O_NONBLOCK)
        header = posix.read(self._descriptor, _HEADER_BYTES)
        table = posix.read(self._descriptor, min(int.from_bytes(header[4:]), _MAX_TABLE_BYTES))
        # marshal trusts its input, so the checksum comes first.
        if not table or checksum(table).to_bytes(4) != header[:4]:
            posix.close(self._descriptor)
            raise ValueError("not an archive for this Python")
        self._package = posix.open(PACKAGE, posix.O_RDONLY | posix.O_DIRECTORY)
        self._is_sealed = trusts_seal and posix.fstat(self._descriptor).st_mtime == SEALED_AT
        self._start = _HEADER_BYTES + len(table)
        # The offset, size and checksum of each module's group.
        self.table: dict[str, tuple[int, int, int]] = marshal.loads(table)
        self._unpacked: dict[str, Packed] = {}
        self._names_in: dict[str, dict[str, object]] = {}  # of each module that has been run

    def close(self) -> None:
        posix.close(self._descriptor)
        posix.close(self._package)

    def read(self, name: str) -> Packed | None:
        """None if the module is not here as its source is now."""
        if name not in self.table:
            return None
        try:
            packed = self._unpacked.get(name)
            if packed is None:
                offset, size, expected = self.table[name]
                data = self._bytes_at(self._start + offset, size)
                if len(data) != size or not (self._is_sealed or checksum(data) == expected):
                    return None
                group: dict[str, Packed] = marshal.loads(data)
                self._unpacked.update(group)
                packed = group[name]
            return packed if source_stamp(packed[0], self._package) == packed[1] else None
        except (OSError, ValueError):
            return None

    def _bytes_at(self, offset: int, size: int) -> bytes | memoryview:
        """Mapping a large group spares the pages that a copy would have to be given."""
        if size < _SMALLEST_MAPPED:
            return posix.pread(self._descriptor, size, offset)
        from mmap import ACCESS_READ, mmap

        return memoryview(mmap(self._descriptor, 0, access=ACCESS_READ))[offset : offset + size]

    def find_spec(self, name: str, _path: object, _target: object = None) -> ModuleSpec | None:
        packed = self.read(name)
        return packed and ModuleSpec(name, self, loader_state=packed)  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        self._run(module, module.__spec__.loader_state)
        self._names_in[module.__name__] = module.__dict__

    def _run(self, module: ModuleType, packed: Packed) -> None:
        source, _, imports, code = packed
        self._unpacked.pop(module.__name__, None)  # its memory is cheaper to reuse than new pages
        names, names_in = module.__dict__, self._names_in
        names["__file__"], names[IMPORTER] = f"{PACKAGE}/{source}", self._import
        if source.endswith("__init__.py"):
            names["__path__"] = [f"{PACKAGE}/{source}".removesuffix("/__init__.py")]
        for other, name, alias in imports:
            if other not in names_in:
                self._load(other)
            try:
                names[alias] = names_in[other][name]
            except KeyError:
                names[alias] = self._import(other, name)
        exec(code, names)

    def _import(self, other: str, name: str) -> object:
        """Return what `from other import name` gives."""
        if other == OS[0]:
            return self._os()
        self._load(other)
        if other in self._names_in:
            names = self._names_in[other]
            if name not in names:
                self._load(f"{other}.{name}")
            if name in names:
                return names[name]
            if module := sys.modules.get(f"{other}.{name}"):  # another thread has just made it
                return module
        return getattr(__import__(other, fromlist=[name]), name)

    def _os(self) -> object:
        module = sys.modules.get("os")
        if module is None:
            from skill_router.base.lean_os import lean_os

            module = lean_os()
        self._names_in[OS[0]] = {"os": module}
        return module

    def _load(self, name: str) -> None:
        """Import a module without Python's search and locks, or leave it to Python."""
        parent, _, own_name = name.rpartition(".")
        if name in sys.modules or not (packed := self.read(name)):
            return
        if parent not in sys.modules:
            self._load(parent)
        source, _, imports, _ = packed
        # The modules that a package imports need to find it while it is still starting.
        is_package_with_imports = imports and source.endswith("__init__.py")
        if parent in sys.modules and not is_package_with_imports:
            module = ModuleType(name)
            self._run(module, packed)
            # Only now, since no lock keeps another thread from a module that is half made.
            module = sys.modules.setdefault(name, module)
            setattr(sys.modules[parent], own_name, module)
            self._names_in[name] = module.__dict__
