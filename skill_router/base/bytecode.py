"""Import the hook's modules from one archive of their bytecode, which `pack_bytecode` writes.

Python's own search costs more than running most of our modules does. A module is taken from the
archive only if its checksum is right and its source has not changed. Any other is imported as
usual, so an archive that is missing, old or damaged costs only time.

The file is a run of *parts*, each a checksum, a length and a marshalled dictionary. The first is a
table, and each of the others a group of modules that are always imported together.
hooks/start.py runs this module before any other, so it imports nothing of ours.
"""

import _imp
import _thread
import builtins
import marshal
import sys
from _frozen_importlib import ModuleSpec, module_from_spec
from _frozen_importlib_external import EXTENSION_SUFFIXES, ExtensionFileLoader

IS_USABLE = sys.platform != "win32"  # which lacks `pread`, by which threads share the file
if IS_USABLE:
    import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from types import CodeType, ModuleType
    from typing import Any
else:
    ModuleType = type(sys)

# A module's source file, that file's stamp, and its code.
# The path of a file of ours starts inside the package.
Packed = tuple[str, tuple[int, ...], "CodeType"]

PACKAGE = __file__[: -len("/base/bytecode.py")]
_EXTENSIONS = ("zlib", "_json", "mmap", "math", "_bisect", "fcntl", "unicodedata", "Stemmer")
_LAYOUT = 6
_HEADER_BYTES = 8
_MAX_PART_BYTES = 4 << 20
_SMALLEST_MAPPED = 128 << 10  # a copy needs fresh pages, which cost more than the reading

_python_import = builtins.__import__
_loading_extension = _thread.RLock()  # some can be set up only once in a process
_KEY = int.from_bytes(_imp.source_hash(_LAYOUT, sys.version.encode())[:3])


def archive_path(hooks_folder: str) -> str:
    """Return the place of hook.py's own bytecode.

    Python never uses that for a script, pip and uv remove it along with the package, and only
    those who can change the code can write there.
    """
    return f"{hooks_folder}/__pycache__/hook.{sys.implementation.cache_tag}.pyc"


def part_header(data: bytes | memoryview) -> bytes:
    """Return a checksum that holds for this layout and this build of Python alone, and the size."""
    # The hash that Python keeps in a .pyc file takes half the work of zlib's checksums.
    return _imp.source_hash(_KEY, data)[:4] + len(data).to_bytes(4)


def source_stamp(path: str, folder: int | None = None) -> tuple[int, ...]:
    """Return what changes whenever the file does, even if its size and date are put back."""
    status = posix.stat(path, dir_fd=folder)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def use_archive(hooks_folder: str) -> "BytecodeArchive | None":
    """Have our modules imported from the archive from now on. Return it, if there is one."""
    try:
        archive = BytecodeArchive(archive_path(hooks_folder))
    except OSError:
        return None
    sys.meta_path.insert(0, archive)
    builtins.__import__ = archive.import_module
    return archive


def is_archive_current(path: str) -> bool:
    """Return whether there is an archive, and every module in it can be used."""
    try:
        archive = BytecodeArchive(path)
    except OSError:
        return False
    try:
        return not archive.is_damaged and all(archive.read(name) for name in archive.table)
    finally:
        archive.close()


