"""Box against box by Box2D-Lite's own rules, which LiteSolver needs to give the original's figures.

A box's edges are numbered 1 top, 2 left, 3 bottom, 4 right. Face i of its Convex is right, top, left, bottom.
A point's label is four edge numbers, one a digit in base 8: reference in, reference out, incident in, incident out.
"""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.core.native import XY, kernel
from physics.engine.core.vec import dot, minus, mul_add, opposite, plus, scaled

LITE_RELATIVE = 0.95  # another axis must beat this share of the chosen one's separation
LITE_ABSOLUTE = 0.01  # of its box's half extent, by which another axis must beat the chosen one besides


@kernel
def edge_number(face: int) -> int:
    return face if face > 0 else 4


@kernel
def box_center(box: Convex) -> XY:
    return scaled(plus(box.corner(0), box.corner(2)), 0.5)


@kernel
def half_extent(box: Convex, axis: int) -> float:
    return 0.5 * dot(minus(box.local_corner(1), box.local_corner(3)), box.normal(4 + axis))


@kernel
def box_separation(owner: Convex, axis: int, other: Convex, offset: XY) -> float:
    direction = owner.normal(axis)
    shadow = half_extent(other, 0) * abs(dot(other.normal(0), direction)) + half_extent(other, 1) * abs(
        dot(other.normal(1), direction)
    )
    return abs(dot(offset, direction)) - half_extent(owner, axis) - shadow


@kernel
def find_lite_manifold(manifold: ContactManifold, a: Convex, b: Convex) -> None:
    manifold.count = 0
    offset = minus(box_center(b), box_center(a))
    chosen: int = 0  # a's x, a's y, b's x or b's y
    for candidate in range(4):
        owner = a if candidate < 2 else b
        other = b if candidate < 2 else a
        separation = box_separation(owner, candidate % 2, other, offset)
        if separation > 0.0:
            manifold.separation = separation
            return
        to_beat = LITE_RELATIVE * manifold.separation + LITE_ABSOLUTE * half_extent(owner, candidate % 2)
        if candidate == 0 or separation > to_beat:
            chosen = candidate
            manifold.separation = separation

    flipped = chosen >= 2
    reference = b if flipped else a
    incident = a if flipped else b
    axis = reference.normal(chosen % 2)
    manifold.normal = axis if dot(offset, axis) > 0.0 else opposite(axis)
    if not clip_lite(manifold, reference, chosen % 2, incident, flipped):
        # The original gives up here, although the boxes overlap.
        find_manifold(manifold, a, b, 0.0, 0.0)


@kernel
def clip_lite(manifold: ContactManifold, reference: Convex, axis: int, incident: Convex, flipped: bool) -> bool:
    front = opposite(manifold.normal) if flipped else manifold.normal
    x, y = -dot(front, incident.normal(0)), -dot(front, incident.normal(1))
    face: int = (0 if x > 0.0 else 2) if abs(x) > abs(y) else (1 if y > 0.0 else 3)
    for end in range(2):
        corner = (face + end) % 4
        manifold.add_point(incident.corner(corner), 0.0, 8 * edge_number((corner + 3) % 4) + edge_number(corner))

    across = 1 - axis
    if not (cut_at_side(manifold, reference, across + 2) and cut_at_side(manifold, reference, across)):
        return False

    level = dot(box_center(reference), front) + half_extent(reference, axis)
    manifold.count = 0
    for i in range(2):
        gap = dot(manifold.point(i), front) - level
        label = manifold.feature[i]
        if gap <= 0.0:
            if flipped:
                label = label % 64 * 64 + label // 64
            manifold.add_point(mul_add(manifold.point(i), front, -gap), gap, -label)
    return manifold.count > 0


@kernel
def cut_at_side(manifold: ContactManifold, reference: Convex, side: int) -> bool:
    """Cut the manifold's two points back to one side of the reference box. False if two do not remain."""
    outward = reference.normal(side)
    level = dot(box_center(reference), outward) + half_extent(reference, side % 2)
    first, second = manifold.point(0), manifold.point(1)
    first_label, second_label = manifold.feature[0], manifold.feature[1]
    first_out, second_out = dot(first, outward) - level, dot(second, outward) - level
    manifold.count = 0
    if first_out <= 0.0:
        manifold.add_point(first, 0.0, first_label)
    if second_out <= 0.0:
        manifold.add_point(second, 0.0, second_label)
    if first_out * second_out < 0.0:
        crossing = mul_add(first, minus(second, first), first_out / (first_out - second_out))
        if first_out > 0.0:
            manifold.add_point(crossing, 0.0, first_label & 0o0707 | edge_number(side) << 9)
        else:
            manifold.add_point(crossing, 0.0, second_label & 0o7070 | edge_number(side) << 6)
    return manifold.count == 2
