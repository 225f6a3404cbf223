import ast
from collections import Counter
from graphlib import TopologicalSorter

from radon.complexity import cc_visit_ast

from tests.support.home import REPO

PACKAGE = REPO / "skill_router"
# A module may import only from its own package and from earlier lines.
LAYERS = """
    base
    trace settings language net
    prompt project habits
    kinds
    ranking
    catalog llm
    state
    routing find
    clarify delivery
    hosts
    library
    turn acquire
    install evaluation validate corrections
    hook doctor explain
    api
    cli
    __init__ __main__
"""
RANK = {name: rank for rank, line in enumerate(LAYERS.split("\n")) for name in line.split()}
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in PACKAGE.rglob("*.py")
}


def imports_of(module):
    """Our modules that it imports anywhere, also inside functions and for the type checker."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "skill_router":
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("skill_router.")
                if name != "__version__":
                    yield name if name in TREES else name.rpartition(".")[0]


def test_imports_point_one_way():
    backwards = set()
    for module in TREES:
        own = module.split(".")[0]
        for imported in imports_of(module):
            other = imported.split(".")[0]
            if other != own and RANK[other] >= RANK[own]:
                backwards.add((module, imported))
    assert backwards == set()


def test_no_modules_import_each_other_even_inside_a_package():
    order = TopologicalSorter({module: set(imports_of(module)) for module in TREES}).static_order()
    assert set(order) == set(TREES)


def test_only_five_modules_are_loose():
    loose = {path.stem for path in PACKAGE.glob("*.py")} - {"__init__", "__main__"}
    assert loose == {"api", "turn", "library", "settings", "trace"}


def test_no_class_name_is_used_twice():
    nodes = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_function_is_too_complex():
    blocks = ((module, block) for module, tree in TREES.items() for block in cc_visit_ast(tree))
    assert [f"{module}.{it.name}" for module, it in blocks if it.complexity > 15] == []
