"""Joins the engine's modules into one Cython unit, so that calls inline across its files.

physics/engine/core/native.py says what the source's type names and decorators mean.
"""

import ast
import copy
import runpy
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from string import Template
from typing import Any
from unittest.mock import patch

from Cython.Build import cythonize
from Cython.Compiler.Errors import error
from Cython.Compiler.ExprNodes import DivNode, IndexNode, NoneCheckNode, PyTypeTestNode
from Cython.Compiler.Nodes import CFuncDefNode
from setuptools import Extension

ENGINE = Path(__file__).parent.parent / "engine"
SOURCES = runpy.run_path(str(ENGINE / "sources.py"))
MARKS = runpy.run_path(str(ENGINE / "core/marks.py"))

DIRECTIVES = {"nonecheck": True, "infer_types": True, "auto_pickle": False, "language_level": 3}
CHECKS_OFF = ["cdivision(True)", "boundscheck(False)", "wraparound(False)", "nonecheck(False)"]
DECORATORS = {
    "cfunc": ["cfunc"],
    "hot": ["cfunc", *CHECKS_OFF],
    "kernel": ["cfunc", "inline", "exceptval(check=False)", *CHECKS_OFF],
    "vectorized": ["cfunc", "exceptval(check=False)", *CHECKS_OFF],
}
SMALL_FUNCTION = 420  # nodes of syntax; a hot function under this is offered for inlining, which is worth 6%
# The unchecked functions of these parts of a step count no references, if they make, store and return no object.
# That is worth 5%, and is safe by one rule: a step frees nothing that one of them holds. Bodies, shapes and joints are
# let go only as a public call ends, and pairs, contact batches, blocks and mechanisms go back to pools.
BORROWING_PARTS = (
    "constraints.",
    "solver.",
    "islands.partition",
    "contacts.ghosts",
    "contacts.one_way",
    "contacts.recycling",
    "contacts.sensors",
)
BORROWING_MARK = "initializedcheck"  # a directive that means nothing to them, and which the hook can read
BORROWING_MACROS = {f"__Pyx_{name}REF": "(item)" for name in ("INC", "XINC", "DEC", "XDEC")}
BORROWING_MACROS["__Pyx_PyList_GET_ITEM_REF"] = "(items, index, sharing) PyList_GET_ITEM(items, index)"
C_TYPES = {"int": "Index", "bool": "Flag", "tuple[float, float]": "XY"}

PREFETCHING_LOOP = """
for {index} in range(len({items})):
    {item} = {items}[{index}]
    if len({items}) > CACHED_ITEMS:
        prefetch_item({items}, {index} + AHEAD)
"""
PREFETCHING_CALL = """
    if len({items}) > max(CACHED_ITEMS, {index} + {ahead}):
        {call}({items}[{index} + {ahead}])
"""
# An item of the array is itself an array of one, so that indexing gives a pointer and never a copy.
STRUCT = """
cdef struct {name}Fields:
{fields}
ctypedef {name}Fields* {name}
ctypedef {name}Fields[1] {name}Item
ctypedef {name}Item* {name}Array
cdef inline {name}Array more_{name}({name}Array array, Index count) except NULL:
    return <{name}Array>more_floats(<Floats>array, count * sizeof({name}Fields) // sizeof(double) + 1)
"""
GUARD = """
collecting: Flag = PyGC_Disable()
try:
    pass
except MemoryError:
    self._ran_out_of_memory()
    raise
finally:
    if collecting:
        PyGC_Enable()
"""


def guard(method: ast.FunctionDef) -> None:
    """Wrap the method's body as `guarded` does in the interpreter."""
    marks = [ast.unparse(decorator) for decorator in method.decorator_list]
    if not any(mark in DECORATORS for mark in marks):
        pause, attempt = ast.parse(GUARD).body
        assert isinstance(attempt, ast.Try)
        if not any(mark == "edits" or mark.endswith(".setter") for mark in marks):
            attempt.handlers = []
        if method.name in MARKS["COLLECTING_METHODS"]:
            attempt.finalbody += ast.parse("if collecting: set()").body  # the collector runs only at an allocation
        first = 1 if ast.get_docstring(method) else 0
        attempt.body = method.body[first:]
        method.body[first:] = [pause, attempt]
        method.decorator_list = [mark for mark in method.decorator_list if ast.unparse(mark) != "edits"]


