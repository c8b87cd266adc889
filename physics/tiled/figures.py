"""Figure: one of Tiled's shapes, on its way through flips, stretches and turns to become geometry.

Points are complex numbers here, with y down.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from pytiled_parser import tiled_object

from physics.geometry import Box, Chain, Circle, Geometry, Polygon

Rectangle: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom
ELLIPSE_SIDES = 32  # which is true to 0.5% of the radius


class Figure(NamedTuple):
    kind: str  # "box", "ellipse", "polygon" or "line"
    points: tuple[complex, ...]  # for a box or an ellipse: a corner of its frame, and the two next to that

    def moved(self, move: Callable[[complex], complex]) -> Figure:
        return Figure(self.kind, tuple(map(move, self.points)))

    def upright(self) -> Rectangle | None:
        """If it is a box that is not turned, or only by quarters."""
        if self.kind != "box":
            return None
        corner, one, other = (complex(round(point.real, 6), round(point.imag, 6)) for point in self.points)
        if corner not in (complex(one.real, other.imag), complex(other.real, one.imag)):
            return None
        return (
            min(one.real, other.real),
            min(one.imag, other.imag),
            max(one.real, other.real),
            max(one.imag, other.imag),
        )

    def geometry(self, scale: float) -> Geometry:
        points = [point * scale for point in self.points]
        if self.kind == "line":
            return Chain(_pairs(points), loop=len(points) > 3 and points[0] == points[-1])
        if self.kind == "polygon":
            return Polygon(_pairs(points))
        corner, across, down = points[0], points[1] - points[0], points[2] - points[0]
        middle = corner + (across + down) / 2
        square = abs((down / across).real) < 1e-9 * abs(down / across)
        if self.kind == "box" and square:
            return Box(
                abs(across),
                abs(down),
                center=(middle.real, middle.imag),
                angle=math.remainder(cmath.phase(across), math.pi),
            )
        if self.kind == "box":
            return Polygon(_pairs([corner, corner + across, corner + across + down, corner + down]))
        if square and math.isclose(abs(across), abs(down)):
            return Circle(abs(across) / 2, center=(middle.real, middle.imag))
        turns = (math.tau * i / ELLIPSE_SIDES for i in range(ELLIPSE_SIDES))
        return Polygon(_pairs(middle + (across * math.cos(turn) + down * math.sin(turn)) / 2 for turn in turns))


def _pairs(points: Iterable[complex]) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in points]


def frame(size: complex, kind: str = "box") -> Figure:
    return Figure(kind, (0j, complex(size.real), 1j * size.imag))


def figures_of(thing: tiled_object.TiledObject) -> list[Figure]:
    """In its own frame, before it is turned. A point or a text has none."""
    size = complex(*thing.size)
    if isinstance(thing, tiled_object.Polygon | tiled_object.Polyline):
        kind = "polygon" if isinstance(thing, tiled_object.Polygon) and len(thing.points) > 2 else "line"
        return [Figure(kind, tuple(complex(*point) for point in thing.points))] if len(set(thing.points)) > 1 else []
    if isinstance(thing, tiled_object.Text) or size == 0:
        return []
    if size.real == 0 or size.imag == 0:
        return [Figure("line", (0j, size))]
    return [frame(size, "ellipse" if isinstance(thing, tiled_object.Ellipse) else "box")]


def rotation_of(thing: tiled_object.TiledObject) -> complex:
    return cmath.rect(1, math.radians(thing.rotation))


def merged(rectangles: Iterable[Rectangle]) -> list[Rectangle]:
    """Join those that meet along a whole side: in rows, and then in columns."""
    found = list(rectangles)
    for _ in range(2):
        joined: list[Rectangle] = []  # with x and y swapped, for the next round
        for top, bottom, left, right in sorted((top, bottom, left, right) for left, top, right, bottom in found):
            if joined and joined[-1][0::2] == (top, bottom) and left <= joined[-1][3]:
                joined[-1] = top, joined[-1][1], bottom, max(right, joined[-1][3])
            else:
                joined.append((top, left, bottom, right))
        found = joined
    return found
