"""What `import os` gives a module that comes from the archive of bytecode.

Importing the real one takes a tenth of an interpreter's start, nearly all of it for the abstract
classes behind `os.environ`. This module has the same system calls and the same `os.path`, and
imports the real one for any other name. Its `environ` cannot be changed, which no hook does.
"""

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import MappingProxyType, ModuleType
else:
    MappingProxyType, ModuleType = type(type.__dict__), type(sys)

_ENCODING = sys.getfilesystemencoding()


def lean_os() -> ModuleType:
    module = ModuleType("os")
    names = vars(module)
    names.update(vars(posix) | names)
    variables = {_decoded(name): _decoded(value) for name, value in posix.environ.items()}
    names.update(environ=MappingProxyType(variables), fsdecode=_decoded, sep="/", SEEK_SET=0)
    names["__getattr__"] = _from_real_os
    # `posixpath` imports `os` in its turn.
    sys.modules["os"] = module
    try:
        import posixpath
    finally:
        del sys.modules["os"]
    names["path"] = posixpath
    return module


def _decoded(path: str | bytes) -> str:
    path = posix.fspath(path)
    return path if isinstance(path, str) else path.decode(_ENCODING, "surrogateescape")


def _from_real_os(name: str) -> object:
    if name.startswith("__"):  # the import system looks for several
        raise AttributeError(name)
    return getattr(__import__("os"), name)
