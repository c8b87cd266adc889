"""Each kind of joint as constraints: whether it has a pin, which axes it has, and their Jacobians."""

from __future__ import annotations

from physics.engine.collision.aabb import point_aabb, union
from physics.engine.core.native import AABB, XY, Saved, cclass, cfunc, hot, kernel
from physics.engine.core.tuning import DRAG_DAMPING, DRAG_HERTZ, TAU
from physics.engine.core.vec import cross, dot, left_of, minus, norm, plus, rotate, scaled, unit, world_vector
from physics.engine.state.axis import AxisConstraint
from physics.engine.state.joint import JointState
from physics.values.limits import SMALLEST


@cclass
class HingeState(JointState):
    """A pin, and an axis for the turn about it."""

    turning: AxisConstraint

    def __init__(self) -> None:
        self.has_pin, self.turning = True, self.new_axis(True)
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, 0.0)
        self.motor_axis = self.turning

    @cfunc
    def tune(self) -> None:
        self.turning.tune(False, self.spring, self.limits)
        self.turning.rest = self.rest

    @hot
    def compute_jacobians(self) -> None:
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, self.angle())


@cclass
class WeldState(HingeState):
    @cfunc
    def tune(self) -> None:
        self.turning.tune(self.spring is None, self.spring, None)
        turning = self.turning
        self.omega, self.damping_ratio, self.damping = turning.omega, turning.damping_ratio, turning.damping
        self.stiffness = max(turning.stiffness, SMALLEST) if turning.sprung and turning.omega == 0.0 else 0.0

    @hot
    def locks_angle(self) -> bool:
        return True


@cclass
class DragState(JointState):
    """A springy pin."""

    def __init__(self) -> None:
        self.has_pin, self.omega, self.damping_ratio, self.axes = True, TAU * DRAG_HERTZ, DRAG_DAMPING, []


@cclass
class DistanceState(JointState):
    """One axis, along the line between the anchors."""

    length: Saved[float]
    stop: float  # the shortest that a motor draws it, if it has no limit there
    stretching: AxisConstraint

    def __init__(self) -> None:
        self.stretching, self.swings, self.is_rod = self.new_axis(False), True, True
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
        way: XY = scaled(self.gap, 1.0 / length) if length > 1e-100 else (1.0, 0.0)
        self.stretching.set_jacobian(way, cross(self.arm_a, way), cross(self.arm_b, way), length)


@cclass
class GearState(JointState):
    """One axis, between two angles."""

    ratio: Saved[float]
    meshing: AxisConstraint

    def __init__(self) -> None:
        self.meshing = self.new_axis(True)
        self.meshing.tune(True, None, None)

    @hot
    def compute_jacobians(self) -> None:
        angle_a, angle_b = self.base.angle + self.turn_a, self.held.angle + self.turn_b
        self.meshing.set_jacobian((0.0, 0.0), self.ratio, 1.0, angle_b - self.ratio * angle_a - self.reference_angle)

    @hot
    def load(self) -> float:
        return abs(self.reaction[2])


@cclass
class RailState(JointState):
    """The held anchor runs on a line that is fixed to the base."""

    straying: AxisConstraint
    turning: AxisConstraint
    sliding: AxisConstraint

    def __init__(self) -> None:
        self.straying = self.new_axis(False)
        self.turning = self.new_axis(True)
        self.sliding = self.new_axis(False)
        self.straying.tune(True, None, None)

    @hot
    def compute_jacobians(self) -> None:
        way = rotate(world_vector(self.base.pose, self.axis), self.rotation_a)
        across, arm_a = left_of(way), plus(self.arm_a, self.gap)  # the rail turns with a
        self.straying.set_jacobian(across, cross(arm_a, across), cross(self.arm_b, across), dot(self.gap, across))
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, self.angle())
        self.sliding.set_jacobian(way, cross(arm_a, way), cross(self.arm_b, way), dot(self.gap, way))

    @hot
    def lever(self, side: int) -> XY:
        return self.arm_b if side else plus(self.arm_a, self.gap)


@cclass
class SliderState(RailState):
    def __init__(self) -> None:
        RailState.__init__(self)
        self.motor_axis = self.sliding

    @cfunc
    def tune(self) -> None:
        self.sliding.tune(False, self.spring, self.limits)
        self.sliding.rest = self.rest
        self.turning.tune(True, None, None)

    @hot
    def locks_angle(self) -> bool:
        return True


@cclass
class WheelState(RailState):
    def __init__(self) -> None:
        RailState.__init__(self)
        self.motor_axis = self.turning

    @cfunc
    def tune(self) -> None:
        self.sliding.tune(False, self.spring, self.limits)
        self.sliding.rest = self.rest
        self.turning.tune(False, None, None)


@cclass
class PulleyState(JointState):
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
        self.paying_out = self.new_axis(False)
        self.base_reach = self.new_axis(False)
        self.held_reach = self.new_axis(False)

    @cfunc
    def tune(self) -> None:
        stop = min(self.stop, 0.1 * self.length / (self.base_share + self.held_share))
        self.paying_out.tune(False, None, (None, self.length))
        self.base_reach.tune(False, None, (None, (self.length - self.held_share * stop) / self.base_share))
        self.held_reach.tune(False, None, (None, (self.length - self.base_share * stop) / self.held_share))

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
        way_a, way_b = scaled(unit(self.base_rope), -of_base), scaled(unit(self.held_rope), of_held)
        value = of_base * norm(self.base_rope) + of_held * norm(self.held_rope)
        axis.set_jacobian(way_b, cross(self.arm_a, way_a), cross(self.arm_b, way_b), value)
        axis.direction_a = way_a

    @hot
    def bounds(self) -> AABB:
        return union(JointState.bounds(self), union(point_aabb(self.base_over), point_aabb(self.held_over)))

    @hot
    def rope(self, side: int) -> XY:
        return self.held_rope if side else self.base_rope

    @hot
    def is_grounded(self) -> bool:
        return True
