import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter

from radon.complexity import cc_visit_ast

from tests.support.home import REPO

PACKAGE = REPO / "skill_router"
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


def test_what_a_prompt_runs_never_imports_what_a_person_runs():
    imports = {(module, imported) for module in TREES for imported in imports_of(module)}
    from_core = {pair for pair in imports if pair[0].startswith("core.")}
    assert from_core
    assert {pair for pair in from_core if pair[1].startswith(("tools", "cli"))} == set()


def test_only_hosts_name_a_hosts_variables():
    """A skill's `${...}` placeholders are part of the skill's format, whichever host reads it."""
    variable = re.compile(r"(?<!\{)\b(?:CLAUDE|CODEX|GEMINI_CLI|COPILOT|OPENCODE)_[A-Z]")
    for module, tree in TREES.items():
        constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
        named = [text for text in constants if isinstance(text, str) and variable.search(text)]
        assert module.startswith("hosts") or not named, module


def test_no_modules_import_each_other_even_inside_a_package():
    order = TopologicalSorter({module: set(imports_of(module)) for module in TREES}).static_order()
    assert set(order) == set(TREES)


def test_no_class_name_is_used_twice():
    nodes = (node for tree in TREES.values() for node in tree.body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_function_is_too_complex():
    blocks = ((module, block) for module, tree in TREES.items() for block in cc_visit_ast(tree))
    assert [f"{module}.{it.name}" for module, it in blocks if it.complexity > 15] == []


def test_the_installers_need_no_library():
    program = "from skill_router.tools.setup import installer, plugin"
    subprocess.run([sys.executable, "-S", "-c", program], cwd=REPO, check=True)
