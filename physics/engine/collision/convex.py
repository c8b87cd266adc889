"""Convex: the one form in which the engine sees all geometry."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from physics.engine.collision.aabb import EMPTY_AABB, padded, point_aabb, union
from physics.engine.core.native import AABB, XY, FloatArray, Pose, cclass, cfunc, kernel, more_floats
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import (
    closest_on_segment,
    dot,
    minus,
    mul_add,
    norm,
    opposite,
    pose_at,
    right_of,
    unit,
    world_point,
    world_vector,
)
from physics.values.geometry import Box, Capsule, Circle, Polygon
from physics.values.limits import SMALLEST

FLAT_CORE = 1e-7  # of a rounded box's radius; a side that is shorter would have no normal to speak of


@cfunc
def convex_parts(geometry: Any) -> list[Any]:
    """The corners and radius of each convex part of a geometry."""
    if isinstance(geometry, Box):
        center: XY = (geometry.center[0], geometry.center[1])
        pose = pose_at(center, geometry.angle)
        x: float = 0.5 * geometry.width - geometry.radius
        y: float = 0.5 * geometry.height - geometry.radius
        if geometry.radius > 0.0 and min(x, y) < FLAT_CORE * geometry.radius:  # it is a capsule, or a circle
            end: XY = (x, 0.0) if x > y else (0.0, y)
            ends = [world_point(pose, opposite(end)), world_point(pose, end)]
            return [(ends if max(x, y) >= FLAT_CORE * geometry.radius else [center], geometry.radius)]
        # In this order the first two normals are the box's own x and y.
        right = [world_point(pose, (x, -y)), world_point(pose, (x, y))]
        return [([*right, world_point(pose, (-x, y)), world_point(pose, (-x, -y))], geometry.radius)]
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

    A circle has one corner, a capsule or a link of a chain has two, and a polygon has more and, unless it is a box,
    no radius. Face i runs from corner i to the next.
    """

    count: int
    radius: float
    numbers: FloatArray  # x, y, normal x, normal y for each corner as placed; then the same in the body's frame

    @cfunc
    def set_outline(self, corners: Any, radius: float) -> None:
        self.count = len(corners)
        self.radius = radius
        self.numbers = more_floats(self.numbers, 8 * self.count)
        for i in range(self.count):
            at = 4 * (self.count + i)
            self.numbers[at], self.numbers[at + 1] = corners[i][0], corners[i][1]
        for i in range(self.count):
            at = 4 * (self.count + i)
            normal = unit(right_of(minus(self.local_corner(self.after(i)), self.local_corner(i))))
            self.numbers[at + 2] = normal[0]
            self.numbers[at + 3] = normal[1]

    @kernel
    def face_count(self) -> int:
        """A circle has no faces."""
        return self.count if self.count > 1 else 0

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
    def place(self, pose: Pose) -> AABB:
        """Put the corners and normals at that pose, and return the AABB there."""
        numbers = self.numbers
        count = self.count
        aabb = EMPTY_AABB
        for i in range(count):
            corner = world_point(pose, self.corner(count + i))
            normal = world_vector(pose, self.normal(count + i))
            numbers[4 * i] = corner[0]
            numbers[4 * i + 1] = corner[1]
            numbers[4 * i + 2] = normal[0]
            numbers[4 * i + 3] = normal[1]
            aabb = union(aabb, point_aabb(corner))
        return padded(aabb, self.radius)

    @kernel
    def compute_aabb(self) -> AABB:
        aabb = point_aabb(self.corner(0))
        for i in range(1, self.count):
            aabb = union(aabb, point_aabb(self.corner(i)))
        return padded(aabb, self.radius)

    @kernel
    def support_min(self, axis: XY) -> float:
        """The least projection of a corner on the axis."""
        least = dot(self.corner(0), axis)
        for i in range(1, self.count):
            least = min(least, dot(self.corner(i), axis))
        return least

    @kernel
    def support_max(self, axis: XY) -> float:
        return -self.support_min((-axis[0], -axis[1]))

    @kernel
    def support_corner(self, axis: XY) -> int:
        """The corner with the least projection on the axis."""
        found: int = 0
        for i in range(1, self.count):
            if dot(self.corner(i), axis) < dot(self.corner(found), axis):
                found = i
        return found

    @kernel
    def closest_point(self, point: XY) -> XY:
        """Find the point of the shape that is nearest to the given one, which is that point if it is inside."""
        closest = point
        least = HUGE
        inside: bool = self.count > 2
        for i in range(self.count):
            on_face = closest_on_segment(self.corner(i), self.corner(self.after(i)), point)
            inside = inside and dot(minus(point, self.corner(i)), self.normal(i)) <= 0.0
            if norm(minus(point, on_face)) < least:
                closest = on_face
                least = norm(minus(point, on_face))
        return point if inside or least <= self.radius else mul_add(closest, minus(point, closest), self.radius / least)

    @kernel
    def furthest_from(self, local: XY) -> float:
        furthest = 0.0
        for i in range(self.count):
            furthest = max(furthest, norm(minus(self.local_corner(i), local)))
        return furthest

    @kernel
    def inner_radius_at(self, center: XY) -> float:
        """The radius of the largest circle about a local point that fits inside."""
        if self.count < 3:
            return self.radius
        least = HUGE
        for i in range(self.count):
            least = min(least, dot(minus(self.local_corner(i), center), self.normal(self.count + i)))
        return max(least, 0.0) + self.radius


@cfunc
def placed_parts(geometry: Any, pose: Pose) -> list[Convex]:
    parts: list[Convex] = []
    for corners, radius in convex_parts(geometry):
        part = Convex()
        part.set_outline(corners, radius)
        part.place(pose)
        parts.append(part)
    return parts