def c_type(annotation: ast.expr | None) -> ast.expr | None:
    if annotation is None:
        return None
    text = MARKS["unmarked"](ast.unparse(annotation))
    if text.startswith("Array["):
        text = f"{text[6:-1]}Array"
    return ast.parse(C_TYPES.get(text, text), mode="eval").body


def is_struct(node: ast.ClassDef) -> bool:
    return "struct" in map(ast.unparse, node.decorator_list)


def struct_text(node: ast.ClassDef) -> str:
    fields = [(ast.unparse(n.annotation), ast.unparse(n.target)) for n in node.body if isinstance(n, ast.AnnAssign)]
    kinds = C_TYPES | {"float": "double"}
    return STRUCT.format(name=node.name, fields="\n".join(f"    {kinds.get(k, k)} {name}" for k, name in fields))


def is_truth(value: ast.expr) -> bool:
    if isinstance(value, ast.BoolOp):
        return any(map(is_truth, value.values))
    negated = isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.Not)
    return negated or isinstance(value, ast.Compare) or (isinstance(value, ast.Constant) and type(value.value) is bool)


def flag_declarations(function: ast.FunctionDef) -> list[ast.stmt]:
    """Declare the variables that hold comparisons, which Cython would keep as Python objects."""
    flags = set()
    declared = {argument.arg for argument in function.args.args}
    for node in ast.walk(function):
        if isinstance(node, ast.AnnAssign):
            declared.add(ast.unparse(node.target))
        elif isinstance(node, ast.Assign):
            targets, values = (getattr(side, "elts", [side]) for side in (node.targets[0], node.value))
            flags |= {
                name.id
                for name, value in zip(targets, values, strict=False)
                if isinstance(name, ast.Name) and is_truth(value)
            }
    return ast.parse("\n".join(f"{name}: bool" for name in sorted(flags - declared))).body


