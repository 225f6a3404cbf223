"""Write the archive of bytecode that the hook imports from (see base/bytecode.py).

`python -m skill_router.install.packing` does it for the installation that it is run from.
"""

from __future__ import annotations

import ast
import marshal
import os
import sys
from contextlib import suppress
from pathlib import Path

from skill_router.base import bytecode, files, places
from skill_router.base.errors import RouterError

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
    if bytecode.is_archive_current(path):
        return True
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.write_user_file(path, _archive(_sources()))
        os.utime(path, (bytecode.SEALED_AT, bytecode.SEALED_AT))
    except (OSError, RouterError):
        return False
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
    """The archive's loader does the module's imports of ours, for a fraction of Python's price."""
    stamp = bytecode.source_stamp(str(path))  # first, so that an edit from now on makes it old
    tree = _WithoutTypes().visit(ast.parse(path.read_bytes(), path))
    used = _names_used(tree)
    imports, rest = [], []
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and _is_ours(node):
            for it in node.names:
                if it.asname or it.name in used:
                    imports.append((sys.intern(str(node.module)), it.name, it.asname or it.name))
        elif isinstance(node, ast.Import) and ast.unparse(node) == "import os":
            imports.append(bytecode.OS)
        else:
            rest.append(node)
    tree = ast.fix_missing_locations(_ImportsAsCalls().visit(ast.Module(rest, [])))
    _drop_columns(tree)
    code = compile(tree, path, "exec", dont_inherit=True, optimize=0)
    return path.relative_to(bytecode.PACKAGE).as_posix(), stamp, tuple(imports), code


def _names_used(tree: ast.AST) -> set[object]:
    """Any other name that is imported without `as` was there for annotations alone."""
    nodes = list(ast.walk(tree))
    in_code = {node.id for node in nodes if isinstance(node, ast.Name)}
    return in_code | {node.value for node in nodes if isinstance(node, ast.Constant)}  # `__all__`


def _drop_columns(tree: ast.AST) -> None:
    """Leave tracebacks their lines alone, which makes the code a fifth smaller."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt | ast.expr | ast.excepthandler | ast.pattern):
            node.col_offset = node.end_col_offset = -1
            node.end_lineno = node.lineno


def _is_ours(node: ast.ImportFrom) -> bool:
    return (node.module or "").partition(".")[0] == "skill_router"


class _ImportsAsCalls(ast.NodeTransformer):
    """Has the archive's loader do the imports of ours that wait until a function needs them."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | list[ast.stmt]:
        if not _is_ours(node):
            return node
        calls = []
        for it in node.names:
            line = f"{it.asname or it.name} = {bytecode.IMPORTER}({node.module!r}, {it.name!r})"
            calls += ast.increment_lineno(ast.parse(line), node.lineno - 1).body
        return calls


class _WithoutTypes(ast.NodeTransformer):
    """Drops docstrings and whatever is there for the type checker. Line numbers stay."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.copy_location(ast.Pass(), node) if isinstance(node.value, ast.Constant) else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        return None if node.module == "__future__" else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
            return node.orelse or ast.copy_location(ast.Pass(), node)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        # The name stays annotated, since that is what makes it a field of a Record.
        node.annotation = ast.Constant(None)
        return node


if __name__ == "__main__":
    pack_bytecode()
