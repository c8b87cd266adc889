"""Each kind of joint as constraints: whether it has a pin, which axes it has, and their Jacobians."""

from __future__ import annotations

from physics.engine.core.native import XY, Saved, cclass, cfunc, hot
from physics.engine.core.tuning import DRAG_DAMPING, DRAG_HERTZ, TAU
from physics.engine.core.vec import cross, dot, left_of, norm, plus, rotate, scaled, world_vector
from physics.engine.joints.axis import AxisConstraint
from physics.engine.joints.constraint import JointConstraint
from physics.limits import SMALLEST


@cclass
class HingeConstraint(JointConstraint):
    """A pin, and an axis for the turn about it."""

    turning: AxisConstraint

    def __init__(self) -> None:
        self.pinned, self.turning = True, self.new_axis(True)
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, 0.0)
        self.driven = self.turning

    @cfunc
    def tune(self) -> None:
        self.turning.tune(False, self.spring, self.limits)
        self.turning.rest = self.rest

    @hot
    def compute_jacobians(self) -> None:
        self.turning.set_jacobian((0.0, 0.0), 1.0, 1.0, self.angle())


@cclass
class WeldConstraint(HingeConstraint):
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
class DragConstraint(JointConstraint):
    """A springy pin."""

    def __init__(self) -> None:
        self.pinned, self.omega, self.damping_ratio, self.axes = True, TAU * DRAG_HERTZ, DRAG_DAMPING, []


@cclass
class DistanceConstraint(JointConstraint):
    """One axis, along the line between the anchors."""

    length: Saved[float]
    stop: float  # the shortest that a motor draws it, if it has no limit there
    stretching: AxisConstraint

    def __init__(self) -> None:
        self.stretching, self.swings, self.is_rod = self.new_axis(False), True, True
        self.driven = self.stretching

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
class GearConstraint(JointConstraint):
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
class RailConstraint(JointConstraint):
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
class SliderConstraint(RailConstraint):
    def __init__(self) -> None:
        RailConstraint.__init__(self)
        self.driven = self.sliding

    @cfunc
    def tune(self) -> None:
        self.sliding.tune(False, self.spring, self.limits)
        self.sliding.rest = self.rest
        self.turning.tune(True, None, None)

    @hot
    def locks_angle(self) -> bool:
        return True


@cclass
class WheelConstraint(RailConstraint):
    def __init__(self) -> None:
        RailConstraint.__init__(self)
        self.driven = self.turning

    @cfunc
    def tune(self) -> None:
        self.sliding.tune(False, self.spring, self.limits)
        self.sliding.rest = self.rest
        self.turning.tune(False, None, None)
