"""Compile physics/engine as one Cython unit, so that calls inline across its files.

physics/engine/native.py says what the source's type names and decorators mean to the compiler.
"""

import ast
import copy
import runpy
from graphlib import TopologicalSorter
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ENGINE = Path("physics/engine")
SOURCES = runpy.run_path(str(ENGINE / "sources.py"))
CONSTANTS = {name: value for name, value in runpy.run_path(str(ENGINE / "tuning.py")).items() if name.isupper()}

CHECKS_OFF = ["cdivision(True)", "boundscheck(False)", "wraparound(False)", "nonecheck(False)"]
DECORATORS = {
    "cfunc": ["cfunc"],
    "hot": ["cfunc", *CHECKS_OFF],
    "kernel": ["cfunc", "inline", "exceptval(check=False)", *CHECKS_OFF],
    "vectorized": ["cfunc", "exceptval(check=False)", *CHECKS_OFF],
}
C_TYPES = {"int": "Index", "bool": "Flag"}

# No fused multiply-add and no fast-math: every build must give the interpreter's bits.
MSVC_FLAGS = ["/O2", "/fp:strict"]
UNIX_FLAGS = [
    "-O3",
    "-g0",
    "-fno-wrapv",
    "-funroll-loops",
    "-ffp-contract=off",
    "-fno-trapping-math",
    "-fno-math-errno",
]
# Without this GCC gives up on the solver's loops, which take twice as long. Clang ignores it.
UNIX_FLAGS += ["--param=vect-max-version-for-alias-checks=500"]


def module_name(path: Path) -> str:
    return ".".join(path.with_suffix("").parts)


def c_type(annotation: ast.expr | None) -> ast.expr | None:
    if isinstance(annotation, ast.Name) and annotation.id in C_TYPES:
        return ast.Name(C_TYPES[annotation.id])
    return annotation


class Translator(ast.NodeTransformer):
    """Rewrites one module for its place in the unit."""

    def __init__(self, inside: set[str]) -> None:
        self.inside = inside | {"__future__", "physics.engine.native", "physics.engine.tuning"}
        self.in_class = False

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return ast.Pass() if node.module in self.inside else node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        # A module constant would stay a Python object, which is many times slower than a literal.
        return ast.Constant(CONSTANTS[node.id]) if node.id in CONSTANTS else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if ast.unparse(node.func) == "prefetch_object":
            # Pass its address: counting a reference to it would wait for the very memory that is being asked for.
            node.args[0] = ast.parse(f"cython.cast(cython.p_void, {ast.unparse(node.args[0])})", mode="eval").body
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = c_type(node.annotation) or node.annotation
        if ast.unparse(node.annotation) == "Side":
            node.value = None
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.in_class = True
        self.generic_visit(node)
        self.in_class = False
        for member in node.body:
            if isinstance(member, ast.FunctionDef) and member.name == "__init__" and ast.get_docstring(node):
                # inspect.signature reads a compiled class's arguments from the head of its docstring. It takes
                # only literals for defaults.
                shown = copy.deepcopy(member.args)
                shown.kw_defaults = [
                    ast.Constant(...) if isinstance(value, ast.Call | ast.BinOp) else value
                    for value in shown.kw_defaults
                ]
                arguments = ast.unparse(shown).removeprefix("self").removeprefix(", ")
                node.body[0] = ast.Expr(ast.Constant(f"{node.name}({arguments})\n--\n\n{ast.get_docstring(node)}"))
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        kind = next((name for name in map(ast.unparse, node.decorator_list) if name in DECORATORS), None)
        # Compiled annotations are casts: 2.5 would become 2. So what Python can call takes plain objects.
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = c_type(argument.annotation) if kind else None
        node.returns = c_type(node.returns) if kind else None
        if kind:
            names = DECORATORS[kind] + (["final"] if self.in_class and kind != "cfunc" else [])
            node.decorator_list = [ast.parse(f"cython.{name}", mode="eval").body for name in names]
        if kind in ("kernel", "vectorized") and isinstance(node.returns, ast.Constant):
            node.returns = ast.Name("Void" if kind == "kernel" else "Vectorized")
        return node


def write_unit() -> Path:
    modules = {module_name(path): ast.parse(path.read_bytes()) for path in map(Path, SOURCES["unit_files"]("physics"))}
    owners: dict[str, str] = {}
    for name, tree in modules.items():
        for node in tree.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and owners.setdefault(node.name, name) != name:
                raise SystemExit(f"{node.name} is defined in both {owners[node.name]} and {name}: rename one")
    imports = {
        name: [str(node.module) for node in tree.body if isinstance(node, ast.ImportFrom) and node.module in modules]
        for name, tree in modules.items()
    }
    parts = [(ENGINE / "native.pyx").read_text(encoding="utf-8")]
    parts.append(f"FINGERPRINT = {SOURCES['fingerprint']('physics')!r}")
    for name in TopologicalSorter(imports).static_order():
        parts.append(ast.unparse(Translator(set(modules)).visit(modules[name])))

    unit, text = Path("build/unit/engine.pyx"), "\n\n".join(parts) + "\n"
    unit.parent.mkdir(parents=True, exist_ok=True)
    if not unit.exists() or unit.read_text(encoding="utf-8") != text:
        unit.write_text(text, encoding="utf-8")
    return unit


class BuildWithFlags(build_ext):
    def build_extension(self, ext: Extension) -> None:
        ext.extra_compile_args = MSVC_FLAGS if self.compiler.compiler_type == "msvc" else UNIX_FLAGS
        super().build_extension(ext)


[extension] = cythonize(
    Extension("physics.engine._compiled", [write_unit().as_posix()]),
    compiler_directives={"nonecheck": True, "infer_types": True, "auto_pickle": False},
)
extension.optional = True  # with no C compiler the install goes on, and the engine runs interpreted
setup(ext_modules=[extension], cmdclass={"build_ext": BuildWithFlags})
