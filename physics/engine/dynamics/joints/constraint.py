"""JointConstraint: a joint as the solvers see it. It has a pin that holds two points together, or axes, or both."""

from __future__ import annotations

from typing import Any

from physics.engine.dynamics.joints.point_batch import PointConstraintBatch
from physics.engine.dynamics.lanes import gather, scatter
from physics.engine.dynamics.softness import spring_softness
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, Cached, Saved, Side, cclass, cfunc, hot, kernel, new_side
from physics.engine.record import Record
from physics.engine.state.joint import JointState
from physics.engine.tuning import HUGE
from physics.engine.vec import along, clamp, cross, dot, inverse, minus, norm, opposite, world_vector


@cclass
class JointConstraint(JointState):
    """Here a is the joint's base and b the body that it holds."""

    pins: PointConstraintBatch  # where it sits
    lane: int
    pinned: bool
    pin_is_rigid: bool
    pin_force: Cached[XY]  # the warm start

    # A pin that gives: by a stiffness and damping, or by a spring's frequency and damping ratio.
    max_force: Saved[float]
    stiffness: Saved[float]
    damping: Saved[float]
    hertz: float
    damping_ratio: float

    axes: list[AxisConstraint]  # those that have something to do
    all_axes: Cached[list[AxisConstraint]]

    # For the axes, from its lane.
    slot_a: int
    slot_b: int
    inverse_mass_a: float
    inverse_mass_b: float
    inverse_inertia_a: float
    inverse_inertia_b: float
    arm_a: XY
    arm_b: XY
    gap: XY
    angle: float  # of b against a, from as built

    @cfunc
    def new_axis(self) -> AxisConstraint:
        axis = AxisConstraint()
        self.all_axes = [*(self.all_axes or ()), axis]
        return axis

    @cfunc
    def tune(self) -> None:
        """Pass the settings on to the axes."""

    @cfunc
    def compute_jacobians(self, bodies: SolverBodies) -> None:
        """Point the axes, for where the bodies are now."""

    @cfunc
    def load(self) -> float:
        """What `break_force` is compared with."""
        return norm((self.reaction[0], self.reaction[1]))

    @cfunc
    def retune(self) -> bool:
        """After a change of settings. True if the solver must list its joints again."""
        had_axes = bool(self.axes)
        self.tune()
        self.axes = [axis for axis in self.all_axes if not axis.is_idle()]
        self.pin_is_rigid = self.stiffness == 0.0 and self.hertz == 0.0
        return had_axes != bool(self.axes)

    @hot
    def is_driven(self) -> bool:
        for axis in self.axes:
            if axis.motor_force > 0.0 and axis.motor_speed != 0.0:
                return True
        return False

    @hot
    def forget(self) -> None:
        self.pin_force, self.reaction = (0.0, 0.0), (0.0, 0.0, 0.0)
        for axis in self.all_axes:
            axis.holding = axis.driving = axis.at_low = axis.at_high = 0.0

    @kernel
    def assign_lane(self, bodies: SolverBodies) -> None:
        pins, k, h = self.pins, self.lane, bodies.h
        a, b = self.base, self.held
        pins.slots_a[k], pins.inverse_mass_a[k], pins.inverse_inertia_a[k] = a.slot, a.inverse_mass, a.inverse_inertia
        pins.slots_b[k], pins.inverse_mass_b[k], pins.inverse_inertia_b[k] = b.slot, b.inverse_mass, b.inverse_inertia
        pins.start_ax[k], pins.start_ay[k] = world_vector(a.pose, minus(self.base_anchor, a.local_center))
        pins.start_bx[k], pins.start_by[k] = world_vector(b.pose, minus(self.held_anchor, b.local_center))
        pins.offset_x[k], pins.offset_y[k] = minus(b.center, a.center)
        pins.impulse_x[k], pins.impulse_y[k] = h * self.pin_force[0], h * self.pin_force[1]
        pins.pinned[k], pins.rigid[k] = (1.0 if self.pinned else 0.0), (1.0 if self.pin_is_rigid else 0.0)
        pins.rate[k], pins.scale[k], pins.give[k], pins.most[k] = pins.bias_rate, pins.bias_scale, 0.0, HUGE
        self.reaction = (0.0, 0.0, 0.0)
        if self.stiffness > 0.0:
            # Implicit Euler on the spring and damper, as in Box2D-Lite.
            resistance = self.damping + h * self.stiffness
            pins.rate[k] = self.stiffness / resistance if pins.bias_rate > 0.0 else 0.0
            pins.scale[k], pins.give[k] = 1.0, bodies.rate / resistance
        elif self.hertz > 0.0:
            pins.rate[k], pins.scale[k] = spring_softness(self.hertz, self.damping_ratio, h)
            if self.max_force != HUGE:
                pins.most[k], pins.capped = h * self.max_force, True

    @kernel
    def read_lane(self, bodies: SolverBodies, per_second: float) -> None:
        pins, k = self.pins, self.lane
        self.pin_force = (pins.impulse_x[k] * bodies.rate, pins.impulse_y[k] * bodies.rate)
        x, y, torque = self.reaction
        self.reaction = ((x + pins.total_x[k]) * per_second, (y + pins.total_y[k]) * per_second, torque * per_second)

    @hot
    def update_axes(self, bodies: SolverBodies) -> None:
        pins, k = self.pins, self.lane
        self.slot_a, self.inverse_mass_a, self.inverse_inertia_a = (
            pins.slots_a[k],
            pins.inverse_mass_a[k],
            pins.inverse_inertia_a[k],
        )
        self.slot_b, self.inverse_mass_b, self.inverse_inertia_b = (
            pins.slots_b[k],
            pins.inverse_mass_b[k],
            pins.inverse_inertia_b[k],
        )
        self.arm_a, self.arm_b = (pins.arm_ax[k], pins.arm_ay[k]), (pins.arm_bx[k], pins.arm_by[k])
        self.gap = (pins.gap_x[k], pins.gap_y[k])
        turned = bodies.move(self.slot_b)[2] - bodies.move(self.slot_a)[2]
        self.angle = self.held.angle - self.base.angle - self.reference_angle + turned
        self.compute_jacobians(bodies)

    @kernel
    def accumulate_axes(self) -> None:
        force: XY = (self.reaction[0], self.reaction[1])
        torque = self.reaction[2]
        for axis in self.axes:
            force = along(force, axis.direction, axis.impulse())
            torque += (axis.lever_b - cross(self.arm_b, axis.direction)) * axis.impulse()
        self.reaction = (force[0], force[1], torque)

    @kernel
    def absorb(self, bodies: SolverBodies) -> None:
        """Take up a blow to either body at once. Only a rigid pin and locked axes can."""
        pins, k = self.pins, self.lane
        for axis in self.axes:
            if axis.locked:
                axis.push(self, bodies, -axis.effective_mass * axis.speed(self, bodies))
        if self.pin_is_rigid:
            a: Side = new_side()
            b: Side = new_side()
            gather(a, bodies.velocities, pins.slots_a, k, k + 1)
            gather(b, bodies.velocities, pins.slots_b, k, k + 1)
            impulse = opposite(pins.impulse_for(k, pins.parting(k, a, b)))
            pins.push(k, a, b, impulse)
            pins.total_x[k], pins.total_y[k] = pins.total_x[k] + impulse[0], pins.total_y[k] + impulse[1]
            scatter(a, bodies.velocities, pins.slots_a, k, k + 1)
            scatter(b, bodies.velocities, pins.slots_b, k, k + 1)


