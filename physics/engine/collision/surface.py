"""Where convex parts that abut or overlap make one solid: which of a part's faces and corners are on the outside.

          .-------.
          | mover |-->
    ------'-------'.------        The next tile offers its side, or its corner, as a contact.
       tile        | next tile    But that side is covered by the first tile, and from that corner
                                  the first tile rises toward the mover. Neither is on the outside.

This needs no knowledge of how the solid was cut, so it serves separate boxes, `tiles`, polygons and chains alike.
"""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.collision.narrow_phase import lies_over
from physics.engine.collision.sat import nearest_corner
from physics.engine.core.native import XY, hot, kernel
from physics.engine.core.tuning import HUGE, ROUNDING, SAME_NORMAL
from physics.engine.core.vec import clamp, closest_on_segment, dot, left_of, minus, mul_add, norm

NO_FACE = -1
THINNEST_COVER = 0.005  # of the tolerance: the tip of a wedge of a third of a degree still covers a face


@kernel
def face_toward(part: Convex, normal: XY) -> int:
    """The face that has this normal, or NO_FACE if it is that of a corner."""
    if part.count > 1:
        for face in range(part.count):
            if dot(part.normal(face), normal) > 1.0 - SAME_NORMAL:
                return face
    return NO_FACE


@kernel
def core_distance(part: Convex, point: XY) -> float:
    """Measure from the part's outline to the point, radius aside.

    For a sharp polygon it is a lower bound. It is negative inside.
    """
    if part.count > 2:
        furthest = -HUGE
        for face in range(part.count):
            furthest = max(furthest, dot(minus(point, part.corner(face)), part.normal(face)))
        if part.radius > 0.0 and furthest > 0.0:
            corner = nearest_corner(part, point)
            if not lies_over(part, corner, point) and not lies_over(part, part.before(corner), point):
                return norm(minus(point, part.corner(corner)))
        return furthest
    return norm(minus(point, closest_on_segment(part.corner(0), part.corner(part.count - 1), point)))


@kernel
def face_width(part: Convex, face: int) -> float:
    return dot(minus(part.corner(part.after(face)), part.corner(face)), left_of(part.normal(face)))


@kernel
def distance_along(part: Convex, face: int, point: XY) -> float:
    return dot(minus(point, part.corner(face)), left_of(part.normal(face)))


@kernel
def point_on_face(part: Convex, face: int, distance: float, tolerance: float) -> XY:
    """Give the point that far along the face, but no nearer to its ends than the tolerance."""
    normal = part.normal(face)
    width = face_width(part, face)
    inset = min(tolerance, 0.5 * width)
    probe = mul_add(part.corner(face), left_of(normal), clamp(distance, inset, width - inset))
    return mul_add(probe, normal, part.radius)


@hot
def is_covered(part: Convex, face: int, distance: float, others: list[Convex], tolerance: float) -> bool:
    """Whether another part lies against the face, that far along it."""
    point = point_on_face(part, face, distance, tolerance)
    beyond_gap = mul_add(point, part.normal(face), tolerance)  # a gap that is narrower than this does not count
    close_by = mul_add(point, part.normal(face), THINNEST_COVER * tolerance)
    for other in others:
        if min(core_distance(other, beyond_gap), core_distance(other, close_by)) <= other.radius + ROUNDING * tolerance:
            return True
    return False


@hot
def rise_at(part: Convex, corner: int, normal: XY, others: list[Convex], tolerance: float) -> float:
    """How far the parts that meet this corner rise above it along the normal. It is -HUGE if none does.

    They are convex, so one that rises anywhere rises from the corner on.
    """
    point = part.corner(corner)
    rise = -HUGE
    for other in others:
        if core_distance(other, point) <= other.radius - part.radius + tolerance:
            rise = max(rise, other.support_max(normal) + other.radius - dot(point, normal) - part.radius)
    return rise


@hot
def is_buried(point: XY, parts: list[Convex]) -> bool:
    for part in parts:
        if core_distance(part, point) < 0.0:
            return True
    return False
