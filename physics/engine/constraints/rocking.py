"""Where a contact of one point will be part of the way through the step.

A contact's Jacobian is fixed for a step. If it were that of the step's start, the force on a body that rocks would lag
behind the motion, and feed it. Taken at the mean time of the substeps, it neither feeds nor damps it.
The test rocking_keeps_its_swing needs this.
"""

from __future__ import annotations

from physics.engine.collision.surface import NO_FACE, face_toward
from physics.engine.core.native import Pose, kernel
from physics.engine.core.tuning import SLOP
from physics.engine.core.vec import cross, dot, inverse, left_of, minus, mul_add, opposite, unit
from physics.engine.state.contact import ContactPair

MAX_ROCKING_TURN = 0.2  # rad; a contact's normal is followed only as far as its turn is near enough linear


@kernel
def may_rock(pair: ContactPair) -> bool:
    """Whether one point bears a load, and not on round bodies alone, whose levers never change."""
    a, b = pair.body_a, pair.body_b
    turns: bool = (a.slot > 0 and a.rotation_radius > 0.0) or (b.slot > 0 and b.rotation_radius > 0.0)
    return turns and pair.count == 1 and pair.normal_force[0] > 0.0


@kernel
def contact_after(pair: ContactPair, seconds: float, meter: float) -> Pose:
    """The point and the normal. The force passes through a corner or a circle's centre, square to the other's face."""
    normal = pair.normal
    point = pair.point(0)
    reach_a, reach_b = pair.a.radius + 0.5 * pair.gap[0], pair.b.radius + 0.5 * pair.gap[0]
    corner_a, corner_b = mul_add(point, normal, -reach_a), mul_add(point, normal, reach_b)
    of_a, of_b = pair.body_a.velocity_at(corner_a), pair.body_b.velocity_at(corner_b)
    corner = mul_add(corner_b, of_b, seconds)
    reach = -reach_b
    if face_toward(pair.a, normal) != NO_FACE:
        spin = pair.body_a.angular_velocity
    elif face_toward(pair.b, opposite(normal)) != NO_FACE:
        spin = pair.body_b.angular_velocity
        corner = mul_add(corner_a, of_a, seconds)
        reach = reach_a
    else:
        spin = cross(normal, minus(of_b, of_a)) * inverse(pair.a.radius + pair.b.radius)
    if abs(spin) * seconds > MAX_ROCKING_TURN or -dot(minus(of_b, of_a), normal) * seconds > SLOP * meter:
        spin = 0.0  # an impact keeps its normal
    normal = unit(mul_add(normal, left_of(normal), spin * seconds))
    x, y = mul_add(corner, normal, reach)
    return x, y, normal[0], normal[1]
