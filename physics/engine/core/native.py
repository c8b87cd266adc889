"""Names that tell the build how to compile the engine, and what they mean in the interpreter.

native.pyx gives the compiler's meaning of the types, and translate.py that of the decorators. In fields and in
decorated functions `float`, `int` and `bool` become C types, and the tuples below become structs.
"""

import gc
from collections.abc import Callable
from functools import wraps
from math import sqrt as sqrt
from time import perf_counter as perf_counter
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar
from typing import final as final

from physics.engine.core.marks import COLLECTING_METHODS, transfer_source, unmarked
from physics.engine.core.tuning import LANES
from physics.values.vec2 import Vec2

XY: TypeAlias = tuple[float, float]
XYA: TypeAlias = tuple[float, float, float]  # x, y and angle: of a place, a move, a velocity or a force
Pose: TypeAlias = tuple[float, float, float, float]  # x, y, cosine, sine
AABB: TypeAlias = tuple[float, float, float, float]  # an axis-aligned bounding box: lowest x and y, highest x and y
Four: TypeAlias = tuple[float, float, float, float]
Face: TypeAlias = tuple[float, int]  # the separation along a face's normal, and the face's number

# Arrays that lie inside an object. Assign their items, never the whole.
Two: TypeAlias = list[float]
TwoInts: TypeAlias = list[int]  # of 32 bits
Lanes: TypeAlias = list[float]  # LANES of them
IntLanes: TypeAlias = list[int]
Side: TypeAlias = list[float]  # three times LANES; only for a local variable, made by `new_side`

# Unchecked arrays: a field that owns its memory and starts empty, and a pointer into one, good until it grows.
FloatArray: TypeAlias = list[float]
IntArray: TypeAlias = list[int]
Floats: TypeAlias = list[float]
Ints: TypeAlias = list[int]
Small: TypeAlias = int  # for a field that needs only 32 bits, in a class that has many objects
Buffer: TypeAlias = "memoryview[float]"  # of doubles that someone else owns

_T = TypeVar("_T")

Array: TypeAlias = list[_T]  # the same for the items of a `struct` class

# Marks on the fields of a Record: see record.py.
Saved: TypeAlias = Annotated[_T, "saved"]
Cached: TypeAlias = Annotated[_T, "cached"]
Scratch: TypeAlias = Annotated[_T, "scratch"]


def cfunc(function: _T) -> _T:
    """A C function, hidden from Python, that keeps Python's checks."""
    vars(function)["is_cfunc"] = True
    return function


def hot(function: _T) -> _T:
    """A cfunc without the checks: None, a wrong class, a bad index and division by zero are its author's to avoid.

    In it, `abs` is for floats alone, and `append`, `pop()` and `del x[i:]` for lists alone.
    """
    return cfunc(function)


def kernel(function: _T) -> _T:
    """A hot function that is inlined, and must not raise or allocate."""
    return function


def vectorized(function: _T) -> _T:
    """A kernel that is built twice on x86-64, with AVX2 and without. Each call picks what the processor has."""
    return function


def untracked(cls: _T) -> _T:
    """Hide a cclass from the garbage collector, which visits every other object in a full collection.

    Its objects must lead to nothing of the user's, and their cycles must be broken by hand: see api/ownership.py.
    """
    return cls


def guarded(cls: _T) -> _T:
    """Keep finalizers out of a public class's methods: the garbage collector waits until they return.

    If a setter or a method marked `edits` runs out of memory, the class's `_ran_out_of_memory` is told.
    """
    for name, member in list(vars(cls).items()):
        if isinstance(member, property):
            setter = member.fset and _guard(member.fset, changes=True)
            setattr(cls, name, property(member.fget and _guard(member.fget, changes=False), setter))
        elif hasattr(member, "__code__") and not hasattr(member, "is_cfunc"):
            setattr(cls, name, _guard(member, hasattr(member, "edits")))
    return cls


def edits(method: _T) -> _T:
    """Marks a method of a `guarded` class that changes the world."""
    vars(method)["edits"] = True
    return method


_held_interrupts: list[tuple[Any, ...]] = []


def _guard(method: Callable[..., Any], changes: bool) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()
        handler = _hold_interrupts() if changes else None
        try:
            return method(self, *arguments, **keywords)
        except MemoryError:
            if changes:
                self._ran_out_of_memory()
            raise
        finally:
            if collecting:
                gc.enable()
                if method.__name__ in COLLECTING_METHODS:
                    set[None]()  # the collector runs only at an allocation
            if handler is not None:
                import signal

                signal.signal(signal.SIGINT, handler)
                check_signals()

    return call


