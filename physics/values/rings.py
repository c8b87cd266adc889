"""Geometry as rings of points."""

import math

from physics.values.geometry import Box, Capsule, Chain, Circle, Geometry
from physics.values.limits import SMALLEST
from physics.values.outlines import signed_area
from physics.values.vec2 import Vec2

QUARTER_SIDES = 12  # in a quarter of a circle, which makes that true to 0.15% of its radius


def rings_of(geometry: Geometry) -> list[list[Vec2]]:
    """Give the outer ring, wound from +x toward +y, and then the holes, wound the other way. A Chain gives its line."""
    if isinstance(geometry, Box):
        x = geometry.width / 2 - geometry.radius
        y = geometry.height / 2 - geometry.radius
        ring = _rounded([Vec2(x, -y), Vec2(x, y), Vec2(-x, y), Vec2(-x, -y)], geometry.radius)
        return [[geometry.center + point.rotated(geometry.angle) for point in ring]]
    if isinstance(geometry, Circle):
        x, y = geometry.center
        return [[Vec2(x + geometry.radius * u, y + geometry.radius * v) for u, v in _CIRCLE]]
    if isinstance(geometry, Capsule):
        span = geometry.b - geometry.a
        ends = [Vec2(span.length(), 0.0)] * 2 + [Vec2(0.0, 0.0)] * 2
        return [[geometry.a + point.rotated(span.angle()) for point in _rounded(ends, geometry.radius)]]
    if isinstance(geometry, Chain):
        return [list(geometry.points)]
    rings = enumerate((geometry.points, *geometry.holes))
    return [list(ring if (signed_area(ring) > 0) == (index == 0) else ring[::-1]) for index, ring in rings]


def _rounded(corners: list[Vec2], radius: float) -> list[Vec2]:
    """Put a quarter of a circle round each of four corners, of which the first is at +x and -y."""
    if radius == 0.0:
        return corners
    ring = []
    quarter = _QUARTER
    for corner in corners:
        ring += [corner + point * radius for point in quarter]
        quarter = [Vec2(-y, x) for x, y in quarter]
    return [point for i, point in enumerate(ring) if point.distance_to(ring[i - 1]) > min(SMALLEST, radius / 1000)]


def _quarter() -> list[Vec2]:
    """Give the unit circle from -y to +x. Its ends are on the circle, and the rest lie out so that the area is true."""
    turn = math.pi / 2 / QUARTER_SIDES
    inner = QUARTER_SIDES - 2
    bulge = (math.sqrt(1 + inner * QUARTER_SIDES * turn / math.sin(turn)) - 1) / inner
    # Rounded, because `math.sin` may differ in its last bit between platforms.
    between = (Vec2(0.0, -bulge).rotated(i * turn) for i in range(1, QUARTER_SIDES))
    return [Vec2(0.0, -1.0), *(Vec2(round(x, 13), round(y, 13)) for x, y in between), Vec2(1.0, 0.0)]


_QUARTER = _quarter()
_CIRCLE = _rounded([Vec2(0.0, 0.0)] * 4, 1.0)
