"""Axis-aligned bounding boxes."""

from __future__ import annotations

from physics.engine.core.native import AABB, XY, Floats, kernel
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import clamp, norm

EMPTY_AABB = (HUGE, HUGE, -HUGE, -HUGE)  # overlaps nothing


@kernel
def point_aabb(point: XY) -> AABB:
    return point[0], point[1], point[0], point[1]


@kernel
def overlaps(a: AABB, b: AABB) -> bool:
    return max(max(a[0] - b[2], b[0] - a[2]), max(a[1] - b[3], b[1] - a[3])) <= 0.0


@kernel
def encloses(outer: AABB, inner: AABB) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


@kernel
def union(a: AABB, b: AABB) -> AABB:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


@kernel
def padded(aabb: AABB, margin: float) -> AABB:
    return aabb[0] - margin, aabb[1] - margin, aabb[2] + margin, aabb[3] + margin


@kernel
def swept(aabb: AABB, move: XY) -> AABB:
    """All that the AABB passes over in the given move."""
    return union(aabb, (aabb[0] + move[0], aabb[1] + move[1], aabb[2] + move[0], aabb[3] + move[1]))


@kernel
def distance_to_aabb(aabb: AABB, point: XY) -> float:
    x, y = point
    return norm((x - clamp(x, aabb[0], aabb[2]), y - clamp(y, aabb[1], aabb[3])))


@kernel
def half_perimeter(aabb: AABB) -> float:
    """Width plus height: the cost of an AABB in the tree."""
    return (aabb[2] - aabb[0]) + (aabb[3] - aabb[1])


@kernel
def load_aabb(aabbs: Floats, i: int) -> AABB:
    return aabbs[4 * i], aabbs[4 * i + 1], aabbs[4 * i + 2], aabbs[4 * i + 3]


@kernel
def store_aabb(aabbs: Floats, i: int, aabb: AABB) -> None:
    aabbs[4 * i], aabbs[4 * i + 1], aabbs[4 * i + 2], aabbs[4 * i + 3] = aabb
