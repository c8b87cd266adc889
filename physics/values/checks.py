"""Checks on arguments. Each returns a plain value, or raises an error that names the argument and its value.

The build also compiles this file into the engine, which checks every call; there each function is a `cfunc`.
"""

from __future__ import annotations

from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

from physics.values.limits import LARGEST, SMALLEST


def in_range(value: Any, name: str, low: float, high: float) -> float:
    if type(value) is float:
        plain: float = value  # compiled, this compares without making objects
        if low <= plain <= high:
            return plain
    elif type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Real):
            raise TypeError(f"{name} must be a number, not {brief(value)}")
        if not isinstance(value, Integral):
            value = float(value)
    if not low <= value <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {brief(value)}")
    return float(value)


def number(value: Any, name: str) -> float:
    return in_range(value, name, -LARGEST, LARGEST)


def not_negative(value: Any, name: str) -> float:
    return in_range(value, name, 0.0, LARGEST)


def positive(value: Any, name: str) -> float:
    return in_range(value, name, SMALLEST, LARGEST)


def whole(value: Any, name: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not (
        isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    ):
        raise TypeError(f"{name} must be a whole number, not {brief(value)}")
    exact: object = int(value)
    if not low <= exact <= high:  # type: ignore[operator]
        raise ValueError(f"{name} must be from {low} to {high}, not {brief(value)}")
    return int(value)


def flag(value: Any, name: str) -> bool:
    if value is not True and value is not False:
        # numpy's bool is no Integral, but has an empty shape.
        if not (isinstance(value, Integral) or getattr(value, "shape", None) == ()) or value not in (0, 1):
            raise TypeError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def layer_name(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a layer name, not {brief(value)}")
    return str.__str__(value)  # the plain text of a subclass, such as a StrEnum


def require_length(value: Any, name: str, count: int) -> None:
    if type(value) is not tuple:
        if isinstance(value, (str, bytes, dict)) or not hasattr(value, "__getitem__") or not hasattr(value, "__len__"):
            raise TypeError(f"{name} must be {count} numbers, not {brief(value)}")
        if getattr(value, "shape", None) == ():
            raise TypeError(f"{name} must be {count} numbers, not {brief(value)}")
    if len(value) != count:
        raise ValueError(f"{name} must be {count} numbers, not {brief(value)}")


def vector_within(value: Any, name: str, limit: float) -> tuple[float, float]:
    require_length(value, name, 2)
    try:
        return in_range(value[0], name, -limit, limit), in_range(value[1], name, -limit, limit)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be 2 numbers from {-limit:g} to {limit:g}, not {brief(value)}") from None


def vector(value: Any, name: str) -> tuple[float, float]:
    return vector_within(value, name, LARGEST)


def direction(value: Any, name: str) -> tuple[float, float]:
    found = vector(value, name)
    if max(abs(found[0]), abs(found[1])) < SMALLEST:
        raise ValueError(f"{name} must be a direction, not {brief(value)}")
    return found


def one_or_many(value: Any, name: str, kind: Any, noun: str) -> list[Any]:
    """A list, from one thing of the given kind or from any iterable of them."""
    if isinstance(value, kind):
        return [value]
    if isinstance(value, (str, bytes, dict)) or not hasattr(value, "__iter__"):
        raise TypeError(f"{name} must be {noun} or several, not {brief(value)}")
    items = []
    for item in value:
        if not isinstance(item, kind):
            raise TypeError(f"{name} must be {noun} or several, but holds {brief(item)}")
        items.append(item)
    return items


def optional(value: Any, name: str, kind: Any) -> Any:
    if value is not None and not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__} or None, not {brief(value)}")
    return value
