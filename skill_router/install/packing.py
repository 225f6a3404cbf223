"""Write the archive of bytecode that the hook imports from (see base/bytecode.py).

`python -m skill_router.install.packing` does it for the installation that it is run from.
"""

from __future__ import annotations

import ast
import marshal
import os
from contextlib import suppress
from pathlib import Path

from skill_router.base import bytecode, files, places
from skill_router.base.errors import RouterError
from skill_router.install.rewriting import rewritten

# The hook imports these seldom or never, and every module packed makes the table longer.
_LEFT_OUT = (
    *("acquire", "bundled", "cli", "doctor", "evaluation", "explain"),
    *("find", "install", "llm", "net", "validate", "__main__"),
)
# A group is these modules and all that they import at their tops, unless an earlier group has it.
# Marshal stores a name once for the whole group, and unpacking names is most of its work.
_GROUPS = (
    ("hook.process", "hook.dispatch", "base.lean_os", "hosts.claude"),  # any event
    ("hook.events", "hosts.last_reply", "hosts.claude.layout"),  # any prompt
    ("delivery.context", "delivery.status"),  # a prompt that gets a skill
    ("routing.stance",),  # a prompt with a skill's name in it
    ("routing.manifest_rules", "catalog.overlays"),  # a library with a manifest
)


def pack_bytecode() -> bool:
    """Bring the archive up to date. False if it cannot be written, which costs the hook time."""
    path = bytecode.archive_path(places.bundled("hooks"))
    if not bytecode.IS_USABLE:
        return False
    if not bytecode.is_archive_current(path):
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.write_user_file(path, _archive(_sources()))
        except (OSError, RouterError):
            return False
    with suppress(OSError):
        os.utime(path, (bytecode.SEALED_AT, bytecode.SEALED_AT))
    return True


def _sources() -> dict[str, Path]:
    """Return the file of each module to pack, by its name."""
    package = Path(bytecode.PACKAGE)
    sources = {}
    for path in sorted(package.glob("*/**/*.py")) + sorted(package.glob("*.py")):
        parts = path.relative_to(package).with_suffix("").parts
        if parts[0] not in _LEFT_OUT:
            sources[".".join(["skill_router", *parts]).removesuffix(".__init__")] = path
    return sources


def _archive(sources: dict[str, Path]) -> bytes:
    modules = {}
    for name, path in sources.items():
        # A file that does not compile is left for `import` to report.
        with suppress(OSError, SyntaxError, ValueError):
            modules[name] = _packed_module(path)
    table: dict[str, tuple[int, int, int]] = {}
    groups = bytearray()
    together = [_imported_by(starts, modules) for starts in _GROUPS]
    for members in (*together, *({name} for name in modules)):
        group = {name: modules[name] for name in sorted(members) if name not in table}
        if group:
            data = marshal.dumps(group)
            table |= dict.fromkeys(group, (len(groups), len(data), bytecode.checksum(data)))
            groups += data
    head = marshal.dumps(table)
    return bytecode.checksum(head).to_bytes(4) + len(head).to_bytes(4) + head + groups


def _imported_by(starts: tuple[str, ...], modules: dict[str, bytecode.Packed]) -> set[str]:
    """Return the modules, their packages, and all that they import at their tops."""
    found, waiting = set(), [f"skill_router.{start}" for start in starts]
    while waiting:
        name = waiting.pop()
        if name in modules and name not in found:
            found.add(name)
            waiting.append(name.rpartition(".")[0])
            for other, inside, _ in set(modules[name][2]) - {bytecode.OS}:
                waiting += [other, f"{other}.{inside}"]
    return found


def _packed_module(path: Path) -> bytecode.Packed:
    stamp = bytecode.source_stamp(str(path))  # first, so that an edit from now on makes it old
    imports, tree = rewritten(ast.parse(path.read_bytes(), path))
    code = compile(tree, path, "exec", dont_inherit=True, optimize=0)
    return path.relative_to(bytecode.PACKAGE).as_posix(), stamp, imports, code


if __name__ == "__main__":
    pack_bytecode()
