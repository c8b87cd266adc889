"""When two moving convex parts first meet, by conservative advancement.

Along the present separating axis they cannot close faster than a known speed, so it is safe to skip ahead by the gap
over that speed, and look again.
"""

from __future__ import annotations

from physics.engine.collision.convex import Convex
from physics.engine.collision.manifold import ContactManifold
from physics.engine.collision.narrow_phase import find_manifold
from physics.engine.core.native import XY, XYA, Cached, Pose, Saved, cclass, kernel, untracked
from physics.engine.core.record import Record
from physics.engine.core.tuning import SPECULATIVE, SWEEP_ITERATIONS, TOUCH
from physics.engine.core.vec import dot, minus, mul_add, norm, rotate, rotation_of

NO_HIT = 2.0  # the time of an impact that does not fall within the step


@cclass
class Sweep(Record):
    """A rigid frame and its move in one step: a straight line and a steady turn about its centre."""

    awake: Saved[bool]  # if not, it stays at its pose
    move: XYA  # of its centre and angle: first as predicted, then as solved
    start: Cached[XYA]  # its centre and angle before the move
    local_center: XY
    pose: Saved[Pose]  # of its origin

    @kernel
    def center_after(self, fraction: float) -> XY:
        return mul_add((self.start[0], self.start[1]), (self.move[0], self.move[1]), fraction)

    @kernel
    def pose_after(self, fraction: float) -> Pose:
        return self.pose_with(fraction, rotation_of(self.start[2] + self.move[2] * fraction))

    @kernel
    def pose_with(self, fraction: float, rotation: XY) -> Pose:
        origin = minus(self.center_after(fraction), rotate(self.local_center, rotation))
        return origin[0], origin[1], rotation[0], rotation[1]


@cclass
@untracked
class ConvexPart(Convex):
    """A Convex that is fixed to a moving frame."""

    sweep: Sweep
    rotation_radius: float  # how far a corner moves for each radian that the frame turns
    inner_radius: float  # of the largest circle about its centroid that fits inside


@kernel
def relative_move(a: ConvexPart, b: ConvexPart) -> XY:
    return b.sweep.move[0] - a.sweep.move[0], b.sweep.move[1] - a.sweep.move[1]


@kernel
def turning_travel(a: ConvexPart, b: ConvexPart) -> float:
    """The most that turning can bring the parts together in this step."""
    return abs(a.sweep.move[2]) * a.rotation_radius + abs(b.sweep.move[2]) * b.rotation_radius


@kernel
def relative_travel(a: ConvexPart, b: ConvexPart) -> float:
    return norm(relative_move(a, b)) + turning_travel(a, b)


@kernel
def find_manifold_at(manifold: ContactManifold, a: ConvexPart, b: ConvexPart, fraction: float, meter: float) -> None:
    """Find the manifold part of the way through the step."""
    for side in range(2):
        part = a if side == 0 else b
        if part.sweep.awake:
            part.place(part.sweep.pose_after(fraction))
    find_manifold(manifold, a, b, SPECULATIVE * meter + relative_travel(a, b) * (1.0 - fraction), TOUCH * meter)
    for side in range(2):
        part = a if side == 0 else b
        if part.sweep.awake:
            part.place(part.sweep.pose)


@kernel
def time_of_impact(manifold: ContactManifold, a: ConvexPart, b: ConvexPart, target: float, meter: float) -> float:
    """The fraction of the step at which the separation falls to `target`, or NO_HIT.

    The manifold must be that of the step's start, and is left as that of the impact.
    """
    relative = relative_move(a, b)
    turning = turning_travel(a, b)
    toi = 0.0
    for _ in range(SWEEP_ITERATIONS):
        room = manifold.separation - target
        if room <= TOUCH * meter:
            break
        closing = turning - dot(relative, manifold.normal)
        if closing * (1.0 - toi) <= room:
            return NO_HIT
        toi += room / closing
        find_manifold_at(manifold, a, b, toi, meter)
    return toi
