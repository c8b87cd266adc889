"""The narrow phase for any two convex shapes: choose an axis, then make points on it."""

from __future__ import annotations

from physics.engine.collision.clip import clip
from physics.engine.collision.convex import Convex
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.sat import best_face, corner_axis, separation_along
from physics.engine.core.native import XY, kernel
from physics.engine.core.vec import dot, left_of, minus, mul_add, opposite, unit


@kernel
def find_manifold(manifold: ContactManifold, a: Convex, b: Convex, margin: float, steady: float) -> None:
    """Fill the manifold with the points where the placed shapes are within `margin` of each other.

    A face of a wins over an axis that is better by less than `steady`, so that the choice does not flicker.
    """
    manifold.count = 0
    if a.count == 1 and b.count == 1:
        between_circles(manifold, a, b, margin)
    else:
        between_outlines(manifold, a, b, margin, steady)


@kernel
def between_circles(manifold: ContactManifold, a: Convex, b: Convex, margin: float) -> None:
    offset = minus(b.corner(0), a.corner(0))
    manifold.normal = unit(offset)
    manifold.separation = dot(offset, manifold.normal) - (a.radius + b.radius)
    if manifold.separation <= margin:
        manifold.add_point(
            mul_add(a.corner(0), manifold.normal, a.radius + 0.5 * manifold.separation), manifold.separation, 0
        )


@kernel
def between_outlines(manifold: ContactManifold, a: Convex, b: Convex, margin: float, steady: float) -> None:
    """Find the face with the greatest separation. Its axis is the best, unless what is nearest lies beyond its ends."""
    rounding = a.radius + b.radius
    enough = margin + rounding
    from_a, face_a = best_face(a, b, enough)
    if from_a > enough:
        manifold.normal = a.normal(face_a)
        manifold.separation = from_a - rounding
        return
    from_b, face_b = best_face(b, a, enough)
    flipped = from_b > from_a + steady or from_b > enough
    manifold.normal = opposite(b.normal(face_b)) if flipped else a.normal(face_a)
    manifold.separation = max(from_a, from_b) - rounding
    if from_b > enough:
        return

    if a.count == 1 or b.count == 1:
        is_over_it = lies_over(b, face_b, a.corner(0)) if a.count == 1 else lies_over(a, face_a, b.corner(0))
        if not is_over_it and try_corner_axis(manifold, a, b, 0.0) and manifold.separation > margin:
            return
    else:
        if flipped:
            clip(manifold, b, face_b, a, margin, flipped=True)
        else:
            clip(manifold, a, face_a, b, margin, flipped=False)
        if needs_no_tip(manifold, a, b, margin, steady):
            return

    manifold.count = 0
    if b.count == 1 or (a.count > 1 and not flipped):
        add_tip(manifold, b, manifold.normal, manifold.separation)
    else:
        add_tip(manifold, a, opposite(manifold.normal), manifold.separation)


@kernel
def needs_no_tip(manifold: ContactManifold, a: Convex, b: Convex, margin: float, steady: float) -> bool:
    """Whether the clipped points will do, or the shapes are apart. If not, they meet at one corner."""
    is_over_face = manifold.count > 0 and manifold.gap[manifold.deepest()] <= manifold.separation + steady
    if not is_over_face and try_corner_axis(manifold, a, b, steady):
        return manifold.separation > margin
    if a.radius + b.radius == 0.0:
        return manifold.count > 0 or manifold.separation > steady  # two sharp corners may pass each other by
    return manifold.count > 0 and manifold.gap[manifold.deepest()] <= max(manifold.separation + 2.0 * steady, 0.0)


@kernel
def try_corner_axis(manifold: ContactManifold, a: Convex, b: Convex, steady: float) -> bool:
    """Take the axis between two corners if it beats the face's by `steady`. Only round shapes and links can need it."""
    rounding = a.radius + b.radius
    if rounding == 0.0 and max(a.count, b.count) != 2:
        return False
    axis = corner_axis(a, b) if a.count <= b.count else opposite(corner_axis(b, a))
    separation = separation_along(a, b, axis) - rounding
    if separation <= manifold.separation + steady:
        return False
    manifold.normal = axis
    manifold.separation = separation
    manifold.count = 0
    return True


@kernel
def on_face(
    manifold: ContactManifold, part: Convex, face: int, other: Convex, margin: float, steady: float, flipped: bool
) -> bool:
    """Fill the manifold for that face alone. True if the other's lowest point is over it, so that it is nearest."""
    normal = part.normal(face)
    gap = other.support_min(normal) - dot(part.corner(face), normal) - (part.radius + other.radius)
    manifold.count = 0
    manifold.normal = opposite(normal) if flipped else normal
    manifold.separation = gap
    if other.count > 1:
        clip(manifold, part, face, other, margin, flipped)
    elif gap <= margin and lies_over(part, face, other.corner(0)):
        add_tip(manifold, other, normal, gap)
    return manifold.count > 0 and manifold.gap[manifold.deepest()] <= gap + steady


@kernel
def lies_over(convex: Convex, face: int, point: XY) -> bool:
    tangent = left_of(convex.normal(face))
    return dot(convex.corner(face), tangent) <= dot(point, tangent) <= dot(convex.corner(convex.after(face)), tangent)


@kernel
def add_tip(manifold: ContactManifold, convex: Convex, up: XY, gap: float) -> None:
    """Add one point, at the shape's lowest."""
    manifold.add_point(mul_add(convex.corner(convex.support_corner(up)), up, -convex.radius - 0.5 * gap), gap, 0)