@hot
def constraint_of(joint: Any) -> JointConstraint:
    """Every joint's record is one of these."""
    constraint: JointConstraint = joint
    return constraint


@cclass
class AxisConstraint(Record):
    """Its Jacobian gives the speed direction · (b's velocity - a's) + lever_b × b's spin - lever_a × a's spin."""

    direction: XY
    lever_a: float
    lever_b: float
    value: float  # the distance or angle now
    effective_mass: float

    rest: float  # the value that a lock or a spring holds
    locked: bool
    hertz: float  # of the spring, or 0
    damping_ratio: float
    motor_speed: float
    motor_force: float  # 0 for no motor
    limited: bool
    low: float
    high: float

    # Impulses in a substep; forces between steps.
    holding: Cached[float]
    driving: Cached[float]
    at_low: Cached[float]
    at_high: Cached[float]

    @cfunc
    def tune(self, locked: bool, spring: Any, motor: Any, limits: Any) -> None:
        self.locked, self.limited = locked, limits is not None
        self.hertz, self.damping_ratio = (0.0, 0.0) if spring is None else (spring.hertz, spring.damping_ratio)
        self.motor_speed = 0.0 if motor is None else motor.speed
        self.motor_force = 0.0 if motor is None else HUGE if motor.max_force is None else motor.max_force
        self.low, self.high = (0.0, 0.0) if limits is None else limits
        if not locked and spring is None:
            self.holding = 0.0
        if self.motor_force == 0.0:
            self.driving = 0.0
        if limits is None:
            self.at_low = self.at_high = 0.0

    @kernel
    def is_idle(self) -> bool:
        return not self.locked and self.hertz == 0.0 and self.motor_force == 0.0 and not self.limited

    @kernel
    def response(self, joint: JointConstraint, other: AxisConstraint) -> float:
        """The speed along this axis for a unit of impulse along the other."""
        turning = (
            joint.inverse_inertia_a * self.lever_a * other.lever_a
            + joint.inverse_inertia_b * self.lever_b * other.lever_b
        )
        return (joint.inverse_mass_a + joint.inverse_mass_b) * dot(self.direction, other.direction) + turning

    @kernel
    def point(self, joint: JointConstraint, direction: XY, lever_a: float, lever_b: float, value: float) -> None:
        self.direction, self.lever_a, self.lever_b, self.value = direction, lever_a, lever_b, value
        self.effective_mass = inverse(self.response(joint, self))

    @kernel
    def turn(self, joint: JointConstraint) -> None:
        """Be b's angle against a's."""
        self.point(joint, (0.0, 0.0), 1.0, 1.0, joint.angle)

    @kernel
    def turn_about_pin(self, joint: JointConstraint) -> None:
        """Be the turn about the pin, pushing on it as needed. Then the two do not disturb each other."""
        if not joint.pin_is_rigid:
            self.turn(joint)
            return
        arm_a, arm_b = joint.arm_a, joint.arm_b
        x = -joint.inverse_inertia_a * arm_a[1] - joint.inverse_inertia_b * arm_b[1]
        push = joint.pins.impulse_for(
            joint.lane, (x, joint.inverse_inertia_a * arm_a[0] + joint.inverse_inertia_b * arm_b[0])
        )
        self.point(joint, opposite(push), 1.0 - cross(arm_a, push), 1.0 - cross(arm_b, push), joint.angle)

    @kernel
    def slide(self, joint: JointConstraint, direction: XY) -> None:
        """Be the travel of b's anchor along a direction that turns with a."""
        lever_a = cross(joint.arm_a, direction) + cross(joint.gap, direction)
        self.point(joint, direction, lever_a, cross(joint.arm_b, direction), dot(joint.gap, direction))

    @kernel
    def bypass(self, joint: JointConstraint, lock: AxisConstraint) -> None:
        """Take in the push that a locked axis would answer with. Then the two do not disturb each other."""
        share = self.response(joint, lock) * lock.effective_mass
        lever_a, lever_b = self.lever_a - share * lock.lever_a, self.lever_b - share * lock.lever_b
        self.point(joint, along(self.direction, lock.direction, -share), lever_a, lever_b, self.value)

    @kernel
    def impulse(self) -> float:
        return self.holding + self.driving + self.at_low - self.at_high

    @kernel
    def rescale(self, factor: float) -> None:
        self.holding, self.driving = self.holding * factor, self.driving * factor
        self.at_low, self.at_high = self.at_low * factor, self.at_high * factor

    @kernel
    def speed(self, joint: JointConstraint, bodies: SolverBodies) -> float:
        a, b = bodies.velocity(joint.slot_a), bodies.velocity(joint.slot_b)
        return dot(self.direction, (b[0] - a[0], b[1] - a[1])) + self.lever_b * b[2] - self.lever_a * a[2]

    @kernel
    def push(self, joint: JointConstraint, bodies: SolverBodies, impulse: float) -> None:
        bodies.nudge(
            joint.slot_a,
            self.direction,
            -impulse * joint.inverse_mass_a,
            -impulse * joint.inverse_inertia_a * self.lever_a,
        )
        bodies.nudge(
            joint.slot_b,
            self.direction,
            impulse * joint.inverse_mass_b,
            impulse * joint.inverse_inertia_b * self.lever_b,
        )

    @kernel
    def solve(self, joint: JointConstraint, bodies: SolverBodies, pushing: bool) -> None:
        """With `pushing`, errors of position are undone and springs act."""
        rate, scale = (joint.pins.bias_rate if pushing else 0.0), (joint.pins.bias_scale if pushing else 1.0)
        if self.locked or (self.hertz > 0.0 and pushing):
            soft: XY = (rate, scale) if self.locked else spring_softness(self.hertz, self.damping_ratio, bodies.h)
            old = self.holding
            self.holding = soft[1] * (
                old - self.effective_mass * (self.speed(joint, bodies) + soft[0] * (self.value - self.rest))
            )
            self.push(joint, bodies, self.holding - old)
        if self.motor_force > 0.0:
            old, limit = self.driving, self.motor_force * bodies.h
            wanted = self.motor_speed
            if self.limited:
                # It stops at a limit of its own accord, or a strong one would force its direction through.
                down, up = self.value - self.low, self.high - self.value
                wanted = clamp(
                    wanted, -down * (bodies.rate if down > 0.0 else rate), up * (bodies.rate if up > 0.0 else rate)
                )
            self.driving = clamp(old - self.effective_mass * (self.speed(joint, bodies) - wanted), -limit, limit)
            self.push(joint, bodies, self.driving - old)
        if self.limited:
            self.at_low = self.stop(joint, bodies, 1.0, self.value - self.low, self.at_low, (rate, scale))
            self.at_high = self.stop(joint, bodies, -1.0, self.high - self.value, self.at_high, (rate, scale))

    @kernel
    def stop(
        self, joint: JointConstraint, bodies: SolverBodies, sign: float, room: float, old: float, soft: XY
    ) -> float:
        """One end of the limits. What room is left may be just used up in this substep."""
        bias, scale = room * (bodies.rate if room > 0.0 else soft[0]), (1.0 if room > 0.0 else soft[1])
        impulse = max(scale * (old - self.effective_mass * (sign * self.speed(joint, bodies) + bias)), 0.0)
        self.push(joint, bodies, sign * (impulse - old))
        return impulse