class Translator(ast.NodeTransformer):
    """Rewrites one module for its place in the unit."""

    def __init__(
        self,
        inside: set[str],
        constants: dict[str, Any],
        open_classes: set[str],
        virtual: set[str],
        bounds: dict[float, str],
        module: str,
    ) -> None:
        self.may_borrow = module.removeprefix("physics.engine.").startswith(BORROWING_PARTS)
        self.inside = inside | {"__future__", "physics.engine.core.native"}
        self.constants = constants
        self.open_classes = open_classes
        self.default_kind = "cfunc" if module == "physics.values.checks" else None
        self.virtual = virtual
        self.bounds = bounds
        self.in_class = ""
        self.unchecked = False

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return ast.Pass() if node.module in self.inside else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        return ast.Pass() if ast.unparse(node.targets[0]) in self.constants else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        # A module constant would stay a Python object, which is many times slower than a literal.
        return ast.Constant(self.constants[node.id]) if node.id in self.constants else node

    def visit_For(self, node: ast.For) -> ast.AST | list[ast.AST]:
        if isinstance(node.iter, ast.Call) and ast.unparse(node.iter.func) == "prefetching":
            item = ast.unparse(node.target)
            items, *stages = map(ast.unparse, node.iter.args)
            text = PREFETCHING_LOOP.format(item=item, items=items, index=f"{item}_index")
            for i, call in enumerate(stages):
                ahead = self.constants["AHEAD"] >> (i + 1)
                text += PREFETCHING_CALL.format(items=items, index=f"{item}_index", call=call, ahead=ahead)
            [loop] = ast.parse(text).body
            assert isinstance(loop, ast.For)
            loop.body += node.body
            node = loop
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if ast.unparse(node.func) == "abs" and self.unchecked:
            node.func = ast.Name("fabs")  # Cython takes the result of abs for a Python object
        elif ast.unparse(node.func) in ("min", "max", "clamp") and self.unchecked:
            node.args = [self.variable_for(argument) for argument in node.args]
        elif isinstance(node.func, ast.Attribute) and self.unchecked:
            if (node.func.attr, len(node.args)) in (("append", 1), ("pop", 0)):
                return ast.Call(ast.Name(f"{node.func.attr}_item"), [node.func.value, *node.args], [])
        elif ast.unparse(node.func) == "more_structs":
            node.func = ast.Name(f"more_{ast.unparse(node.args.pop())}")
        elif ast.unparse(node.func) == "prefetch":
            # Pass its address: counting a reference would wait for the memory being asked for.
            node.args[0] = ast.parse(f"cython.cast(cython.p_void, {ast.unparse(node.args[0])})", mode="eval").body
        return node

    def variable_for(self, bound: ast.expr) -> ast.expr:
        """Replace a literal bound by a variable, against which GCC takes a minimum with no branch."""
        if not (isinstance(bound, ast.Constant) and isinstance(bound.value, float)):
            return bound
        return ast.Name(self.bounds.setdefault(bound.value, f"BOUND_{len(self.bounds)}"))

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        match node.targets:
            case [ast.Subscript(items, ast.Slice(first, None, None))] if self.unchecked:
                return ast.Expr(ast.Call(ast.Name("truncate"), [items, first or ast.Constant(0)], []))
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = c_type(node.annotation) or node.annotation
        if ast.unparse(node.annotation) == "Side":
            node.value = None
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST | list[ast.AST]:
        if is_struct(node):
            return ast.Pass()
        if "cclass" not in map(ast.unparse, node.decorator_list):
            node.body = [self.visit(member) if isinstance(member, ast.FunctionDef) else member for member in node.body]
            return node
        is_public = "guarded" in map(ast.unparse, node.decorator_list)
        if is_public:
            node.decorator_list = [mark for mark in node.decorator_list if ast.unparse(mark) != "guarded"]
            for member in node.body:
                if isinstance(member, ast.FunctionDef):
                    guard(member)
        fields = {ast.unparse(n.target): ast.unparse(n.annotation) for n in node.body if isinstance(n, ast.AnnAssign)}
        base = ast.unparse(node.bases[0]) if node.bases else "object"
        node.body += ast.parse(MARKS["transfer_source"](base, fields)).body
        if arrays := [f"free_array(self.{name})" for name, kind in fields.items() if "Array" in kind]:
            node.body += ast.parse(f"def __dealloc__(self): {'; '.join(arrays)}").body
        is_untracked = "untracked" in map(ast.unparse, node.decorator_list)
        node.decorator_list = [mark for mark in node.decorator_list if ast.unparse(mark) != "untracked"]
        if node.name not in self.open_classes:
            node.decorator_list = [ast.Name("final"), ast.Name("cclass")]  # so that its methods can be inlined
        if is_untracked:
            node.decorator_list.insert(0, ast.parse("cython.no_gc", mode="eval").body)
        self.in_class = node.name
        self.generic_visit(node)
        self.in_class = ""
        for member in node.body:
            if isinstance(member, ast.FunctionDef) and member.name == "__init__" and is_public:
                # A compiled `__init__` has no signature, so `help` is given that of a function with its arguments.
                arguments = ast.unparse(member.args).removeprefix("self").removeprefix(", ")
                node.body += ast.parse(f"__signature__ = SignatureOf(arguments_of_{node.name})").body
                return [*ast.parse(f"def arguments_of_{node.name}({arguments}): pass").body, node]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST | list[ast.AST]:
        kind = next((name for name in map(ast.unparse, node.decorator_list) if name in DECORATORS), self.default_kind)
        self.unchecked = kind not in (None, "cfunc")
        if self.unchecked:
            first = 1 if ast.get_docstring(node) else 0
            node.body[first:first] = flag_declarations(node)
        self.generic_visit(node)
        # Compiled annotations are casts: 2.5 would become 2. So what Python can call takes plain objects.
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = c_type(argument.annotation) if kind else None
        node.returns = c_type(node.returns) if kind else None
        if kind:
            fixed = kind != "cfunc" and f"{self.in_class}_{node.name}" not in self.virtual
            names = DECORATORS[kind] + (["final"] if self.in_class and fixed else [])
            if kind != "cfunc" and self.may_borrow:
                names.append(f"{BORROWING_MARK}(False)")
            if kind == "hot" and fixed and len(list(ast.walk(node))) < SMALL_FUNCTION:
                names.append("inline")
            if kind in ("cfunc", "hot") and isinstance(node.returns, ast.Constant):
                # A status is cheaper to return than None.
                names = [*names, "exceptval(-1, check=False)"]
                node.returns = ast.Name("Index")
                for statement in ast.walk(node):
                    if isinstance(statement, ast.Return):
                        statement.value = ast.Constant(0)
            node.decorator_list = [ast.parse(f"cython.{name}", mode="eval").body for name in names]
        if kind in ("kernel", "vectorized") and isinstance(node.returns, ast.Constant):
            node.returns = ast.Name("Void" if kind == "kernel" else "Vectorized")
        return with_avx2(node) if kind == "vectorized" else node


