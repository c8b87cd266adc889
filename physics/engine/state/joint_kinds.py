"""Each kind of joint: its equation, and the pin and axes that stand for it.

p_a and p_b are the two anchors in the world, and θ_a and θ_b the bodies' angles, measured from as built. A kind gives
only each axis's value and its Jacobian, which is the value's derivative by the bodies' moves. Motors, springs and
limits then act on any axis alike.
"""

from __future__ import annotations

from physics.engine.collision.aabb import point_aabb, union
from physics.engine.core.native import AABB, XY, XYA, Saved, cclass, cfunc, hot, kernel
from physics.engine.core.tuning import TAU, TINY
from physics.engine.core.vec import cross, left_of, minus, norm, plus, rotate, scaled, unit, world_vector
from physics.engine.state.axis import AxisConstraint
from physics.engine.state.joint import JointState
from physics.values.limits import SMALLEST

DRAG_HERTZ = 5.0
DRAG_DAMPING = 0.7  # damping ratio
MAX_STOP_SHARE = 0.1  # of a short pulley's rope, which is all that its two stops may keep back


@cclass
class HingeState(JointState):
    """Two points meet, and the bodies turn about them: p_b - p_a = 0. Its one axis is the angle θ_b - θ_a."""

    turning: AxisConstraint

    def __init__(self) -> None:
        self.has_pin = True
        self.turning = self.new_axis(is_angle=True)
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, 0.0)
        self.motor_axis = self.turning

    @cfunc
    def tune(self) -> None:
        self.turning.tune(locked=False, spring=self.spring, limits=self.limits)
        self.turning.rest = self.rest

    @hot
    def compute_jacobians(self) -> None:
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, self.angle())


@cclass
class WeldState(HingeState):
    """A hinge whose angle is held too: p_b - p_a = 0 and θ_b - θ_a = 0. A spring makes both give."""

    @cfunc
    def tune(self) -> None:
        self.turning.tune(self.spring is None, self.spring, None)
        turning = self.turning
        self.omega = turning.omega
        self.damping_ratio = turning.damping_ratio
        self.damping = turning.damping
        self.stiffness = max(turning.stiffness, SMALLEST) if turning.sprung and turning.omega == 0.0 else 0.0

    @hot
    def holds_angle(self) -> bool:
        return True


@cclass
class DragState(JointState):
    """A springy pin that draws the anchor to a point of the world: F = -m ω² (p_b - target) - 2 m ζ ω v.

    Here m is the mass of the body's whole mechanism.
    """

    def __init__(self) -> None:
        self.has_pin = True
        self.omega = TAU * DRAG_HERTZ
        self.damping_ratio = DRAG_DAMPING
        self.axes = []

    @hot
    def sprung_mass(self) -> float:
        return self.mechanism_mass

    @hot
    def is_grounded(self) -> bool:
        return False


@cclass
class DistanceState(JointState):
    """A length between two points: |p_b - p_a| = length, or between its limits."""

    length: Saved[float]
    stop: float  # the shortest that a motor draws it, if it has no limit there
    stretching: AxisConstraint

    def __init__(self) -> None:
        self.stretching = self.new_axis(is_angle=False)
        self.swings = True
        self.is_rod = True
        self.motor_axis = self.stretching

    @cfunc
    def tune(self) -> None:
        limits = self.limits
        if self.motor is not None and (limits is None or not limits[0]):  # a length of 0 has no direction
            high = None if limits is None else limits[1]
            limits = (self.stop if high is None or high > self.stop else high, high)
        self.stretching.tune(self.spring is None and limits is None, self.spring, limits)
        self.stretching.rest = self.length

    @hot
    def compute_jacobians(self) -> None:
        length = norm(self.gap)
        direction: XY = scaled(self.gap, 1.0 / length) if length > TINY else (1.0, 0.0)
        self.stretching.set_jacobian(direction, cross(self.arm_a, direction), cross(self.arm_b, direction), length)


@cclass
class GearState(JointState):
    """Two angles keep in step: θ_b - ratio × θ_a = 0."""

    ratio: Saved[float]
    meshing: AxisConstraint

    def __init__(self) -> None:
        self.meshing = self.new_axis(is_angle=True)
        self.meshing.tune(locked=True, spring=None, limits=None)

    @hot
    def compute_jacobians(self) -> None:
        angle_a, angle_b = self.base.angle + self.turn_a, self.held.angle + self.turn_b
        self.meshing.set_jacobian((0.0, 0.0), self.ratio, 1.0, angle_b - self.ratio * angle_a - self.reference_angle)

    @hot
    def load(self, reaction: XYA) -> float:
        return abs(reaction[2])


