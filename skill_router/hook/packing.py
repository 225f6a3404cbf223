"""Write the archive of bytecode that the hook imports from (see base/bytecode.py).

Run as a module, it does so for the installation that it is run from.
"""

from __future__ import annotations
import __future__

import ast
import marshal
from contextlib import suppress
from pathlib import Path
from typing import Any

from skill_router.base import bytecode, files, places
from skill_router.base.errors import RouterError

# No prompt imports these, and every module packed makes the table longer.
_LEFT_OUT = ("bundled", "cli", "tools", "__main__.py")
# A group is these modules and all that they import at their tops, unless an earlier group has it.
# Marshal stores a name once for the whole group, and unpacking names is most of its work.
GROUP_LEADERS = (
    # Any event. The empty package is here so that no event unpacks another's group to get it.
    ("hook.process", "hook.dispatch", "hosts.claude.paths", "core.evidence"),
    # Any tool call, one that does more than read, and one that a rule may match.
    ("hook.tool_round", "hosts.claude.tool_calls"),
    ("core.evidence.actions.steps",),
    ("hook.bindings", "base.globs"),
    # Any prompt, and one that gets past the gate.
    ("hook.events", "hosts.claude.configuration", "hosts.last_reply"),
    (
        "core.local",
        "core.evidence.habits.learning",
        "core.evidence.habits.store",
        "hosts.claude.layout",
    ),
    # One that meets a manifest, one that has a skill's name, and one that gets a skill.
    ("core.skills.compiled", "core.skills.overlays", "core.rules.manifest_rules"),
    ("core.text.negation",),
    ("core.text.stance",),
    ("core.delivery.handover", "hook.message"),
)


def pack_bytecode() -> None:
    """Bring the archive up to date. If it cannot be written, that only costs the hook time."""
    path = bytecode.archive_path(places.bundled("hooks"))
    if bytecode.IS_USABLE and not bytecode.is_archive_current(path):
        with suppress(RouterError):
            files.write_user_file(path, _archive(_compiled_modules()))


def _compiled_modules() -> dict[str, bytecode.Packed]:
    """Return our modules by name, and `__future__`, which most of them import."""
    package = Path(bytecode.PACKAGE)
    sources = {"__future__": Path(__future__.__file__)}
    for path in sorted(package.rglob("*.py")):
        source = path.relative_to(package)
        if source.parts[0] not in _LEFT_OUT:
            name = ".".join(["skill_router", *source.with_suffix("").parts])
            sources[name.removesuffix(".__init__")] = source
    modules = {}
    for name, source in sources.items():
        path = package / source
        # A file that does not compile is left for `import` to report.
        with suppress(OSError, SyntaxError, ValueError):
            stamp = bytecode.source_stamp(str(path))  # first, so that a later edit makes it old
            code = compile(path.read_bytes(), path, "exec", dont_inherit=True, optimize=2)
            modules[name] = (source.as_posix(), stamp, code)
    return modules


def _archive(modules: dict[str, bytecode.Packed]) -> bytes:
    groups = [_imported_by(leaders, modules) for leaders in GROUP_LEADERS]
    groups += [{name} for name in modules]
    table: dict[str, int] = {}
    body = bytearray()
    for members in groups:
        group = {name: modules[name] for name in sorted(members) if name not in table}
        if group:
            table |= dict.fromkeys(group, len(body))
            body += _part(group)
    return _part(table) + body


def _part(value: dict[str, Any]) -> bytes:
    data = marshal.dumps(value)
    return bytecode.part_header(data) + data


def _imported_by(leaders: tuple[str, ...], modules: dict[str, bytecode.Packed]) -> set[str]:
    """Return the names of the leaders, their packages, and all that they import at their tops."""
    found = set()
    waiting = [f"skill_router.{leader}" for leader in leaders]
    while waiting:
        name = waiting.pop()
        if name in found or name not in modules:
            continue
        found.add(name)
        waiting.append(name.rpartition(".")[0])
        source = modules[name][0]
        for node in ast.parse(Path(bytecode.PACKAGE, source).read_bytes()).body:
            if isinstance(node, ast.ImportFrom) and node.module:
                waiting.append(node.module)
                waiting += [f"{node.module}.{alias.name}" for alias in node.names]
    return found


if __name__ == "__main__":
    pack_bytecode()
