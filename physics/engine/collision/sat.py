"""The separating-axis test. Two convex shapes are apart exactly when their shadows on some axis are apart.

The axis of greatest separation is a face normal of one of them or, where one is round, runs between two corners.
Separations here are between the corners' outlines, before the radii are taken off.
"""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.core.native import XY, Face, kernel
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import cross, dot, minus, unit

SMALL_HULL = 12  # corners; up to here a plain scan beats walking round the outline


@kernel
def best_face(owner: Convex, other: Convex, enough: float) -> Face:
    """The owner's face that the other is furthest out from. Stops at the first that it clears by over `enough`."""
    best = -HUGE
    best_index: int = 0
    if owner.count == 1:
        return best, best_index
    deepest: int = other.support_corner(owner.normal(0)) if other.count > SMALL_HULL else 0
    for i in range(owner.count):
        normal = owner.normal(i)
        if other.count > SMALL_HULL:
            deepest = walk_down(other, normal, deepest)
            shadow = dot(other.corner(deepest), normal)
        else:
            shadow = other.support_min(normal)
        separation = shadow - dot(owner.corner(i), normal)
        if separation > enough:
            return separation, i
        best_index = i if separation > best else best_index
        best = max(best, separation)
    return best, best_index


@kernel
def walk_down(convex: Convex, axis: XY, start: int) -> int:
    """The lowest corner along the axis. As the axis turns, that corner moves on round the outline the same way."""
    at = start
    for _ in range(convex.count):
        # At the bottom, the face before leads down and the face after leads up.
        if cross(convex.normal(at), axis) >= 0.0 and cross(convex.normal(convex.before(at)), axis) <= 0.0:
            break
        at = convex.after(at)
    return at


@kernel
def nearest_corner(convex: Convex, point: XY) -> int:
    found: int = 0
    least = HUGE
    for i in range(convex.count):
        offset = minus(convex.corner(i), point)
        if dot(offset, offset) < least:
            found = i
            least = dot(offset, offset)
    return found


@kernel
def corner_axis(ends: Convex, other: Convex) -> XY:
    """The best axis from a circle's centre, or from either end of a capsule, to the other's nearest corner."""
    best = -HUGE
    best_axis: XY = (1.0, 0.0)
    for i in range(ends.count):
        end = ends.corner(i)
        axis = unit(minus(other.corner(nearest_corner(other, end)), end))
        separation = separation_along(ends, other, axis)
        if separation > best:
            best = separation
            best_axis = axis
    return best_axis


@kernel
def separation_along(a: Convex, b: Convex, axis: XY) -> float:
    return b.support_min(axis) - a.support_max(axis)
