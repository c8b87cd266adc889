"""JointState: the record of a joint. It has a pin that holds two points together, or axes, or both."""

from __future__ import annotations

from typing import Any

from physics.engine.collision.aabb import padded, point_aabb, union
from physics.engine.core.native import AABB, XY, XYA, Cached, Saved, Scratch, Small, cclass, cfunc, hot, kernel
from physics.engine.core.record import Record
from physics.engine.core.tuning import HUGE, STALLED_SHARE, TINY
from physics.engine.core.vec import (
    clamp,
    cross,
    dot,
    inverse,
    left_of,
    minus,
    mul_add,
    norm,
    plus,
    rotate,
    scaled,
    world_point,
    world_vector,
)
from physics.engine.state.axis import AxisConstraint
from physics.engine.state.body import DYNAMIC, BodyState


@cclass
class JointState(Record):
    """A joint, which holds one body against another, its base. A joint to the world has the world's body for that.

    In the solver's terms, a is the base and b the body that is held. joint_kinds.py has a subclass for each kind. As
    in a body, the fields that every step reads come first.
    """

    base: BodyState
    held: BodyState
    to_world: bool
    alive: bool

    # What follows from its kind and its settings.
    has_pin: bool
    pin_is_rigid: bool
    pin_is_springy: bool
    has_rows: bool  # whether anything acts on its axes
    is_curved: bool  # whether it has a length or a springy pin, whose Jacobians change as the bodies move
    swings: bool  # whether it pulls along a rope at each end
    is_rod: bool  # whether those two ropes are one straight line

    # How it is solved.
    base_has_jumped: Cached[bool]  # whether it has been put somewhere else since the last step
    held_has_jumped: Cached[bool]
    has_yielded: Scratch[bool]  # whether it has reached its strength in this step, and so lets go
    is_retuned: bool  # whether Drives lists it
    is_idle: bool  # whether either body is disabled
    is_direct: bool  # whether it is solved directly
    batch: Small  # of its pin, if that is solved by iteration
    lane: Small
    mechanism: Any  # the Mechanism that it is in while its bodies are awake, or None
    motor_axis: AxisConstraint  # the one that a motor would drive, or None
    axes: Cached[list[AxisConstraint]]  # locked ones first

    # The settings that every step reads.
    base_anchor: Saved[XY]  # in the base's frame
    held_anchor: Saved[XY]  # in the held body's frame
    break_force: Saved[float]  # or HUGE
    break_torque: Saved[float]
    max_force: Saved[float]  # of a springy pin
    motor: Saved[Any]  # the last Motor given, or None; its axis has the present numbers

    # What the last step found, and the warm start.
    reaction: Cached[XYA]  # the mean force and torque on the held body, at its anchor
    motor_reaction: Cached[float]  # the mean force of its motor alone, along its axis
    pin_force: Cached[XY]

    # This step.
    impulse: Scratch[XYA]  # so far, on the held body at its anchor
    motor_impulse: Scratch[float]
    start_arm_a: XY  # from each centre of mass to its anchor, as the step began
    start_arm_b: XY
    offset: XY  # between the centres, as the step began

    # As `update_geometry` last found it.
    arm_a: XY
    arm_b: XY
    gap: XY  # from a's anchor to b's
    shift_a: XY  # of a's centre, since the step began
    turn_a: float
    turn_b: float
    rotation_a: XY

    # The other settings.
    id: int  # orders the joints; 0 until it is added
    axis: Saved[XY]  # in the base's frame, or zero
    reference_angle: Saved[float]  # of the held body against the base, as built
    collide: Saved[bool]
    spring: Saved[Any]  # a Spring or None
    rest: Saved[float]  # the angle or translation that the spring pulls to
    limits: Saved[Any]  # (low, high), either of which may be None; or None
    stiffness: Saved[float]  # N/m, of a springy pin that goes by its stiffness, or 0
    damping: Saved[float]  # N·s/m, of the same

    # For a springy pin.
    omega: float  # rad/s, of a springy pin that goes by its frequency, or 0
    damping_ratio: float
    pin_axes: list[AxisConstraint]  # along the world's x and y if it is rigid, and a's if it is springy
    pin_speeds: Cached[XY]  # the `last_speed` of a springy pin's two axes
    pin_values: Cached[XY]  # their `last_value`, or HUGE if there is none
    mechanism_mass: float  # if that has a Drag

    @cfunc
    def bodies(self) -> list[BodyState]:
        return [self.held] if self.to_world else [self.base, self.held]

    @cfunc
    def attach(self) -> None:
        """Have its bodies list it."""
        self.is_idle = not (self.base.enabled and self.held.enabled)
        for body in self.bodies():
            body.add_joint(self)

    @cfunc
    def detach(self) -> None:
        for body in self.bodies():
            body.remove_joint(self)

    @hot
    def other_than(self, body: BodyState) -> BodyState:
        return self.held if body is self.base else self.base

    @cfunc
    def new_axis(self, is_angle: bool) -> AxisConstraint:
        axis = AxisConstraint()
        axis.is_angle = is_angle

        self.axes = [*(self.axes or ()), axis]
        return axis

    @cfunc
    def tune(self) -> None:
        """Pass the settings on to the axes."""

    @hot
    def compute_jacobians(self) -> None:
        """Set each axis's Jacobian and value, from what `update_geometry` has found."""

    @hot
    def lever(self, side: int) -> XY:
        """The arm from the centre of a (side 0) or b (side 1) to where the joint's force acts on it."""
        if side:
            return self.arm_b
        return plus(self.arm_a, self.gap) if self.pin_is_springy else self.arm_a

    @hot
    def rope(self, side: int) -> XY:
        """The rod or rope at that end, of a joint that `swings`."""
        return self.gap

    @hot
    def is_grounded(self) -> bool:
        """Whether it is fixed to something that cannot be pushed."""
        return self.base.kind != DYNAMIC or self.held.kind != DYNAMIC

    @hot
    def holds_angle(self) -> bool:
        """Whether it keeps its bodies from turning against each other, rigidly or by a weld's spring."""
        return False

    @hot
    def locks_angle(self) -> bool:
        return self.holds_angle() and not self.pin_is_springy

    @hot
    def load(self, reaction: XYA) -> float:
        """Give the part of a reaction that `break_force` is compared with."""
        return norm((reaction[0], reaction[1]))

    @hot
    def bounds(self) -> AABB:
        """The AABB of its anchors and the centres of its bodies, through the last step."""
        around = bounds_of_arm(self.held, self.held_anchor)
        if self.to_world:
            return union(around, point_aabb(self.base_anchor))
        return union(around, bounds_of_arm(self.base, self.base_anchor))

    @hot
    def misplacement(self) -> XY:
        """Give how far b's anchor is from the nearest place where the joint lets it rest."""
        self.begin_step()
        self.update_geometry((0.0, 0.0, 0.0), (1.0, 0.0), (0.0, 0.0, 0.0), (1.0, 0.0))
        if self.has_pin:
            return self.gap
        total: XY = (0.0, 0.0)
        if self.swings and not self.is_rod:  # a pulley's ropes lead elsewhere
            return total
        for axis in self.axes:
            # A spring between two points is meant to be drawn far out, and one on a rail is not.
            is_held = axis.locked or (axis.sprung and not self.swings)
            total = mul_add(
                total, axis.direction, axis.value - (axis.rest if is_held else clamp(axis.value, axis.low, axis.high))
            )
        return total

    @hot
    def overload(self, reaction: XYA) -> float:
        """Give a reaction as a share of its strength. Over 1, it breaks."""
        return max(self.load(reaction) / max(self.break_force, TINY), abs(reaction[2]) / max(self.break_torque, TINY))

    @kernel
    def is_breakable(self) -> bool:
        return self.break_force != HUGE or self.break_torque != HUGE

    @cfunc
    def retune(self) -> bool:
        """Take in a change of settings. Returns whether it may have to be solved in another way."""
        self.tune()
        was_rigid = self.pin_is_rigid
        had_rows = self.has_rows
        self.pin_is_rigid = self.has_pin and self.stiffness == 0.0 and self.omega == 0.0
        self.pin_is_springy = self.has_pin and not self.pin_is_rigid
        if not self.pin_is_springy:
            self.forget_pin_spring()
        self.is_curved = self.pin_is_springy
        self.has_rows = False
        for axis in self.axes:
            self.has_rows |= axis.has_rows()
            self.is_curved |= not axis.is_angle
        if self.pin_axes is None:
            self.pin_axes = [AxisConstraint(), AxisConstraint()] if self.has_pin else []
        return self.pin_is_rigid != was_rigid or self.has_rows != had_rows

    @hot
    def is_driven(self) -> bool:
        """Whether its motor is turning it, however slowly. One that has stalled lets it sleep."""
        a, b = self.base, self.held
        for axis in self.axes:
            if axis.motor_force > 0.0 and axis.motor_speed != 0.0:
                speed = dot(b.velocity, axis.direction) + b.angular_velocity * axis.lever_b
                speed -= dot(a.velocity, axis.direction_a) + a.angular_velocity * axis.lever_a
                if speed / axis.motor_speed > STALLED_SHARE:
                    return True
        return False

    @hot
    def scale_forces(self, share: float) -> None:
        self.pin_force = scaled(self.pin_force, share)
        for axis in self.axes:
            axis.holding_force *= share
            axis.driving_force *= share
            axis.limit_force *= share

    @hot
    def forget_forces(self) -> None:
        self.pin_force = (0.0, 0.0)
        self.forget_springs()
        self.reaction = (0.0, 0.0, 0.0)
        self.impulse = (0.0, 0.0, 0.0)
        self.motor_reaction = self.motor_impulse = 0.0
        self.has_yielded = False
        for axis in self.axes:
            axis.holding_force = axis.driving_force = axis.limit_force = 0.0

    @hot
    def forget_springs(self) -> None:
        """Have its springs take their stretch from where the bodies are."""
        self.forget_pin_spring()
        for axis in self.axes:
            axis.forget_spring()

    @kernel
    def forget_pin_spring(self) -> None:
        self.pin_speeds = (0.0, 0.0)
        self.pin_values = (HUGE, HUGE)

    @kernel
    def angle(self) -> float:
        """How far b has turned against a since the joint was built."""
        return self.held.angle - self.base.angle - self.reference_angle + (self.turn_b - self.turn_a)

    @kernel
    def begin_step(self) -> None:
        a, b = self.base, self.held
        self.start_arm_a = world_vector(a.pose, minus(self.base_anchor, a.local_center))
        self.start_arm_b = world_vector(b.pose, minus(self.held_anchor, b.local_center))
        self.offset = minus(b.center, a.center)

    @hot
    def update_geometry(self, move_a: XYA, rotation_a: XY, move_b: XYA, rotation_b: XY) -> None:
        """Recompute the arms, the gap and the Jacobians after the bodies have moved.

        Each move is (dx, dy, dθ) since the step began, and each rotation is (cos dθ, sin dθ).
        """
        self.shift_a = (move_a[0], move_a[1])
        self.turn_a = move_a[2]
        self.turn_b = move_b[2]
        self.rotation_a = rotation_a
        self.arm_a = rotate(self.start_arm_a, rotation_a)
        self.arm_b = rotate(self.start_arm_b, rotation_b)
        offset = plus(self.offset, minus(self.arm_b, self.arm_a))
        self.gap = plus(offset, (move_b[0] - move_a[0], move_b[1] - move_a[1]))
        self.compute_jacobians()
        if self.pin_is_springy:
            along = rotate((self.base.pose[2], self.base.pose[3]), rotation_a)
            self.set_rail_jacobian(self.pin_axes[0], along)
            self.set_rail_jacobian(self.pin_axes[1], left_of(along))

    @kernel
    def set_rail_jacobian(self, axis: AxisConstraint, direction: XY) -> None:
        """Make the axis measure the gap along a direction that turns with a. So its force acts on a at b's anchor."""
        lever_a = cross(plus(self.arm_a, self.gap), direction)
        axis.set_jacobian(direction, lever_a, cross(self.arm_b, direction), dot(self.gap, direction))

    @hot
    def axis_at(self, k: int) -> AxisConstraint:
        """Give axis k. A springy pin's two come after the others."""
        return self.axes[k] if k < len(self.axes) else self.pin_axes[k - len(self.axes)]

    @hot
    def pin_spring(self) -> XY:
        """Give a springy pin's stiffness and damping. They are alike in all directions, so it cannot pump energy."""
        if self.omega == 0.0:
            return self.stiffness, self.damping
        mass = self.sprung_mass()
        return mass * self.omega * self.omega, 2.0 * mass * self.damping_ratio * self.omega

    @hot
    def sprung_mass(self) -> float:
        """The mass that a springy pin's frequency goes by."""
        return inverse(self.base.inverse_mass + self.held.inverse_mass)

    @hot
    def load_pin_axes(self) -> None:
        """Give a springy pin's two axes its spring and its memory."""
        for i in range(2):
            axis = self.pin_axes[i]
            axis.sprung = True
            axis.low, axis.high = -HUGE, HUGE
            axis.stiffness, axis.damping = self.pin_spring()
            axis.holding_force = dot(self.pin_force, axis.direction)
            axis.last_speed = self.pin_speeds[1] if i else self.pin_speeds[0]
            axis.last_value = self.pin_values[1] if i else self.pin_values[0]
            axis.has_last_value = axis.last_value != HUGE

    @hot
    def store_pin_axes(self) -> None:
        x, y = self.pin_axes[0], self.pin_axes[1]
        self.pin_force = mul_add(scaled(x.direction, x.holding_force), y.direction, y.holding_force)
        self.pin_speeds = (x.last_speed, y.last_speed)
        self.pin_values = (x.last_value if x.has_last_value else HUGE, y.last_value if y.has_last_value else HUGE)

    @hot
    def orthogonalize(self) -> None:
        """Make each axis orthogonal to the pin and to the locked axes before it, and find its `spring_mass`."""
        a, b = self.base, self.held
        if self.pin_is_rigid:
            self.pin_axes[0].set_jacobian((1.0, 0.0), -self.arm_a[1], -self.arm_b[1], self.gap[0])
            self.pin_axes[1].set_jacobian((0.0, 1.0), self.arm_a[0], self.arm_b[0], self.gap[1])
            self.pin_axes[1].orthogonalize(a, b, self.pin_axes[0])
        for i in range(len(self.axes)):
            axis = self.axes[i]
            if self.pin_is_rigid:
                for lock in self.pin_axes:
                    axis.orthogonalize(a, b, lock)
            for k in range(i):
                if self.axes[k].locked:
                    axis.orthogonalize(a, b, self.axes[k])
            axis.spring_mass = inverse(axis.inverse_effective_mass(a, b, axis))


@kernel
def bounds_of_arm(body: BodyState, anchor: XY) -> AABB:
    point = world_point(body.pose, anchor)
    moved = norm(minus(body.center, (body.start[0], body.start[1])))
    moved += abs(body.angle - body.start[2]) * norm(minus(point, body.center))
    return padded(union(point_aabb(point), point_aabb(body.center)), moved)