def _hold_interrupts() -> Any:
    """Compiled code never sees Ctrl-C unless it asks. Here it must be put off. Returns the handler to put back."""
    import signal
    import threading

    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or getattr(handler, "__module__", "") == __name__:
        return None  # an outer call holds them already
    if threading.current_thread() is not threading.main_thread():
        return None
    return signal.signal(signal.SIGINT, lambda *given: _held_interrupts.append((handler, *given)))


def check_signals() -> None:
    """Let a Ctrl-C that has come in take effect."""
    while _held_interrupts:
        handler, *given = _held_interrupts.pop()
        handler(*given)


def more_floats(array: FloatArray, count: int) -> FloatArray:
    """The array with room for at least that many, to be put back in its field. What is new in it is undefined."""
    array.extend([0] * (count - len(array)))
    return array


def more_ints(array: IntArray, count: int) -> IntArray:
    array.extend([0] * (count - len(array)))
    return array


def more_structs(array: Array[_T], count: int, kind: Callable[[], _T]) -> Array[_T]:
    array.extend([kind() for _ in range(count - len(array))])
    return array


def new_side() -> Side:
    """The build drops this call: declaring the variable is enough."""
    return [0.0] * (3 * LANES)


def swap(items: list[Any], i: int, j: int) -> None:
    """Unlike assigning them, this does not touch the two objects' memory to count references."""
    items[i], items[j] = items[j], items[i]


def align_lanes(kind: type) -> None:
    """Have the class's first field begin a cache line, so that no vector lies across two. It must hold no objects.

    Without it, a step of a small stack takes 10% longer.
    """


def prefetching(items: list[_T], *stages: Callable[[_T], None]) -> list[_T]:
    """Have a compiled `for` loop over a long list ask the processor for each item a little ahead.

    Each stage is called on the item half as far ahead as the one before, to `prefetch` what that one's memory refers
    to. With 22,000 bodies, a step takes 40% longer with none of this, and up to 20% longer with no stages.
    """
    return items


def prefetch(thing: object, size: int) -> None:
    """Ask the processor for that many bytes of an object that will soon be needed."""


def prefetch_part(items: list[Any], index: int, part: int, parts: int) -> None:
    """Ask for one part of a large item, if there is one. Asking for too much at once makes the processor wait."""


def tuple_of(kind: Any, items: tuple[Any, ...]) -> Any:
    """Make an instance of a subclass of tuple, with no call of its own `__new__`."""
    return tuple.__new__(kind, items)


def vec2(vector: XY) -> Vec2:
    return Vec2(float(vector[0]), float(vector[1]))


_ZEROS: dict[str, Callable[[], object]] = {
    "float": float,
    "int": int,
    "Small": int,
    "bool": bool,
    "XY": lambda: (0.0, 0.0),
    "XYA": lambda: (0.0, 0.0, 0.0),
    "Pose": lambda: (0.0, 0.0, 0.0, 0.0),
    "Four": lambda: (0.0, 0.0, 0.0, 0.0),
    "AABB": lambda: (0.0, 0.0, 0.0, 0.0),
    "FloatArray": list,
    "IntArray": list,
    "Two": lambda: [0.0] * 2,
    "TwoInts": lambda: [0] * 2,
    "Lanes": lambda: [0.0] * LANES,
    "IntLanes": lambda: [0] * LANES,
}


def _zero_of(kind: str) -> Callable[[], object]:
    return list if kind.startswith("Array[") else _ZEROS.get(kind, type(None))


if TYPE_CHECKING:
    cclass = struct = cfunc
else:

    def cclass(cls):
        """A C struct with methods. Its fields start as zero, empty or None, and no others can be set."""
        fields = cls.__annotations__
        own = [(name, _zero_of(unmarked(kind))) for name, kind in fields.items() if name != "__weakref__"]
        zeros = getattr(cls, "_zeros", []) + own

        def __new__(kind, *args, **keywords):
            instance = object.__new__(kind)
            for name, zero in zeros:
                setattr(instance, name, zero())
            return instance

        if "__init__" in vars(cls):
            __new__.__wrapped__ = cls.__init__  # for inspect.signature
        members = {name: value for name, value in vars(cls).items() if name not in ("__dict__", "__weakref__")}
        if "_as_finalizer" in members:
            members["__del__"] = members.pop("_as_finalizer")
        members |= {"__slots__": tuple(fields), "__new__": __new__, "_zeros": zeros}
        base = cls.__bases__[0]
        exec(transfer_source(base.__name__, fields), {base.__name__: base, "cfunc": cfunc, "Tape": Any}, members)
        return type(cls.__name__, cls.__bases__, members)

    def struct(cls):
        """Numbers with no methods, which lie end to end in an Array. A variable of the class points into that."""
        return cclass(cls)
