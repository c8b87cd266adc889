"""The narrow phase for any two convex shapes: choose an axis, then make points on it."""

from __future__ import annotations

from physics.engine.collision.clip import clip
from physics.engine.collision.patch import Patch
from physics.engine.collision.sat import best_face, corner_axis, separation_along
from physics.engine.convex import Convex
from physics.engine.native import XY, kernel
from physics.engine.vec import along, dot, minus, opposite, unit


@kernel
def find_patch(patch: Patch, a: Convex, b: Convex, margin: float, steady: float) -> None:
    """Fill the patch with the points where the placed shapes are within `margin` of each other.

    A face of a wins over an axis that is better by less than `steady`, so that the choice does not flicker.
    """
    patch.count = 0
    if a.count == 1 and b.count == 1:
        between_circles(patch, a, b, margin)
    else:
        between_outlines(patch, a, b, margin, steady)


@kernel
def between_circles(patch: Patch, a: Convex, b: Convex, margin: float) -> None:
    offset = minus(b.corner(0), a.corner(0))
    patch.normal = unit(offset)
    patch.separation = dot(offset, patch.normal) - (a.radius + b.radius)
    if patch.separation <= margin:
        patch.add_point(along(a.corner(0), patch.normal, a.radius + 0.5 * patch.separation), patch.separation, 0)


@kernel
def between_outlines(patch: Patch, a: Convex, b: Convex, margin: float, steady: float) -> None:
    rounding = a.radius + b.radius
    enough = margin + rounding
    from_a, face_a = best_face(a, b, enough)
    if from_a > enough:
        patch.normal, patch.separation = a.normal(face_a), from_a - rounding
        return
    from_b, face_b = best_face(b, a, enough)
    flipped = from_b > from_a + steady or from_b > enough
    patch.normal = opposite(b.normal(face_b)) if flipped else a.normal(face_a)
    patch.separation = max(from_a, from_b) - rounding
    if from_b > enough:
        return

    on_a_face = a.count > 1 and b.count > 1
    if rounding > 0.0 or max(a.count, b.count) == 2:
        axis = corner_axis(a, b) if a.count <= b.count else opposite(corner_axis(b, a))
        separation = separation_along(a, b, axis) - rounding
        if separation > patch.separation + (steady if on_a_face else 0.0):
            patch.normal, patch.separation, on_a_face = axis, separation, False
            if separation > margin:
                return
    if on_a_face:
        if flipped:
            clip(patch, b, face_b, a, margin, True)
        else:
            clip(patch, a, face_a, b, margin, False)
        if patch.count > 0 and (
            rounding == 0.0 or patch.gap[patch.deepest()] <= max(patch.separation + 2.0 * steady, 0.0)
        ):
            return
        if rounding == 0.0 and patch.separation > steady:
            return  # two sharp corners that pass each other by
    patch.count = 0
    if b.count == 1 or (a.count > 1 and not flipped):
        add_tip(patch, b, patch.normal, patch.separation)
    else:
        add_tip(patch, a, opposite(patch.normal), patch.separation)


@kernel
def add_tip(patch: Patch, convex: Convex, up: XY, gap: float) -> None:
    """Add one point, at the shape's lowest."""
    patch.add_point(along(convex.corner(convex.lowest_corner(up)), up, -convex.radius - 0.5 * gap), gap, 0)
