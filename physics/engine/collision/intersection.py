"""Intersection: the area and first moment of the part of one convex shape that lies in another.

The first is made a polygon, and clipped by each face of the second (Sutherland and Hodgman).
"""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.core.native import XY, FloatArray, Pose, cclass, hot, kernel, more_floats
from physics.engine.core.tuning import TAU
from physics.engine.core.vec import (
    closest_on_segment,
    cross,
    dot,
    minus,
    mul_add,
    norm,
    plus,
    right_of,
    rotate,
    rotation_of,
    scaled,
    unit,
    world_point,
    world_vector,
)

ARC_SIDES = 16  # of the polygon that stands for half a circle
# Its inner corners lie this many radii out, so that it has the same area: 14 x² + 2 x = π / sin(π / 16).
ARC_BULGE = 1.0034369103950045

CENTRED = 1e-9  # of its reach; a part this near to a round region's middle has no direction from it


@cclass
class Intersection:
    area: float
    moment: XY  # the area times the vector from the origin to its centroid

    count: int  # of corners
    corners: FloatArray  # x and y of each, from the origin. The first and second halves take turns to hold them
    first: int
    half: int
    arc: FloatArray  # half a circle of radius 1, from -y through +x to +y

    def __init__(self) -> None:
        self.arc = more_floats(self.arc, 2 * ARC_SIDES + 2)
        for i in range(ARC_SIDES + 1):
            turn: float = (i - 0.5 * ARC_SIDES) * 0.5 * TAU / ARC_SIDES
            point = scaled(rotation_of(turn), ARC_BULGE if 0 < i < ARC_SIDES else 1.0)
            self.arc[2 * i], self.arc[2 * i + 1] = point

    @hot
    def measure(self, part: Convex, pose: Pose, reach: float, region: Convex, origin: XY, down: XY) -> None:
        """Find the area and moment of the part, at that pose from the origin, that lies in the region.

        The part lies within `reach` of the origin. A circle's polygon is symmetrical about `down`, so that a level
        surface does not turn it.
        """
        self.half = 2 * (max(part.count, 2 * ARC_SIDES + 4) + max(region.count, 2 * ARC_SIDES + 1))
        self.corners = more_floats(self.corners, 2 * self.half)
        self.count = self.first = 0
        if part.count > 2 and part.radius > 0.0:
            for i in range(part.count):
                normal = world_vector(pose, part.normal(part.count + i))
                middle = scaled(unit(plus(normal, right_of(normal))), part.radius)
                self.add_arc(world_point(pose, part.local_corner(i)), middle, ARC_SIDES // 4)
        elif part.count > 2:
            for i in range(part.count):
                self.add_corner(world_point(pose, part.local_corner(i)))
        else:
            along = world_vector(pose, part.normal(part.count)) if part.count == 2 else down
            along = (-along[1], along[0]) if part.count == 2 else along
            self.add_arc(world_point(pose, part.local_corner(part.count - 1)), scaled(along, part.radius), 0)
            self.add_arc(world_point(pose, part.local_corner(0)), scaled(along, -part.radius), 0)

        if region.count > 2:
            for i in range(region.count):
                for k in range(ARC_SIDES // 2 if region.radius > 0.0 else 1):  # round a corner, too
                    normal = (
                        rotate(region.normal(i), rotation_of(-0.5 * TAU * k / ARC_SIDES)) if k else region.normal(i)
                    )
                    offset = dot(minus(region.corner(i), origin), normal) + region.radius
                    if offset < reach:
                        self.clip(normal, offset)
        else:
            self.clip_by_tangents(region, origin, reach)

        self.area = 0.0
        self.moment = (0.0, 0.0)
        for i in range(self.count):
            u, v = self.corner(i - 1 if i > 0 else self.count - 1), self.corner(i)
            self.area += 0.5 * cross(u, v)
            self.moment = mul_add(self.moment, plus(u, v), cross(u, v) * (1.0 / 6.0))

    @kernel
    def corner(self, i: int) -> XY:
        return self.corners[self.first + 2 * i], self.corners[self.first + 2 * i + 1]

    @kernel
    def add_corner(self, point: XY) -> None:
        if 2 * self.count < self.half:  # only rounding could give a clip more than one new corner
            self.corners[self.first + 2 * self.count], self.corners[self.first + 2 * self.count + 1] = point
            self.count += 1

    @kernel
    def add_arc(self, center: XY, middle: XY, trim: int) -> None:
        """Add half a circle, less that many sides at each end."""
        for i in range(trim, ARC_SIDES + 1 - trim):
            self.add_corner(plus(center, rotate((self.arc[2 * i], self.arc[2 * i + 1]), middle)))

    @kernel
    def clip(self, normal: XY, offset: float) -> None:
        """Keep what lies no further than the offset along the normal."""
        count = self.count
        source = self.first
        if count == 0:
            return
        last = self.corner(count - 1)
        before = dot(last, normal) - offset
        self.count = 0
        self.first = self.half - source
        for i in range(count):
            point: XY = (self.corners[source + 2 * i], self.corners[source + 2 * i + 1])
            beyond = dot(point, normal) - offset
            if (before > 0.0) != (beyond > 0.0):
                self.add_corner(mul_add(last, minus(point, last), before / (before - beyond)))
            if beyond <= 0.0:
                self.add_corner(point)
            last = point
            before = beyond

    @kernel
    def clip_by_tangents(self, region: Convex, origin: XY, reach: float) -> None:
        """Clip by a round region. The tangents span only the arc that is within reach, so a large one is as exact."""
        outward = minus(origin, closest_on_segment(region.corner(0), region.corner(region.count - 1), origin))
        distance = norm(outward)
        if distance + reach <= region.radius:
            return
        middle: XY = scaled(outward, 1.0 / distance) if distance > CENTRED * reach else (1.0, 0.0)
        if region.count == 2 and distance <= reach:
            middle = region.normal(0)  # so that both flat sides are among the tangents
        half_arc = 0.25 * TAU * reach / distance if distance > reach else 0.5 * TAU  # at least asin(reach / distance)
        for i in range(2 * ARC_SIDES + 1):
            normal = rotate(middle, rotation_of(half_arc * (i - ARC_SIDES) / ARC_SIDES))
            self.clip(normal, region.support_max(normal) + region.radius - dot(origin, normal))
