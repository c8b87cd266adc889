"""Vec2, and the Manifold that `collide` gives."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Protocol, TypeAlias


class Point(Protocol):
    """Any two numbers: a tuple, a list, a Vec2, a pygame.Vector2 or a numpy array."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


Limits: TypeAlias = Point
"""(low, high), of which either may be None."""


class Vec2(NamedTuple):
    """A point or vector: an immutable tuple with arithmetic."""

    x: float
    y: float

    def __add__(self, other: Point) -> Vec2:
        x, y = _two(other)
        return Vec2(self.x + x, self.y + y)

    def __radd__(self, other: Point) -> Vec2:
        return self + other

    def __sub__(self, other: Point) -> Vec2:
        x, y = _two(other)
        return Vec2(self.x - x, self.y - y)

    def __rsub__(self, other: Point) -> Vec2:
        return -self + other

    def __mul__(self, factor: float) -> Vec2:  # type: ignore[override]
        factor = _plain(factor)
        return Vec2(float(self.x * factor), float(self.y * factor))

    def __rmul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vec2:
        divisor = _plain(divisor)
        return Vec2(float(self.x / divisor), float(self.y / divisor))

    def __neg__(self) -> Vec2:
        return Vec2(-self.x, -self.y)

    def dot(self, other: Point) -> float:
        """The dot product."""
        x, y = _two(other)
        return self.x * x + self.y * y

    def cross(self, other: Point) -> float:
        """The cross product: positive when `other` is turned from this vector as +y is from +x."""
        x, y = _two(other)
        return self.x * y - self.y * x

    def length(self) -> float:
        """The length, in the vector's own units."""
        return math.hypot(self.x, self.y)

    def distance_to(self, point: Point) -> float:
        """How far it is from here to another point."""
        return (self - point).length()

    def angle(self) -> float:
        """Its direction in radians from +x toward +y, from -π to π."""
        return math.atan2(self.y, self.x)

    def normalized(self) -> Vec2:
        """The same direction with length 1. The zero vector stays zero."""
        return self / (self.length() or 1.0)

    def rotated(self, angle: float) -> Vec2:
        """Turned by `angle` radians, from +x toward +y."""
        cos, sin = math.cos(angle), math.sin(angle)
        return Vec2(cos * self.x - sin * self.y, sin * self.x + cos * self.y)


def _two(vector: Point) -> tuple[float, float]:
    if len(vector) != 2:
        raise ValueError(f"a vector must be two numbers, not {vector!r}")
    return _plain(vector[0]), _plain(vector[1])


def _plain(number: Any) -> float:
    """A numpy float32 would bring the whole sum down to its own precision."""
    return number if type(number) is float or not hasattr(number, "dtype") else float(number)


class Manifold(NamedTuple):
    """How two geometries overlap: the unit `normal` from a to b, the `depth` along it, and the contact `points`."""

    normal: Vec2
    depth: float
    points: tuple[Vec2, ...]

    @property
    def mtv(self) -> Vec2:
        """The minimum translation vector: the shortest move of b that parts two convex shapes."""
        return self.normal * self.depth
