"""Convex: the one form in which the engine sees all geometry."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from physics.engine.native import XY, Bounds, Floats, Pose, Store, cclass, cfunc, floats_in, hot, kernel, new_store
from physics.engine.tuning import HUGE, SMALLEST
from physics.engine.vec import (
    along,
    cross,
    dot,
    minus,
    norm,
    padded,
    plus,
    pose_at,
    right_of,
    scaled,
    turned_out,
    unit,
    world_point,
)
from physics.geometry import Box, Capsule, Circle, Polygon


@cfunc
def convex_parts(geometry: Any) -> list[Any]:
    """The corners and radius of each convex part of a geometry."""
    if isinstance(geometry, Box):
        center: XY = (geometry.center[0], geometry.center[1])
        pose = pose_at(center, geometry.angle)
        x: float = 0.5 * geometry.width
        y: float = 0.5 * geometry.height
        # In this order the first two normals are the box's own x and y.
        right = [world_point(pose, (x, -y)), world_point(pose, (x, y))]
        return [([*right, world_point(pose, (-x, y)), world_point(pose, (-x, -y))], 0.0)]
    if isinstance(geometry, Circle):
        return [([geometry.center], geometry.radius)]
    if isinstance(geometry, Capsule):
        ends = [geometry.a, geometry.b] if (geometry.b - geometry.a).length() >= SMALLEST else [geometry.a]
        return [(ends, geometry.radius)]
    if isinstance(geometry, Polygon):
        return [(piece, 0.0) for piece in geometry._pieces]
    points = geometry.points + geometry.points[:1] if geometry.loop else geometry.points
    return [(ends, 0.0) for ends in pairwise(points)]


@cclass
class Convex:
    """Everything within `radius` of a convex outline, whose corners run from +x toward +y.

    A circle has one corner, a capsule or a link of a chain has two, and a polygon has more and no radius.
    Face i runs from corner i to the next.
    """

    count: int
    radius: float
    numbers: Floats  # x, y, normal x, normal y for each corner as placed; then the same in the body's frame
    store: Store

    @cfunc
    def outline(self, corners: Any, radius: float) -> None:
        self.count, self.radius = len(corners), radius
        self.store = new_store(8 * self.count)
        self.numbers = floats_in(self.store)
        for i in range(self.count):
            at = 4 * (self.count + i)
            self.numbers[at], self.numbers[at + 1] = corners[i][0], corners[i][1]
        for i in range(self.count):
            at = 4 * (self.count + i)
            normal = unit(right_of(minus(self.local_corner(self.after(i)), self.local_corner(i))))
            self.numbers[at + 2], self.numbers[at + 3] = normal[0], normal[1]

    @kernel
    def after(self, i: int) -> int:
        return i + 1 if i + 1 < self.count else 0

    @kernel
    def before(self, i: int) -> int:
        return i - 1 if i > 0 else self.count - 1

    @kernel
    def corner(self, i: int) -> XY:
        return self.numbers[4 * i], self.numbers[4 * i + 1]

    @kernel
    def normal(self, i: int) -> XY:
        return self.numbers[4 * i + 2], self.numbers[4 * i + 3]

    @kernel
    def local_corner(self, i: int) -> XY:
        return self.corner(self.count + i)

    @kernel
    def place(self, pose: Pose) -> None:
        for i in range(self.count):
            corner = world_point(pose, self.local_corner(i))
            normal = turned_out(pose, self.normal(self.count + i))
            self.numbers[4 * i], self.numbers[4 * i + 1] = corner[0], corner[1]
            self.numbers[4 * i + 2], self.numbers[4 * i + 3] = normal[0], normal[1]

    @kernel
    def bounds(self) -> Bounds:
        left, bottom = self.corner(0)
        right, top = left, bottom
        for i in range(1, self.count):
            x, y = self.corner(i)
            left, bottom, right, top = min(left, x), min(bottom, y), max(right, x), max(top, y)
        return padded((left, bottom, right, top), self.radius)

    @kernel
    def lowest(self, axis: XY) -> float:
        """Where the corners' shadow on the axis begins."""
        least = dot(self.corner(0), axis)
        for i in range(1, self.count):
            least = min(least, dot(self.corner(i), axis))
        return least

    @kernel
    def highest(self, axis: XY) -> float:
        return -self.lowest((-axis[0], -axis[1]))

    @kernel
    def lowest_corner(self, axis: XY) -> int:
        found: int = 0
        for i in range(1, self.count):
            if dot(self.corner(i), axis) < dot(self.corner(found), axis):
                found = i
        return found

    @kernel
    def furthest_from(self, local: XY) -> float:
        furthest = 0.0
        for i in range(self.count):
            furthest = max(furthest, norm(minus(self.local_corner(i), local)))
        return furthest

    @kernel
    def inner_radius(self, center: XY) -> float:
        """The radius of the largest circle about a local point that fits inside."""
        if self.count < 3:
            return self.radius
        least = HUGE
        for i in range(self.count):
            least = min(least, dot(minus(self.local_corner(i), center), self.normal(self.count + i)))
        return max(least, 0.0)


@cclass
class Moments:
    """An amount (an area or a mass), its centre, and its second moment about that centre."""

    amount: float
    center: XY
    second: float

    @kernel
    def add(self, amount: float, center: XY, second: float) -> None:
        """Take in another part. Working between centres keeps the digits of a small part far from the origin."""
        if amount > 0.0:
            share = amount / (self.amount + amount)
            offset = minus(center, self.center)
            self.second += second + self.amount * share * dot(offset, offset)
            self.center = along(self.center, offset, share)
            self.amount += amount


@hot
def area_moments(convex: Convex) -> Moments:
    moments: Moments = Moments.__new__(Moments)
    first, r = convex.local_corner(0), convex.radius
    if convex.count < 3:
        span = minus(convex.local_corner(convex.count - 1), first)
        middle, size = along(first, span, 0.5), norm(span)
        disc, bar = 3.141592653589793 * r * r, 2.0 * r * size
        # Each half disc's centroid lies 4r / 3π beyond its end of the bar.
        moments.add(disc, middle, disc * (0.5 * r * r + 0.25 * size * size + size * r * 0.4244131815783876))
        moments.add(bar, middle, bar * (4.0 * r * r + size * size) / 12.0)
        return moments
    # A fan of triangles from the first corner, summed about that corner.
    area, second = 0.0, 0.0
    weighted: XY = (0.0, 0.0)
    for i in range(1, convex.count - 1):
        u, v = minus(convex.local_corner(i), first), minus(convex.local_corner(i + 1), first)
        part = 0.5 * cross(u, v)
        area += part
        weighted = along(weighted, plus(u, v), part)
        second += part * (dot(u, u) + dot(u, v) + dot(v, v)) / 6.0
    if area > 0.0:
        offset: XY = (weighted[0] / (3.0 * area), weighted[1] / (3.0 * area))
        moments.add(area, plus(first, offset), second - dot(scaled(offset, area), offset))
    return moments


@cfunc
def placed_parts(geometry: Any, pose: Pose) -> list[Convex]:
    parts: list[Convex] = []
    for corners, radius in convex_parts(geometry):
        part = Convex()
        part.outline(corners, radius)
        part.place(pose)
        parts.append(part)
    return parts
