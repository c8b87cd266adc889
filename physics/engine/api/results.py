"""The immutable values that tell of contacts and rays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from physics.engine.core.native import cfunc, vec2
from physics.engine.core.portable import portable
from physics.values.vec2 import Vec2

if TYPE_CHECKING:
    from physics.engine.api.body import Body
    from physics.engine.api.shape import Shape


ANYTHING: Any = ...  # None will not do, since a body that was not found must not match everything


@portable
class RayHit(NamedTuple):
    """Where a ray met a shape: the `point` on its surface, the unit `normal` there, and the `fraction` of the ray."""

    body: Body
    shape: Shape
    point: Vec2
    normal: Vec2
    fraction: float


@portable
class Nearest(NamedTuple):
    """The `point` of a shape that is nearest to the one asked about, and its `distance`."""

    body: Body
    shape: Shape
    point: Vec2
    distance: float


@portable
class ContactPoint(NamedTuple):
    """One point of a contact. `separation` is negative in overlap; impulses are over the step, in kg·units/s."""

    position: Vec2
    separation: float
    normal_impulse: float
    tangent_impulse: float


@portable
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
        a, b, shape_a, shape_b, (x, y), points, point, speed, impulse = self
        return tuple.__new__(Contact, (b, a, shape_b, shape_a, vec2((-x, -y)), points, point, speed, impulse))


@portable
class Contacts(tuple[Contact, ...]):
    """A tuple of contacts that can be narrowed down."""

    __slots__ = ()

    def between(self, x: Body | str, y: Body | str = ANYTHING) -> Contacts:
        """The contacts between x and y, each a body or a layer name, turned so that `.a` matches x.

        With no y, they are all of x's.
        """
        from physics.engine.api.body import Body

        for name, side in (("x", x), ("y", y)):
            if not isinstance(side, (Body, str)) and (side is not ANYTHING or name == "x"):
                raise TypeError(f"{name} must be a body or a layer name, not {side!r}")
        found = []
        for contact in self:
            if matches(contact.shape_a, x) and matches(contact.shape_b, y):
                found.append(contact)
            elif matches(contact.shape_b, x) and matches(contact.shape_a, y):
                found.append(contact._flipped())
        return Contacts(found)


@cfunc
def matches(shape: Shape, side: Any) -> bool:
    return bool(side is ANYTHING or shape.layer == side or shape.body is side)
