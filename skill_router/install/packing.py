"""Write the archive of bytecode that the hook imports from (see base/bytecode.py).

`python -m skill_router.install.packing` does it for the installation that it is run from.
"""

from __future__ import annotations

import ast
import marshal
import os
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from skill_router.base import bytecode, files, places
from skill_router.base.errors import RouterError

# The hook imports these seldom or never, and every module packed makes the table longer.
_LEFT_OUT = (
    *("acquire", "bundled", "cli", "doctor", "evaluation", "explain"),
    *("find", "install", "llm", "net", "validate"),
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
    except (OSError, RouterError):
        return False
    return True


def _sources() -> dict[str, Path]:
    """Return the file of each module to pack, by its name."""
    package = Path(bytecode.PACKAGE)
    sources = {}
    for path in sorted(package.glob("*/**/*.py")) + sorted(package.glob("[!_]*.py")):
        parts = path.relative_to(package).with_suffix("").parts
        if parts[0] not in _LEFT_OUT:
            sources[".".join(["skill_router", *parts]).removesuffix(".__init__")] = path
    return sources


def _archive(sources: dict[str, Path]) -> bytes:
    table, modules = {}, bytearray()
    for name in sources:
        # A file that does not compile is left for `import` to report.
        with suppress(OSError, SyntaxError, ValueError):
            data = _packed_module(name, sources)
            table[name] = (len(modules), len(data), crc32(data))
            modules += data
    head = marshal.dumps(table)
    return crc32(head, bytecode.SEED).to_bytes(4) + len(head).to_bytes(4) + head + modules


def _packed_module(name: str, sources: dict[str, Path]) -> bytes:
    path = str(sources[name])
    stamp = bytecode.source_stamp(path)  # first, so that an edit from now on makes it old
    tree = _WithoutTypes().visit(ast.parse(sources[name].read_bytes(), path))
    code = compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True, optimize=0)
    imports = _direct_imports(name, tree, sources)
    return marshal.dumps((path.removeprefix(bytecode.PACKAGE), stamp, imports, code))


def _direct_imports(name: str, tree: ast.Module, sources: dict[str, Path]) -> tuple[str, ...]:
    """Return the packed modules that this one imports at its top, each after its packages.

    A package that has imports of its own is left to `import`, since its modules need to find it
    while it is still starting.
    """
    found = []
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                parts = [*node.module.split("."), alias.name]
                found += [".".join(parts[:end]) for end in range(2, len(parts) + 1)]
    return tuple(
        other
        for other in dict.fromkeys(found)
        if other in sources and other != name and not _is_package_with_imports(sources[other])
    )


def _is_package_with_imports(path: Path) -> bool:
    return path.name == "__init__.py" and b"from skill_router" in path.read_bytes()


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
