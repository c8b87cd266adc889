"""Each kind of joint as constraints: whether it has a pin, which axes it has, and their Jacobians."""

from __future__ import annotations

from physics.engine.dynamics.joints.constraint import AxisConstraint, JointConstraint
from physics.engine.dynamics.solver_bodies import SolverBodies
from physics.engine.native import Saved, cclass, cfunc, hot
from physics.engine.tuning import DRAG_DAMPING, DRAG_HERTZ
from physics.engine.vec import cross, left_of, norm, rotate, rotation_of, unit, world_vector


@cclass
class HingeConstraint(JointConstraint):
    """A pin, and an axis for the turn about it."""

    turning: AxisConstraint

    def __init__(self) -> None:
        self.pinned, self.turning = True, self.new_axis()

    @cfunc
    def tune(self) -> None:
        self.turning.tune(False, self.spring, self.motor, self.limits)

    @cfunc
    def compute_jacobians(self, bodies: SolverBodies) -> None:
        self.turning.turn_about_pin(self)


@cclass
class WeldConstraint(JointConstraint):
    """A pin, and a locked turn about it."""

    turning: AxisConstraint

    def __init__(self) -> None:
        self.pinned, self.turning = True, self.new_axis()

    @cfunc
    def tune(self) -> None:
        self.turning.tune(self.spring is None, self.spring, None, None)
        self.hertz, self.damping_ratio = self.turning.hertz, self.turning.damping_ratio

    @cfunc
    def compute_jacobians(self, bodies: SolverBodies) -> None:
        self.turning.turn_about_pin(self)


@cclass
class DragConstraint(JointConstraint):
    """A springy pin."""

    def __init__(self) -> None:
        self.pinned, self.hertz, self.damping_ratio, self.all_axes = True, DRAG_HERTZ, DRAG_DAMPING, []


@cclass
class DistanceConstraint(JointConstraint):
    """One axis, along the line between the anchors."""

    length: Saved[float]
    stretching: AxisConstraint

    def __init__(self) -> None:
        self.stretching = self.new_axis()

    @cfunc
    def tune(self) -> None:
        self.stretching.tune(self.spring is None and self.limits is None, self.spring, None, self.limits)
        self.stretching.rest = self.length

    @cfunc
    def compute_jacobians(self, bodies: SolverBodies) -> None:
        way = unit(self.gap)
        self.stretching.point(self, way, cross(self.arm_a, way), cross(self.arm_b, way), norm(self.gap))


@cclass
class GearConstraint(JointConstraint):
    """One axis, between two angles."""

    ratio: Saved[float]
    meshing: AxisConstraint

    def __init__(self) -> None:
        self.meshing = self.new_axis()
        self.meshing.tune(True, None, None, None)

    @cfunc
    def compute_jacobians(self, bodies: SolverBodies) -> None:
        angle_a, angle_b = self.base.angle + bodies.move(self.slot_a)[2], self.held.angle + bodies.move(self.slot_b)[2]
        self.meshing.point(self, (0.0, 0.0), self.ratio, 1.0, angle_b - self.ratio * angle_a - self.reference_angle)

    @cfunc
    def load(self) -> float:
        return abs(self.reaction[2])


@cclass
class RailConstraint(JointConstraint):
    """The held anchor runs on a line that is fixed to the base."""

    sliding: AxisConstraint
    turning: AxisConstraint
    straying: AxisConstraint

    def __init__(self) -> None:
        self.sliding = self.new_axis()
        self.turning = self.new_axis()
        self.straying = self.new_axis()
        self.straying.tune(True, None, None, None)

    @hot
    def follow_rail(self, bodies: SolverBodies) -> None:
        axis = rotate(world_vector(self.base.pose, self.axis), rotation_of(bodies.move(self.slot_a)[2]))
        self.turning.turn(self)
        self.straying.slide(self, left_of(axis))
        self.sliding.slide(self, axis)


@cclass
class SliderConstraint(RailConstraint):
    @cfunc
    def tune(self) -> None:
        self.sliding.tune(False, self.spring, self.motor, self.limits)
        self.turning.tune(True, None, None, None)

    @cfunc
    def compute_jacobians(self, bodies: SolverBodies) -> None:
        self.follow_rail(bodies)
        self.straying.bypass(self, self.turning)
        self.sliding.bypass(self, self.turning)
        self.sliding.bypass(self, self.straying)


@cclass
class WheelConstraint(RailConstraint):
    @cfunc
    def tune(self) -> None:
        self.sliding.tune(False, self.spring, None, self.limits)
        self.turning.tune(False, None, self.motor, None)

    @cfunc
    def compute_jacobians(self, bodies: SolverBodies) -> None:
        self.follow_rail(bodies)
        self.sliding.bypass(self, self.straying)
