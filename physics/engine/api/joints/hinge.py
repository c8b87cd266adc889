"""The Hinge joint."""

from __future__ import annotations

from typing import Any

from physics.engine.api.body import Body
from physics.engine.api.joints.options import ServoJoint
from physics.engine.core.native import XY, cclass, cfunc, guarded
from physics.engine.core.settings import Motor, Spring
from physics.engine.state.joint import JointState
from physics.engine.state.joint_kinds import HingeState
from physics.values.checks import in_range, number
from physics.values.limits import HEAVIEST, SMALLEST
from physics.values.vec2 import Limits, Point, Vec2


@cclass
@guarded
class Hinge(ServoJoint):
    """Pins two bodies together at the world point `anchor`. `limits`, `motor` and `spring` act on its angle.

    If b's side of the pin does not start there, `anchor_b` is the world point where it does. The two are drawn
    together.
    """

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: Point,
        *,
        anchor_b: Point | None = None,
        angle: float = 0.0,
        limits: Limits | None = None,
        motor: Motor | None = None,
        spring: Spring | None = None,
        rest: float = 0.0,
        stiffness: float | None = None,
        damping: float = 0.0,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        data: Any = None,
    ) -> None:
        self._join(a, b, collide, break_force, break_torque, data)
        self._anchor_each(anchor, anchor if anchor_b is None else anchor_b, "anchor")
        self._record.reference_angle -= number(angle, "angle")
        self.limits = limits
        self.motor = motor
        self.spring = spring
        self.rest = rest
        self.stiffness = stiffness
        self.damping = damping

    @property
    def anchor(self) -> Vec2:
        """Where the pin is, as a world point."""
        return self._anchor_on(self._record.base)

    @property
    def angle(self) -> float:
        """In radians: the `angle` that it was built with, which is 0 unless given, and how far it has turned since."""
        return self._place_and_speed()[0]

    @property
    def speed(self) -> float:
        """How fast its angle is changing, in rad/s."""
        return self._place_and_speed()[1]

    @property
    def stiffness(self) -> float | None:
        """Of the pin itself, in N/m. None is rigid."""
        return self._record.stiffness or None

    @stiffness.setter
    def stiffness(self, stiffness: float | None) -> None:
        self._editable().stiffness = 0.0 if stiffness is None else in_range(stiffness, "stiffness", SMALLEST, HEAVIEST)
        self._retune()

    @property
    def damping(self) -> float:
        """Of a pin that has a `stiffness`, in N·s/m."""
        return self._record.damping

    @damping.setter
    def damping(self, damping: float) -> None:
        self._editable().damping = in_range(damping, "damping", 0.0, HEAVIEST)
        self._retune()

    @cfunc
    def _new_record(self) -> JointState:
        return HingeState()

    @cfunc
    def _place_and_speed(self) -> XY:
        base, held = self._record.base, self._record.held
        return held.angle - base.angle - self._record.reference_angle, held.angular_velocity - base.angular_velocity
