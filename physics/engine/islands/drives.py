"""Drives: what a change to a joint's motor, length or limits does in the steps that follow.

One change of a length or a limit is a correction: the bodies are moved to suit it, and get no speed. Changes that go on
from call to call are motion. So its rate is the smaller of this call's change and the last one's, or 0 if their signs
differ (the minmod limiter). The rest is corrected.
"""

from __future__ import annotations

from physics.engine.constraints.block import Block
from physics.engine.constraints.bodies import SolverBodies
from physics.engine.constraints.joint_rows import load_joints, set_target
from physics.engine.constraints.rows import FREE, LIMIT, MOTOR, SPRING, face_nearer_end, hold_at, state_at
from physics.engine.core.native import XY, cclass, hot, kernel
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import minmod, mul_add3
from physics.engine.state.axis import AxisConstraint
from physics.engine.state.joint import JointState


@cclass
class Drives:
    retuned: list[JointState]  # whose settings have changed since the last call, or were changing then
    started: list[JointState]  # whose speeds the coming step will change

    def __init__(self) -> None:
        self.retuned = []
        self.started = []

    @hot
    def note(self, joint: JointState) -> None:
        if joint.alive and not joint.is_retuned:
            joint.is_retuned = True
            self.retuned.append(joint)

    @hot
    def update(self, seconds: float) -> None:
        """Find how fast each retuned joint's range moves, for the steps of one call, which cover that time."""
        kept: int = 0
        del self.started[:]
        for i in range(len(self.retuned)):
            joint = self.retuned[i]
            joint.is_retuned = False
            has_started: bool = False
            for axis in joint.axes:
                has_started |= update_rates(axis, seconds)
                joint.is_retuned |= joint.alive and (axis.changes[0] != 0.0 or axis.changes[1] != 0.0)
            if has_started and joint.alive:
                self.started.append(joint)
            if joint.is_retuned:
                self.retuned[kept] = joint
                kept += 1
        del self.retuned[kept:]


@kernel
def update_rates(axis: AxisConstraint, seconds: float) -> bool:
    """Set the rates of the axis's range. Returns whether that or its motor may now drive it at another speed."""
    ends: XY = (axis.rest, axis.rest) if axis.locked else (axis.low, axis.high)
    low = rate_of_change(axis.last_ends[0], ends[0], seconds) if axis.is_tracked else 0.0
    high = rate_of_change(axis.last_ends[1], ends[1], seconds) if axis.is_tracked else 0.0
    has_new_motor: bool = axis.motor_speed != axis.last_motor[0] or axis.motor_force > axis.last_motor[1]
    axis.rates = (minmod(low, axis.changes[0]), minmod(high, axis.changes[1]))
    axis.last_ends = ends
    axis.changes = (low, high)
    axis.is_tracked = True
    axis.last_motor = (axis.motor_speed, axis.motor_force)
    return (has_new_motor and axis.motor_speed != 0.0) or axis.is_range_moving()


@kernel
def rate_of_change(before: float, now: float, seconds: float) -> float:
    """Give how fast an end of a range has moved. One that opens or closes has not."""
    return 0.0 if max(abs(before), abs(now)) == HUGE else (now - before) / seconds


@hot
def predict_drive(block: Block, bodies: SolverBodies) -> None:
    """Add to the members' predicted moves what the motors and the moving ranges would do if nothing were in the way.

    The test a_driven_foot_stops_at_the_floor_and_is_reported needs it.
    """
    block.load_nodes(bodies)
    load_joints(block)
    for i in range(block.pin_count):
        block.pins[i].impulse = (0.0, 0.0)
    for i in range(block.row_count):
        row = block.rows[i]
        set_target(row, 1.0 / bodies.dt, 0.0, 0.0)
        row.impulse = row.preload = 0.0
        if row.role == MOTOR:  # its mean impulse so far, over the substeps
            row.high *= 0.5 * (bodies.dt * bodies.rate + 1.0)
            row.low = -row.high
            row.state = FREE
        elif row.role == LIMIT:
            row.state = state_at(row, 0.0)
            face_nearer_end(row, block.speed_of(row))
        elif row.role == SPRING:
            hold_at(row, 0.0)
    block.begin_solve()
    block.solve_active_set()
    for i in range(len(block.members)):
        body = block.members[i]
        body.move = mul_add3(
            body.move, mul_add3(block.nodes[i + 1].velocity, bodies.velocity(body.slot), -1.0), bodies.dt
        )
