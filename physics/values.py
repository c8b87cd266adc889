"""Vec2 and the other immutable values that the engine hands out."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from physics.engine import Body, Shape


class Point(Protocol):
    """Any two numbers: a tuple, a list, a Vec2, a pygame.Vector2 or a numpy array."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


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
        return Vec2(float(self.x * factor), float(self.y * factor))

    def __rmul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vec2:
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
    return vector[0], vector[1]


class Manifold(NamedTuple):
    """How two geometries overlap: the unit `normal` from a to b, the `depth` along it, and the contact `points`."""

    normal: Vec2
    depth: float
    points: tuple[Vec2, ...]

    @property
    def mtv(self) -> Vec2:
        """The minimum translation vector: the shortest move of b that parts two convex shapes."""
        return self.normal * self.depth


class RayHit(NamedTuple):
    """Where a ray met a shape: the `point` on its surface, the unit `normal` there, and the `fraction` of the ray."""

    body: Body
    shape: Shape
    point: Vec2
    normal: Vec2
    fraction: float


class ContactPoint(NamedTuple):
    """One point of a contact. `separation` is negative in overlap; impulses are over the step, in kg·units/s."""

    position: Vec2
    separation: float
    normal_impulse: float
    tangent_impulse: float


class Contact(NamedTuple):
    """Two shapes that touch, as one step found them.

    `normal` points from a to b. `point` is the middle of `points`. `speed` is how fast they were approaching, in
    units/s, and `impulse` how hard they pushed each other over the step, in kg·units/s. A contact that has ended
    has no `points`, and keeps its last `normal` and `point`.
    """

    a: Body
    b: Body
    shape_a: Shape
    shape_b: Shape
    normal: Vec2
    points: tuple[ContactPoint, ...]
    point: Vec2
    speed: float
    impulse: float

    def _flipped(self) -> Contact:
        return Contact(self.b, self.a, self.shape_b, self.shape_a, -self.normal, *self[5:])


class Contacts(tuple[Contact, ...]):
    """A tuple of contacts that can be narrowed down."""

    __slots__ = ()

    def between(self, x: Body | str, y: Body | str) -> Contacts:
        """The contacts between x and y, each a body or a layer name, turned so that `.a` matches x."""
        from physics.engine import Body

        for name, side in (("x", x), ("y", y)):
            if not isinstance(side, Body | str):
                raise TypeError(f"{name} must be a body or a layer name, not {side!r}")
        return Contacts(_between(self, x, y))


def _between(contacts: Contacts, x: Body | str, y: Body | str) -> Iterable[Contact]:
    def matches(shape: Shape, side: Body | str) -> bool:
        return shape.layer == side or shape.body is side

    for contact in contacts:
        if matches(contact.shape_a, x) and matches(contact.shape_b, y):
            yield contact
        elif matches(contact.shape_b, x) and matches(contact.shape_a, y):
            yield contact._flipped()
