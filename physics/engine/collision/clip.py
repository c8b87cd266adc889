"""Contact points between two faces: clip the incident edge to the sides of the reference face.

          w2 .--------------. w1      incident edge
             |       :
v1 .---------+-------. v2             reference face
             ^       ^
          point 0  point 1
"""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.collision.manifold import ContactManifold, feature_of
from physics.engine.core.native import XY, kernel
from physics.engine.core.vec import dot, left_of, minus, mul_add

UPRIGHT = 1e-9  # an edge that spans less than this share of the face is square to it, and has no slope


@kernel
def incident_edge(convex: Convex, normal: XY) -> int:
    """The face that looks most squarely against the normal."""
    found: int = 0
    least = dot(convex.normal(0), normal)
    for i in range(1, convex.count):
        facing = dot(convex.normal(i), normal)
        found = i if facing < least else found
        least = min(least, facing)
    return found


@kernel
def clip(
    manifold: ContactManifold, reference: Convex, face: int, incident: Convex, margin: float, flipped: bool
) -> None:
    """Add the ends of the clipped edge that lie within `margin` of the face. `flipped` says that b owns the face."""
    normal = reference.normal(face)
    tangent = left_of(normal)
    edge = incident_edge(incident, normal)
    face_end = reference.after(face)
    edge_end = incident.after(edge)

    # Work in the face's own frame: distance along it from v1, and height above it.
    v1 = reference.corner(face)
    width = dot(minus(reference.corner(face_end), v1), tangent)
    w1 = minus(incident.corner(edge), v1)
    w2 = minus(incident.corner(edge_end), v1)
    low, high = dot(w2, tangent), dot(w1, tangent)
    if high < 0.0 or low > width:
        return
    low_height, high_height = dot(w2, normal), dot(w1, normal)
    slope = (high_height - low_height) / (high - low) if high - low > UPRIGHT * width else 0.0
    low_height += slope * (max(low, 0.0) - low)
    high_height += slope * (min(high, width) - high)

    # A point is named by the ends that it lies between, whether it was clipped or not and whoever owns the face.
    # So it keeps its name when equal boxes slide past each other's corners.
    rounding = reference.radius + incident.radius
    for i in range(2):
        distance = max(low, 0.0) if i == 0 else min(high, width)
        gap = (low_height if i == 0 else high_height) - rounding
        if gap <= margin:
            mine, theirs = (face if i == 0 else face_end), (edge_end if i == 0 else edge)
            midway = mul_add(mul_add(v1, tangent, distance), normal, reference.radius + 0.5 * gap)
            manifold.add_point(midway, gap, feature_of(theirs, mine) if flipped else feature_of(mine, theirs))
