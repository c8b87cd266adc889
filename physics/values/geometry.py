"""Geometry: immutable values in a body's frame, in the world's units."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TypeAlias

from physics.values.checks import flag, in_range, positive, vector
from physics.values.frozen import Frozen
from physics.values.limits import LARGEST, SMALLEST
from physics.values.outlines import Outline, convex_pieces, distinct_holes, distinct_points
from physics.values.vec2 import Point, Vec2

_ORIGIN = Vec2(0.0, 0.0)


def _center(center: Point) -> Vec2:
    return _ORIGIN if center is _ORIGIN else Vec2(*vector(center, "center"))


class Box(Frozen):
    """A rectangle of the full `width` and `height`, turned by `angle` radians about its `center`.

    A `radius` rounds its corners, within that size.
    """

    width: float
    height: float
    center: Vec2
    angle: float
    radius: float = 0.0

    def __init__(
        self, width: float, height: float, *, center: Point = _ORIGIN, angle: float = 0.0, radius: float = 0.0
    ) -> None:
        fields = self.__dict__
        fields["width"] = in_range(width, "width", SMALLEST, LARGEST)
        fields["height"] = in_range(height, "height", SMALLEST, LARGEST)
        fields["center"] = _center(center)
        fields["angle"] = in_range(angle, "angle", -LARGEST, LARGEST)
        if type(radius) is not float or radius != 0.0:
            if rounding := in_range(radius, "radius", 0.0, min(self.width, self.height) / 2):
                fields["radius"] = rounding
        if center is not _ORIGIN and min(self.width, self.height) < 1024 * math.ulp(self.center.length()):
            raise ValueError(f"center {center!r} is too far out for a box of width {width!r} and height {height!r}")


class Circle(Frozen):
    """A disc of `radius` about its `center`."""

    radius: float
    center: Vec2

    def __init__(self, radius: float, *, center: Point = _ORIGIN) -> None:
        vars(self).update(radius=positive(radius, "radius"), center=_center(center))


class Capsule(Frozen):
    """Everything within `radius` of the line from `a` to `b`."""

    a: Vec2
    b: Vec2
    radius: float

    def __init__(self, a: Point, b: Point, radius: float) -> None:
        vars(self).update(a=Vec2(*vector(a, "a")), b=Vec2(*vector(b, "b")), radius=positive(radius, "radius"))


class Polygon(Frozen):
    """The inside of an outline of `points`, in either winding, less any `holes`, which are outlines inside it.

    It may be concave, but no outline may cross or touch itself or another.
    """

    points: Outline
    holes: tuple[Outline, ...] = ()
    _pieces: tuple[Outline, ...]

    def __init__(self, points: Iterable[Point], *, holes: Iterable[Iterable[Point]] = ()) -> None:
        outline = distinct_points(points, closed=True)
        inner = distinct_holes(holes)
        vars(self).update(points=outline, _pieces=convex_pieces(outline, inner))
        if inner:
            vars(self).update(holes=inner)

    def _corners(self) -> list[Vec2]:
        return [point for ring in (self.points, *self.holes) for point in ring]


class Chain(Frozen):
    """Seamless terrain: a line through `points`, solid from both sides. `loop` joins its ends.

    It has no inside and no mass, so it cannot go on a dynamic body.
    """

    points: Outline
    loop: bool

    def __init__(self, points: Iterable[Point], *, loop: bool = False) -> None:
        closed = flag(loop, "loop")
        line = distinct_points(points, closed=closed)
        if len(line) < 2 + closed:
            raise ValueError(f"points must hold at least {2 + closed} points over {SMALLEST:g} apart, not {line}")
        vars(self).update(points=line, loop=closed)


Geometry: TypeAlias = Box | Circle | Capsule | Polygon | Chain
"""Any of the five kinds of geometry."""
