"""Jumps: a kinematic body whose position or angle is set step after step is moving.

One jump is a correction, and gives nothing any speed. But where the body also jumped before the last step, it is taken
back by this jump and goes over it at a steady speed, and so carries what rides on it. It ends where it was put.
"""

from __future__ import annotations

from physics.engine.core.native import XY, XYA, Array, Pose, cclass, hot, kernel, more_structs, struct
from physics.engine.core.vec import (
    dot,
    inverse,
    is_zero,
    mul_add,
    mul_add3,
    mul_elementwise,
    norm,
    plus,
    pose_at,
    scaled3,
)
from physics.engine.islands.sleep import Islands
from physics.engine.state.body import KINEMATIC, BodyState, terrain_velocity
from physics.engine.state.world import WorldState

SPEED_UP = 2.0  # times the last jump; any more of this one is a correction


@struct
class Errand:
    """What a body had before it was sent over its jump."""

    pose: Pose
    angle: float
    velocity: XYA


@cclass
class Jumps:
    world: WorldState
    islands: Islands
    moving: list[BodyState]  # in the steps of this call
    errands: Array[Errand]  # of each

    def __init__(self, world: WorldState, islands: Islands) -> None:
        self.world = world
        self.islands = islands
        self.moving = []

    @hot
    def note(self, body: BodyState, jump: XYA) -> None:
        body.jump = mul_add3(body.jump, jump, 1.0)
        self.world.has_jumps = True

    @hot
    def begin(self, seconds: float) -> None:
        """Turn the jumps into motion, for steps that cover that time."""
        if self.world.has_jumps:
            self.world.has_jumps = False
            for body in self.islands.awake:
                if body.kind == KINEMATIC and not is_zero(body.jump):
                    self.send(body, seconds)

    @hot
    def send(self, body: BodyState, seconds: float) -> None:
        rate = scaled3(body.jump, 1.0 / seconds)
        motion: XYA = (0.0, 0.0, 0.0)
        if body.jumped_until == self.world.time:
            last, moved = body.jump_rate, body.jump_velocity
            share = moving_share((rate[0], rate[1]), (last[0], last[1]), (moved[0], moved[1]))
            turning_share = moving_share((rate[2], 0.0), (last[2], 0.0), (moved[2], 0.0))
            motion = mul_elementwise(rate, (share, share, 0.0 if body.fixed_rotation else turning_share))
        body.jump = (0.0, 0.0, 0.0)
        body.jump_rate = rate
        body.jump_velocity = motion

        self.errands = more_structs(self.errands, len(self.moving) + 1, Errand)
        errand = self.errands[len(self.moving)]
        self.moving.append(body)
        errand.pose = body.pose
        errand.angle = body.angle
        errand.velocity = terrain_velocity(body)
        angle = body.angle - seconds * motion[2]
        self.place(body, pose_at(mul_add(body.center, (motion[0], motion[1]), -seconds), angle), angle)
        body.forget_last_move()
        body.velocity = plus(body.velocity, (motion[0], motion[1]))
        body.angular_velocity += motion[2]

    @hot
    def end(self) -> None:
        """Give the bodies their own velocities again. One that has none is put just where the program put it."""
        for i in range(len(self.moving)):
            body = self.moving[i]
            errand = self.errands[i]
            body.jumped_until = self.world.time
            body.velocity = (errand.velocity[0], errand.velocity[1])
            body.angular_velocity = errand.velocity[2]
            if is_zero(errand.velocity):
                self.place(body, errand.pose, errand.angle)
        del self.moving[:]

    @hot
    def place(self, body: BodyState, pose: Pose, angle: float) -> None:
        body.put(pose, angle)
        body.place_proxies(pose)


@kernel
def moving_share(rate: XY, last_rate: XY, last_velocity: XY) -> float:
    """Give the share of a jump that is motion. It may turn back only at the speed at which it was really moving."""
    limit = SPEED_UP * norm(last_rate) if dot(rate, last_rate) > 0.0 else norm(last_velocity)
    return min(limit * inverse(norm(rate)), 1.0)
