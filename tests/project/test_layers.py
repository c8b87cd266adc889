"""Each layer imports only from those below it, imports for annotations included."""

import ast
from graphlib import TopologicalSorter

import pytest
from helpers import ROOT

ENGINE = "api advance step simulation registry solver islands constraints contacts state collision core sources"
# From the top down. A module belongs to the longest name that it begins with.
LAYERS = [
    ["physics.pygame", "physics.tiled", "physics.web"],
    ["physics"],
    ["physics.character", "physics.destruction", "physics.batch"],
    ["physics.engine", "physics.engine.exports"],
    *([f"physics.engine.{name}"] for name in ENGINE.split()),
    ["physics.values", "physics._build"],
]
DEPTHS = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


IMPORTS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): {
        name for name in imports_of(path) if name.split(".")[0] == "physics" and not name.endswith("._compiled")
    }
    for path in sorted((ROOT / "physics").rglob("*.py"))
}


def depth_of(module):
    while module not in DEPTHS:
        module = module.rpartition(".")[0]
        assert module not in ("physics", "physics.engine"), "a new module needs a place in LAYERS"
    return DEPTHS[module]


@pytest.mark.parametrize("module", IMPORTS)
def test_a_module_imports_nothing_from_above(module):
    assert [name for name in IMPORTS[module] if depth_of(name) < depth_of(module)] == []


def test_only_records_and_public_classes_refer_to_each_other():
    mutual = ("physics.engine.state.", "physics.engine.api.")
    graph = {module: imports for module, imports in IMPORTS.items() if not module.startswith(mutual)}
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)  # a cycle raises