class BytecodeArchive:
    """A finder and loader of modules. Raises OSError if the file cannot be opened."""

    def __init__(self, path: str) -> None:
        # Kept open, so that a new archive does not move the code under this table.
        self._descriptor = posix.open(path, posix.O_RDONLY | posix.O_NONBLOCK)
        self._package = posix.open(PACKAGE, posix.O_RDONLY | posix.O_DIRECTORY)
        self.is_damaged = False  # as far as it has been read
        self._unpacked: dict[str, Packed | None] = {}
        self._loaded: dict[str, ModuleType] = {}  # whole, so they need no search and no lock
        table, self._groups_start = self._part_at(0)
        self.table: dict[str, int] = table  # where each module's group is, from the first on

    def close(self) -> None:
        posix.close(self._descriptor)
        posix.close(self._package)

    def read(self, name: str) -> Packed | None:
        """Return the module, or None if it is not here as its source is now."""
        if name not in self._unpacked and name in self.table and not self.is_damaged:
            group, _ = self._part_at(self._groups_start + self.table[name])
            # A group's sources are checked in one go, which is quicker than one by one.
            for member, packed in group.items():
                self._unpacked[member] = packed if self._is_current(packed) else None
        return self._unpacked.get(name)

    def _is_current(self, packed: Packed) -> bool:
        source, stamp, _ = packed
        try:
            return source_stamp(source, self._package) == stamp
        except OSError:
            return False

    def _part_at(self, offset: int) -> "tuple[dict[str, Any], int]":
        """Return a part and its end. A damaged one is empty, since marshal trusts its input."""
        start = offset + _HEADER_BYTES
        try:
            header = posix.pread(self._descriptor, _HEADER_BYTES, offset)
            size = min(int.from_bytes(header[4:]), _MAX_PART_BYTES)
            data = self._bytes_at(start, size)
            if data and part_header(data) == header:
                return marshal.loads(data), start + size
        except (OSError, ValueError):
            pass
        self.is_damaged = True
        return {}, start

    def _bytes_at(self, offset: int, size: int) -> bytes | memoryview:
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
        _run(module, module.__spec__.loader_state)

    def import_module(
        self,
        name: str,
        globals: "Mapping[str, object] | None" = None,
        locals: "Mapping[str, object] | None" = None,
        fromlist: "Sequence[str] | None" = (),
        level: int = 0,
    ) -> ModuleType:
        """Do what `__import__` does, but spare `from ours import x` Python's search and locks."""
        if fromlist and not level:
            module = self._loaded.get(name) or self._load(name)
            if module and ("__path__" not in module.__dict__ or self._load_all(name, fromlist)):
                return module
        if name in _EXTENSIONS and not level:
            with _loading_extension:
                _load_extension(name)
        return _python_import(name, globals, locals, fromlist or (), level)

    def _load_all(self, package: str, own_names: "Sequence[str]") -> bool:
        """Run these modules of a package. Return False if one is left to Python."""
        for own_name in own_names:
            name = f"{package}.{own_name}"
            if name not in self._loaded and not self._load(name):
                return False
        return True

    def _load(self, name: str) -> ModuleType | None:
        """Run a module and return it, or return None to leave it to Python."""
        if name in sys.modules or name not in self.table:
            return None
        parent, _, own_name = name.rpartition(".")
        if parent and parent not in sys.modules and not self._load(parent):
            _python_import(parent)
        packed = self.read(name)
        if name in sys.modules or not packed:
            return None
        module = ModuleType(name)
        _run(module, packed)
        # Only now, since no lock keeps another thread from a module that is half made. So an
        # `__init__.py` must not import from its own package at its top.
        module = sys.modules.setdefault(name, module)
        if parent:
            setattr(sys.modules[parent], own_name, module)
        self._loaded[name] = module
        return module


def _run(module: ModuleType, packed: Packed) -> None:
    source, _, code = packed
    module.__file__ = source if source.startswith("/") else f"{PACKAGE}/{source}"
    if source.endswith("__init__.py"):
        module.__path__ = [module.__file__.removesuffix("/__init__.py")]
    exec(code, module.__dict__)


def _load_extension(name: str) -> None:
    """Load a compiled module from where it usually is, without listing any folder."""
    if name in sys.modules or name in sys.builtin_module_names:
        return
    for folder in sys.path[2:]:  # the first two hold the library's Python files
        path = f"{folder}/{name}{EXTENSION_SUFFIXES[0]}"
        if posix.access(path, posix.R_OK):
            loader = ExtensionFileLoader(name, path)
            module = module_from_spec(ModuleSpec(name, loader, origin=path))
            loader.exec_module(module)
            sys.modules.setdefault(name, module)
            return
