"""JointConstraint: a joint as the solvers see it. It has a pin that holds two points together, or axes, or both."""

from __future__ import annotations

from typing import Any

from physics.engine.batches.point_batch import PointConstraintBatch
from physics.engine.batches.softness import spring_terms
from physics.engine.batches.solver_bodies import SolverBodies
from physics.engine.collision.aabb import padded, point_aabb, union
from physics.engine.core.native import AABB, XY, XYA, Cached, Saved, cclass, cfunc, hot, kernel
from physics.engine.core.tuning import HUGE
from physics.engine.core.vec import (
    dot,
    inverse,
    minus,
    mul_add3,
    norm,
    plus,
    rotate,
    scaled3,
    world_point,
    world_vector,
)
from physics.engine.joints.axis import AxisConstraint
from physics.engine.state.body import DYNAMIC, BodyState
from physics.engine.state.joint import JointState


@cclass
class JointConstraint(JointState):
    """Here a is the joint's base and b the body that it holds."""

    pinned: bool
    pin_is_rigid: bool
    pin_force: Cached[XY]  # the warm start
    pins: PointConstraintBatch  # where the pin sits, if it is solved by iteration
    lane: int

    # A pin that gives: by a stiffness and damping, or by a spring's frequency and damping ratio.
    max_force: Saved[float]
    stiffness: Saved[float]
    damping: Saved[float]
    omega: float  # rad/s
    damping_ratio: float

    axes: Cached[list[AxisConstraint]]  # locked ones first
    driven: AxisConstraint  # the one that a motor would drive, or None
    pin_axes: list[AxisConstraint]  # a rigid pin as two locked axes, along x and y
    has_rows: bool  # whether anything acts on its axes
    is_curved: bool  # whether any of them is a length, whose Jacobian changes as the bodies move
    swings: bool  # whether it pulls along a rope at each end
    is_rod: bool  # and those are one
    is_retuned: bool  # whether Drives lists it
    is_direct: bool  # whether it is solved directly
    impulse: XYA  # as `reaction`, so far in this step
    motor_impulse: float

    # At the start of the step.
    start_arm_a: XY  # from each centre of mass to its anchor
    start_arm_b: XY
    offset: XY  # between the centres

    # As last measured.
    arm_a: XY
    arm_b: XY
    gap: XY  # from a's anchor to b's
    shift_a: XY  # of its centre, since the start of the step
    turn_a: float
    turn_b: float
    rotation_a: XY

    @cfunc
    def new_axis(self, is_angle: bool) -> AxisConstraint:
        axis = AxisConstraint()
        axis.is_angle, self.is_curved = is_angle, self.is_curved or not is_angle
        self.axes = [*(self.axes or ()), axis]
        return axis

    @cfunc
    def tune(self) -> None:
        """Pass the settings on to the axes."""

    @hot
    def compute_jacobians(self) -> None:
        """Set each axis's Jacobian and value, from what `measure` has found."""

    @hot
    def lever(self, side: int) -> XY:
        """From the centre of a (side 0) or b to where the joint's force acts on it."""
        return self.arm_b if side else self.arm_a

    @hot
    def rope(self, side: int) -> XY:
        """For a joint that `swings`: the rod or rope at that end."""
        return self.gap

    @hot
    def is_grounded(self) -> bool:
        """Whether it is fixed to something that cannot be pushed."""
        return self.base.kind != DYNAMIC or self.held.kind != DYNAMIC

    @hot
    def locks_angle(self) -> bool:
        return False

    @hot
    def load(self) -> float:
        """What `break_force` is compared with."""
        return norm((self.reaction[0], self.reaction[1]))

    @hot
    def bounds(self) -> AABB:
        """Of its anchors and the centres of its bodies, through the last step."""
        around = bounds_of_arm(self.held, self.held_anchor)
        if self.to_world:
            return union(around, point_aabb(self.base_anchor))
        return union(around, bounds_of_arm(self.base, self.base_anchor))

    @hot
    def overload(self) -> float:
        """Over 1, it breaks."""
        return max(self.load() / max(self.break_force, 1e-100), abs(self.reaction[2]) / max(self.break_torque, 1e-100))

    @cfunc
    def retune(self) -> bool:
        """After a change of settings. True if it may have to be solved in another way."""
        self.tune()
        was_rigid, had_rows = self.pin_is_rigid, self.has_rows
        self.pin_is_rigid, self.has_rows = self.pinned and self.stiffness == 0.0 and self.omega == 0.0, False
        for axis in self.axes:
            self.has_rows |= axis.has_rows()
        if self.pin_axes is None or self.pin_is_rigid != was_rigid:
            self.pin_axes = [AxisConstraint(), AxisConstraint()] if self.pin_is_rigid else []
        return self.pin_is_rigid != was_rigid or self.has_rows != had_rows

    @hot
    def is_driven(self) -> bool:
        """Whether its motor is turning it, however slowly. One that has stalled lets it sleep."""
        a, b = self.base, self.held
        for axis in self.axes:
            if axis.motor_force > 0.0 and axis.motor_speed != 0.0:
                speed = dot(b.velocity, axis.direction) + b.angular_velocity * axis.lever_b
                speed -= dot(a.velocity, axis.direction_a) + a.angular_velocity * axis.lever_a
                if speed / axis.motor_speed > 0.5:
                    return True
        return False

    @hot
    def forget(self) -> None:
        self.pin_force, self.reaction, self.impulse = (0.0, 0.0), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        self.motor_reaction = self.motor_impulse = 0.0
        for axis in self.axes:
            axis.holding_force = axis.driving_force = axis.limit_force = 0.0

    @kernel
    def angle(self) -> float:
        """Of b against a, from as built."""
        return self.held.angle - self.base.angle - self.reference_angle + (self.turn_b - self.turn_a)

    @kernel
    def begin_step(self) -> None:
        a, b = self.base, self.held
        self.start_arm_a = world_vector(a.pose, minus(self.base_anchor, a.local_center))
        self.start_arm_b = world_vector(b.pose, minus(self.held_anchor, b.local_center))
        self.offset = minus(b.center, a.center)

    @hot
    def measure(self, move_a: XYA, rotation_a: XY, move_b: XYA, rotation_b: XY) -> None:
        """Set the axes' Jacobians, for those moves since the start of the step."""
        self.shift_a, self.turn_a, self.turn_b, self.rotation_a = (
            (move_a[0], move_a[1]),
            move_a[2],
            move_b[2],
            rotation_a,
        )
        self.arm_a, self.arm_b = rotate(self.start_arm_a, rotation_a), rotate(self.start_arm_b, rotation_b)
        offset = plus(self.offset, minus(self.arm_b, self.arm_a))
        self.gap = plus(offset, (move_b[0] - move_a[0], move_b[1] - move_a[1]))
        self.compute_jacobians()

    @hot
    def orthogonalize(self) -> None:
        """Make each axis orthogonal to the pin and to the locked ones before it."""
        a, b = self.base, self.held
        if self.pin_is_rigid:
            self.pin_axes[0].set_jacobian((1.0, 0.0), -self.arm_a[1], -self.arm_b[1], self.gap[0])
            self.pin_axes[1].set_jacobian((0.0, 1.0), self.arm_a[0], self.arm_b[0], self.gap[1])
            self.pin_axes[1].orthogonalize(a, b, self.pin_axes[0])
        for i in range(len(self.axes)):
            axis = self.axes[i]
            for lock in self.pin_axes:
                axis.orthogonalize(a, b, lock)
            for k in range(i):
                if self.axes[k].locked:
                    axis.orthogonalize(a, b, self.axes[k])
            axis.spring_mass = inverse(axis.inverse_effective_mass(a, b, axis))

    @kernel
    def report(self, bodies: SolverBodies) -> None:
        """A step that is shorter than a standard substep has only its share in the mean, as in `next_force`."""
        share = min(bodies.dt * bodies.base_rate, 1.0)
        self.reaction = mul_add3(scaled3(self.reaction, 1.0 - share), self.impulse, share / bodies.dt)
        self.motor_reaction = self.motor_reaction * (1.0 - share) + self.motor_impulse * share / bodies.dt
        self.impulse, self.motor_impulse = (0.0, 0.0, 0.0), 0.0

    @kernel
    def assign_lane(self, bodies: SolverBodies, bias: XY, is_lite: bool) -> None:
        pins, k, h = self.pins, self.lane, bodies.h
        a, b = self.base, self.held
        self.begin_step()
        pins.slots_a[k], pins.inverse_mass_a[k], pins.inverse_inertia_a[k] = a.slot, a.inverse_mass, a.inverse_inertia
        pins.slots_b[k], pins.inverse_mass_b[k], pins.inverse_inertia_b[k] = b.slot, b.inverse_mass, b.inverse_inertia
        pins.start_ax[k], pins.start_ay[k] = self.start_arm_a
        pins.start_bx[k], pins.start_by[k] = self.start_arm_b
        pins.offset_x[k], pins.offset_y[k] = self.offset
        pins.impulse_x[k], pins.impulse_y[k] = h * self.pin_force[0], h * self.pin_force[1]
        pins.rigid[k] = 1.0 if self.pin_is_rigid else 0.0
        pins.pull[k], pins.scale[k], pins.compliance[k], pins.most[k] = bias[0] * bias[1], bias[1], 0.0, HUGE
        pins.reach[k] = 0.0 if is_lite or self.pin_is_rigid else 1.0
        if self.stiffness > 0.0:
            # Implicit Euler on the spring and damper, as in Box2D-Lite.
            resistance = self.damping + h * self.stiffness
            pins.pull[k] = self.stiffness / resistance if bias[0] > 0.0 else 0.0
            pins.scale[k], pins.compliance[k] = 1.0, bodies.rate / resistance
        elif self.omega > 0.0:
            pull, damping = spring_terms(self.omega, 2.0 * self.damping_ratio * self.omega, h)
            pins.pull[k], pins.scale[k] = pull / (1.0 + damping), damping / (1.0 + damping)
            if self.max_force != HUGE:
                pins.most[k], pins.capped = h * self.max_force, True

    @kernel
    def store_pin(self, bodies: SolverBodies, impulse: XY) -> None:
        self.pin_force = (
            bodies.next_force(self.pin_force[0], impulse[0]),
            bodies.next_force(self.pin_force[1], impulse[1]),
        )


@kernel
def bounds_of_arm(body: BodyState, anchor: XY) -> AABB:
    point = world_point(body.pose, anchor)
    moved = norm(minus(body.center, (body.start[0], body.start[1])))
    moved += abs(body.angle - body.start[2]) * norm(minus(point, body.center))
    return padded(union(point_aabb(point), point_aabb(body.center)), moved)


@hot
def constraint_of(joint: Any) -> JointConstraint:
    """Every joint's record is one of these."""
    constraint: JointConstraint = joint
    return constraint
