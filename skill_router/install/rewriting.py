"""Turn a module into what the archive of bytecode holds: the same behaviour, for less work.

Line numbers stay, so a traceback points at the source as it is written.
"""

from __future__ import annotations

import ast
import sys

from skill_router.base import bytecode


def rewritten(tree: ast.Module) -> tuple[tuple[bytecode.Import, ...], ast.Module]:
    """Return the imports that the archive's loader is to do, and the rest of the module."""
    tree = _WithoutTypes().visit(_PlainRecords().visit(tree))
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
    return tuple(imports), tree


def _is_ours(node: ast.ImportFrom) -> bool:
    return (node.module or "").partition(".")[0] == "skill_router"


def _names_used(tree: ast.AST) -> set[object]:
    """Any other name that is imported without `as` was there for annotations alone."""
    nodes = list(ast.walk(tree))
    in_code = {node.id for node in nodes if isinstance(node, ast.Name)}
    return in_code | {node.value for node in nodes if isinstance(node, ast.Constant)}  # `__all__`


def _parsed(source: str, line: int) -> list[ast.stmt]:
    return ast.increment_lineno(ast.parse(source), line - 1).body


def _drop_columns(tree: ast.AST) -> None:
    """Leave tracebacks their lines alone, which makes the code a fifth smaller."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt | ast.expr | ast.excepthandler | ast.pattern):
            node.col_offset = node.end_col_offset = -1
            node.end_lineno = node.lineno


class _PlainRecords(ast.NodeTransformer):
    """Gives each Record the initialiser of a plain class, which is made and read much faster.

    It can then be changed, but the type checker has seen that nothing does. It has no annotations
    and must have no subclass.
    """

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        if list(map(ast.unparse, node.bases)) != ["Record"]:
            return node
        fields = [it for it in node.body if isinstance(it, ast.AnnAssign)]
        names = tuple(ast.unparse(field.target) for field in fields)
        parameters = [
            f"{name}={name}" if field.value else name
            for name, field in zip(names, fields, strict=True)
        ]
        stores = "; ".join(f"self.{name} = {name}" for name in names)
        node.body = [it for it in node.body if it not in fields]
        for field in fields:
            if field.value:
                node.body.append(ast.copy_location(ast.Assign([field.target], field.value), field))
        for source in (
            f"_fields = {names}; __setattr__ = object.__setattr__",
            f"def __init__(self, {', '.join(parameters)}): {stores}",
        ):
            node.body += _parsed(source, node.lineno)
        return node


class _ImportsAsCalls(ast.NodeTransformer):
    """Has the archive's loader do the imports of ours that wait until a function needs them."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | list[ast.stmt]:
        if not _is_ours(node):
            return node
        calls = [
            f"{it.asname or it.name} = {bytecode.IMPORTER}({node.module!r}, {it.name!r})"
            for it in node.names
        ]
        return _parsed("; ".join(calls), node.lineno)


class _WithoutTypes(ast.NodeTransformer):
    """Drops docstrings and whatever is there for the type checker."""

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
        # The name stays annotated, since that is what makes it a field of a NamedTuple.
        node.annotation = ast.Constant(None)
        return node
