"""PulleyConstraint: a rope from each body up to a fixed point of its own, and one length between them.

base_over o-----------o held_over        base_share × |base_rope| + held_share × |held_rope| ≤ length
          |           |
base_rope |           | held_rope
        [base]        |
                    [held]
"""

from __future__ import annotations

from physics.engine.collision.aabb import point_aabb, union
from physics.engine.core.native import AABB, XY, Saved, cclass, cfunc, hot, kernel
from physics.engine.core.vec import cross, minus, norm, plus, scaled, unit
from physics.engine.joints.axis import AxisConstraint
from physics.engine.joints.constraint import JointConstraint


@cclass
class PulleyConstraint(JointConstraint):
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
        return union(JointConstraint.bounds(self), union(point_aabb(self.base_over), point_aabb(self.held_over)))

    @hot
    def rope(self, side: int) -> XY:
        return self.held_rope if side else self.base_rope

    @hot
    def is_grounded(self) -> bool:
        return True