def with_avx2(plain: ast.FunctionDef) -> list[ast.AST]:
    """A copy of the function for AVX2, and under its own name one that calls either."""
    wide = copy.deepcopy(plain)
    chooser = copy.deepcopy(plain)
    wide.name = f"{plain.name}_avx2"
    wide.returns = ast.Name("VectorizedAvx2")
    plain.name = f"{plain.name}_plain"
    arguments = ", ".join(argument.arg for argument in plain.args.args)
    chooser.body = ast.parse(f"if HAS_AVX2: {wide.name}({arguments})\nelse: {plain.name}({arguments})").body
    chooser.returns = ast.Name("Void")
    return [plain, wide, chooser]


def bindings(statements: list[ast.stmt], inside: set[str]) -> Iterator[tuple[str, str | None]]:
    """List each name that a module binds at its top level and, if it is imported, from where."""
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, None
        elif isinstance(node, ast.ImportFrom):
            if node.module not in inside:
                yield from ((alias.asname or alias.name, f"{node.module}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name, alias.name) for alias in node.names)
        elif isinstance(node, ast.If):
            yield from bindings(node.body + node.orelse, inside)
        else:
            names = (name for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store))
            yield from ((name.id, None) for name in names)


def refuse_repeated_names(modules: dict[str, ast.Module]) -> None:
    """Refuse a name that is defined twice. The unit has one namespace, so the second would replace the first."""
    owners: dict[str, tuple[str, str | None]] = {}
    for module, tree in modules.items():
        for name, origin in bindings(tree.body, {*modules, "physics.engine.core.native"}):
            if name in owners and (origin is None or origin != owners[name][1]):
                raise SystemExit(f"{name} is defined in both {owners[name][0]} and {module}: rename one")
            owners[name] = module, origin


@contextmanager
def rules_of_unchecked_code() -> Iterator[None]:
    """Five rules for which Cython has no directive. They hook into its tree, and so pin its version."""
    analyse_division = DivNode.analyse_operation
    write_type_test = PyTypeTestNode.generate_result_code
    analyse_index = IndexNode.analyse_as_c_array
    write_none_test = NoneCheckNode.put_nonecheck
    write_function = CFuncDefNode.generate_function_definitions

    def refuse_integer_division(node: Any, scope: Any) -> Any:
        """Refuse `/` between integers, since Cython would divide as C does and make 1 / 60 be 0."""
        result = analyse_division(node, scope)
        if node.operator == "/" and node.type.is_int:
            error(node.pos, "/ between two integers in unchecked code: use // or a float")
        return result

    def point_to_structs(node: Any, *arguments: Any) -> Any:
        """Make an item of an array of structs a pointer, as C does. Cython would try to copy it."""
        result = analyse_index(node, *arguments)
        if result.type.is_array and result.type.base_type.is_struct:
            result.type = result.type.element_ptr_type()
        return result

    def trust_lists(node: Any, code: Any) -> None:
        """Take an item to be of the class that its list is declared to hold. A pyramid takes 6% longer otherwise."""
        if code.globalstate.directives["boundscheck"] or node.type.is_builtin_type:
            write_type_test(node, code)

    def trust_not_none(node: Any, code: Any) -> None:
        """Leave out the tests for None that `nonecheck` does not govern, such as that of a list in a `for`."""
        if code.globalstate.directives["boundscheck"]:
            write_none_test(node, code)

    def borrow(node: Any, scope: Any, code: Any) -> None:
        """Blank the macros that count references around a marked function, if it only reads objects."""
        before = code.insertion_point()
        function = code.insertion_point()
        write_function(node, scope, function)
        text = function.buffer.getvalue()
        owns = node.return_type.is_pyobject or "GIVEREF(" in text or text.count("GOTREF(") != text.count("_ITEM_REF(")
        if not owns and not node.local_scope.directives[BORROWING_MARK]:
            for name, meaning in BORROWING_MACROS.items():
                before.putln(f'\n#pragma push_macro("{name}")\n#undef {name}\n#define {name}{meaning}')
                code.putln(f'\n#pragma pop_macro("{name}")')

    with (
        patch.object(NoneCheckNode, "put_nonecheck", trust_not_none),
        patch.object(CFuncDefNode, "generate_function_definitions", borrow),
        patch.object(DivNode, "analyse_operation", refuse_integer_division),
        patch.object(IndexNode, "analyse_as_c_array", point_to_structs),
        patch.object(PyTypeTestNode, "generate_result_code", trust_lists),
    ):
        yield


def constants_in(tree: ast.Module, known: dict[str, Any]) -> dict[str, Any]:
    """The module's UPPER_CASE numbers, and tuples of them."""
    found = dict(known)
    for node in tree.body:
        if isinstance(node, ast.Assign) and (name := ast.unparse(node.targets[0])).isupper():
            if all(part.id in found for part in ast.walk(node.value) if isinstance(part, ast.Name)):
                value = eval(ast.unparse(node.value), {}, found)
                if all(isinstance(item, int | float) for item in (value if isinstance(value, tuple) else [value])):
                    found[name] = value
    return found


def virtual_methods(classes: dict[str, ast.ClassDef]) -> set[str]:
    """List the methods that override or are overridden, as Class_method."""
    found = set()
    methods = {name: {m.name for m in node.body if isinstance(m, ast.FunctionDef)} for name, node in classes.items()}
    for name, node in classes.items():
        while node.bases and (base := ast.unparse(node.bases[0])) in classes:
            found |= {f"{owner}_{method}" for owner in (name, base) for method in methods[name] & methods[base]}
            node = classes[base]
    return found


def unit_text(sources: dict[str, str]) -> str:
    """Make the unit from the text of each module, by name."""
    modules = {name: ast.parse(text) for name, text in sources.items()}
    native = ast.parse((ENGINE / "core/native.py").read_bytes())
    native.body = [node for node in native.body if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.AnnAssign)]
    refuse_repeated_names({"physics.engine.core.native": native} | modules)
    imports = {
        name: [str(node.module) for node in tree.body if isinstance(node, ast.ImportFrom) and node.module in modules]
        for name, tree in modules.items()
    }
    order = list(TopologicalSorter(imports).static_order())
    constants: dict[str, Any] = {}
    for name in order:
        constants = constants_in(modules[name], constants)

    classes = [(name, node) for name in order for node in modules[name].body if isinstance(node, ast.ClassDef)]
    open_classes = {ast.unparse(base) for _, node in classes for base in node.bases}
    open_classes |= {node.name for name, node in classes if ".api." in name}

    virtual = virtual_methods({node.name: node for _, node in classes})

    bounds: dict[float, str] = {}
    parts = []
    for name in order:
        translator = Translator(set(modules), constants, open_classes, virtual, bounds, name)
        parts.append(ast.unparse(translator.visit(modules[name])))
    head = Template((ENGINE / "core/native.pyx").read_text(encoding="utf-8")).substitute(constants)
    variables = "".join(f"cdef double {name} = {value!r}\n" for value, name in bounds.items())
    structs = [struct_text(node) for _, node in classes if is_struct(node)]
    return "\n\n".join([head, variables, *structs, *parts]) + "\n"


def write_unit(path: Path) -> None:
    package = ENGINE.parent
    files = map(Path, SOURCES["unit_files"](str(package)))
    sources = {".".join(f.relative_to(package.parent).with_suffix("").parts): f.read_text("utf-8") for f in files}
    text = unit_text(sources) + f"FINGERPRINT = {SOURCES['fingerprint'](str(package))!r}\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def write_c(unit: Path) -> str:
    """Turn the unit into one C file, and give its path. That suits every version of Python and every platform."""
    with rules_of_unchecked_code():
        source = Extension("physics.engine._compiled", [unit.as_posix()])
        [written] = cythonize(source, compiler_directives=DIRECTIVES, force=True)
    return str(written.sources[0])
