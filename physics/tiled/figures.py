"""Figure: one of Tiled's shapes, on its way through flips, stretches and turns to become geometry.

Points are complex numbers here, with y down.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from physics.values.geometry import Box, Capsule, Chain, Circle, Geometry, Polygon
from physics.values.limits import MAX_POLYGON_POINTS
from physics.values.regions import even_odd, polygon_of, regions_of

Rectangle: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom
ROUNDING = 1e-6  # pixels
ELLIPSE_SIDES = 32  # which is true to 0.5% of the radius


class Figure(NamedTuple):
    kind: str  # "box", "ellipse", "capsule", "polygon" or "line"
    # For a box or an ellipse: a corner of its frame, and the two next to that. For a capsule: the centre of one end,
    # the points of its rim along the axis and across it, and the centre of the other end.
    points: tuple[complex, ...]
    holes: tuple[tuple[complex, ...], ...] = ()

    def moved(self, move: Callable[[complex], complex]) -> Figure:
        return Figure(self.kind, tuple(map(move, self.points)), tuple(tuple(map(move, hole)) for hole in self.holes))

    def untangled(self) -> list[Figure]:
        """Fill a polygon that crosses or touches itself by the even-odd rule, as Tiled does."""
        if self.kind != "polygon":
            return [self]
        try:
            Polygon(_pairs(self.points))
            return [self]
        except ValueError:
            regions = regions_of(even_odd(_pairs(self.points), ROUNDING, MAX_POLYGON_POINTS), ROUNDING)
        polygons = (polygon_of(region, ROUNDING) for region in regions)
        filled = [Figure("polygon", _complex(each.points), tuple(map(_complex, each.holes))) for each in polygons]
        return filled or [Figure("line", self.points)]  # it has no area

    def upright(self) -> Rectangle | None:
        """Give its bounds if it is a box that is not turned, or only by quarters."""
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
            return Chain(_pairs(points), loop=points[0] == points[-1] and len(set(points)) > 2)
        if self.kind == "polygon":
            return Polygon(_pairs(points), holes=[_pairs(point * scale for point in hole) for hole in self.holes])
        return self._framed(points, ROUNDING * scale)

    def _framed(self, points: list[complex], thinnest: float) -> Geometry:
        corner = points[0]
        across = points[1] - points[0]
        down = points[2] - points[0]
        if min(abs(across), abs(down)) < thinnest:
            return Chain(_pairs([corner, points[3] if self.kind == "capsule" else corner + across + down]))
        middle = corner + (across + down) / 2
        square = abs((down / across).real) < 1e-9 * abs(down / across)
        is_round = square and math.isclose(abs(across), abs(down))
        if self.kind == "box" and square:
            angle = math.remainder(cmath.phase(across), math.pi)
            return Box(abs(across), abs(down), center=(middle.real, middle.imag), angle=angle)
        if self.kind == "box":
            return Polygon(_pairs([corner, corner + across, corner + across + down, corner + down]))
        turns = [math.tau * i / ELLIPSE_SIDES for i in range(ELLIPSE_SIDES + 1)]
        if self.kind == "ellipse":
            if is_round:
                return Circle(abs(across) / 2, center=(middle.real, middle.imag))
            return Polygon(
                _pairs(middle + (across * math.cos(turn) + down * math.sin(turn)) / 2 for turn in turns[:-1])
            )
        if is_round:
            return Capsule((corner.real, corner.imag), (points[3].real, points[3].imag), abs(across))
        end = [down * math.cos(turn) + across * math.sin(turn) for turn in turns[: ELLIPSE_SIDES // 2 + 1]]
        return Polygon(_pairs([*(corner + way for way in end), *(points[3] - way for way in end)]))


def _pairs(points: Iterable[complex]) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in points]


def _complex(points: Iterable[tuple[float, float]]) -> tuple[complex, ...]:
    return tuple(complex(x, y) for x, y in points)


def frame(size: complex, kind: str = "box") -> Figure:
    return Figure(kind, (0j, complex(size.real), 1j * size.imag))


def figures_of(kind: str, size: complex, outline: tuple[complex, ...]) -> list[Figure]:
    """Make the figures of an object, in its own frame and before it is turned. A point or a text has none."""
    if kind in ("polygon", "polyline"):
        return (
            [Figure(kind if kind == "polygon" and len(outline) > 2 else "line", outline)]
            if len(set(outline)) > 1
            else []
        )
    if kind in ("point", "text") or size == 0:
        return []
    if size.real == 0 or size.imag == 0:
        return [Figure("line", (0j, size))]
    if kind != "capsule" or size.real == size.imag:
        return [frame(size, "box" if kind == "box" else "ellipse")]
    radius = min(size.real, size.imag) / 2
    way = 1 if size.real > size.imag else 1j
    center = complex(radius, radius)
    return [Figure("capsule", (center, center - way * radius, center + 1j * way * radius, size - center))]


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