@cclass
class RailState(JointState):
    """The held anchor runs on a line that is fixed to the base: (p_b - p_a) · n = 0, for the line's normal n.

    Its other two axes are the angle θ_b - θ_a and the travel (p_b - p_a) · t, along the line's direction t.
    """

    straying: AxisConstraint
    turning: AxisConstraint
    sliding: AxisConstraint

    def __init__(self) -> None:
        self.straying = self.new_axis(is_angle=False)
        self.turning = self.new_axis(is_angle=True)
        self.sliding = self.new_axis(is_angle=False)
        self.straying.tune(locked=True, spring=None, limits=None)

    @hot
    def compute_jacobians(self) -> None:
        along = rotate(world_vector(self.base.pose, self.axis), self.rotation_a)
        self.set_rail_jacobian(self.straying, left_of(along))
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, self.angle())
        self.set_rail_jacobian(self.sliding, along)

    @hot
    def lever(self, side: int) -> XY:
        return self.arm_b if side else plus(self.arm_a, self.gap)


@cclass
class SliderState(RailState):
    """A rail whose angle is held: θ_b - θ_a = 0. The motor, spring and limits act on the travel."""

    def __init__(self) -> None:
        RailState.__init__(self)
        self.motor_axis = self.sliding

    @cfunc
    def tune(self) -> None:
        self.sliding.tune(locked=False, spring=self.spring, limits=self.limits)
        self.sliding.rest = self.rest
        self.turning.tune(locked=True, spring=None, limits=None)

    @hot
    def holds_angle(self) -> bool:
        return True


@cclass
class WheelState(RailState):
    """A rail whose angle is free, or driven by the motor. The spring and limits act on the travel."""

    def __init__(self) -> None:
        RailState.__init__(self)
        self.motor_axis = self.turning

    @cfunc
    def tune(self) -> None:
        self.sliding.tune(locked=False, spring=self.spring, limits=self.limits)
        self.sliding.rest = self.rest
        self.turning.tune(locked=False, spring=None, limits=None)


@cclass
class PulleyState(JointState):
    """A rope from each body up to a fixed point of its own, and one length between them.

    base_over o-----------o held_over        base_share × |base_rope| + held_share × |held_rope| ≤ length
              |           |
    base_rope |           | held_rope
            [base]        |
                        [held]
    """

    base_over: Saved[XY]  # in the world
    held_over: Saved[XY]
    base_share: Saved[float]  # 1 for the public joint's a, and its ratio for b
    held_share: Saved[float]
    length: Saved[float]
    stop: float  # the least that either end can be drawn up to

    paying_out: AxisConstraint
    base_reach: AxisConstraint  # each end stops when the other has come to its wheel
    held_reach: AxisConstraint
    base_rope: XY  # from the wheel to the anchor, as last measured
    held_rope: XY

    def __init__(self) -> None:
        self.swings = True
        self.paying_out = self.new_axis(is_angle=False)
        self.base_reach = self.new_axis(is_angle=False)
        self.held_reach = self.new_axis(is_angle=False)

    @cfunc
    def tune(self) -> None:
        stop = min(self.stop, MAX_STOP_SHARE * self.length / (self.base_share + self.held_share))
        self.paying_out.tune(locked=False, spring=None, limits=(None, self.length))
        self.base_reach.tune(
            locked=False, spring=None, limits=(None, (self.length - self.held_share * stop) / self.base_share)
        )
        self.held_reach.tune(
            locked=False, spring=None, limits=(None, (self.length - self.base_share * stop) / self.held_share)
        )

    @hot
    def compute_jacobians(self) -> None:
        on_base = plus(plus(self.base.center, self.shift_a), self.arm_a)
        self.base_rope = minus(on_base, self.base_over)
        self.held_rope = minus(plus(on_base, self.gap), self.held_over)
        self.set_rope_jacobian(self.paying_out, self.base_share, self.held_share)
        self.set_rope_jacobian(self.base_reach, 1.0, 0.0)
        self.set_rope_jacobian(self.held_reach, 0.0, 1.0)

    @kernel
    def set_rope_jacobian(self, axis: AxisConstraint, of_base: float, of_held: float) -> None:
        direction_a, direction_b = scaled(unit(self.base_rope), -of_base), scaled(unit(self.held_rope), of_held)
        value = of_base * norm(self.base_rope) + of_held * norm(self.held_rope)
        axis.set_jacobian(direction_b, cross(self.arm_a, direction_a), cross(self.arm_b, direction_b), value)
        axis.direction_a = direction_a

    @hot
    def bounds(self) -> AABB:
        return union(JointState.bounds(self), union(point_aabb(self.base_over), point_aabb(self.held_over)))

    @hot
    def rope(self, side: int) -> XY:
        return self.held_rope if side else self.base_rope

    @hot
    def is_grounded(self) -> bool:
        return True
