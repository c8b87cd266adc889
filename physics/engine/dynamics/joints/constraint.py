"""JointConstraint: a joint as the solvers see it. It has a pin that holds two points together, or axes, or both."""

from __future__ import annotations

from typing import Any

from physics.engine.dynamics.joints.axis import HIGH_LIMIT, MOTOR, AxisConstraint, JointRow
from physics.engine.dynamics.joints.point_batch import PointConstraintBatch
from physics.engine.dynamics.row import Row
from physics.engine.dynamics.softness import spring_terms
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import XY, Cached, Saved, cclass, cfunc, hot, kernel
from physics.engine.state.body import DYNAMIC
from physics.engine.state.joint import JointState
from physics.engine.tuning import BARE_RADIUS, HUGE, PUSH_SPEED
from physics.engine.vec import (
    along3,
    cross,
    dot,
    inverse,
    left_of,
    minus,
    norm,
    plus,
    rotate,
    rotation_of,
    unit,
    world_vector,
)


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
    pin_axes: list[AxisConstraint]  # a rigid pin as two locked axes, along x and y
    rows: list[JointRow]  # of the axes
    pin_rows: list[JointRow]
    layout: int  # which rows it has, as a number
    is_direct: bool  # whether it is in a mechanism, and so solved directly

    # As last measured.
    arm_a: XY  # from each centre of mass to its anchor
    arm_b: XY
    gap: XY  # from a's anchor to b's
    shift_a: XY  # of its centre, since the start of the step
    turn_a: float
    turn_b: float

    @cfunc
    def new_axis(self) -> AxisConstraint:
        axis = AxisConstraint()
        self.axes = [*(self.axes or ()), axis]
        return axis

    @cfunc
    def tune(self) -> None:
        """Pass the settings on to the axes."""

    @cfunc
    def compute_jacobians(self) -> None:
        """Point the axes, from what `measure` has found."""

    @cfunc
    def lever_length(self) -> float:
        """From a's centre to where the joint's force acts on it."""
        return norm(self.arm_a)

    @cfunc
    def swing_length(self) -> float:
        """The length of a rod whose force turns as its ends move across it, or 0."""
        return 0.0

    @cfunc
    def point_across(self, row: Row, bodies: SolverBodies) -> None:
        """Point the row across that rod."""
        across = left_of(unit(self.gap))
        row.point(bodies, across, cross(self.arm_a, across), cross(self.arm_b, across))

    @cfunc
    def is_grounded(self) -> bool:
        """Whether it is fixed to something that cannot be pushed."""
        return self.base.kind != DYNAMIC or self.held.kind != DYNAMIC

    @cfunc
    def locks_angle(self) -> bool:
        return False

    @cfunc
    def load(self) -> float:
        """What `break_force` is compared with."""
        return norm((self.reaction[0], self.reaction[1]))

    @cfunc
    def retune(self) -> bool:
        """After a change of settings. True if its rows have changed, so that the solver must list them again."""
        self.tune()
        self.pin_is_rigid = self.pinned and self.stiffness == 0.0 and self.omega == 0.0
        layout: int = 4 + 2 * (self.motor is not None) + self.pin_is_rigid
        for axis in self.axes:
            layout = layout << HIGH_LIMIT + 1 | axis.roles()
        if layout == self.layout:
            return False
        self.layout, self.pin_axes = layout, ([AxisConstraint(), AxisConstraint()] if self.pin_is_rigid else [])
        for axis in self.pin_axes:
            axis.tune(True, None, None, None)
        self.rows, self.pin_rows = self.rows_for(self.axes), self.rows_for(self.pin_axes)
        return True

    @cfunc
    def rows_for(self, axes: list[AxisConstraint]) -> list[JointRow]:
        rows: list[JointRow] = []
        for axis in axes:
            for role in range(HIGH_LIMIT + 1):
                if axis.roles() >> role & 1:
                    row = JointRow()
                    row.body_a, row.body_b, row.axis, row.role = self.base, self.held, axis, role
                    row.is_firm = role == MOTOR
                    rows.append(row)
        return rows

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
        self.pin_force, self.reaction = (0.0, 0.0), (0.0, 0.0, 0.0)
        for axis in self.axes:
            axis.holding_force = axis.driving_force = axis.limit_force = 0.0

    @kernel
    def angle(self) -> float:
        """Of b against a, from as built."""
        return self.held.angle - self.base.angle - self.reference_angle + (self.turn_b - self.turn_a)

    @hot
    def measure(self, bodies: SolverBodies, ahead: float) -> None:
        """Point the axes, for where the bodies will be in `ahead` seconds."""
        a, b = self.base, self.held
        move_a = along3(bodies.move(a.slot), bodies.velocity(a.slot), ahead)
        move_b = along3(bodies.move(b.slot), bodies.velocity(b.slot), ahead)
        self.shift_a, self.turn_a, self.turn_b = (move_a[0], move_a[1]), move_a[2], move_b[2]
        self.arm_a = rotate(world_vector(a.pose, minus(self.base_anchor, a.local_center)), rotation_of(self.turn_a))
        self.arm_b = rotate(world_vector(b.pose, minus(self.held_anchor, b.local_center)), rotation_of(self.turn_b))
        offset = plus(minus(b.center, a.center), minus(self.arm_b, self.arm_a))
        self.gap = plus(offset, (move_b[0] - move_a[0], move_b[1] - move_a[1]))
        if self.pin_is_rigid:
            self.pin_axes[0].point((1.0, 0.0), -self.arm_a[1], -self.arm_b[1], self.gap[0])
            self.pin_axes[1].point((0.0, 1.0), self.arm_a[0], self.arm_b[0], self.gap[1])
        self.compute_jacobians()

    @hot
    def decouple(self) -> None:
        """Have each axis bypass the locked ones before it."""
        a, b = self.base, self.held
        if self.pin_is_rigid:
            self.pin_axes[1].bypass(a, b, self.pin_axes[0])
        for i in range(len(self.axes)):
            axis = self.axes[i]
            for lock in self.pin_axes:
                axis.bypass(a, b, lock)
            for k in range(i):
                if self.axes[k].locked:
                    axis.bypass(a, b, self.axes[k])
            axis.spring_mass = inverse(axis.response(a, b, axis))

    @hot
    def point_rows(self, bodies: SolverBodies, rows: list[JointRow]) -> None:
        for row in rows:
            row.read_bodies()
            row.follow_axis(bodies, self.arm_b)

    @kernel
    def accumulate(self, rows: list[JointRow]) -> None:
        """Add the rows' impulses to the step's."""
        for row in rows:
            self.reaction = along3(self.reaction, (row.jacobian_b[0], row.jacobian_b[1], row.torque_share), row.impulse)

    @kernel
    def closing_speed(self, row: JointRow, meter: float) -> float:
        """An open joint closes no faster than overlap is undone. An angle goes by the rim of the larger body."""
        if not row.turns:
            return PUSH_SPEED * meter
        return PUSH_SPEED * meter / max(self.base.extent, self.held.extent, BARE_RADIUS * meter)

    @kernel
    def assign_lane(self, bodies: SolverBodies, bias: XY) -> None:
        pins, k, h = self.pins, self.lane, bodies.h
        a, b = self.base, self.held
        pins.slots_a[k], pins.inverse_mass_a[k], pins.inverse_inertia_a[k] = a.slot, a.inverse_mass, a.inverse_inertia
        pins.slots_b[k], pins.inverse_mass_b[k], pins.inverse_inertia_b[k] = b.slot, b.inverse_mass, b.inverse_inertia
        pins.start_ax[k], pins.start_ay[k] = world_vector(a.pose, minus(self.base_anchor, a.local_center))
        pins.start_bx[k], pins.start_by[k] = world_vector(b.pose, minus(self.held_anchor, b.local_center))
        pins.offset_x[k], pins.offset_y[k] = minus(b.center, a.center)
        pins.impulse_x[k], pins.impulse_y[k] = h * self.pin_force[0], h * self.pin_force[1]
        pins.rigid[k] = 1.0 if self.pin_is_rigid else 0.0
        pins.pull[k], pins.scale[k], pins.give[k], pins.most[k] = bias[0] * bias[1], bias[1], 0.0, HUGE
        if self.stiffness > 0.0:
            # Implicit Euler on the spring and damper, as in Box2D-Lite.
            resistance = self.damping + h * self.stiffness
            pins.pull[k] = self.stiffness / resistance if bias[0] > 0.0 else 0.0
            pins.scale[k], pins.give[k] = 1.0, bodies.rate / resistance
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


@hot
def constraint_of(joint: Any) -> JointConstraint:
    """Every joint's record is one of these."""
    constraint: JointConstraint = joint
    return constraint
