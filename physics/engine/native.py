"""Names that tell the build how to compile the engine, and change nothing in the interpreter.

native.pyx gives the compiler's meaning of the types, and setup.py that of the decorators. In fields and in decorated
functions `float`, `int` and `bool` become C types, and the tuples below become structs.
"""

from collections.abc import Callable
from math import sqrt as sqrt
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from typing import final as final

from physics.values import Vec2

XY: TypeAlias = tuple[float, float]
XYA: TypeAlias = tuple[float, float, float]  # x, y and angle: of a place, a move, a velocity or a force
Pose: TypeAlias = tuple[float, float, float, float]  # x, y, cosine, sine
Bounds: TypeAlias = tuple[float, float, float, float]  # lowest x and y, highest x and y
Face: TypeAlias = tuple[float, int]  # the separation along a face's normal, and the face's number

# Arrays that lie inside an object. Assign their items, never the whole.
Two: TypeAlias = list[float]
TwoInts: TypeAlias = list[int]
Lanes: TypeAlias = list[float]  # LANES of them
IntLanes: TypeAlias = list[int]
Side: TypeAlias = list[float]  # three times as many; only for a local variable, made by `new_side`

# A Store owns memory. Floats and Ints point into one, unchecked: take them again after `resize`.
Store: TypeAlias = list[Any]
Floats: TypeAlias = list[float]
Ints: TypeAlias = list[int]
Buffer: TypeAlias = "memoryview[float]"  # of doubles that someone else owns

_T = TypeVar("_T")


def cfunc(function: _T) -> _T:
    """A C function, hidden from Python, that keeps Python's checks."""
    return function


def hot(function: _T) -> _T:
    """A cfunc without the checks: None, a bad or negative index and division by zero are its author's to avoid."""
    return function


def kernel(function: _T) -> _T:
    """A hot function that is inlined, and must not raise or allocate."""
    return function


def vectorized(function: _T) -> _T:
    """A kernel that is built once for each set of vector instructions. The loader picks what the processor has."""
    return function


def new_store(count: int) -> Store:
    return [0] * count


def new_side() -> Side:
    """The build drops this call: declaring the variable is enough."""
    return [0.0] * 96


def resize(store: Store, count: int) -> None:
    """Grow the store. What the new part holds is undefined."""
    store.extend([0] * (count - len(store)))


def floats_in(store: Store) -> Floats:
    return store


def ints_in(store: Store) -> Ints:
    return store


def prefetch(items: list[Any], index: int, size: int) -> None:
    """Ask the processor for the first `size` bytes of an item that will soon be needed, if there is one."""


def prefetch_part(items: list[Any], index: int, part: int, size: int) -> None:
    """The same for one of an item's parts of that size. Asking for too much at once makes the processor wait."""


def prefetch_object(thing: object, size: int) -> None:
    """The same for any object."""


def prefetch_floats(numbers: Floats, size: int) -> None:
    """The same for an array."""


def vec2(vector: XY) -> Vec2:
    return Vec2(float(vector[0]), float(vector[1]))


_ZEROS: dict[str, Callable[[], object]] = {
    "float": float,
    "int": int,
    "bool": bool,
    "XY": lambda: (0.0, 0.0),
    "XYA": lambda: (0.0, 0.0, 0.0),
    "Pose": lambda: (0.0, 0.0, 0.0, 0.0),
    "Bounds": lambda: (0.0, 0.0, 0.0, 0.0),
    "Two": lambda: [0.0] * 2,
    "TwoInts": lambda: [0] * 2,
    "Lanes": lambda: [0.0] * 32,
    "IntLanes": lambda: [0] * 32,
}

if TYPE_CHECKING:
    cclass = cfunc
else:

    def cclass(cls):
        """A C struct with methods. Its fields start as zero or None, and no others can be set."""
        fields = cls.__annotations__
        zeros = getattr(cls, "_zeros", []) + [(name, _ZEROS.get(kind, type(None))) for name, kind in fields.items()]
        zeros = [(name, zero) for name, zero in zeros if name != "__weakref__"]

        def __new__(kind, *args, **keywords):
            instance = object.__new__(kind)
            for name, zero in zeros:
                setattr(instance, name, zero())
            return instance

        if "__init__" in vars(cls):
            __new__.__wrapped__ = cls.__init__  # for inspect.signature
        members = {name: value for name, value in vars(cls).items() if name not in ("__dict__", "__weakref__")}
        members |= {"__slots__": tuple(fields), "__new__": __new__, "_zeros": zeros}
        return type(cls.__name__, cls.__bases__, members)
